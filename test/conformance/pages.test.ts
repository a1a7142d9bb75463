// Opening a page, blocking its writes, counting and recording the run are the same in every door.
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { check, drill, evalFile, evaluate, invoke, library, routines, suite } from './doors.ts';
import { shop } from './shop.ts';

const HOURS = { name: 'hours', execute: 'return { open: 9 };' };

describe('a page that cannot be tested is exit 3', () => {
  async function exitCodes(cases, settings, routine) {
    return {
      invoke: (await invoke(cases[0], settings)).code,
      test: (await suite(cases, undefined, settings)).code,
      check: (await check(cases, settings)).code,
      eval: (await evaluate(cases, {}, settings)).code,
      drill: (await drill(cases[0], {}, settings)).code,
      routine: (await routine.run()).code,
      library: (await library(cases, settings))[0].exitCode,
    };
  }
  const ALL = { invoke: 3, test: 3, check: 3, eval: 3, drill: 3, routine: 3, library: 3 };

  test('when it answers 503', async () => {
    const { cases, routes } = await shop([HOURS]);
    const routine = await routines()(cases[0]);
    routes['/row/0'] = (_, response) => response.writeHead(503).end('Back soon');
    expect(await exitCodes(cases, {}, routine)).toEqual(ALL);
  });

  test('when the log-in has expired', async () => {
    const { cases, routes } = await shop([HOURS], { '/me': { user: 'ada' } });
    const settings = { loginCheck: [{ request: 'GET /me' }] };
    const routine = await routines(settings)(cases[0]);
    routes['/me'] = (_, response) => response.writeHead(401).end();
    expect(await exitCodes(cases, settings, routine)).toEqual(ALL);
  });
});

test('off loopback, no write arrives from check, eval or a replayed eval, even under ignore', async () => {
  const remote = (path) =>
    `fetch('http://shop.test:' + location.port + '${path}', { method: 'POST', mode: 'no-cors' })`;
  const execute = `await Promise.allSettled([${remote('/orders')}, ${remote('/audit')}]); return { open: 9 };`;
  const { cases, writes } = await shop([{ name: 'remote', execute }]);
  const settings = { ignore: ['/audit'] };
  const replay = project({ 'webmcp-proof.config.json': settings, 'table.evals.json': evalFile(cases) });
  const arrivedAfter = async (work) => {
    await work;
    return writes().map(({ path }) => path);
  };
  expect(await arrivedAfter(check(cases, settings))).toEqual([]);
  expect(await arrivedAfter(evaluate(cases, {}, settings))).toEqual([]);
  expect(await arrivedAfter(replay.json(['test', 'table.evals.json']))).toEqual([]);
  const allowed = await arrivedAfter(replay.json(['test', 'table.evals.json', '--allow-writes']));
  expect(allowed.sort()).toEqual(['/audit', '/orders']);
});

test('a count that the server sends as text counts in drills and evals', async () => {
  const { cases, routes, writes } = await shop([HOURS]);
  routes['GET /orders/count'] = () => ({ count: String(writes().length) });
  const ordering = [{ ...cases[0], url: `${cases[0].url}?order` }];
  expect((await drill(cases[0])).data.scenarios[0].verdict).toBe('passed');
  expect((await evaluate(ordering, { count: { url: '/orders/count', path: 'count', grows: 1 } })).code).toBe(0);
});

test('every kind of run leaves a run file that reads back with the same exit code', async () => {
  const { cases } = await shop([{ name: 'crash', execute: 'return undefined.hours;' }]);
  for (const door of [suite, check, evaluate, ([one]) => drill(one)]) {
    const { made, code, data } = await door(cases);
    expect([code, (await made.json(['report', data.runFile])).code]).toEqual([1, 1]);
  }
});
