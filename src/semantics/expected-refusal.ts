// The one rule by which a step, an expected eval call and a matcher accept a refusal.
import { matches } from '../model/match.ts';
import type { CallRecord } from '../model/records.ts';
import { isObject, type Json, tryParseJson } from '../util/json.ts';
import { phraseOf, wordsOf } from '../util/words.ts';
import { ERROR_FIELD, isExplanation, isRefusal, outcomeOf, SUCCESS_FLAG } from './outcome.ts';

/** Other letters in the same shape. The words of the input stay: a success would quote them too. */
function reworded(value: Json, kept: ReadonlySet<string>): Json {
  if (typeof value === 'string') {
    const other = (character: string): string =>
      /\d/.test(character) ? String((Number(character) + 1) % 10) : character === 'x' ? 'y' : 'x';
    return value.replace(/[\p{L}\p{N}]+/gu, (word) =>
      kept.has(word.toLowerCase()) ? word : [...word].map(other).join(''),
    );
  }
  if (typeof value === 'number') return value === 0 ? 200 : 0;
  if (Array.isArray(value)) return [];
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reworded(item, kept)]));
}

/** The answer with its data as it is, but with none of the values that make it a refusal or explain it. */
function withoutRefusal(answer: Json, kept: ReadonlySet<string>): Json {
  if (typeof answer === 'string') {
    const parsed = tryParseJson(answer);
    return isObject(parsed) ? JSON.stringify(withoutRefusal(parsed, kept)) : reworded(answer, kept);
  }
  if (!isObject(answer)) return answer;
  const inBlock = (block: Json): Json =>
    isObject(block) && block.text ? { ...block, text: withoutRefusal(block.text, kept) } : block;
  const fields = Object.entries(answer).flatMap(([key, value]): [string, Json][] => {
    const name = phraseOf(key);
    if (ERROR_FIELD.test(name) && value) return [];
    if (SUCCESS_FLAG.test(name) || name === 'found') return [[key, true]];
    if (key === 'structuredContent') return [[key, withoutRefusal(value, kept)]];
    if (key === 'content' && Array.isArray(value)) return [[key, value.map(inBlock)]];
    // Such as `soldOut: true`.
    if (value === true) return [[key, false]];
    return [[key, isExplanation(name, value) ? reworded(value, kept) : value]];
  });
  return Object.fromEntries(fields);
}

/** What a test expects of a call. References in the patterns are resolved. */
export interface CallExpectation {
  status?: Json;
  outcome?: Json;
  output?: Json;
  value?: Json;
}

/**
 * Whether a call completed with a refusal that the test does not ask for. A pattern asks for it if it would stop
 * matching once the refusal's flag, code and message were others.
 */
export function isUnexpectedRefusal(call: CallRecord, expected: CallExpectation): boolean {
  if (call.status !== 'completed' || !isRefusal(call)) return false;
  if ([expected.outcome, expected.status].some((each) => each !== undefined && matches(outcomeOf(call), each)))
    return false;
  const kept = new Set(Object.values(call.input).flatMap((each) => wordsOf(JSON.stringify(each))));
  return !(['output', 'value'] as const).some((key) => {
    const pattern = expected[key];
    return pattern !== undefined && matches(call[key], pattern) && !matches(withoutRefusal(call[key], kept), pattern);
  });
}
