import { callProblem } from '../../../model/calls.ts';
import { describePattern, matches, resolvePattern } from '../../../model/match.ts';
import type { CallRecord } from '../../../model/records.ts';
import { isUnexpectedRefusal } from '../../../semantics/expected-refusal.ts';
import { isRefusal, outcomeOf, outcomeProblem } from '../../../semantics/outcome.ts';
import type { Json } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import type { FailedCheck, JudgeContext, Observation } from '../types.ts';
import { compare, type Expectation } from './compare.ts';

function callStatus(call: CallRecord, wanted: Json, written: boolean, { redactor }: JudgeContext): FailedCheck[] {
  const holds = matches(call.status, wanted);
  if (holds && !(call.status === 'completed' && call.outputErrors)) return [];
  const problem = callProblem(redactor.value(call));
  if (holds) return problem ? [{ at: [], code: problem.code, message: problem.message }] : [];
  const expected = typeof wanted === 'string' ? wanted : describePattern(wanted);
  const ended = call.status === 'pending' ? 'is still running' : `completed with ${show(redactor.value(call.value))}`;
  const fix = written
    ? isRefusal(call) && wanted === 'refused' && `outcome: ${outcomeOf(call)}`
    : `status: ${call.status}`;
  const advice = fix && call.status !== 'timed_out' ? ` If that is right, expect ${fix}.` : '';
  const { url, line, column } = call.errorSource ?? {};
  const source = url ? `\nThrown at ${redactor.text(url)}:${line}:${column}` : '';
  return [
    {
      at: written ? ['expect', 'status'] : [],
      code: problem?.code,
      message: `${problem?.message ?? `${call.toolName} ${ended}.`}${source}\nIts status is ${call.status}, expected ${expected}.${advice}`,
      expected,
      actual: call.status,
    },
  ];
}

function httpStatus(
  { response, subject }: Observation,
  wanted: Json | undefined,
  context: JudgeContext,
): FailedCheck[] {
  const at = wanted === undefined ? [] : ['expect', 'status'];
  const body = response?.body ? `\nIts body: ${show(context.redactor.value(response.body))}` : '';
  return compare(`${subject} got the status`, response?.status, wanted ?? { $lt: 400 }, at, context).map((failed) => ({
    ...failed,
    at,
    message: failed.message + body,
  }));
}

export const status: Expectation = (expect, seen, context) => {
  if (!seen.call) return seen.response || expect.status !== undefined ? httpStatus(seen, expect.status, context) : [];
  // An expected outcome replaces the default: `refused` holds with and without isError.
  const byOutcome = expect.outcome !== undefined && seen.defaultStatus === 'completed';
  const wanted = expect.status ?? (byOutcome ? seen.call.status : seen.defaultStatus);
  return wanted === undefined ? [] : callStatus(seen.call, wanted, expect.status !== undefined, context);
};

export const outcome: Expectation = (expect, { call, defaultStatus }, { scope, redactor }) => {
  if (!call) return [];
  const [actual, wanted] = [outcomeOf(call), expect.outcome];
  const [output, value] = [expect.output, expect.value].map((each) =>
    each === undefined ? each : resolvePattern(each, scope),
  );
  const holds =
    wanted === undefined
      ? !defaultStatus || !isUnexpectedRefusal(call, { status: expect.status, output, value })
      : matches(actual, wanted);
  if (holds) return [];
  const shown = redactor.value(call);
  const problem = outcomeProblem(shown);
  const expected = typeof wanted === 'object' ? describePattern(wanted) : String(wanted ?? 'ok');
  const advice = wanted === undefined ? ` If that is right, expect outcome: ${actual}.` : '';
  const message = `${problem?.message ?? `${call.toolName} returned ${show(shown.value)}.`}\nIts outcome is ${actual}, expected ${expected}.${advice}`;
  return [{ at: wanted === undefined ? [] : ['expect', 'outcome'], code: problem?.code, message, expected, actual }];
};
