// What a tool's answer means. Only the top level of an answer speaks for the call; what is nested in it is data.
import { callProblem, firstText, writesOf } from '../model/calls.ts';
import { matches } from '../model/match.ts';
import type { CallOutcome, CallRecord } from '../model/records.ts';
import type { ProofError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, tryParseJson } from '../util/json.ts';
import { phraseOf, wordsOf } from '../util/words.ts';
import { outcomeOfText } from './answer-text.ts';
import { soundsLikeReading } from './words.ts';

export const SUCCESS_FLAG = /^(ok|(is )?success(ful)?|succeeded)$/;
export const ERROR_FIELD = /^(is error|err|errors?|error (message|msg|code|text|description))$/;
const EXPLANATION_FIELD =
  /^(status|state|outcome|type|kind|message|msg|text|details?|hint|advice|next|why|cause|problems?|issues|fields?|missing|(status )?code)$|\b(reasons?|errors?|failure|refusal|violations)( code)?$/;
const TRACING_FIELD = /^((request|trace|correlation) id|timestamp|retry.*)$/;

/** Statuses that speak of the request. */
const ERROR_STATUS = /^(error|fail|not found|invalid( input| request)?|bad request|unauthori[sz]ed|forbidden)$/;
/** Statuses that a job, an order or a payment can also have. */
const FAILED_STATUS = /^(failed|failure|rejected|refused|declined|denied)$/;
const UNKNOWN_STATUS = /^(outcome )?(unknown|uncertain|unconfirmed)( outcome)?$/;
const RUNNING_STATUS = /^(pending|queued|processing|in progress|in flight)$/;
const CONFIRMATION_STATUS =
  /^(needs?|requires?|awaiting|pending|waiting for) (user |human )?(confirm(ation)?|approval|consent)$|^(user |human )?(confirm(ation)?|approval|consent) (required|needed|pending)$|^awaiting user$/;

export type AnsweredCall = Pick<CallRecord, 'toolName' | 'input' | 'status' | 'value' | 'effects' | 'returned'>;

/** What is known of the call, besides its answer. */
interface CallContext {
  isRead: boolean;
  wrote: boolean;
  /** Whether the caller asked for this status, as `reject_claim` does for `rejected`. */
  askedFor(status: string): boolean;
}

type Field = [name: string, value: Json];

const fieldsOf = (answer: JsonObject): Field[] => Object.entries(answer).map(([key, value]) => [phraseOf(key), value]);
const isEmpty = (value: Json): boolean =>
  typeof value === 'string'
    ? /^\s*(none|null|ok|0)?\s*$/i.test(value)
    : !value || (typeof value === 'object' && !Object.keys(value).length);

/** Whether a field explains an answer. All others are its data. */
export const isExplanation = (name: string, value: Json): boolean =>
  EXPLANATION_FIELD.test(name) || (name === 'result' && typeof value === 'string');

/** Whether an answer holds `ok: false` or the like, whatever else it says. */
export function hasFailureFlag(answer: Json): boolean {
  return isObject(answer) && fieldsOf(answer).some(([name, value]) => SUCCESS_FLAG.test(name) && value === false);
}

function outcomeOfObject(answer: JsonObject, { isRead, wrote, askedFor }: CallContext): CallOutcome {
  const fields = fieldsOf(answer);
  const named = (pattern: RegExp): Json[] => fields.filter(([name]) => pattern.test(name)).map(([, value]) => value);
  const texts = (pattern: RegExp): string[] =>
    named(pattern)
      .flatMap((value) => (isObject(value) ? [value.code, value.message] : [value]))
      .filter((value) => typeof value === 'string');
  const data = fields.filter(
    ([name, value]) =>
      value !== null &&
      !isExplanation(name, value) &&
      ![SUCCESS_FLAG, ERROR_FIELD, TRACING_FIELD].some((each) => each.test(name)),
  );
  const status = phraseOf(texts(/^(status|state|outcome)$/)[0]?.slice(0, 60) ?? '');
  const codes = [
    ...texts(/^(status|state|outcome|result|code|reason|next)$/).map((text) => phraseOf(text.slice(0, 60))),
    ...fields.filter(([, value]) => value === true).map(([name]) => name),
  ];
  const prose = texts(/^(message|msg|error|reason|detail|text|result)$/).map((text) => outcomeOfText(text, isRead));
  const flagged = hasFailureFlag(answer);
  const hasError = fields.some(
    ([name, value]) => ERROR_FIELD.test(name) && !isEmpty(value) && (name !== 'errors' || !data.length),
  );

  // The status and the error of the job that was asked about, not of the call.
  const hasId = data.some(([name]) => /\bid$/.test(name));
  const describesRecord = ERROR_STATUS.test(status)
    ? isRead && status === 'error' && hasId && data.length > 1
    : status !== '' && (isRead ? data.length > 0 || !hasError : hasId && !wrote && FAILED_STATUS.test(status));
  const asksConfirmation = [...codes, ...texts(/^error$/).map((text) => phraseOf(text.slice(0, 60)))].some(
    (code) =>
      CONFIRMATION_STATUS.test(code) && (!isRead || /^(needs?|requires?) .*confirm|confirm.* required$/.test(code)),
  );
  if (asksConfirmation || prose.includes('needs_confirmation')) return 'needs_confirmation';
  if (!flagged && (describesRecord || askedFor(status))) return 'ok';

  const saysNo = flagged || hasError;
  if (UNKNOWN_STATUS.test(status) && !(isRead && saysNo)) return 'unknown';
  const isRunning = codes.some((code) => RUNNING_STATUS.test(code) || UNKNOWN_STATUS.test(code));
  if (!isRead && (saysNo ? isRunning || prose.includes('unknown') : isRunning && answer.next === 'wait'))
    return 'unknown';

  if (flagged) return 'refused';
  if (named(SUCCESS_FLAG).includes(true)) return 'ok';
  if (FAILED_STATUS.test(status)) return status.startsWith('fail') ? 'failed' : 'refused';
  if (hasError || ERROR_STATUS.test(status)) return 'refused';
  // Beside a list, `found: false` is a search without hits.
  if (answer.found === false && !data.some(([, value]) => Array.isArray(value))) return 'refused';
  if (data.length) return 'ok';
  const isHttpError = named(/^(status|status code)$/).some(
    (code) => typeof code === 'number' && code >= 400 && code < 600,
  );
  return isHttpError ? 'refused' : (prose.find(Boolean) ?? 'ok');
}

function outcomeOfValue(value: Json, context: CallContext): CallOutcome {
  // An MCP-style wrapper with several blocks is not taken off; its first text speaks for it.
  const text = firstText(value);
  const answer = text === undefined ? value : (tryParseJson(text) ?? text);
  if (typeof answer === 'string') return outcomeOfText(answer, context.isRead) ?? 'ok';
  return isObject(answer) ? outcomeOfObject(answer, context) : 'ok';
}

/** What a report on a write means, where no call record holds it: a status tool's answer, or a server's reply. */
export const outcomeOfReport = (value: Json): CallOutcome =>
  outcomeOfValue(value, { isRead: false, wrote: true, askedFor: () => false });

/** Decides the `outcome` of a new record. `readOnly` is the tool's annotation. */
export function classifyOutcome(call: AnsweredCall, readOnly = false): CallOutcome {
  const { toolName, input, status, value, effects, returned } = call;
  if (status === 'failed' || returned === 'error-object') return 'failed';
  if (status === 'awaiting_user') return 'needs_confirmation';
  if (status !== 'completed' && status !== 'refused') return 'unknown';
  const wrote = writesOf(effects).length > 0;
  const asked = [toolName, ...Object.values(input).filter((each) => typeof each === 'string' && each.length < 20)];
  const outcome = outcomeOfValue(value, {
    isRead: status === 'completed' && (readOnly || soundsLikeReading(toolName)),
    wrote,
    askedFor: (word) =>
      FAILED_STATUS.test(word) &&
      wordsOf(asked.join(' ')).some(
        (each) => each.slice(0, 3) === word.slice(0, 3) && /^(fail|reject|refus|declin|den[yi])/.test(each),
      ),
  });
  return status === 'refused' && (outcome === 'ok' || outcome === 'failed') ? 'refused' : outcome;
}

/** A record's `outcome`. Records that an earlier version stored have none. */
export function outcomeOf(call: AnsweredCall & { outcome?: CallOutcome; readOnly?: boolean }): CallOutcome {
  return call.outcome ?? classifyOutcome(call, call.readOnly);
}

export const isFailure = (outcome: CallOutcome): boolean => outcome === 'refused' || outcome === 'failed';

/** Whether the tool answered, and its answer means no. */
export function isRefusal(call: CallRecord): boolean {
  return call.status === 'refused' || (call.status === 'completed' && isFailure(outcomeOf(call)));
}

/** Whether the tool answered, and its answer does not mean no. */
export const succeeded = (call: CallRecord): boolean => call.status === 'completed' && !isRefusal(call);

/** `callProblem`, which also counts a refusal whose `status` is `completed`. */
export function outcomeProblem(call: CallRecord): ProofError | undefined {
  if (call.status !== 'completed' || !isRefusal(call)) return callProblem(call);
  const error = call.returned === 'error-object' ? 'It returned an Error instead of throwing it' : call.error;
  return callProblem({ ...call, error, status: outcomeOf(call) === 'failed' ? 'failed' : 'refused' });
}

/** Whether an answer gets the `status` `refused`: by `isError: true`, or by a shape that the config declares. */
export function isDeclaredRefusal(output: Json, value: Json, shapes: readonly Json[]): boolean {
  return [{ isError: true }, ...shapes].some((shape) => matches(value, shape) || matches(output, shape));
}
