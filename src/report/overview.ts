// What the HTML and Markdown reports say first.
import { allGates, describeCommit, describeLevel, type ShownEvidence } from '../features/evidence/index.ts';
import { describeBrowser } from '../model/calls.ts';
import { countStatuses, runCases, runProblem, type Strictness } from '../model/run-verdict.ts';
import type { ViewedRun } from '../model/view.ts';
import { EXIT, worstProblem } from '../util/errors.ts';
import { plural } from '../util/text.ts';

export interface Overview {
  status: 'passed' | 'failed' | 'error';
  headline: string;
  facts: string[];
}

function ofRuns(runs: ViewedRun[], strictness: Strictness): Omit<Overview, 'facts'> {
  const problem = worstProblem(runs.map((run) => runProblem(run, strictness)));
  const cases = runs.flatMap((run) => runCases(run, strictness));
  const { passed, failed, error, skipped } = countStatuses(cases);
  const [noun = 'check', other] = new Set(runs.map(({ view }) => view.noun));
  const some = (count: number): string => plural(count, other ? 'check' : noun);
  if (!problem) {
    const headline = skipped
      ? `${some(passed)} passed, ${skipped} skipped`
      : `${passed > 1 ? 'All ' : ''}${some(passed)} passed`;
    return { status: 'passed', headline };
  }
  const status = failed || problem.exitCode === EXIT.failed ? 'failed' : 'error';
  const verb = !error ? 'failed' : failed ? 'did not pass' : 'could not run';
  return { status, headline: `${(failed + error).toLocaleString('en-US')} of ${some(cases.length - skipped)} ${verb}` };
}

function ofEvidence({ evidence, edits }: ShownEvidence): Omit<Overview, 'facts'> {
  if (edits) return { status: 'failed', headline: 'This evidence was edited' };
  const { result } = evidence;
  if (result === 'passed')
    return { status: 'passed', headline: `The gates passed, at level ${describeLevel(evidence)}` };
  const gate = allGates(evidence).find(({ status }) => status === result);
  const subject = gate ? `The gate “${gate.name}”` : 'A gate';
  return result === 'failed'
    ? { status: 'failed', headline: `${subject} failed` }
    : { status: 'error', headline: `${subject} could not run` };
}

export function overviewOf(runs: ViewedRun[], strictness: Strictness, shown?: ShownEvidence): Overview {
  const [startedAt = ''] = shown ? [shown.evidence.startedAt] : runs.map((run) => run.startedAt).sort();
  const facts = [
    ...(shown ? [describeCommit(shown.evidence)] : []),
    `${new Date(startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    ...new Set(runs.flatMap(({ browser }) => (browser ? [describeBrowser(browser)] : []))),
  ];
  return { ...(shown ? ofEvidence(shown) : ofRuns(runs, strictness)), facts };
}
