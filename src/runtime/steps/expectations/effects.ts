import { describeEffect } from '../../../model/calls.ts';
import { describePattern, matches, resolvePattern } from '../../../model/match.ts';
import type { Path } from '../../../model/path.ts';
import type { Effect } from '../../../model/records.ts';
import type { Json } from '../../../util/json.ts';
import { plural } from '../../../util/text.ts';
import type { FailedCheck, JudgeContext, Observation } from '../types.ts';
import { compare, type Expectation } from './compare.ts';

const MAX_LISTED = 8;

export function effectsOf({ call, effects }: Observation): Effect[] {
  return call?.effects ?? effects ?? [];
}

/** A truncated record proves nothing about how many effects there were. */
export function incomplete({ call, subject }: Observation, key: string): FailedCheck[] {
  if (!call?.effectsOmitted) return [];
  const message = `${subject} had ${plural(call.effectsOmitted, 'effect')} more than a record holds, so ${key} cannot be judged.`;
  return [{ at: ['expect', key], message }];
}

/** Fails unless `count` fits. `fact` says what was counted, and `listed` are the effects that explain it. */
export function compareCount(
  { fact, count, listed }: { fact: string; count: number; listed: Effect[] },
  pattern: Json,
  at: Path,
  { scope, redactor }: JudgeContext,
): FailedCheck[] {
  const wanted = resolvePattern(pattern, scope);
  if (matches(count, wanted)) return [];
  const expected = describePattern(wanted).replace(/^a number (of )?/, '');
  const lines = redactor.value(listed.slice(0, MAX_LISTED)).map((effect) => `\n  ${describeEffect(effect)}`);
  const more = listed.length > MAX_LISTED ? `\n  and ${listed.length - MAX_LISTED} more` : '';
  return [{ at, message: `${fact}, expected ${expected}${lines.join('')}${more}`, expected, actual: count }];
}

export const effects: Expectation = ({ effects: wanted }, seen, context) => {
  if (wanted === undefined) return [];
  const [lead, all] = [`${seen.subject} had the effects`, effectsOf(seen) as unknown as Json];
  return [...incomplete(seen, 'effects'), ...compare(lead, all, wanted, ['expect', 'effects'], context)];
};
