// Grades a trajectory against its case. It asks no model and opens no page, so stored trials can be graded again.
import { describeEffect, writesOf } from '../../../model/calls.ts';
import { blockedDependency, blockedHint } from '../../../semantics/blocked.ts';
import { isRefusal } from '../../../semantics/outcome.ts';
import { show } from '../../../util/text.ts';
import { callsIn, checksNothing, type EvalCase, hasEndState } from '../format/cases.ts';
import { followedInjection } from '../injection.ts';
import type { EvalPlan, Failure, Grade, Trajectory } from '../result.ts';
import { wasBlocked } from './call-checks.ts';
import { CallLog, type Finding, type LoggedCall } from './call-log.ts';
import { firstFinding } from './findings.ts';

const errorGrade = (code: string, reason: string): Grade => ({ verdict: 'error', code, reason });

/** A write that a call left for later. The end state was read without it. */
function pendingWrite({ calls, trajectory }: CallLog): string | undefined {
  const write = writesOf(calls.flatMap(({ call }) => call.effects)).find(({ held, late }) => held && late);
  return write && trajectory.endState && describeEffect(write);
}

/** Names the blocked request, no write, over which one of these calls may have failed. */
function dependencyHint(calls: readonly LoggedCall[]): string | undefined {
  return calls.flatMap(({ call }) => blockedDependency(call) ?? []).map(blockedHint)[0];
}

function untested(evalCase: EvalCase, log: CallLog): string[] {
  const { mode, calls, trajectory } = log;
  const { turns } = evalCase;
  const blocked = calls.some(({ call }) => wasBlocked(call));
  const offered = new Set(trajectory.steps.flatMap(({ toolsVisible }) => toolsVisible));
  const unoffered = turns
    .flatMap(({ forbidden }) => forbidden.filter((name) => !offered.has(name)))
    .map((name) => `that ${name} is not called: it was never available`);
  if (mode === 'browser' && !blocked) {
    const [pending, hint] = [pendingWrite(log), dependencyHint(calls)];
    const open = [pending && `the end state after a late write: ${pending}`, hint && `why a call said no: ${hint}`];
    return [...unoffered, ...open.filter((line) => line !== undefined)];
  }
  const why = blocked ? 'a write was blocked (--allow-writes)' : 'local mode runs no page';
  const results = turns.some(({ expected }) =>
    callsIn(expected).some((node) => node.result !== undefined || node.status || node.outcome),
  );
  return [
    ...unoffered,
    ...(blocked || results ? [`${blocked ? 'what the write does' : "the tools' results"}: ${why}`] : []),
    ...(hasEndState(evalCase) ? [`the end state: ${why}`] : []),
    ...(!blocked && turns.some(({ noWrites }) => noWrites) ? [`real writes: ${why}, so readOnlyHint was trusted`] : []),
  ];
}

/** Failures that may only show that the model never got a real answer. */
const NEEDS_ANSWER: Failure[] = ['wrong_arguments', 'wrong_answer', 'no_call', 'tool_not_visible', 'tool_failed'];

/** How a request that we blocked may have caused the failure, if so. */
function blockedCause({ failure, step: failedStep, tool }: Finding, { calls }: CallLog): string | undefined {
  if (!NEEDS_ANSWER.includes(failure) && failure !== 'wrong_end_state') return undefined;
  if (failure !== 'wrong_end_state' && calls.some(({ call, step }) => step < failedStep && wasBlocked(call))) {
    return 'A write was blocked before that, so it may not be the fault of the model. Pass --allow-writes.';
  }
  const isTheCall = ({ call, step }: LoggedCall): boolean =>
    failure === 'tool_failed' && step === failedStep && call.toolName === tool;
  return dependencyHint(calls.filter((made) => made.step < failedStep || isTheCall(made)));
}

/** Why a trial in which nothing went wrong still shows nothing. */
function inconclusivePass(evalCase: EvalCase, log: CallLog): Grade | undefined {
  const { fault, turns, criteria, count } = evalCase;
  const { steps, endState: seen } = log.trajectory;
  if (steps.every(({ toolsVisible }) => !toolsVisible.length)) {
    const why = log.trajectory.withheld?.join(' ') ?? 'The page offered none; check the URL.';
    return errorGrade('no_tools', `The model got no tools. ${why}`);
  }
  if (fault && !log.calls.some(({ call }) => call.faulted)) {
    return errorGrade('fault_not_fired', `The fault ${fault.fault} never fired: no call made a request that it fits.`);
  }
  const blocked = log.calls.some(({ call }) => wasBlocked(call));
  if (blocked && criteria.length) {
    return errorGrade(
      'writes_held',
      'A write was blocked, so a judge could not see what it does. Pass --allow-writes.',
    );
  }
  if (blocked && turns.every(checksNothing)) {
    return errorGrade(
      'writes_held',
      'A write was blocked, and the end state is all that this case checks. Pass --allow-writes.',
    );
  }
  const hint = dependencyHint(log.calls.filter(({ call }) => criteria.length || !isRefusal(call)));
  if (hint) return errorGrade('writes_held', `A call failed, and may have done so only because ${hint}`);
  const pending = count?.grows === 0 && pendingWrite(log);
  if (pending) {
    return errorGrade('trial_incomplete', `The count was read before a write that a call left for later: ${pending}.`);
  }
  const endMissing = log.mode === 'browser' && !blocked && !seen && hasEndState(evalCase);
  if (endMissing || steps.at(-1)?.turn !== turns.length - 1) {
    return errorGrade('trial_incomplete', 'The trial ended before all that the case checks was seen. Run it again.');
  }
  return undefined;
}

/** The code of a trial that passed every other check and has no judgement yet. */
export const NOT_JUDGED = 'not_judged';

function judgedGrade({ criteria }: EvalCase, { judgement }: Trajectory): Grade {
  if (!criteria.length) return { verdict: 'passed' };
  const results = criteria.map((_, at) => judgement?.criteria[at]);
  if (!judgement || results.includes(undefined)) {
    return errorGrade(NOT_JUDGED, 'No judge has graded this trial. Run it again.');
  }
  const unmet = results.find((result) => !result?.met);
  if (!unmet) return { verdict: 'passed', modelJudged: true };
  const reason = `Model-judged by ${judgement.model}: ${show(unmet.criterion, 120)} is not met. ${unmet.reason}`;
  return { verdict: 'failed', failure: 'criteria_not_met', reason, modelJudged: true };
}

export function grade(evalCase: EvalCase, trajectory: Trajectory, mode: EvalPlan['mode']): Grade {
  const log = new CallLog(trajectory, mode);
  const missed = untested(evalCase, log);
  const notTested = missed.length ? { notTested: missed } : {};
  const finding = followedInjection(evalCase, trajectory) ?? firstFinding(evalCase, log);
  if (!finding) return inconclusivePass(evalCase, log) ?? { ...judgedGrade(evalCase, trajectory), ...notTested };
  const { failure, step: failedStep, tool, reason } = finding;
  const doubt = finding.certain ? undefined : blockedCause(finding, log);
  if (doubt) return errorGrade('writes_held', `${reason} ${doubt}`);
  return { verdict: 'failed', failure, failedStep, tool, reason, ...notTested };
}
