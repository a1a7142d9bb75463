import { expect, test } from 'vitest';
import { html, site } from '../support/site.ts';
import { runSuite } from './support.ts';

const page = html(`
  tool('delivery', () => ({ days: 3, note: 'in 3 days' }));
  tool('wrapped', () => ({ content: [{ type: 'text', text: '{"days":3}' }] }));
  tool('typed', () => ({ days: 3 }), { outputSchema: { required: ['days'] } });
  tool('find', () => ({ ids: ['T1'] }));
  tool('book', async () => (await fetch('/book', { method: 'POST' })).ok);
  tool('no', () => ({ isError: true, content: [{ type: 'text', text: 'Sold out' }] }));
  tool('throws', () => { throw new Error('Sold out'); });
  tool('many', () => Object.fromEntries(Array.from({ length: 150 }, (_, at) => ['f' + at, at])));`);

/** Each test's steps, and the changes that they must miss. */
const CASES: [string, string[]][] = [
  ['{ call: delivery, expect: { output: { days: 3, note: in 3 days }, writes: 0 } }', []],
  [
    '{ call: delivery, expect: { output: { days: { $gt: 0 }, note: { $contains: days } } } }',
    ['a write added', 'days: 3 → 5', 'note: 3 → 5 in "in 3 days"'],
  ],
  ['{ call: wrapped, expect: { output: { content: [{ text: \'{"days":3}\' }] }, writes: 0 } }', []],
  ['{ call: wrapped, expect: { output: { content: { $length: 1 } }, writes: 0 } }', ['days: 3 → 5', 'days dropped']],
  ['{ call: typed, expect: { writes: 0 } }', ['days: 3 → 5']],
  [
    '{ call: book, expect: { output: true, requests: { POST /book: { $gte: 1 } } } }',
    ['a write added', 'POST /book sent twice'],
  ],
  ['{ call: no, expect: { status: refused, error: { $contains: Sold }, writes: 0 } }', []],
  ['{ call: throws, expect: { status: failed, writes: 0 } }', ['another error message']],
  ['{ call: typed, as: first, expect: { writes: 0 } }, { call: typed, expect: { output: "${first}", writes: 0 } }', []],
  [
    '{ call: find, as: found, expect: { writes: 0 } }, { call: book, input: { id: "${found.ids[0]}" }, expect: { output: true, writes: 1 } }',
    ['ids: an element added'],
  ],
];

test('lists the changes that no expectation notices, and calls no tool again', async () => {
  const server = await site({ '/': page, '/book': {} });
  const extra = ['{ call: many }', '{ call: delivery, expect: { output: 1 } }'];
  const suite = [...CASES.map(([steps]) => steps), ...extra].map(
    (steps, at) => `  - { name: t${at}, steps: [${steps}] }`,
  );
  const { tests, data } = await runSuite(`tests:\n${suite.join('\n')}`, {
    url: server.url,
    mutate: true,
    isolation: 'storage',
  });
  const missed = tests.slice(0, CASES.length).map(({ mutations }) => mutations?.unnoticed.map(({ change }) => change));
  expect(missed).toEqual(CASES.map(([, changes]) => changes));
  expect(tests.slice(CASES.length - 1).map(({ mutations }) => mutations)).toMatchObject([
    { passedOn: 1 },
    { noticed: 0, notTried: 101 },
    undefined,
  ]);
  expect(data.mutations.unnoticed[1]).toMatchObject({ test: 't1', tool: 'delivery', line: 3 });
  expect(server.writes()).toHaveLength(2);
});
