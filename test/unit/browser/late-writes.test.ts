import { expect, test } from 'vitest';
import { answerOf } from '../../../src/browser/calls/answer.ts';
import { newValues } from '../../../src/browser/effects/own-writes.ts';

const sample = (values, fingerprint = 'sync') => ({
  fingerprint,
  values: new Map<string, string>(Object.entries(values)),
});
const control = [sample({ id: 'a', deleted: 'false' }), sample({ id: 'b', deleted: 'false' })];

test('a write is the page’s own if the control pages send it with the same steady values', () => {
  expect(newValues(sample({ id: 'c', deleted: 'false' }), control)).toEqual([]);
  expect(newValues(sample({ id: 'c', deleted: 'true' }), control)).toEqual(['deleted']);
  expect(newValues(sample({ id: 'c', deleted: 'false' }, 'other'), control)).toBeUndefined();
});

test('the page’s previous write goes before the control pages', () => {
  const [deleted, restored] = [sample({ deleted: 'true' }), sample({ deleted: 'false' })];
  expect(newValues(deleted, control, deleted)).toEqual([]);
  expect(newValues(restored, control, deleted)).toEqual(['deleted']);
});

test.each([
  [100, 'completed'],
  [101, 'failed'],
  [100_000, 'failed'],
])('an output of %i levels that the browser left as text is %s', (levels, status) => {
  const output = '['.repeat(levels) + ']'.repeat(levels);
  const event = { invocationId: '1', status: 'Completed', output } as const;
  expect(answerOf(event, output.length, { executed: true, refusals: [] }).status).toBe(status);
});
