import { checkError, messageOf } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, jsonType, own, sameJson } from '../util/json.ts';
import { compilePattern, testRegex } from '../util/regex.ts';
import { didYouMean } from '../util/suggest.ts';
import { plural, show } from '../util/text.ts';
import { formatPath, type Path } from './path.ts';
import { resolveReferences, type Scope } from './references.ts';

export interface Mismatch {
  /** Where in the actual value. */
  path: Path;
  /** Where in the pattern, to point at its line in a file. */
  patternPath: Path;
  /** In words: `3`, `a number above 4`. */
  expected: string;
  actual: Json | undefined;
}

interface Operator {
  /** What is wrong with the operand, if anything. */
  problemWith?(operand: Json): string | undefined;
  /** The patterns inside the operand. */
  patterns?(operand: Json): [Path, Json][];
  test(actual: Json | undefined, operand: Json): boolean;
  describe(operand: Json): string;
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const itself = (operand: Json): [Path, Json][] => [[[], operand]];
const needsText = (operand: Json): string | undefined => (typeof operand === 'string' ? undefined : 'needs a string');

function bound(words: string, compare: (actual: number, limit: number) => boolean): Operator {
  return {
    problemWith: (operand) => (typeof operand === 'number' ? undefined : 'needs a number'),
    test: (actual, limit) => typeof actual === 'number' && typeof limit === 'number' && compare(actual, limit),
    describe: (limit) => `a number ${words} ${show(limit)}`,
  };
}

const OPERATORS: Record<string, Operator> = {
  $pattern: {
    problemWith(operand) {
      try {
        return needsText(operand) ?? void compilePattern(operand as string);
      } catch (error) {
        return `is broken: ${messageOf(error).replace(/\.$/, '')}`;
      }
    },
    test: (actual, operand) => typeof actual === 'string' && testRegex(compilePattern(String(operand)), actual),
    describe: (operand) => `text matching /${operand}/`,
  },
  $contains: {
    problemWith: (operand) => needsText(operand)?.concat('; for an element of a list, use $some'),
    test: (actual, operand) => typeof actual === 'string' && actual.includes(String(operand)),
    describe: (operand) => `text containing ${show(operand)}`,
  },
  $gt: bound('above', (actual, limit) => actual > limit),
  $gte: bound('of at least', (actual, limit) => actual >= limit),
  $lt: bound('below', (actual, limit) => actual < limit),
  $lte: bound('of at most', (actual, limit) => actual <= limit),
  $type: {
    problemWith: (operand) =>
      TYPES.includes(operand as string) ? undefined : `needs one of ${TYPES.map((type) => `"${type}"`).join(', ')}`,
    test: (actual, type) =>
      type === 'integer' ? Number.isInteger(actual) : actual !== undefined && jsonType(actual) === type,
    describe: (type) => `a value of type ${type}`,
  },
  $any: { test: (actual) => actual !== undefined, describe: () => 'any value' },
  $absent: {
    problemWith: (operand) => (typeof operand === 'boolean' ? undefined : 'needs true or false'),
    test: (actual, absent) => (actual === undefined) === absent,
    describe: (absent) => (absent ? 'it to be absent' : 'it to be present'),
  },
  $exact: { test: (actual, operand) => sameJson(actual, operand), describe: (operand) => `exactly ${show(operand)}` },
  $length: {
    problemWith: (operand) =>
      (Number.isInteger(operand) && Number(operand) >= 0) || isConstraint(operand)
        ? undefined
        : 'needs a whole number, or bounds like {$gt: 0}',
    patterns: itself,
    test: (actual, operand) =>
      (typeof actual === 'string' || Array.isArray(actual)) && matches([...actual].length, operand),
    describe: (operand) => `a length of ${describePattern(operand).replace(/^a number (of )?/, '')}`,
  },
  // A missing field fails: otherwise a misspelt key under $not would always pass.
  $not: {
    patterns: itself,
    test: (actual, operand) => actual !== undefined && !matches(actual, operand),
    describe: (operand) => `a value other than ${describePattern(operand)}`,
  },
  $oneOf: {
    problemWith: (operand) => (Array.isArray(operand) && operand.length ? undefined : 'needs a list of choices'),
    patterns: (operand) => (operand as Json[]).map((choice, index) => [[index], choice]),
    test: (actual, operand) => Array.isArray(operand) && operand.some((choice) => matches(actual, choice)),
    describe: (operand) => `one of ${Array.isArray(operand) ? operand.map(describePattern).join(', ') : show(operand)}`,
  },
  $some: {
    patterns: itself,
    test: (actual, operand) => Array.isArray(actual) && actual.some((item) => matches(item, operand)),
    describe: (operand) => `a list with an element like ${describePattern(operand)}`,
  },
  $every: {
    patterns: itself,
    test: (actual, operand) => Array.isArray(actual) && actual.every((item) => matches(item, operand)),
    describe: (operand) => `a list whose every element is like ${describePattern(operand)}`,
  },
  $values: {
    patterns: itself,
    test: (actual, operand) => isObject(actual) && matches(Object.values(actual), operand),
    describe: (operand) => `an object whose values are ${describePattern(operand)}`,
  },
};

// Keys of JSON Schema that start with a dollar sign are data, so that a pattern can describe a schema.
const SCHEMA_KEYS = new Set(['$schema', '$id', '$ref', '$defs', '$comment']);
const isOperatorKey = (key: string): boolean => key.startsWith('$') && !SCHEMA_KEYS.has(key);
const operatorNamed = (key: string): Operator | undefined =>
  Object.hasOwn(OPERATORS, key) ? OPERATORS[key] : undefined;

/** An object that has keys, all of them operators. */
export function isConstraint(pattern: Json | undefined): pattern is JsonObject {
  return isObject(pattern) && Object.keys(pattern).length > 0 && Object.keys(pattern).every(isOperatorKey);
}

/** An object that names fields, or parts of an expectation, and is no constraint on the whole. */
export const hasFields = (pattern: unknown): boolean => isObject(pattern) && !isConstraint(pattern);

/** Whether a pattern is meant for a text, as opposed to the JSON that the text may hold. */
export function asksForText(pattern: Json | undefined): boolean {
  if (!isConstraint(pattern)) return typeof pattern === 'string';
  return '$contains' in pattern || '$pattern' in pattern || pattern.$type === 'string' || asksForText(pattern.$not);
}

export function describePattern(pattern: Json): string {
  if (!isConstraint(pattern)) return show(pattern);
  return Object.entries(pattern)
    .map(([key, operand]) => operatorNamed(key)?.describe(operand) ?? key)
    .join(' and ');
}

/** Objects match as subsets, lists by position and length, the rest exactly. Empty when the value matches. */
export function mismatches(
  actual: Json | undefined,
  pattern: Json,
  path: Path = [],
  patternPath: Path = [],
): Mismatch[] {
  const here = (expected: string, at = patternPath): Mismatch[] => [{ path, patternPath: at, expected, actual }];
  if (isConstraint(pattern)) {
    return Object.entries(pattern).flatMap(([key, operand]) => {
      const operator = operatorNamed(key);
      const at = [...patternPath, key];
      if (operator?.test(actual, operand)) return [];
      if (key === '$every' && Array.isArray(actual)) {
        return actual.flatMap((item, index) => mismatches(item, operand, [...path, index], at));
      }
      return here(operator?.describe(operand) ?? `the unknown operator ${key}`, at);
    });
  }
  if (Array.isArray(pattern)) {
    if (!Array.isArray(actual) || actual.length !== pattern.length) {
      return here(`a list of ${plural(pattern.length, 'element')}: ${show(pattern)}`);
    }
    return pattern.flatMap((item, index) => mismatches(actual[index], item, [...path, index], [...patternPath, index]));
  }
  if (isObject(pattern)) {
    if (!isObject(actual)) return here(`an object like ${show(pattern)}`);
    return Object.entries(pattern).flatMap(([key, item]) =>
      mismatches(own(actual, key), item, [...path, key], [...patternPath, key]),
    );
  }
  return actual === pattern ? [] : here(show(pattern));
}

export function matches(actual: Json | undefined, pattern: Json): boolean {
  return mismatches(actual, pattern).length === 0;
}

/** `days: 5, expected 3` */
export function describeMismatch({ path, expected, actual }: Mismatch): string {
  const where = formatPath(path);
  if (actual === undefined) return `${where ? `no ${where}` : 'nothing'}, expected ${expected}`;
  const shown = show(actual);
  const size = Array.isArray(actual) && shown.endsWith('…') ? ` (${plural(actual.length, 'element')})` : '';
  return `${where ? `${where}: ` : ''}${shown}${size}, expected ${expected}`;
}

/** Unknown operators and unusable operands. An operand that holds a reference is checked once it is resolved. */
export function patternProblems(pattern: Json, path: Path = []): { path: Path; message: string }[] {
  if (Array.isArray(pattern)) return pattern.flatMap((item, index) => patternProblems(item, [...path, index]));
  if (!isObject(pattern)) return [];
  return Object.entries(pattern).flatMap(([key, operand]) => {
    const at = [...path, key];
    if (!isOperatorKey(key)) return patternProblems(operand, at);
    const operator = operatorNamed(key);
    if (!operator) {
      const names = Object.keys(OPERATORS);
      return [{ path: at, message: `Unknown operator ${key}.${didYouMean(key, names)} Known: ${names.join(', ')}.` }];
    }
    if (!isConstraint(pattern)) {
      return [{ path: at, message: `${key} cannot stand beside plain fields. Move it under the field it is about.` }];
    }
    if (typeof operand === 'string' && operand.includes('${')) return [];
    const problem = operator.problemWith?.(operand);
    if (problem) return [{ path: at, message: `${key} ${problem}.` }];
    return (operator.patterns?.(operand) ?? []).flatMap(([inner, child]) => patternProblems(child, [...at, ...inner]));
  });
}

/** Fills in a pattern's references. An object or list from a page is compared exactly, never read as operators. */
export function resolvePattern(pattern: Json, scope: Scope): Json {
  if (Array.isArray(pattern)) return pattern.map((item) => resolvePattern(item, scope));
  if (!isObject(pattern)) {
    return resolveReferences(pattern, scope, (found) =>
      typeof found === 'object' && found ? { $exact: found } : found,
    );
  }
  const resolve = (key: string, item: Json): Json => {
    if (key === '$exact') return resolveReferences(item, scope);
    const { problemWith } = operatorNamed(key) ?? {};
    if (!problemWith || typeof item !== 'string') return resolvePattern(item, scope);
    const found = resolveReferences(item, scope);
    // An id that is a number can still be looked for in text.
    const operand = typeof found === 'number' && (key === '$contains' || key === '$pattern') ? String(found) : found;
    // An operator that can never hold would make a $not around it pass.
    const problem = problemWith(isObject(operand) ? null : operand);
    if (problem) throw checkError('invalid_operand', `${item} gives ${show(found, 60)}, but ${key} ${problem}.`);
    return Array.isArray(operand) ? operand.map((choice) => ({ $exact: choice })) : operand;
  };
  return Object.fromEntries(Object.entries(pattern).map(([key, item]) => [key, resolve(key, item)]));
}
