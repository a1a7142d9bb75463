// What the HTML and Markdown reports say first.
import { allGates, describeCommit, describeLevel, type ShownEvidence } from '../features/evidence/index.ts';
import { describeBrowser } from '../model/calls.ts';
import { countTallies, runCases, runProblem, type Strictness } from '../model/run-verdict.ts';
import type { ViewedRun } from '../model/view.ts';
import { EXIT, worstProblem } from '../util/errors.ts';
import { listOf, plural, truncate } from '../util/text.ts';

export interface Overview {
  status: 'passed' | 'failed' | 'error';
  headline: string;
  facts: string[];
}

function ofRuns(runs: ViewedRun[], strictness: Strictness): Omit<Overview, 'facts'> {
  const problem = worstProblem(runs.map((run) => runProblem(run, strictness)));
  const cases = runs.flatMap((run) => runCases(run, strictness));
  const { passed, failed, error, skipped, warning, info } = countTallies(cases);
  const [noun = 'check', other] = new Set(runs.map(({ view }) => view.noun));
  const some = (count: number): string => plural(count, other ? 'check' : noun);
  if (!problem) {
    const rest = [info && `${info} info`, skipped && `${skipped} skipped`].filter(Boolean);
    const isAll = passed > 1 && !warning && !rest.length;
    const parts = [
      warning && plural(warning, 'warning'),
      (passed || !warning) && `${isAll ? 'All ' : ''}${some(passed)} passed`,
    ];
    return { status: warning ? 'error' : 'passed', headline: [...parts.filter(Boolean), ...rest].join(', ') };
  }
  const status = failed || problem.exitCode === EXIT.failed ? 'failed' : 'error';
  const verb = !error ? 'failed' : failed ? 'did not pass' : 'could not run';
  return {
    status,
    headline: `${(failed + error).toLocaleString('en-US')} of ${some(cases.length)} ${verb}${warning ? `, ${plural(warning, 'warning')}` : ''}`,
  };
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

const timeOf = (iso: string): string => `${new Date(iso).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

/** Among several runs, each is named by what it ran on, and by when. */
export function runLabel(run: ViewedRun, all: ViewedRun[]): { title: string; time?: string } {
  const title = run.view.title(run);
  if (all.length < 2) return { title };
  const groups = [...new Set(run.view.cases(run).map(({ group }) => group))].filter((group) => !title.includes(group));
  return {
    title: groups.length ? `${title}: ${truncate(listOf(groups, 2), 100)}` : title,
    time: timeOf(run.startedAt),
  };
}

export function overviewOf(runs: ViewedRun[], strictness: Strictness, shown?: ShownEvidence): Overview {
  const [startedAt = ''] = shown ? [shown.evidence.startedAt] : runs.map((run) => run.startedAt).sort();
  const facts = [
    ...(shown ? [describeCommit(shown.evidence)] : []),
    timeOf(startedAt),
    ...new Set(runs.flatMap(({ browser }) => (browser ? [describeBrowser(browser)] : []))),
  ];
  return { ...(shown ? ofEvidence(shown) : ofRuns(runs, strictness)), facts };
}
