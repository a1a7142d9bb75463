// What a tool's answer means. Only the top level of an answer speaks for the call; what is nested in it is data.
import { callProblem, firstText, writesOf } from '../model/calls.ts';
import { matches } from '../model/match.ts';
import type { CallOutcome, CallRecord } from '../model/records.ts';
import type { ProofError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, tryParseJson } from '../util/json.ts';
import { phraseOf, termsOf } from '../util/words.ts';
import { type CallContext, outcomeOfText } from './answer-text.ts';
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

type Field = [name: string, value: Json];

const fieldsOf = (answer: JsonObject): Field[] => Object.entries(answer).map(([key, value]) => [phraseOf(key), value]);
const isEmpty = (value: Json): boolean =>
  typeof value === 'string'
    ? /^\s*(none|null|ok|0)?\s*$/i.test(value)
    : !value || (typeof value === 'object' && !Object.keys(value).length);
/** `{ estimate: 3.14, error: 0.002 }` has a margin, and no error code. */
const isMeasure = (value: Json): boolean => typeof value === 'number' && !Number.isInteger(value);

/** Whether a field explains an answer. All others are its data. */
export const isExplanation = (name: string, value: Json): boolean =>
  EXPLANATION_FIELD.test(name) || (name === 'result' && typeof value === 'string');

/** An answer's `ok`, `success` or the like, whatever else it says. False wins. */
export function successFlagOf(answer: Json): boolean | undefined {
  const flags = (isObject(answer) ? fieldsOf(answer) : []).filter(([name]) => SUCCESS_FLAG.test(name));
  return [false, true].find((flag) => flags.some(([, value]) => value === flag));
}

/** An answer's top-level fields, sorted by what they say. */
interface Envelope {
  /** The fields that are neither a flag nor an explanation. */
  data: Field[];
  /** In lower-case words, as are the codes. */
  status: string;
  /** Short texts like `reason: in_progress`, and the names of true flags. */
  codes: string[];
  messages: string[];
  hasError: boolean;
}

function envelopeOf(answer: JsonObject): Envelope {
  const fields = fieldsOf(answer);
  const texts = (names: RegExp): string[] =>
    fields
      .filter(([name]) => names.test(name))
      .flatMap(([, value]) => (isObject(value) ? [value.code, value.message] : [value]))
      .filter((value) => typeof value === 'string');
  const words = (names: RegExp): string[] => texts(names).map((text) => phraseOf(text.slice(0, 60)));
  const data = fields.filter(
    ([name, value]) =>
      value !== null &&
      !isExplanation(name, value) &&
      ![SUCCESS_FLAG, ERROR_FIELD, TRACING_FIELD].some((each) => each.test(name)),
  );
  return {
    data,
    status: words(/^(status|state|outcome)$/)[0] ?? '',
    codes: [
      ...words(/^(status|state|outcome|result|code|reason|next)$/),
      // `error: 'unknown'` is an error without a message.
      ...words(/^error$/).filter((code) => code !== 'unknown'),
      ...fields.filter(([, value]) => value === true).map(([name]) => name),
    ],
    messages: texts(/^(message|msg|error|reason|detail|text|result)$/),
    // Beside data, `errors` is what a validator found or what an import skipped.
    hasError: fields.some(
      ([name, value]) =>
        ERROR_FIELD.test(name) && !isEmpty(value) && !isMeasure(value) && (name !== 'errors' || !data.length),
    ),
  };
}

/** Whether the status and the error are those of the job or order that was asked about, not of the call. */
function describesRecord({ data, status, hasError }: Envelope, { isRead, wrote }: CallContext): boolean {
  const hasId = data.some(([name]) => /\bid$/.test(name));
  if (ERROR_STATUS.test(status)) return isRead && status === 'error' && hasId && data.length > 1;
  if (isRead) return status !== '' && (data.length > 0 || !hasError);
  return hasId && !wrote && FAILED_STATUS.test(status);
}

function outcomeOfObject(answer: JsonObject, context: CallContext): CallOutcome {
  const envelope = envelopeOf(answer);
  const { data, status, codes, messages, hasError } = envelope;
  const { isRead, askedFor } = context;
  const prose = messages.map((text) => outcomeOfText(text, context));
  const flag = successFlagOf(answer);

  // From a read, `pending_approval` and `requiresApproval` describe what was read.
  const asks = (code: string): boolean =>
    CONFIRMATION_STATUS.test(code) && !(isRead && /pending|awaiting|approval/.test(code));
  if (codes.some(asks) || prose.includes('needs_confirmation')) return 'needs_confirmation';
  if (flag !== false && (describesRecord(envelope, context) || askedFor(status))) return 'ok';

  if (!isRead) {
    const isUnsettled = codes.some((code) => RUNNING_STATUS.test(code) || UNKNOWN_STATUS.test(code));
    // A new order may well be `pending`; that is doubt only beside an error, or with advice to wait.
    const doubts =
      flag === false || hasError ? isUnsettled || prose.includes('unknown') : isUnsettled && answer.next === 'wait';
    if (doubts || UNKNOWN_STATUS.test(status)) return 'unknown';
  }

  if (flag === false) return 'refused';
  // Also beside `ok: true`, which then only says that the request arrived.
  if (FAILED_STATUS.test(status)) return status.startsWith('fail') ? 'failed' : 'refused';
  if (flag) return 'ok';
  if (hasError || ERROR_STATUS.test(status)) return 'refused';
  // Beside a list, `found: false` is a search without hits.
  if (answer.found === false && !data.some(([, value]) => Array.isArray(value))) return 'refused';
  if (data.length) return 'ok';
  const isHttpError = [answer.status, answer.statusCode].some(
    (code) => typeof code === 'number' && code >= 400 && code < 600,
  );
  return isHttpError ? 'refused' : (prose.find(Boolean) ?? 'ok');
}

function outcomeOfValue(value: Json, context: CallContext): CallOutcome {
  // An MCP-style wrapper with several blocks is not taken off; its first text speaks for it.
  const text = firstText(value);
  const answer = text === undefined ? value : (tryParseJson(text) ?? text);
  if (typeof answer === 'string') return outcomeOfText(answer, context) ?? 'ok';
  return isObject(answer) ? outcomeOfObject(answer, context) : 'ok';
}

/** What a report on a write means, where no call record holds it: a status tool's answer, or a server's reply. */
export const outcomeOfReport = (value: Json): CallOutcome =>
  outcomeOfValue(value, { isRead: false, wrote: true, askedFor: () => false, isAbout: () => true });

/** Decides the `outcome` of a new record. `readOnly` is the tool's annotation. */
export function classifyOutcome(call: AnsweredCall, readOnly = false): CallOutcome {
  const { toolName, input, status, value, effects, returned } = call;
  if (status === 'failed' || returned === 'error-object') return 'failed';
  if (status === 'awaiting_user') return 'needs_confirmation';
  if (status !== 'completed' && status !== 'refused') return 'unknown';
  const wrote = writesOf(effects).length > 0;
  const given = Object.values(input).filter((each) => typeof each === 'string' && each.length < 20);
  const asked = termsOf([toolName, ...given].join(' '));
  const outcome = outcomeOfValue(value, {
    isRead: status === 'completed' && (readOnly || soundsLikeReading(toolName)),
    wrote,
    askedFor: (word) =>
      FAILED_STATUS.test(word) &&
      asked.some((each) => each.slice(0, 3) === word.slice(0, 3) && /^(fail|reject|refus|declin|den[yi])/.test(each)),
    isAbout: (sentence) =>
      termsOf(sentence).some(
        (term) => (term.length > 2 || /\d/.test(term)) && !/^(the|you|and)$/.test(term) && asked.includes(term),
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
