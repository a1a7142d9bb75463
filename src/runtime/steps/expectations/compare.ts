import type { Expect } from '../../../config/steps-expect.ts';
import { describeMismatch, mismatches, resolvePattern } from '../../../model/match.ts';
import type { Path } from '../../../model/path.ts';
import type { Json } from '../../../util/json.ts';
import type { FailedCheck, JudgeContext, Observation } from '../types.ts';

/** Judges one or two keys of `expect` from what a step saw. */
export type Expectation = (expect: Expect, seen: Observation, context: JudgeContext) => FailedCheck[];

const MAX_FAILURES = 20;

/** The ways in which a value differs from a pattern, each as a sentence that starts with `lead`. No pattern, none. */
export function compare(
  lead: string,
  actual: Json | undefined,
  pattern: Json | undefined,
  at: Path,
  { scope, redactor }: JudgeContext,
): FailedCheck[] {
  if (pattern === undefined) return [];
  return mismatches(actual, resolvePattern(pattern, scope))
    .slice(0, MAX_FAILURES)
    .map((found) => {
      // Before the message cuts a long value short, after which no secret in it could be recognised.
      const shown = redactor.value(found.actual, found.path);
      return {
        at: [...at, ...found.patternPath],
        message: `${lead} ${describeMismatch({ ...found, actual: shown })}`,
        expected: found.expected,
        actual: shown,
      };
    });
}
