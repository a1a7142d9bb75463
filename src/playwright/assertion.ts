import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { checkOptions, MILLISECONDS } from '../library/arguments.ts';
import { patternProblems } from '../model/match.ts';
import { formatPath, type Path } from '../model/path.ts';
import type { Redactor } from '../semantics/redact.ts';
import { usageError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { DEFAULTS } from '../util/limits.ts';
import { printable } from '../util/text.ts';
import type { MatcherOptions } from './types.ts';

/** One use of a matcher. */
export class Assertion {
  readonly isNot: boolean;
  readonly timeout: number;
  readonly #name: string;
  readonly #deadline: number;

  constructor(name: string, { isNot, timeout = DEFAULTS.waitMs }: ExpectMatcherState, options: MatcherOptions) {
    checkOptions(name, options, { timeout: MILLISECONDS });
    this.#name = name;
    this.isNot = isNot;
    this.timeout = options.timeout ?? timeout;
    // To Playwright, 0 is no limit.
    this.#deadline = performance.now() + (this.timeout || Number.POSITIVE_INFINITY);
  }

  left(): number {
    return this.#deadline - performance.now();
  }

  /** A `failure` fails the matcher with and without `.not`: what was not observed must fail both. */
  result(receiver: string, failure: string | undefined, redactor: Redactor): MatcherReturnType {
    const heading = `expect(${receiver}).${this.isNot ? 'not.' : ''}${this.#name}() failed`;
    return {
      name: this.#name,
      pass: (failure === undefined) !== this.isNot,
      message: () => `${heading}\n\n${printable(redactor.text(failure ?? ''))}`,
    };
  }
}

function firstNonJson(value: unknown, path: Path): Path | undefined {
  if (value === null || /string|boolean/.test(typeof value) || Number.isFinite(value)) return undefined;
  const plain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(Object(value)));
  if (value === undefined || !plain) return path;
  return Object.entries(value)
    .map(([key, item]) => firstNonJson(item, [...path, Array.isArray(value) ? Number(key) : key]))
    .find(Boolean);
}

/** Read as JSON, a regular expression or `undefined` would check nothing. */
export function patternOf(given: unknown): Json {
  const where = (path: Path): string => `The pattern${path.length ? ` at ${formatPath(path)}` : ''}`;
  const nonJson = firstNonJson(given, []);
  if (nonJson) {
    const advice = "Use operators such as { $pattern: '^B' }, { $type: 'string' } or { $absent: true }.";
    throw usageError('usage', `${where(nonJson)} is not JSON. ${advice}`);
  }
  const [problem] = patternProblems(given as Json);
  if (problem) throw usageError('usage', `${where(problem.path)}: ${problem.message}`);
  return given as Json;
}
