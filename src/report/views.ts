import { checkError, environmentError, ProofError, worstProblem } from '../core/errors.ts';
import type { BrowserInfo } from '../core/records.ts';
import type { RunKind, RunOf } from '../core/run.ts';
import { listOf } from '../core/text.ts';
import { displayPath } from '../system/files.ts';
import type { ReportCase, RunView } from './view.ts';
import { checkView } from './views/check.ts';
import { drillView } from './views/drill.ts';
import { evalView } from './views/eval.ts';
import { testView } from './views/test.ts';

const VIEWS: { [Kind in RunKind]: RunView<Kind> } = {
  test: testView,
  drill: drillView,
  eval: evalView,
  check: checkView,
};

export interface Strictness {
  failOnSkip?: boolean;
}

export function viewOf<Kind extends RunKind>(run: RunOf<Kind>): RunView<Kind> {
  return VIEWS[run.kind];
}

/** What ended the run early, if anything did. */
export function stopProblem({ end }: RunOf<RunKind>): ProofError | undefined {
  if (!end) return environmentError('run_incomplete', 'The run has no end: its process died or is still running.');
  return end.stoppedBy && new ProofError(end.stoppedBy.code, end.stoppedBy.message, end.stoppedBy.exitCode);
}

export function skipProblem(run: RunOf<RunKind>, { failOnSkip }: Strictness): ProofError | undefined {
  if (!failOnSkip) return undefined;
  const skipped = viewOf(run)
    .cases(run)
    .flatMap(({ name, status }) => (status === 'skipped' ? [name] : []));
  return skipped.length ? checkError('skipped', `--fail-on-skip forbids skipping: ${listOf(skipped, 5)}.`) : undefined;
}

/** Why a run does not pass, all things considered, or undefined. */
export function runProblem(run: RunOf<RunKind>, strictness: Strictness = {}): ProofError | undefined {
  // Among equals the first wins, and what stopped a run explains the cases that never ran.
  return worstProblem([stopProblem(run), viewOf(run).problem(run), skipProblem(run, strictness)]);
}

/** The `data` of `--json`. */
export function runData(run: RunOf<RunKind>): { browser: BrowserInfo | null; runFile: string } {
  return { ...viewOf(run).data(run), browser: run.browser, runFile: displayPath(run.file) };
}

/** The view's cases, and one for the run itself where it fails although none of them does. */
export function runCases(run: RunOf<RunKind>, strictness: Strictness = {}): ReportCase[] {
  const cases = viewOf(run).cases(run);
  const problem = runProblem(run, strictness);
  if (!problem || cases.some(({ status }) => status === 'failed' || status === 'error')) return cases;
  const status = problem.exitCode === 1 ? 'failed' : 'error';
  return [...cases, { group: run.kind, name: 'the run as a whole', status, durationMs: 0, message: problem.message }];
}
