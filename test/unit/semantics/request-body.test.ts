import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldsOf, parseBody } from '../../../src/semantics/request-body.ts';

test.each([
  [undefined, 'form', {}],
  ['{"a":[1]}', 'json', { a: [1] }],
  ['a=1&b=x+y&a=2', 'form', { a: ['1', '2'], b: 'x y' }],
  ['{"a":1}\n{"b":2}\n', 'ndjson', [{ a: 1 }, { b: 2 }]],
  ['42/shop,7["buy",{"a":1}]', 'socket.io', [['buy', { a: 1 }]]],
  ['{"cut":"of', 'text', '{"cut":"of'],
  ['two words', 'text', 'two words'],
])('%j is %s', (text, format, value) => {
  expect(parseBody(text)).toEqual({ format, value });
});

test('JSON too deep to walk is text', () => {
  expect(fieldsOf({ url: 'https://a.example/', body: '['.repeat(50_000) + ']'.repeat(50_000) })).toHaveLength(1);
});

test('a field has its nearest name and its path', () => {
  expect(fieldsOf({ url: 'https://a.example/?page=2', body: '{"items":[{"tags":["x"]}]}' })).toEqual([
    { name: 'page', path: ['page'], value: '2', place: 'query' },
    { name: 'tags', path: ['items', 0, 'tags', 0], value: 'x', place: 'body' },
  ]);
});

test('the same fields come back from JSON, a form and multipart', async () => {
  const data = fc.dictionary(fc.stringMatching(/^[a-z_]\w{0,8}$/), fc.string({ unit: 'grapheme' }), { minKeys: 1 });
  const roundTrip = fc.asyncProperty(data, async (fields) => {
    const multipart = new FormData();
    for (const [name, value] of Object.entries(fields)) multipart.append(name, value);
    const texts = [JSON.stringify(fields), String(new URLSearchParams(fields)), await new Response(multipart).text()];
    for (const text of texts) expect(Object.entries(parseBody(text).value)).toEqual(Object.entries(fields));
  });
  await fc.assert(roundTrip, { seed: 12 });
});
