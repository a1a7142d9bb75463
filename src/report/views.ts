import { checkView } from '../features/check/view.ts';
import { drillView } from '../features/drill/view.ts';
import { evalView } from '../features/eval/view/view.ts';
import { testView } from '../features/suite/view/view.ts';
import type { BrowserInfo } from '../model/records.ts';
import type { RunKind, RunOf } from '../model/run.ts';
import type { ReportCase, RunView } from '../model/view.ts';
import { checkError, environmentError, ProofError, worstProblem } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { listOf } from '../util/text.ts';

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
