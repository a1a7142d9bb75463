import { expect, test } from 'vitest';
import { readAnswer, valuesIn } from '../../../src/explore/values/answers.ts';
import { KnownValues } from '../../../src/explore/values/known.ts';
import { slotsOf } from '../../../src/schema/sample/slots.ts';
import { unusedValue } from '../../../src/schema/sample/unused.ts';

function candidates(answers, toolName, parameter, sample = 'test') {
  const known = new KnownValues();
  for (const [name, value] of Object.entries(answers)) {
    known.learnCall({ steps: [{ tool: { name }, input: {}, bindings: [], call: { value } }], catalog: [] }, false);
  }
  const inputSchema = { type: 'object', properties: { [parameter]: { type: 'string' } } };
  const [slot] = slotsOf({ [parameter]: sample }, inputSchema);
  return known.candidates({ name: toolName, inputSchema }, slot, []).map(({ value }) => value);
}

test('the id of the thing that a parameter names comes first', () => {
  const answers = { whoami: { id: 'ada' }, search_trainings: { items: [{ id: 'T1', ownerId: 'bob' }] } };
  expect(candidates(answers, 'check_seat', 'trainingId')[0]).toBe('T1');
});

test('values are found in prose, among keys and by their shape, but never under a secret name', () => {
  expect(candidates({ book: 'Gebucht, Nummer BK-71.' }, 'cancel', 'bookingId')[0]).toBe('BK-71');
  expect(candidates({ free: { '2031-05-06': ['09:30'] } }, 'book', 'uhrzeit', '14:00')[0]).toBe('09:30');
  expect(candidates({ free: { '2031-05-06': ['09:30'] } }, 'book', 'date', '2030-01-01')[0]).toBe('2031-05-06');
  expect(candidates({ me: { accessToken: 'at-77aa' } }, 'get_order', 'orderId')).toEqual([]);
});

test('a word of a text is read again from another answer', () => {
  const { place } = valuesIn({ message: 'Note created with ID 7.' }, []).find(({ value }) => value === '7');
  expect(readAnswer({ message: 'Note created with ID 12.' }, place)).toBe('12');
});

test.each([
  ['id', 'K-93', { type: 'string', pattern: '^K-\\d\\d$' }, /^K-(?!93)\d\d$/],
  ['contact', 'ada@example.com', { type: 'string', format: 'email' }, /^ada\d+@example\.com$/],
  ['id', '1', { type: 'string' }, /^1\d{6}$/],
  ['date', '2030-01-01', { type: 'string' }, /^undefined$/],
  ['id', 1, { type: 'integer', maximum: 5 }, /^undefined$/],
])('an unused %s like %s keeps its format', (name, value, schema, expected) => {
  expect(String(unusedValue({ name, value, schema }, 0))).toMatch(expected);
});
