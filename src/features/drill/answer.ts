// Reads an attempt's answer as definite, failed or unknown.

import { matches } from '../../model/match.ts';
import { type Path, parsePath, valueAt } from '../../model/path.ts';
import type { CallOutcome, CallRecord } from '../../model/records.ts';
import { hintsAtDoubt } from '../../semantics/answer-text.ts';
import { isFailure, outcomeOfReport } from '../../semantics/outcome.ts';
import { isObject, type Json } from '../../util/json.ts';
import { escapeRegex } from '../../util/regex.ts';
import { show } from '../../util/text.ts';
import type { Answer, DrillContext } from './types.ts';

/** An attempt's answer before it is judged. */
interface RawAnswer {
  value: Json;
  identity?: string;
  /** From the call record. A page's text, a server's response and a status tool's report have none. */
  outcome?: CallOutcome;
  /** It threw or refused. */
  error?: boolean;
  /** There was no answer at all. */
  silent?: boolean;
  quote?: string;
}

export const suggestsDoubt = (value: Json): boolean => hintsAtDoubt(JSON.stringify(value));

export function identityAt(value: Json | undefined, path: Path): string | undefined {
  const found = valueAt(value, path);
  if (found === undefined || found === null || found === '' || found === false) return undefined;
  return typeof found === 'string' ? found : JSON.stringify(found);
}

/** A page can report the result in any of its sentences. */
function outcomesIn(value: Json): CallOutcome[] {
  return (typeof value === 'string' ? value.split(/\n|(?<=[.!?]) /) : [value]).map(outcomeOfReport);
}

/** Without an identity, an answer is definite if it is built like the baseline's and raises no new doubt. */
export function resembles(value: Json, success: Json): boolean {
  if (suggestsDoubt(value) && !suggestsDoubt(success)) return false;
  if (!isObject(success)) return typeof value === typeof success && !isObject(value);
  const names = Object.keys(success);
  return isObject(value) && names.filter((name) => name in value).length * 2 >= names.length;
}

function kindOf(
  { value, identity, outcome, error, silent }: RawAnswer,
  { settings, baseline }: DrillContext,
): Answer['kind'] {
  const fits = (patterns: Json[] = []): boolean => patterns.some((pattern) => matches(value, pattern));
  if (silent || fits(settings.unknown)) return 'unknown';
  if (error || fits(settings.failed)) return 'failed';
  // Text beside an identity may be left over from an earlier attempt.
  const outcomes = identity && typeof value === 'string' ? [] : outcome ? [outcome] : outcomesIn(value);
  if (outcomes.includes('unknown') || (outcome === 'needs_confirmation' && !identity)) return 'unknown';
  if (outcomes.some(isFailure)) return 'failed';
  const definite = settings.identity ? identity !== undefined : !baseline || resembles(value, baseline.answer);
  return definite ? 'definite' : 'unknown';
}

/** Redacts before it truncates: half a secret is no longer recognised. */
export function quoted(value: Json, { options: { redactor } }: DrillContext): string {
  return show(redactor ? redactor.value(value) : value, 140);
}

export function judgeAnswer(raw: RawAnswer, context: DrillContext): Answer {
  const { value, identity, quote = quoted(value, context) } = raw;
  return { kind: kindOf(raw, context), value, identity, quote };
}

/** Beside a button, `identity` may be a selector, which names no field. */
function fieldOf(identity: string): Path {
  try {
    return parsePath(identity);
  } catch {
    return [identity];
  }
}

/** `lostPage`: a form post was broken, so the answer is the browser's error page. */
export function answerOfCall(call: CallRecord, context: DrillContext, lostPage = false): Answer {
  const { status, value, error } = call;
  if (lostPage) return judgeAnswer({ value, silent: true, quote: 'the form landed on an error page' }, context);
  if (status === 'failed') {
    return judgeAnswer({ value: error ?? '', error: true, quote: `it threw ${quoted(error, context)}` }, context);
  }
  if (status !== 'completed' && status !== 'refused') {
    return judgeAnswer({ value, silent: true, quote: `no answer (${status})` }, context);
  }
  const { identity: path, tool } = context.settings;
  // A form that navigates answers with a list of JSON-LD blocks.
  const places = path === undefined || !tool ? [] : [value, ...(call.navigated && Array.isArray(value) ? value : [])];
  const [identity] = places.flatMap((place) => identityAt(place, fieldOf(path ?? '')) ?? []);
  const outcome = call.toolName === tool ? call.outcome : undefined;
  return judgeAnswer({ value, identity, outcome, error: status === 'refused' }, context);
}

/** Whether a text names an identity, as a word of its own. A small number could be anything, and never counts. */
export function mentions(text: string, identity: string | undefined): boolean {
  if (identity === undefined || /^\d{0,3}$/.test(identity)) return false;
  return new RegExp(`(?<![\\w-])${escapeRegex(identity)}(?![\\w-])`).test(text);
}
