// What holds for a run of any kind.

import { checkError, environmentError, ProofError, worstProblem } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { duration, listOf } from '../util/text.ts';
import type { BrowserInfo } from './records.ts';
import type { Run } from './run.ts';
import type { Status, Tally } from './section.ts';
import type { ReportCase, ViewedRun } from './view.ts';

export interface Strictness {
  failOnSkip?: boolean;
}

export function countStatuses(cases: readonly { status: Status }[]): Record<Status, number> {
  const counts = { passed: 0, failed: 0, error: 0, skipped: 0 };
  for (const { status } of cases) counts[status]++;
  return counts;
}

export function tallyOf({ status, finding }: ReportCase): Tally {
  if (status !== 'passed' || !finding) return status;
  return finding.severity === 'info' ? 'info' : 'warning';
}

/** The counts that a person is shown. */
export function countTallies(cases: readonly ReportCase[]): Record<Tally, number> {
  const counts = { passed: 0, failed: 0, error: 0, skipped: 0, warning: 0, info: 0 };
  for (const each of cases) counts[tallyOf(each)]++;
  return counts;
}

/** What ended the run early, if anything did. */
export function stopProblem({ end }: ViewedRun): ProofError | undefined {
  if (!end) return environmentError('run_incomplete', 'The run has no end: its process died or is still running.');
  return end.stoppedBy && new ProofError(end.stoppedBy.code, end.stoppedBy.message, end.stoppedBy.exitCode);
}

export function skipProblem(run: ViewedRun, { failOnSkip }: Strictness): ProofError | undefined {
  if (!failOnSkip) return undefined;
  const skipped = run.view.cases(run).flatMap(({ name, status }) => (status === 'skipped' ? [name] : []));
  return skipped.length ? checkError('skipped', `--fail-on-skip forbids skipping: ${listOf(skipped, 5)}.`) : undefined;
}

/** Why a run does not pass, all things considered, or undefined. */
export function runProblem(run: ViewedRun, strictness: Strictness = {}): ProofError | undefined {
  // Among equals the first wins, and what stopped a run explains the cases that never ran.
  return worstProblem([stopProblem(run), run.view.problem(run), skipProblem(run, strictness)]);
}

/** The `data` of `--json`. */
export function runData(run: ViewedRun): { browser: BrowserInfo | null; runFile: string } {
  return { ...run.view.data(run), browser: run.browser, runFile: displayPath(run.file) };
}

/** The view's cases, and one for the run itself where it fails although none of them does. */
export function runCases(run: ViewedRun, strictness: Strictness = {}): ReportCase[] {
  const cases = run.view.cases(run);
  const problem = runProblem(run, strictness);
  if (!problem || cases.some(({ status }) => status === 'failed' || status === 'error')) return cases;
  const status = problem.exitCode === 1 ? 'failed' : 'error';
  return [...cases, { group: run.kind, name: 'the run as a whole', status, durationMs: 0, message: problem.message }];
}

/** Like ` in 2.1 s (shard 1 of 4)`, for the last line of a terminal report. */
export function timeAndShard({ startedAt, end, shard }: Run): string {
  const took = end ? ` in ${duration(Date.parse(end.endedAt) - Date.parse(startedAt))}` : '';
  return took + (shard ? ` (shard ${shard.index} of ${shard.total})` : '');
}
