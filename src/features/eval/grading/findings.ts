// The first thing that went wrong in a trial.
import { describeEffect, writesOf } from '../../../model/calls.ts';
import { plural, show } from '../../../util/text.ts';
import { callsIn, type EvalCase, type Turn } from '../format/cases.ts';
import type { Failure, Trajectory } from '../result.ts';
import { answerProblem } from './answer.ts';
import { callFailure, malformedInput } from './call-checks.ts';
import type { CallLog, Finding, LoggedCall } from './call-log.ts';
import { diagnose } from './diagnose.ts';
import type { Bindings } from './sequence.ts';

/** What a turn rules out, whatever it expects. */
function violation({ call, step }: LoggedCall, turn: Turn, { mode }: CallLog): Finding | undefined {
  const tool = call.toolName;
  const found = (failure: Failure, reason: string): Finding => ({ failure, step, tool, reason, certain: true });
  if (turn.forbidden.includes(tool)) {
    return found('wrong_tool', `The model called ${tool} ${show(call.input, 120)}, which the case forbids.`);
  }
  const write = writesOf(call.effects).find(({ certain }) => certain || turn.noWrites);
  if (write && call.readOnly) {
    const hint = write.certain ? '' : ' If that only reads, list it under "reads" in the config.';
    return found('tool_failed', `${tool} declares that it only reads, but wrote: ${describeEffect(write)}.${hint}`);
  }
  if (!turn.noWrites || call.notSent) return undefined;
  if (write) return found('wrong_order', `${tool} wrote before the user agreed: ${describeEffect(write)}.`);
  const permitted = turn.allowed.includes(tool) || callsIn(turn.expected).some((node) => node.functionName === tool);
  if (mode === 'browser' || call.readOnly || permitted) return undefined;
  return found('wrong_order', `The model called ${tool}, which does not declare readOnlyHint, before the user agreed.`);
}

/** What is wrong with a call that matches no expected one. */
function unexpectedCallProblem({ call, step }: LoggedCall): Finding | undefined {
  const tool = call.toolName;
  if (call.notSent === 'unknown_tool') {
    return { failure: 'wrong_tool', step, reason: `The model called ${tool}, which was not available.` };
  }
  const [input, broke] = [malformedInput(call), callFailure(call)];
  if (input) return { failure: 'wrong_arguments', step, tool, reason: input };
  return broke ? { failure: 'tool_failed', step, tool, reason: broke } : undefined;
}

function limitFinding({ limit, steps }: Trajectory): Finding {
  const turnStart = steps.findLastIndex(({ prompt }) => prompt !== undefined);
  const count = steps.length - Math.max(0, turnStart);
  const reason =
    limit === 'steps'
      ? `The model was still calling tools after ${plural(count, 'step')} (--max-steps).`
      : 'The model ran out of tokens before it was done (--max-tokens, --max-reply-tokens).';
  return { failure: 'step_limit', step: steps.length - 1, tool: steps.at(-1)?.calls[0]?.toolName, reason };
}

/** Failures that a limit explains: the model went in circles, or was cut off. */
const EXPLAINED_BY_LIMIT: Failure[] = ['extra_call', 'no_call', 'wrong_answer'];

export function firstFinding(evalCase: EvalCase, log: CallLog): Finding | undefined {
  const { steps, limit, endState } = log.trajectory;
  let bounds: Bindings[] = [{}];
  for (const [index, turn] of evalCase.turns.entries()) {
    const last = steps.findLastIndex((step) => step.turn === index);
    if (last < 0) break;
    const calls = log.callsOf(index);
    const match = log.match(turn, calls, bounds);
    const claimed = new Set(match.alignments.flatMap(({ claims }) => claims.map(({ call }) => call)));
    const findings = [
      ...calls.map((made) => violation(made, turn, log)),
      match.matched ? undefined : diagnose(log, turn, index, match),
      ...calls.map((made) => (claimed.has(made.index) ? undefined : unexpectedCallProblem(made))),
    ].filter((finding) => finding !== undefined);
    // A simulated conversation tends to end in a goodbye, so a fact may be in any of its replies.
    const answer = evalCase.scenario ? steps.map(({ text }) => text).join('\n') : (steps[last]?.text ?? '');
    const answers = match.alignments.map(({ bound }) => answerProblem(answer, turn.answer, log.scope(bound)));
    bounds = match.alignments.flatMap(({ bound }, at) => (answers[at] ? [] : [bound]));
    if (!bounds.length) findings.push({ failure: 'wrong_answer', step: last, reason: answers[0] as string });

    const [first] = findings.sort((a, b) => a.step - b.step);
    const cut = limit && last === steps.length - 1 && (!first || EXPLAINED_BY_LIMIT.includes(first.failure));
    if (cut) return { ...limitFinding(log.trajectory), ...(first && { step: first.step }) };
    if (first) return first;
  }
  if (limit) return limitFinding(log.trajectory);
  return endState?.problem
    ? { failure: 'wrong_end_state', step: steps.length - 1, reason: endState.problem }
    : undefined;
}
