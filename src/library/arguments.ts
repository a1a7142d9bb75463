// Callers may write plain JavaScript, where a misspelt option would be dropped in silence.

import { CALL_OUTCOMES, CALL_STATUSES } from '../model/records.ts';
import { messageOf, usageError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';

export interface Rule {
  wanted: string;
  fits(value: unknown): boolean;
}

const isText = (value: unknown): boolean => typeof value === 'string';

export const TEXT: Rule = { wanted: 'text', fits: isText };
export const FLAG: Rule = { wanted: 'true or false', fits: (value) => typeof value === 'boolean' };
export const MILLISECONDS: Rule = {
  wanted: 'a number of milliseconds',
  fits: (value) => typeof value === 'number' && value >= 0,
};
export const TEXTS: Rule = { wanted: 'a list of texts', fits: (value) => Array.isArray(value) && value.every(isText) };
export const NAMED_TEXTS: Rule = {
  wanted: 'an object of texts',
  fits: (value) => isObject(value) && Object.values(value).every(isText),
};
const oneOf = (words: readonly unknown[]): Rule => ({
  wanted: `one of ${words.join(', ')}`,
  fits: (value) => words.includes(value),
});
export const END_OPTIONS: Record<string, Rule> = {
  status: oneOf(CALL_STATUSES.filter((status) => status !== 'pending')),
  outcome: oneOf(CALL_OUTCOMES),
};

export const START_OPTIONS: Record<string, Rule> = {
  validate: FLAG,
  timeoutMs: MILLISECONDS,
  waitMs: MILLISECONDS,
  frameId: TEXT,
};
export const CALL_OPTIONS: Record<string, Rule> = { ...END_OPTIONS, ...START_OPTIONS };

/** `method` is the function that was given the options. */
export function checkOptions(method: string, options: unknown, rules: Record<string, Rule>): void {
  if (!isObject(options)) throw usageError('usage', `The options of ${method}() must be an object.`);
  const known = Object.keys(rules);
  for (const [key, value] of Object.entries(options)) {
    const rule = known.includes(key) ? rules[key] : undefined;
    if (!rule) {
      throw usageError(
        'usage',
        `${method}() has no option "${key}".${didYouMean(key, known)} Known: ${known.join(', ')}.`,
      );
    }
    if (value === undefined || rule.fits(value)) continue;
    // An object may hold secrets.
    const found = typeof value === 'object' ? '' : `, not ${show(value, 60)}`;
    throw usageError('usage', `The option ${key} of ${method}() must be ${rule.wanted}${found}.`);
  }
}

/** The input as an agent would send it. JSON would turn NaN into null and a Map into {}, so those are refused. */
export function inputOf(name: unknown, input: unknown): JsonObject {
  if (typeof name !== 'string') throw usageError('usage', `A tool is named by text, not by ${show(name, 60)}.`);
  const keepOrRefuse = (key: string, value: unknown): unknown => {
    const lost = typeof value === 'number' ? !Number.isFinite(value) : /function|symbol/.test(typeof value);
    if (!lost && ![Map, Set, RegExp, Promise].some((kind) => value instanceof kind)) return value;
    throw new Error(`${key || 'it'} is ${typeof value === 'number' ? value : `a ${Object(value).constructor.name}`}`);
  };
  let sent: Json;
  try {
    sent = JSON.parse(JSON.stringify(input, keepOrRefuse)) as Json;
  } catch (error) {
    const why = messageOf(error).split('\n')[0];
    throw usageError('webmcp_invalid_input', `The input of ${name} is not JSON, so the tool was not called: ${why}.`);
  }
  if (isObject(sent)) return sent;
  throw usageError('webmcp_invalid_input', `The input of ${name} must be an object, not ${show(sent, 60)}.`);
}
