// What the HTML and Markdown reports say first.

import type { Evidence } from '../features/evidence/format.ts';
import { allGates, describeCommit, describeLevel } from '../features/evidence/view/words.ts';
import { describeBrowser } from '../model/calls.ts';
import type { Run } from '../model/run.ts';
import type { ReportCase } from '../model/view.ts';
import { EXIT, worstProblem } from '../util/errors.ts';
import { plural } from '../util/text.ts';
import { runCases, runProblem, type Strictness } from './views.ts';

/** Evidence, with what a report shows beside its own file. */
export interface ShownEvidence {
  evidence: Evidence;
  /** The end of each gate's log, by the log's path. */
  logs: Map<string, string>;
  /** How it differs from what `verify` wrote. */
  edits?: string;
}

export interface Overview {
  status: 'passed' | 'failed' | 'error';
  headline: string;
  facts: string[];
}

export const NOUNS = { test: 'test', drill: 'scenario', eval: 'case', check: 'check' } satisfies Record<
  Run['kind'],
  string
>;

export function titleOf(run: Run): string {
  switch (run.kind) {
    case 'test':
      return run.shard ? `Tests, shard ${run.shard.index} of ${run.shard.total}` : 'Tests';
    case 'drill':
      return `Drill of ${run.plan.subject}`;
    case 'eval':
      return `Eval of ${run.plan.file}${run.shard ? `, shard ${run.shard.index} of ${run.shard.total}` : ''}`;
    case 'check':
      return 'Audit';
  }
}

export function countStatuses(cases: readonly Pick<ReportCase, 'status'>[]): Record<ReportCase['status'], number> {
  const counts = { passed: 0, failed: 0, error: 0, skipped: 0 };
  for (const { status } of cases) counts[status]++;
  return counts;
}

function ofRuns(runs: Run[], strictness: Strictness): Omit<Overview, 'facts'> {
  const problem = worstProblem(runs.map((run) => runProblem(run, strictness)));
  const cases = runs.flatMap((run) => runCases(run, strictness));
  const { passed, failed, error, skipped } = countStatuses(cases);
  const [noun = 'check', other] = new Set(runs.map(({ kind }) => NOUNS[kind]));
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

export function overviewOf(runs: Run[], strictness: Strictness, shown?: ShownEvidence): Overview {
  const [startedAt = ''] = shown ? [shown.evidence.startedAt] : runs.map((run) => run.startedAt).sort();
  const facts = [
    ...(shown ? [describeCommit(shown.evidence)] : []),
    `${new Date(startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    ...new Set(runs.flatMap(({ browser }) => (browser ? [describeBrowser(browser)] : []))),
  ];
  return { ...(shown ? ofEvidence(shown) : ofRuns(runs, strictness)), facts };
}
