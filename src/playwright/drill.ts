import { resolve } from 'node:path';
import type { BrowserContextOptions } from '@playwright/test';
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
import { openBeside, type WatchedPage } from './watch.ts';

export interface DrillRecord {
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

function urlOf(written: string | undefined, { attachment, use }: WatchedPage): string {
  const shown = attachment.page.url();
  const base = (written && use.baseURL) || shown;
  const url = URL.canParse(written ?? shown, base) ? new URL(written ?? shown, base).href : '';
  if (/^https?:/.test(url)) return url;
  throw usageError('invalid_url', `A drill cannot open ${show(written ?? shown)}. Call page.goto first, or give url.`);
}

/** The count is requested from Node.js, where Playwright does not add these. */
function headersOf(
  { extraHTTPHeaders = {}, httpCredentials }: BrowserContextOptions,
  url: string,
): Record<string, string> {
  const user = [httpCredentials ?? []].flat().find(({ origin }) => !origin || originOf(origin) === originOf(url));
  const basic = user && Buffer.from(`${user.username}:${user.password}`).toString('base64');
  const extra = Object.entries(extraHTTPHeaders).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...(basic && { authorization: `Basic ${basic}` }), ...Object.fromEntries(extra) };
}

function assertPassed(scenarios: DrillResult[]): void {
  const failed = scenarios.filter(({ verdict }) => verdict === 'failed');
  const details = failed.map(
    (each, at) => `${each.name}: ${each.reason}${at ? '' : `\n\n${indent(timelineText(each))}\n`}`,
  );
  if (failed.length) throw checkError('drill_failed', `The drill failed.\n\n${details.join('\n')}`, scenarios);
  const second = onlyBaselineRan(scenarios);
  if (second) {
    const message = `Only the baseline ran, so retries were not tested. ${second.name}: ${second.reason}`;
    throw checkError('skipped', message, scenarios);
  }
}

/** `onStart` gets the drill's record, which fills as the scenarios end. */
export async function runFixtureDrill(
  watch: WatchedPage,
  given: DrillOptions,
  { place, signal, onStart }: { place: SourceLocation; signal: AbortSignal; onStart(record: DrillRecord): void },
): Promise<DrillResult[]> {
  if (!isObject(given as unknown))
    throw usageError('usage', 'drill() takes one object, like { tool, params, countUrl }.');
  const { url: written, allowWrites, ...settings } = given;
  const [{ planOf }, { runDrill }] = await Promise.all([loadDrillPlanner(), loadDrillRunner()]);
  const drill = await drillOf(settings, place);
  const url = urlOf(written, watch);

  const { attachment, use, options } = watch;
  const context = attachment.page.context();
  const own = await context.storageState({ indexedDB: true });
  const args = [...attachment.args, ...(use.ignoreHTTPSErrors ? ['--ignore-certificate-errors'] : [])];
  const newPage = async (otherAccount?: string): Promise<Page> => {
    if (signal.aborted) throw interruptedError();
    const pageOptions = { ...options, origin: originOf(url), headers: headersOf(use, url) };
    const page = await openBeside({ ...attachment, args }, otherAccount ?? own, pageOptions);
    const close = (): void => void page.close();
    signal.addEventListener('abort', close);
    page.events.on(({ type }) => type === 'closed' && signal.removeEventListener('abort', close));
    return page;
  };

  const record: DrillRecord = { plan: planOf(drill.settings, url), scenarios: [] };
  onStart(record);
  const { timeoutMs, redactor } = options;
  const onResult = (result: DrillResult): void => void record.scenarios.push(result);
  const policy = { writes: loopbackPolicy(url, allowWrites === true), allowWritesHint: 'Set allowWrites: true' };
  const scenarios = await runDrill(drill, { url, timeoutMs, redactor, signal, newPage, onResult, ...policy });
  assertPassed(scenarios);
  return structuredClone(scenarios);
}
