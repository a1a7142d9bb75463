import { resolve } from 'node:path';
import type { BrowserContextOptions } from '@playwright/test';
import { adoptPage } from '../browser/attached/adopt.ts';
import type { Page } from '../browser/types.ts';
import { readStorageState } from '../config/storage-state.ts';
import { validate } from '../config/validate.ts';
import { type Drill, type DrillKey, loadDrillPlanner, loadDrillRunner } from '../features/drill/index.ts';
import { type DrillPlan, type DrillResult, onlyBaselineRan, timelineText } from '../model/drill-result.ts';
import { originOf } from '../model/routes.ts';
import { loopbackPolicy } from '../runtime/write-policy.ts';
import { checkError, interruptedError, usageError } from '../util/errors.ts';
import { isObject, type Json } from '../util/json.ts';
import type { SourceLocation } from '../util/source.ts';
import { indent, show } from '../util/text.ts';
import type { DrillOptions } from './types.ts';
import type { Watch } from './watch.ts';

export interface Drilled {
  plan: DrillPlan;
  scenarios: DrillResult[];
}

/** `DrillOptions` is written out, to keep zod from users' types. This stops compiling if it lacks a setting. */
type Written = Pick<DrillOptions, DrillKey>;

async function drillOf(written: Written, place: SourceLocation): Promise<Drill> {
  const { checkDrill, drillSchema } = await loadDrillPlanner();
  const locate = (): SourceLocation => place;
  const value = JSON.parse(JSON.stringify(written)) as Json;
  const settings = validate({ name: place.file, value, locate }, drillSchema);
  settings.otherAccount &&= resolve(settings.otherAccount);
  if (settings.otherAccount) readStorageState(settings.otherAccount);
  const drill = { settings, locate, nameOf: String };
  checkDrill(drill);
  return drill;
}

function urlOf(written: string | undefined, { loan, use }: Watch): string {
  const shown = loan.page.url();
  const base = (written && use.baseURL) || shown;
  const url = URL.canParse(written ?? shown, base) ? new URL(written ?? shown, base).href : '';
  if (/^https?:/.test(url)) return url;
  throw usageError('invalid_url', `A drill cannot open ${show(written ?? shown)}. Call page.goto first, or give url.`);
}

/** The count is asked for from Node.js, where Playwright does not add these. */
function headersOf(
  { extraHTTPHeaders = {}, httpCredentials }: BrowserContextOptions,
  url: string,
): Record<string, string> {
  const user = [httpCredentials ?? []].flat().find(({ origin }) => !origin || originOf(origin) === originOf(url));
  const basic = user && Buffer.from(`${user.username}:${user.password}`).toString('base64');
  const extra = Object.entries(extraHTTPHeaders).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...(basic && { authorization: `Basic ${basic}` }), ...Object.fromEntries(extra) };
}

function judge(scenarios: DrillResult[]): void {
  const failed = scenarios.filter(({ verdict }) => verdict === 'failed');
  const stories = failed.map(
    (each, at) => `${each.name}: ${each.reason}${at ? '' : `\n\n${indent(timelineText(each))}\n`}`,
  );
  if (failed.length) throw checkError('drill_failed', `The drill failed.\n\n${stories.join('\n')}`, scenarios);
  const second = onlyBaselineRan(scenarios);
  if (second) {
    const message = `Only the baseline ran, so nothing is proved about retries. ${second.name}: ${second.reason}`;
    throw checkError('skipped', message, scenarios);
  }
}

/** `begun` gets the drill's record, which fills as the scenarios end. */
export async function drillBeside(
  watch: Watch,
  given: DrillOptions,
  { place, signal, begun }: { place: SourceLocation; signal: AbortSignal; begun(drilled: Drilled): void },
): Promise<DrillResult[]> {
  if (!isObject(given as unknown))
    throw usageError('usage', 'drill() takes one object, like { tool, params, countUrl }.');
  const { url: written, allowWrites, ...settings } = given;
  const [{ planOf }, { runDrill }] = await Promise.all([loadDrillPlanner(), loadDrillRunner()]);
  const drill = await drillOf(settings, place);
  const url = urlOf(written, watch);
  const writes = loopbackPolicy(url, allowWrites === true);
  if (writes === 'block') {
    const message = `A drill really books, and ${originOf(url)} is not this machine. Set allowWrites: true if it may do so there.`;
    throw usageError('writes_not_allowed', message);
  }

  const { loan, use, options } = watch;
  const context = loan.page.context();
  const own = await context.storageState({ indexedDB: true });
  const args = [...loan.args, ...(use.ignoreHTTPSErrors ? ['--ignore-certificate-errors'] : [])];
  const newPage = async (otherAccount?: string): Promise<Page> => {
    if (signal.aborted) throw interruptedError();
    // Playwright Test fills in the rest of the user's `use` options.
    const fresh = await (context.browser() as NonNullable<ReturnType<typeof context.browser>>).newContext({
      storageState: otherAccount ?? own,
    });
    try {
      const lent = { ...loan, page: await fresh.newPage(), ours: true, args };
      const { page } = await adoptPage(lent, { ...options, origin: originOf(url), headers: headersOf(use, url) });
      const close = (): void => void page.close();
      signal.addEventListener('abort', close);
      page.events.on(({ type }) => type === 'closed' && signal.removeEventListener('abort', close));
      return page;
    } catch (error) {
      await fresh.close();
      throw error;
    }
  };

  const drilled: Drilled = { plan: planOf(drill.settings, url), scenarios: [] };
  begun(drilled);
  const { timeoutMs, redactor } = options;
  const onResult = (result: DrillResult): void => void drilled.scenarios.push(result);
  const scenarios = await runDrill(drill, { url, timeoutMs, redactor, signal, writes, newPage, onResult });
  judge(scenarios);
  return structuredClone(scenarios);
}
