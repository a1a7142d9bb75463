// Whether one call is the one that a node asks for. Each function says what is wrong, or nothing.

import { callProblem, writesOf } from '../../../model/calls.ts';
import { describeMismatch, type Mismatch, mismatches, resolvePattern } from '../../../model/match.ts';
import type { CallRecord } from '../../../model/records.ts';
import type { Scope } from '../../../model/references.ts';
import { isUnexpectedRefusal } from '../../../semantics/expected-refusal.ts';
import { outcomeOf } from '../../../semantics/outcome.ts';
import { ProofError } from '../../../util/errors.ts';
import type { Json } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import type { ExpectedCall } from '../format/cases.ts';
import { expectsRefusal, resultFor, statusesFor } from '../format/results.ts';
import type { TrialCall } from '../result.ts';

function explain(mismatch: Mismatch): string {
  const onList = Array.isArray(mismatch.actual) && /^\$(contains|pattern)$/.test(String(mismatch.patternPath.at(-1)));
  return describeMismatch(mismatch) + (onList ? ' (to match an element of a list, the case needs $some)' : '');
}

export function patternProblem(actual: Json, pattern: Json, scope: Scope): string | undefined {
  try {
    return mismatches(actual, resolvePattern(pattern, scope)).slice(0, 3).map(explain).join('; ') || undefined;
  } catch (error) {
    // The result that a reference needs is not there, or lacks the field.
    if (error instanceof ProofError && /reference/.test(error.code)) return error.message.replace(/\.$/, '');
    throw error;
  }
}

/** A late write is caught after the trial, so its block changed nothing that the model saw. */
export function wasBlocked({ effects }: Pick<CallRecord, 'effects'>): boolean {
  return writesOf(effects).some(({ held, late }) => held && !late);
}

/** What is wrong with an input, whatever the case expects. */
export function malformedInput({ toolName, notSent, rawInput, inputErrors }: TrialCall): string | undefined {
  if (notSent === 'broken_json') return `The arguments for ${toolName} are not a JSON object: ${show(rawInput)}.`;
  return inputErrors && `The arguments for ${toolName} break its schema: ${inputErrors.join('; ')}.`;
}

export function inputProblem(node: ExpectedCall, call: TrialCall, scope: Scope): string | undefined {
  const problem = !call.notSent && node.arguments && patternProblem(call.input, node.arguments, scope);
  if (problem) return `${call.toolName} got ${problem}.`;
  // A case that expects a refusal may well be about bad input.
  return expectsRefusal(node) && !call.notSent ? undefined : malformedInput(call);
}

/** Why a call failed, unless our fault injection or write block caused it. A refusal is no failure. */
export function callFailure(call: TrialCall): string | undefined {
  const answered = call.status === 'refused' || call.status === 'awaiting_user';
  return answered || call.faulted || call.notSent || wasBlocked(call) ? undefined : callProblem(call)?.message;
}

/** Judges the answer of a call that reached a real tool. */
export function outcomeProblem(node: ExpectedCall, call: TrialCall, scope: Scope): string | undefined {
  if (wasBlocked(call) || (call.faulted && !node.status && !node.outcome && node.result === undefined))
    return undefined;
  const statuses = statusesFor(node);
  if (!statuses.includes(call.status) || call.outputErrors) {
    const problem = callProblem(call)?.message ?? `${call.toolName} completed with ${show(call.value)}.`;
    return node.status ? `${problem} Expected the status ${node.status}.` : problem;
  }
  const { result, outcome: wanted } = node;
  const outcome = outcomeOf(call);
  const answered = `The outcome of ${call.toolName} is ${outcome}: ${call.error ?? show(call.value)}.`;
  if (wanted && wanted !== outcome) return `${answered} Expected the outcome ${wanted}.`;
  const value = result === undefined ? call.value : resultFor(call, result);
  const problem = result !== undefined && patternProblem(value, result, scope);
  if (problem) return `${call.toolName} returned ${problem}.`;
  const expected = { status: { $oneOf: statuses }, outcome: wanted, value: result && resolvePattern(result, scope) };
  return isUnexpectedRefusal({ ...call, outcome, value }, expected)
    ? `${answered} If that is right, expect outcome: ${outcome}.`
    : undefined;
}
