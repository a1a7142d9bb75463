// Turns a passed eval trial into a recording. A trial keeps no contracts, so those are read from the site today.
import type { Page } from '../../browser/types.ts';
import type { CallRecord, Effect } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { catalogWith } from '../../runtime/catalog.ts';
import type { Harness } from '../../runtime/harness.ts';
import { loadPage } from '../../runtime/load.ts';
import { baseOrigin } from '../../runtime/origins.ts';
import { ignore } from '../../util/async.ts';
import { usageError } from '../../util/errors.ts';
import { type RecordedCall, type Recording, sentBy } from './draft/recording.ts';

export interface Trial {
  /** Those that reached the page. */
  calls: CallRecord[];
  /** The eval's start page. */
  url?: string;
}

/** The call as if it had been made at today's origin, which for a server on a free port is another. */
function moved(call: CallRecord, from: string, to: string): CallRecord {
  const host = (origin: string): string => origin.replace(/^\w+/, '');
  const move = (effect: Effect): Effect =>
    'url' in effect ? { ...effect, url: effect.url.replace(`${host(from)}/`, () => `${host(to)}/`) } : effect;
  return { ...call, effects: call.effects.map(move) };
}

/** Finds each call's tool. To reach one that is not on the start page, the reads before it are repeated. */
async function withTools(page: Page, calls: CallRecord[], url: string): Promise<RecordedCall[]> {
  const recorded: RecordedCall[] = [];
  const offered = (name: string): boolean => page.tools().some((tool) => tool.name === name);
  const unrepeated: CallRecord[] = [];
  for (const call of calls) {
    for (const earlier of offered(call.toolName) ? [] : unrepeated.splice(0)) {
      if (!sentBy(earlier.effects).length) await page.call(earlier.toolName, earlier.input).catch(ignore);
    }
    const named = (await catalogWith(page, [call.toolName])).filter(({ name }) => name === call.toolName);
    const tool = named.find(({ origin }) => origin === call.origin) ?? named[0];
    if (!tool) {
      const fact = `${call.toolName} cannot be reached from ${url} without writing, so its contract is unknown.`;
      throw usageError('tool_missing', `${fact} Make the calls in a session, and save the routine from there.`);
    }
    recorded.push({ call, tool, url });
    if (call.status === 'completed') unrepeated.push(call);
  }
  return recorded;
}

/** Every write is blocked while the site is looked at. */
export async function recordingOfTrial(
  harness: Harness,
  { calls: sent, url: planned }: Trial,
  accountTool?: string,
): Promise<Recording> {
  const written = harness.settings.url ?? planned;
  const startUrl = await harness.resolveUrl(written);
  const calls = sent.map((call) => moved(call, sent[0]?.origin ?? '', originOf(startUrl)));
  const page = await harness.newPage(startUrl, { writes: 'block' });
  try {
    const startEffects = await page.observe(() => loadPage(page, startUrl));
    const startTools = await catalogWith(page, calls[0] ? [calls[0].toolName] : []);
    const asked = accountTool
      ? [{ tool: await page.findTool(accountTool), call: await page.call(accountTool, {}), url: startUrl }]
      : [];
    const recorded = await withTools(page, calls, startUrl);
    return {
      startUrl,
      startTools,
      startEffects: startEffects.map((effect) => ('held' in effect ? { ...effect, held: undefined } : effect)),
      base: await baseOrigin(written, startUrl, { ...harness.settings, url: undefined }),
      calls: [...recorded, ...asked],
    };
  } finally {
    await page.close();
  }
}
