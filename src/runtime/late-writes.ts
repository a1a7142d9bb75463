// What features need for late writes, besides `Page.drain`.
import type { Call, ControlWrites, Page, WriteSample } from '../browser/types.ts';
import { writesOf } from '../model/calls.ts';
import { ignore } from '../util/async.ts';
import { DEFAULTS } from '../util/limits.ts';
import { loadPage } from './load.ts';

/** Two pages whose clocks differ show which values vary by themselves, such as a session id or the time on the page. */
const SKIPS_MS = [30_000, 150_000];

async function sample(newPage: () => Promise<Page>, url: string, skipMs: number): Promise<WriteSample[]> {
  const page = await newPage();
  try {
    await loadPage(page, url, 'none');
    return await page.sampleWrites(skipMs);
  } finally {
    await page.close();
  }
}

/**
 * Finds out what a page writes by itself, so that its polls and its beacons on leaving are not blamed on a call. Each
 * URL is loaded only when a late write is in doubt. A page that fails to load excuses nothing.
 */
export function controlWrites(newPage: (url: string) => Promise<Page>): ControlWrites {
  const known = new Map<string, { samples: Promise<WriteSample[]>; askers: WeakSet<object> }>();
  return (url, freshFor) => {
    const last = known.get(url);
    if (last && (!freshFor || last.askers.has(freshFor))) return last.samples;
    const pages = SKIPS_MS.map((skipMs) => sample(() => newPage(url), url, skipMs).catch(ignore));
    const samples = Promise.all(pages).then((found) => found.flatMap((each) => each ?? []));
    known.set(url, { samples, askers: new WeakSet(freshFor ? [freshFor] : []) });
    return samples;
  };
}

/** For a write that has to reach the server: if the call has made none yet, waits for the timeouts that it has set. */
export async function awaitLateWrite(page: Page, call: Call, timeoutMs: number = DEFAULTS.timeoutMs): Promise<void> {
  const hasWritten = (): boolean => writesOf(call.record().effects).length > 0;
  const due = (call.record().pending ?? []).flatMap(({ dueInMs }) => (dueInMs < timeoutMs ? [dueInMs] : []));
  if (hasWritten() || !due.length || !page.alive) return;
  await page.observe(() => page.events.until(() => hasWritten() || !page.alive, Math.max(...due)));
}
