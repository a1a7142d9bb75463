import { expect, test } from 'vitest';
import { aroundThresholds } from '../../../src/draft/suite/thresholds.ts';

const around = (answer, name = 'total', schema = {}) =>
  aroundThresholds(name, { type: 'number', ...schema }, async (value) => answer(value), new Set());

test('it finds both sides of each number at which an answer turns', async () => {
  expect(await around((total) => ({ cost: total >= 50 ? 0 : 5 }))).toEqual([49, 50]);
  expect(await around((n) => `${n <= 2 ? 'S' : n <= 4 ? 'M' : 'L'} for ${n}`)).toEqual([2, 3, 4, 5]);
  expect(await around((total) => total >= 50, 'total', { maximum: 40 })).toEqual([]);
});

test('an echo, a running sum and a duration have none, and a product gets one pair and the highest number', async () => {
  let sum = 0;
  expect(await around((n) => `Took ${n}`)).toEqual([]);
  expect(await around((n) => (sum += n))).toEqual([]);
  expect(await around((n) => n > 5, 'waitSeconds')).toEqual([]);
  expect(await around((n) => n * 7)).toEqual([1, 2, 201]);
});
