import { expect, test } from 'vitest';
import { matches } from '../../../src/model/match.ts';
import { resolveText } from '../../../src/model/references.ts';
import { relativeDate } from '../../../src/model/relative-dates.ts';

test.each([
  ['today', '2030-12-31'],
  ['today+1', '2031-01-01'],
  ['today-31', '2030-11-30'],
  ['monday', '2031-01-06'],
  ['monday+2', '2031-01-08'],
  ['today+x', undefined],
])('late on a Tuesday, %s is %s', (name, date) => {
  expect(relativeDate(name, new Date(2030, 11, 31, 23, 59))).toBe(date);
});

test('monday is never today, and a name of the test wins', () => {
  expect(relativeDate('monday', new Date(2031, 0, 5))).toBe('2031-01-06');
  expect(relativeDate('monday', new Date(2031, 0, 6))).toBe('2031-01-13');
  expect(resolveText('${today+7}T10:00', {})).toMatch(/^\d{4}-\d\d-\d\dT10:00$/);
  expect(resolveText('${today}', { today: 'mine' })).toBe('mine');
});

test('$values matches an object whatever its keys are', () => {
  const pattern = { $values: { $length: { $gt: 0 }, $every: { $gt: 1 } } };
  const verdicts = [{ a: 2, b: 3 }, { a: 1 }, {}, [2]].map((value) => matches(value, pattern));
  expect(verdicts).toEqual([true, false, false, false]);
});
