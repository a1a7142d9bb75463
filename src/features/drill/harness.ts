import type { Harness, OpenOptions } from '../../runtime/harness.ts';
import type { DrillOptions } from './types.ts';

/** The options that drill `url` on a harness's pages. `who` picks the first account. */
export function optionsFor(
  harness: Harness,
  url: string,
  who: Pick<OpenOptions, 'worker' | 'storageState'> = {},
): DrillOptions {
  const { timeoutMs, redactor } = harness.settings;
  return {
    url,
    timeoutMs,
    redactor,
    signal: harness.signal,
    mayWrite: (to) => harness.mayWrite(to),
    newPage: (other) => harness.newPage(url, { ...who, ...(other && { storageState: other }), settle: 'all' }),
  };
}
