// Finds out what a page writes by itself, so that its polls and its beacons on leaving are not blamed on a call.
import type { ControlWrites, Page, WriteSample } from '../browser/types.ts';
import { ignore } from '../util/async.ts';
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

/** Loads each URL only when a late write is in doubt, and remembers the result. A page that fails excuses nothing. */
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
