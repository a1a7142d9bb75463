// Callers may write plain JavaScript, where a misspelled option would be silently ignored.

import { CALL_OUTCOMES, CALL_STATUSES } from '../model/records.ts';
import { messageOf, usageError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';
import type { SiteOptions } from './types.ts';

export interface Rule {
  expected: string;
  accepts(value: unknown): boolean;
}

const isString = (value: unknown): boolean => typeof value === 'string';

export const TEXT: Rule = { expected: 'a string', accepts: isString };
export const FLAG: Rule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const MILLISECONDS: Rule = {
  expected: 'a number of milliseconds',
  accepts: (value) => typeof value === 'number' && value >= 0,
};
export const TEXTS: Rule = {
  expected: 'an array of strings',
  accepts: (value) => Array.isArray(value) && value.every(isString),
};
const NAMED_TEXTS: Rule = {
  expected: 'an object of strings',
  accepts: (value) => isObject(value) && Object.values(value).every(isString),
};
export const COUNT: Rule = {
  expected: 'a whole number from 1',
  accepts: (value) => Number.isSafeInteger(value) && Number(value) >= 1,
};
export const SHARE: Rule = {
  expected: 'a number from 0 to 1',
  accepts: (value) => typeof value === 'number' && value >= 0 && value <= 1,
};
export const oneOf = (words: readonly unknown[]): Rule => ({
  expected: `one of ${words.join(', ')}`,
  accepts: (value) => words.includes(value),
});

export const SITE_OPTIONS: Record<keyof SiteOptions, Rule> = {
  config: TEXT,
  storageState: TEXT,
  headers: NAMED_TEXTS,
  timeoutMs: MILLISECONDS,
  executablePath: TEXT,
  browserArgs: TEXTS,
  cdp: TEXT,
  headed: FLAG,
  legacyApi: FLAG,
};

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
    if (value === undefined || rule.accepts(value)) continue;
    // An object may hold secrets.
    const found = typeof value === 'object' ? '' : `, not ${show(value, 60)}`;
    throw usageError('usage', `The option ${key} of ${method}() must be ${rule.expected}${found}.`);
  }
}

/** The input as an agent would send it. JSON would turn NaN into null and a Map into {}, so those are rejected. */
export function inputOf(name: unknown, input: unknown): JsonObject {
  if (typeof name !== 'string') throw usageError('usage', `The tool name must be a string, not ${show(name, 60)}.`);
  const replacer = (key: string, value: unknown): unknown => {
    const lost = typeof value === 'number' ? !Number.isFinite(value) : /function|symbol/.test(typeof value);
    if (!lost && ![Map, Set, RegExp, Promise].some((kind) => value instanceof kind)) return value;
    throw new Error(`${key || 'it'} is ${typeof value === 'number' ? value : `a ${Object(value).constructor.name}`}`);
  };
  let sent: Json;
  try {
    sent = JSON.parse(JSON.stringify(input, replacer)) as Json;
  } catch (error) {
    const why = messageOf(error).split('\n')[0];
    throw usageError('webmcp_invalid_input', `The input of ${name} is not JSON, so the tool was not called: ${why}.`);
  }
  if (isObject(sent)) return sent;
  throw usageError('webmcp_invalid_input', `The input of ${name} must be an object, not ${show(sent, 60)}.`);
}
