import { writesOf } from '../../../model/calls.ts';
import { plural } from '../../../util/text.ts';
import type { Expectation } from './compare.ts';
import { compareCount, effectsOf, incomplete } from './effects.ts';

export const writes: Expectation = (expect, seen, context) => {
  if (expect.writes === undefined) return [];
  const listed = writesOf(effectsOf(seen));
  const fact = `${seen.subject} made ${plural(listed.length, 'write')}`;
  const failures = compareCount({ fact, count: listed.length, listed }, expect.writes, ['expect', 'writes'], context);
  const [failed] = failures;
  if (failed && expect.writes === 0 && listed.some(({ certain }) => !certain)) {
    failed.message += '\nIf such a request only reads, list its route under "reads" in the config.';
  }
  // A truncated record drops writes last, so their count is complete while it holds any other effect.
  return failed || listed.length < effectsOf(seen).length ? failures : incomplete(seen, 'writes');
};
