import type { GateConfig } from '../../config/project/evidence.ts';
import { runProblem } from '../../model/run-verdict.ts';
import type { ViewedRun } from '../../model/view.ts';
import { EXIT } from '../../util/errors.ts';
import { sameJson } from '../../util/json.ts';
import { duration, listOf, plural } from '../../util/text.ts';
import { findEnvironmentError } from './environment-errors.ts';
import type { Ending } from './gate-process.ts';
import type { GateJunit } from './gate-results.ts';
import type { Note } from './note.ts';

export interface Verdict {
  status: 'passed' | 'failed' | 'blocked';
  reason?: string;
}

export interface Seen {
  ending: Ending;
  runs: ViewedRun[];
  notes: Note[];
  /** Files among the runs that the gate did not make. */
  refused: string[];
  junit: GateJunit;
  /** The end of its output. */
  output: string;
}

const failed = (reason: string): Verdict => ({ status: 'failed', reason });
const blocked = (reason: string): Verdict => ({ status: 'blocked', reason });

export function runVerdict(run: ViewedRun): Verdict {
  const problem = runProblem(run);
  if (!problem) return { status: 'passed' };
  // A failure stays one, even if the run was cut short afterwards.
  const own = run.view.problem(run);
  if (own?.exitCode === EXIT.failed) return failed(own.message);
  const couldNotRun = problem.exitCode === EXIT.environment || problem.exitCode === EXIT.interrupted;
  return couldNotRun ? blocked(problem.message) : failed(problem.message);
}

/** Without the runs that were blocked and then tried again. A retry never cancels a failed run. */
export function withoutRetried(runs: ViewedRun[]): ViewedRun[] {
  const isRetry = (later: ViewedRun, run: ViewedRun): boolean =>
    later.startedAt > run.startedAt && sameJson(later.command, run.command) && sameJson(later.plan, run.plan);
  return runs.filter((run) => runVerdict(run).status !== 'blocked' || !runs.some((later) => isRetry(later, run)));
}

function cutVerdict({ cut }: Ending, gate: GateConfig): Verdict | undefined {
  switch (cut?.by) {
    case 'timeout':
      return blocked(`It was still running after its time limit of ${duration(gate.timeout ?? 0)}.`);
    case 'interrupt':
      return blocked('It was interrupted.');
    case 'spawn':
      return blocked(`It could not be started: ${cut.detail}.`);
    case 'signal':
      return failed(`It was ended by ${cut.detail}.`);
    default:
      return undefined;
  }
}

async function exitVerdict(exitCode: number, gate: GateConfig, seen: Seen): Promise<Verdict> {
  const exited = `It exited with ${exitCode}`;
  if (gate.blockedOn?.includes(exitCode)) return blocked(`${exited}, which blockedOn lists.`);
  const unready = [
    ...seen.notes.filter((note) => note.exitCode === EXIT.environment).map(({ message }) => message),
    ...seen.runs.map(runVerdict).flatMap(({ reason }) => reason ?? []),
  ];
  const other = seen.notes.find((note) => note.exitCode !== EXIT.environment);
  if (other) return failed(other.exitCode === exitCode ? other.message : `${exited}.`);
  // Some task runners turn every exit code into 1.
  if (unready[0] && (exitCode === EXIT.environment || exitCode === EXIT.failed)) return blocked(unready[0]);
  const missing = /^.*(: (command )?not found|is not recognized as an internal).*$/m.exec(seen.output);
  if (missing && [127, 9009].includes(exitCode)) return blocked(`A program is missing: ${missing[0].trim()}`);
  const notReady = await findEnvironmentError(seen.output);
  return notReady ? blocked(notReady) : failed(`${exited}.`);
}

/** A gate passes only if its exit code and everything that it left behind agree. A failure outranks an environment error. */
export async function judgeGate(gate: GateConfig, seen: Seen): Promise<Verdict> {
  const { ending, junit } = seen;
  const verdicts = seen.runs.map(runVerdict);
  const broken = junit.tests.filter(({ status }) => status === 'failed').map(({ name }) => name);
  const although = ending.exitCode === 0 ? ' The gate exited with 0 all the same.' : '';
  const failedRun = verdicts.find(({ status }) => status === 'failed');
  if (failedRun) return failed(failedRun.reason + although);
  if (seen.refused[0]) return failed(seen.refused[0]);

  const cut = cutVerdict(ending, gate);
  const byExit = cut ?? (ending.exitCode ? await exitVerdict(ending.exitCode, gate, seen) : undefined);
  if (broken.length) return failed(`${plural(broken.length, 'test')} failed: ${listOf(broken, 5)}.${although}`);
  if (byExit) return byExit;
  const blockedRun = verdicts.find(({ status }) => status === 'blocked');
  if (blockedRun) return blocked(blockedRun.reason + although);
  return junit.problems[0] ? failed(junit.problems[0]) : { status: 'passed' };
}
