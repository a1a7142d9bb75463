import { expect, test } from 'vitest';
import { countIn } from '../../../src/runtime/count.ts';
import { allowsWriteTo, loopbackPolicy } from '../../../src/runtime/write-policy.ts';

test.each([
  ['http://127.0.0.1:1/', false, 'http://localhost:2/api', true],
  ['http://127.0.0.1:1/', false, 'https://shop.test/api', false],
  ['http://127.0.0.1:1/', false, 'http://127.0.0.1.shop.test/api', false],
  ['https://shop.test/', false, 'http://127.0.0.1:1/api', false],
  ['https://shop.test/', true, 'https://shop.test/api', true],
])('a page at %s with allowWrites %s may write to %s: %s', (page, allowWrites, to, allowed) => {
  expect(allowsWriteTo(loopbackPolicy(page, allowWrites), to)).toBe(allowed);
});

const source = (...path) => ({ path, nameOf: (key) => `count.${key}` });

test('a count is a number, digits as text, or the length of a list', () => {
  expect([3, '3', ' 3\n', [1, 1, 1]].map((count) => countIn({ count }, 'it', source('count')))).toEqual([3, 3, 3, 3]);
});

test.each([null, '', '3 orders', true, {}])('%j is no count', (count) => {
  expect(() => countIn({ count, total: 2 }, 'it', source('count'))).toThrow(/at count\. .*count\.path, such as total/);
});
