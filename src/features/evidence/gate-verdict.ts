import type { GateConfig } from '../../config/project/evidence.ts';
import { runProblem } from '../../model/run-verdict.ts';
import type { ViewedRun } from '../../model/view.ts';
import { EXIT } from '../../util/errors.ts';
import { sameJson } from '../../util/json.ts';
import { listOf, plural } from '../../util/text.ts';
import { findEnvironmentError } from './environment-errors.ts';
import type { ProcessExit } from './gate-process.ts';
import type { GateJunit } from './gate-results.ts';
import type { Note } from './note.ts';

export interface GateVerdict {
  status: 'passed' | 'failed' | 'blocked';
  reason?: string;
}

interface GateOutput {
  exit: ProcessExit;
  runs: ViewedRun[];
  notes: Note[];
  /** Files among the runs that the gate did not make. */
  foreignFiles: string[];
  junit: GateJunit;
  /** The end of its output. */
  output: string;
}

const failed = (reason: string): GateVerdict => ({ status: 'failed', reason });
const blocked = (reason: string): GateVerdict => ({ status: 'blocked', reason });

export function runVerdict(run: ViewedRun): GateVerdict {
  const problem = runProblem(run);
  if (!problem) return { status: 'passed' };
  // A failure counts even if the run was interrupted afterwards.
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

async function exitVerdict(exitCode: number, gate: GateConfig, seen: GateOutput): Promise<GateVerdict> {
  const exited = `It exited with ${exitCode}`;
  if (gate.blockedOn?.includes(exitCode)) return blocked(`${exited}, which blockedOn lists.`);
  const environmentErrors = [
    ...seen.notes.filter((note) => note.exitCode === EXIT.environment).map(({ message }) => message),
    ...seen.runs.map(runVerdict).flatMap(({ reason }) => reason ?? []),
  ];
  const other = seen.notes.find((note) => note.exitCode !== EXIT.environment);
  if (other) return failed(other.exitCode === exitCode ? other.message : `${exited}.`);
  // Some task runners turn every exit code into 1.
  if (environmentErrors[0] && (exitCode === EXIT.environment || exitCode === EXIT.failed))
    return blocked(environmentErrors[0]);
  const missing = /^.*(: (command )?not found|is not recognized as an internal).*$/m.exec(seen.output);
  // `cmd /c` has no exit code of its own for a missing program.
  if (missing && (exitCode === 127 || (process.platform === 'win32' && missing[1]?.startsWith('is'))))
    return blocked(`A program is missing: ${missing[0].trim()}`);
  const notReady = await findEnvironmentError(seen.output);
  return notReady ? blocked(notReady) : failed(`${exited}.`);
}

/** A gate passes only if its exit code and everything that it left behind agree. A failure outranks an environment error. */
export async function gateVerdict(gate: GateConfig, seen: GateOutput): Promise<GateVerdict> {
  const { exit, junit } = seen;
  const verdicts = seen.runs.map(runVerdict);
  const broken = junit.tests.filter(({ status }) => status === 'failed').map(({ name }) => name);
  const although = exit.exitCode === 0 ? ' The gate exited with 0 all the same.' : '';
  const failedRun = verdicts.find(({ status }) => status === 'failed');
  if (failedRun) return failed(failedRun.reason + although);
  if (seen.foreignFiles[0]) return failed(seen.foreignFiles[0]);

  if (broken.length) return failed(`${plural(broken.length, 'test')} failed: ${listOf(broken, 5)}.${although}`);
  if (exit.stopped) return exit.stopped;
  if (exit.exitCode) return exitVerdict(exit.exitCode, gate, seen);
  const blockedRun = verdicts.find(({ status }) => status === 'blocked');
  if (blockedRun) return blocked(blockedRun.reason + although);
  return junit.problems[0] ? failed(junit.problems[0]) : { status: 'passed' };
}
