import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { unexpectedResultError } from '../library/errors.ts';
import type { EndStatus } from '../library/types.ts';
import { describeMismatch, describePattern, isConstraint, mismatches } from '../model/match.ts';
import { valueAt } from '../model/path.ts';
import type { CallRecord } from '../model/records.ts';
import { writes } from '../runtime/steps/expectations/writes.ts';
import { isUnexpectedRefusal } from '../semantics/expected-refusal.ts';
import { isRefusal } from '../semantics/outcome.ts';
import type { Redactor } from '../semantics/redact.ts';
import { TIMED_OUT, within } from '../util/async.ts';
import { usageError } from '../util/errors.ts';
import { type Json, sameJson } from '../util/json.ts';
import { duration, show } from '../util/text.ts';
import { Assertion, patternOf } from './assertion.ts';
import { TRACKED_CALLS, type TrackedCall } from './tracked-call.ts';
import type { MatcherOptions } from './types.ts';

/** A form that is submitted without a request sends no event to wake on. */
const POLL_MS = 100;

interface CallCheck {
  /** The failure message, or undefined if it holds. */
  check(record: CallRecord, redactor: Redactor): string | undefined;
  /** A write can still come after the answer, and change the verdict. */
  countsWrites: boolean;
  /** The pattern for the answer, which may ask for a refusal. */
  value?: Json;
}

/** A call that did not complete fails every matcher, unless the test expected that status. */
function unexpectedStatus(record: CallRecord, { accepted, redactor }: TrackedCall): string | undefined {
  if (record.status === 'awaiting_user' || record.status === accepted) return undefined;
  const message = unexpectedResultError(record, { status: 'completed' }, redactor)?.message;
  const advice = `If that is expected, first call result({ status: '${record.status}' }).`;
  return message && (record.status === 'completed' ? message : `${message} ${advice}`);
}

function unexpectedRefusal(record: CallRecord, tracked: TrackedCall, { value }: CallCheck): string | undefined {
  tracked.expectsRefusal ||= isRefusal(record) && !isUnexpectedRefusal(record, { value });
  if (tracked.expectsRefusal || !isRefusal(record)) return undefined;
  const message = unexpectedResultError(record, { outcome: 'ok' }, tracked.redactor)?.message;
  return `${message} If that is right, pass { outcome: '${record.outcome}' } to call() or result().`;
}

/** Waits for the call, and never repeats it. */
async function waitForCheck(
  tracked: TrackedCall,
  expected: CallCheck,
  assertion: Assertion,
  isRecord: boolean,
): Promise<string | undefined> {
  const { call, page, redactor } = tracked;
  const waited = `(waited ${duration(assertion.timeout)})`;
  let earlier: string | undefined;
  for (;;) {
    const record = await within(assertion.left(), call.result());
    if (record === TIMED_OUT) return `${earlier ?? `${call.record().toolName} is still running.`} ${waited}`;
    const ending = unexpectedStatus(record, tracked);
    if (ending) return ending;
    const blindSpot = expected.countsWrites && page.blindSpot(call);
    if (blindSpot) return `${blindSpot} Start the worker before the call, or test this tool in a suite.`;
    const waits = record.status === 'awaiting_user';
    const check = (): string | undefined => expected.check(tracked.withLateWrites(record), redactor);
    // A test that holds the record may have checked a refusal with plain assertions, which we cannot see.
    const failure =
      check() ?? (isRecord && expected.countsWrites ? undefined : unexpectedRefusal(record, tracked, expected));
    if (!failure) {
      tracked.accepted = record.status as EndStatus;
      if (expected.countsWrites && !waits) tracked.rechecks.push(check);
      return undefined;
    }
    if ((!waits && !expected.countsWrites) || !page.alive || assertion.left() <= 0) return failure;
    earlier = failure;
    await page.events.next(Math.min(POLL_MS, assertion.left()));
  }
}

async function matchCall(assertion: Assertion, received: unknown, expected: CallCheck): Promise<MatcherReturnType> {
  const tracked = TRACKED_CALLS.get((await received) as object);
  if (!tracked) throw usageError('usage', 'This matcher takes the result of webmcp.call or webmcp.start.');
  const failure = await waitForCheck(tracked, expected, assertion, 'invocationId' in (received as object));
  tracked.failed ||= failure !== undefined;
  return assertion.result('call', failure, tracked.redactor);
}

export async function toHaveOutput(
  this: ExpectMatcherState,
  received: unknown,
  expected: unknown,
  options: MatcherOptions = {},
): Promise<MatcherReturnType> {
  const assertion = new Assertion('toHaveOutput', this, options);
  const pattern = patternOf(expected);
  const check: CallCheck['check'] = ({ toolName, status, value }, redactor) => {
    if (status !== 'completed' && status !== 'refused') return `${toolName} has no output: its status is ${status}.`;
    const misses = mismatches(value, pattern);
    if ((misses.length === 0) !== assertion.isNot) return undefined;
    const shown = redactor.value(value);
    if (assertion.isNot)
      return `${toolName} returned ${show(shown)}, expected it not to match ${describePattern(pattern)}`;
    const lines = misses
      .slice(0, 20)
      .map((miss) =>
        describeMismatch({ ...miss, actual: miss.actual === undefined ? undefined : valueAt(shown, miss.path) }),
      );
    return `${lines.map((line) => `${toolName} returned ${line}`).join('\n')}\nThe whole output: ${show(shown, 1_000)}`;
  };
  return matchCall(assertion, received, {
    check,
    countsWrites: false,
    value: assertion.isNot ? { $not: pattern } : pattern,
  });
}

export async function toHaveWrites(
  this: ExpectMatcherState,
  received: unknown,
  expected: number | object = { $gt: 0 },
  options: MatcherOptions = {},
): Promise<MatcherReturnType> {
  const assertion = new Assertion('toHaveWrites', this, options);
  const count = patternOf(expected);
  if (!isConstraint(count) && !(Number.isInteger(count) && Number(count) >= 0)) {
    throw usageError(
      'usage',
      `toHaveWrites() takes a whole number or bounds like { $lte: 2 }, not ${show(count, 60)}.`,
    );
  }
  const none = sameJson(count, { $gt: 0 });
  const pattern = assertion.isNot ? (none ? 0 : { $not: count }) : count;
  const check: CallCheck['check'] = (call, redactor) =>
    writes({ writes: pattern }, { call, subject: call.toolName }, { scope: {}, redactor })[0]?.message;
  return matchCall(assertion, received, { check, countsWrites: true });
}
