import { type CheckChoices, loadCheckRunner } from '../features/check/index.ts';
import { siteFlags } from '../runtime/site-flags.ts';
import { REDACTED } from '../semantics/redact.ts';
import type { ReportOptions } from './reports.ts';
import { performRun, type RunOutcome } from './run.ts';

export type CheckOptions = ReportOptions & CheckChoices;

/** Audits the pages; without any, those of the config. */
export async function check(urls: string[], options: CheckOptions = {}): Promise<RunOutcome> {
  const { prepareCheck } = await loadCheckRunner();
  // Findings are uploaded to code scanning, so they hold no header value, not even one too short to be redacted.
  const headers = Object.fromEntries(Object.keys(options.headers ?? {}).map((name) => [name, REDACTED]));
  return performRun(options, (harness) => prepareCheck(harness, urls, options, siteFlags({ ...options, headers })));
}
