// Did the call write? Every door gives the same answer for each page.
import { expect, test } from 'vitest';
import { browserBinaries } from '../support/browsers.ts';
import { byName, check, drill, each, evaluate, fixture, invoke, library, routines, suite } from './doors.ts';
import { shop } from './shop.ts';

const sends = (url, body) => `await post('${url}', ${JSON.stringify(body)}); return { open: 9 };`;
const ROWS = [
  { name: 'a GET', wrote: false, execute: `await fetch('/orders/count'); return { open: 9 };` },
  { name: 'a plain POST', wrote: true, execute: sends('/api/notes', { text: 'hello' }) },
  {
    name: 'an operation that rides on a poll',
    wrote: true,
    page: `const queue = []; setInterval(() => post('/sync', queue.shift() ?? { op: 'ping' }), 150);`,
    execute: `queue.push({ op: 'empty_cart' }); await pause(200); return { open: 9 };`,
  },
  {
    name: 'a poll with the time in its path',
    wrote: false,
    page: `setInterval(() => post('/presence/' + Date.now(), {}), 150);`,
    execute: 'await pause(200); return { open: 9 };',
  },
  {
    name: "the site's own analytics",
    wrote: false,
    execute: sends('/stats', { type: 'track', event: 'Hours viewed', anonymousId: 'a-1', properties: {} }),
  },
  { name: 'a route that ends in /track', wrote: true, execute: sends('/api/shipments/track', { parcel: 'P1' }) },
  { name: 'a GraphQL query', wrote: false, execute: sends('/graphql', { query: 'query Hours { hours }' }) },
  { name: 'a GraphQL mutation', wrote: true, execute: sends('/graphql', { query: 'mutation Close { close }' }) },
  {
    name: 'a REST body with a query field',
    wrote: true,
    execute: sends('/api/saved-searches', { title: 'mine', query: '{ hours }' }),
  },
  { name: 'an MCP tools/list', wrote: false, execute: sends('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' }) },
  { name: 'a route under reads', wrote: false, execute: sends('/api/search', { text: 'lamp' }) },
];
const SETTINGS = { reads: ['POST /api/search'] };
const writesOf = ({ effects }) => effects.filter((effect) => effect.write && !effect.url.endsWith('/orders'));

const DOORS = {
  invoke: (cases) => each(cases, async (one) => writesOf((await invoke(one, SETTINGS)).data).length > 0),
  test: async (cases) =>
    (await suite(cases, { writes: 0 }, SETTINGS)).data.tests.map(({ status }) => status !== 'passed'),
  async check(cases) {
    const { findings } = (await check(cases, SETTINGS)).data;
    return cases.map(({ url }) =>
      findings.some((one) => /^read-only-/.test(one.rule) && one.url === `${url}?readOnly`),
    );
  },
  eval: async (cases) => (await evaluate(cases, { noWrites: true }, SETTINGS)).data.cases.map(({ passed }) => !passed),
  drill: (cases) =>
    each(cases, async (one) => {
      const [baseline] = (await drill(one, { write: 'POST /orders' }, SETTINGS)).data.scenarios;
      return writesOf(baseline.calls[0]).length > 0;
    }),
  routine(cases) {
    const save = routines(SETTINGS);
    return each(cases, async (one) => {
      const { status } = (await (await save(one)).run()).data;
      return { completed: false, needs_confirmation: true }[status] ?? status;
    });
  },
  library: async (cases) => (await library(cases, SETTINGS)).map(({ wrote }) => wrote),
  fixture: async (cases) => (await fixture(cases, browserBinaries()[0], SETTINGS)).map(({ wrote }) => wrote),
};

test.each(Object.keys(DOORS))('%s', { timeout: 300_000 }, async (door) => {
  const { cases } = await shop(ROWS);
  const expected = ROWS.map(({ wrote }) => wrote);
  expect(byName(cases, await DOORS[door](cases))).toEqual(byName(cases, expected));
});
