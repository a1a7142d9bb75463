import type { Harness } from '../../runtime/harness.ts';
import type { Account } from '../../runtime/page-options.ts';
import type { DrillOptions } from './types.ts';

/** The options that drill `url` on a harness's pages. `who` picks the first account. */
export function optionsFor(harness: Harness, url: string, who: Account = {}): DrillOptions {
  const { timeoutMs, redactor } = harness.settings;
  const writes = harness.writePolicy(url);
  return {
    url,
    timeoutMs,
    redactor,
    signal: harness.signal,
    writes,
    newPage: (other) => harness.newPage(url, { ...who, ...(other && { storageState: other }), settle: 'all', writes }),
  };
}
