import { callProblem } from '../../../model/calls.ts';
import { describePattern, matches } from '../../../model/match.ts';
import type { CallRecord } from '../../../model/records.ts';
import type { Json } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import type { Judging, Miss, Observation } from '../types.ts';
import { compare, type Expectation } from './compare.ts';

function callStatus(call: CallRecord, wanted: Json, written: boolean, { redactor }: Judging): Miss[] {
  const holds = matches(call.status, wanted);
  if (holds && !(call.status === 'completed' && call.outputErrors)) return [];
  const problem = callProblem(redactor.value(call));
  if (holds) return problem ? [{ at: [], code: problem.code, message: problem.message }] : [];
  const expected = typeof wanted === 'string' ? wanted : describePattern(wanted);
  const ended = call.status === 'pending' ? 'is still running' : `completed with ${show(redactor.value(call.value))}`;
  const advice = written || call.status === 'timed_out' ? '' : ` If that is right, expect status: ${call.status}.`;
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

function httpStatus({ response, subject }: Observation, wanted: Json | undefined, judging: Judging): Miss[] {
  const at = wanted === undefined ? [] : ['expect', 'status'];
  const body = response?.body ? `\nIts body: ${show(judging.redactor.value(response.body))}` : '';
  return compare(`${subject} got the status`, response?.status, wanted ?? { $lt: 400 }, at, judging).map((miss) => ({
    ...miss,
    at,
    message: miss.message + body,
  }));
}

export const status: Expectation = (expect, seen, judging) => {
  if (!seen.call) return seen.response || expect.status !== undefined ? httpStatus(seen, expect.status, judging) : [];
  const wanted = expect.status ?? seen.defaultStatus;
  return wanted === undefined ? [] : callStatus(seen.call, wanted, expect.status !== undefined, judging);
};
