// Turns the answers of several equal calls into a pattern that should hold tomorrow too.

import type { Redactor } from '../semantics/redact.ts';
import { isObject, type Json, type JsonObject, own } from '../util/json.ts';
import { phraseOf } from '../util/words.ts';

const MAX_FIELDS = 10;
const MAX_DEPTH = 3;
const MAX_TEXT_LENGTH = 100;
/** Fields that change with the clock or with what other people do. */
const VOLATILE_NAME =
  /\b(count|total|left|remaining|stock|balance|now|today|time|timestamp|date|at|ms|uptime|elapsed|version)$/;
/** Dates, times of day, and addresses with a port that the next run may not get. */
const VOLATILE_TEXT = /\d{4}-\d\d-\d\d|\d\d?:\d\d|\d\/\d\d?\/\d|\b20\d\d\b|localhost|127\.0\.0\.1/;

const typeOf = (value: Json): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

/** A copy in which `${` is no reference. */
export function literal<T extends Json>(value: T): T {
  return JSON.parse(JSON.stringify(value).replaceAll('${', () => '$${')) as T;
}

export function patternFor(samples: Json[], redactor: Redactor, name = '', depth = 0): Json {
  const [first = null] = samples;
  const type = typeOf(first);
  if (samples.some((sample) => typeOf(sample) !== type)) return { $any: true };
  const sameType = { $type: type };
  if (redactor.isSecretName(name)) return sameType;
  if (Array.isArray(first)) {
    const heads = samples.map((sample) => (sample as Json[])[0]);
    if (depth >= MAX_DEPTH || heads.includes(undefined)) return sameType;
    return { $some: patternFor(heads as Json[], redactor, name, depth + 1) };
  }
  if (isObject(first)) {
    const keys = Object.keys(first).filter(
      (key) =>
        !key.includes('$') &&
        !VOLATILE_TEXT.test(key) &&
        redactor.text(key) === key &&
        samples.every((sample) => own(sample as JsonObject, key) !== undefined),
    );
    if (depth >= MAX_DEPTH || !keys.length) return sameType;
    const field = (key: string): Json =>
      patternFor(
        samples.map((sample) => own(sample as JsonObject, key) as Json),
        redactor,
        key,
        depth + 1,
      );
    return Object.fromEntries(keys.slice(0, MAX_FIELDS).map((key) => [key, field(key)]));
  }
  const text = String(first);
  const isVolatile =
    samples.some((sample) => sample !== first) || VOLATILE_NAME.test(phraseOf(name)) || VOLATILE_TEXT.test(text);
  const secret = redactor.value(text, [name]) !== text;
  const isClock = typeof first === 'number' && first > 1e9;
  return isVolatile || secret || isClock || text.length > MAX_TEXT_LENGTH ? sameType : literal(first);
}
