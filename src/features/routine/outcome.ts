// Tells from a write step's record whether its write happened. An error alone does not say that it did not.
import { describeEffect, writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { isRefusal, outcomeOf, outcomeProblem, succeeded, successFlagOf } from '../../semantics/outcome.ts';
import { show } from '../../util/text.ts';
import type { CallStep } from './format.ts';
import type { Allowance } from './guard.ts';
import { awaitingStop, blocked, failed, type Stop, violationStop } from './stop.ts';

export type WriteResult =
  | { kind: 'done' }
  /** Nothing left the browser. */
  | { kind: 'unsent'; stop: Stop }
  /** The site said no. With `serverAccepted`, its server accepted the request all the same. */
  | { kind: 'refused'; stop: Stop; serverAccepted: boolean }
  /** With `stop`, that is how the run ends, whatever the status tool says. */
  | { kind: 'unknown'; why: string; stop?: Stop };

/** Whether a write step did its work. "Not done: confirm first" is no refusal, but it is not the write either. */
export function didWrite(call: CallRecord): boolean {
  return succeeded(call) && !(outcomeOf(call) === 'needs_confirmation' && successFlagOf(call.value) === false);
}

export function writeResultOf(step: CallStep, record: CallRecord, { sent, violations }: Allowance): WriteResult {
  const tool = step.call;
  const problem = outcomeProblem({ ...record, outcomeUnknown: false })?.message;
  const violation = violations.length ? violationStop(tool, violations) : undefined;
  const answered = `${tool} answered ${show(record.value)}`;
  const refusal = problem ?? `${tool} asks for confirmation: ${show(record.value)}.`;
  const hasAnswered = record.status === 'completed' || record.status === 'refused';

  if (!sent.length) {
    if (violation) return { kind: 'unsent', stop: violation };
    if (record.status === 'awaiting_user') return { kind: 'unsent', stop: awaitingStop(tool) };
    // A step without known writes acts in a way that we do not see, so only its answer tells.
    if (!step.writes?.length) {
      if (!hasAnswered || outcomeOf(record) === 'unknown') return { kind: 'unknown', why: problem ?? `${answered}.` };
      return didWrite(record) ? { kind: 'done' } : { kind: 'unsent', stop: failed(refusal) };
    }
    const idle = `${answered} without the write that it made when it was reviewed.`;
    return { kind: 'unsent', stop: problem ? failed(problem) : blocked('effects_changed', idle) };
  }

  const requests = writesOf(record.effects).flatMap((write) =>
    write.kind === 'request' && !write.held ? [write] : [],
  );
  const lost = requests.find(({ status, failure }) => status === null || status >= 500 || (failure && problem));
  if (lost) return { kind: 'unknown', why: `${describeEffect(lost)}.` };
  if (violation) return { kind: 'unknown', why: violation.message, stop: violation };
  if (!hasAnswered || record.outcomeUnknown) return { kind: 'unknown', why: problem ?? 'A write got no answer.' };
  if (outcomeOf(record) === 'unknown') return { kind: 'unknown', why: `${answered}.` };

  const rejected = requests.filter(({ status }) => (status ?? 0) >= 400);
  // The record has one request for all hops of a redirect, and no answer for a socket message.
  const count = Math.max(1, writesOf(record.effects).filter(({ held }) => !held).length);
  const answers = requests.map(describeEffect).join('; ');
  if (rejected.length === count) {
    const said = isRefusal(record) ? problem : `${answered}, but the server rejected the request.`;
    return { kind: 'refused', stop: failed(`${said} (${answers})`), serverAccepted: false };
  }
  if (didWrite(record) && !rejected.length) return { kind: 'done' };
  if (count > 1) return { kind: 'unknown', why: `${tool} may have done a part of its work: ${answers}.` };
  const stop = failed(`${refusal} Its write had already been sent (${answers || sent[0]}).`);
  return { kind: 'refused', stop, serverAccepted: true };
}
