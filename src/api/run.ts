import { runData } from '../model/run-verdict.ts';
import { REPORTERS, reporterFor } from '../report/reporters.ts';
import { openRun } from '../report/views.ts';
import { executeRun, type PreparedRun } from '../runtime/execute.ts';
import { type Harness, withHarness } from '../runtime/harness.ts';
import { loadSettings } from '../runtime/settings.ts';
import type { Outcome } from './operation.ts';
import { type ReportOptions, reportRuns, type WrittenReports } from './reports.ts';

export interface RunOutcome extends Outcome<ReturnType<typeof runData> & WrittenReports> {
  runFile: string;
}

/** Options → plan → run file → reports, for a run of any kind. */
export async function performRun<Result>(
  options: ReportOptions,
  prepare: (harness: Harness) => Promise<PreparedRun<Result>>,
): Promise<RunOutcome> {
  const settings = await loadSettings(options, options.redactor);
  // A user's reporter that does not load ends the command before anything runs.
  for (const { name } of options.reporter ?? []) if (!(name in REPORTERS)) await reporterFor(name).load();
  const runFile = await withHarness(settings, options.signal, async (harness) =>
    executeRun(harness, await prepare(harness), options),
  );
  const run = await openRun(runFile);
  return { runFile, ...(await reportRuns([run], runData(run), options)) };
}
