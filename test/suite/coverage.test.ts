import { expect, test } from 'vitest';
import { html, site } from '../support/site.ts';
import { runSuite } from './support.ts';

const page = html(
  `tool('book', () => 'Booked as #4711.'); tool('cancel', ({ id, row }) => ({ id, row })); tool('help', () => 'Hello');`,
  '<p data-row="r-9">Tea</p>',
);
const SUITE = `tests:
  - name: cancels
    setup:
      - { call: book, as: booked }
      - { extract: '#(\\d+)', from: '\${booked}', number: true, as: id }
      - { read: p, attribute: data-row, as: row }
    steps:
      - { call: cancel, input: { id: '\${id}', row: '\${row}' }, expect: { value: { id: 4711, row: r-9 } } }
`;

test('--min-coverage counts the tools of the pages and of the contract', async () => {
  const { url } = await site({ '/': page });
  const enough = await runSuite(SUITE, { url, minCoverage: 0.6 });
  expect([enough.outcomes, enough.problem]).toEqual([['passed'], undefined]);
  expect(enough.data.coverage).toEqual({ known: 3, uncalled: ['help'], share: 2 / 3 });

  const elsewhere = {
    name: 'pay',
    origin: 'base',
    kind: 'script',
    description: 'Pays',
    annotations: {},
    inputSchema: {},
  };
  const files = {
    'webmcp/tools.contract.json': { formatVersion: 1, pages: [{ name: '/pay', url: '/pay' }], tools: [elsewhere] },
  };
  const { problem } = await runSuite(SUITE, { url, minCoverage: 0.6, files });
  expect(problem).toMatchObject({ code: 'coverage_too_low', exitCode: 1 });
  expect(problem.message).toContain(
    'call 2 of 4 tools (50%), and --min-coverage asks for 60%. Add tests for help, pay',
  );
});

test('a value that is not there fails its step', async () => {
  const { url } = await site({ '/': page });
  const suite = `tests:
  - { name: a, steps: [{ call: help, as: said }, { extract: '#(\\d+)', from: '\${said}', as: id }] }
  - { name: b, steps: [{ read: p, attribute: href, as: link }] }`;
  const { tests } = await runSuite(suite, { url });
  expect(tests.map(({ failure }) => failure.message)).toEqual([
    '/#(\\d+)/ finds no text in "Hello".',
    'Could not read "p": it has no attribute "href".',
  ]);
});
