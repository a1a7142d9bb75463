import { expect, test } from 'vitest';
import { Allowance } from '../../../src/features/routine/guard.ts';
import { writeResultOf } from '../../../src/features/routine/outcome.ts';

// Such a step writes by a GET or in the page, so its answer is all that tells.
test.each([
  [{ bookingId: 'B1' }, 'done'],
  [{ status: 'unknown' }, 'unknown'],
  [{ ok: false, reason: 'sold out' }, 'unsent'],
  [{ ok: false, status: 'needs_confirmation' }, 'unsent'],
])('a confirmed step without known writes that answers %j is %s', (value, kind) => {
  const record = { toolName: 'book', input: {}, status: 'completed', value, effects: [] };
  expect(writeResultOf({ call: 'book', confirm: true }, record, new Allowance({})).kind).toBe(kind);
});
