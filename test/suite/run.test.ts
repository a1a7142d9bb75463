import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../src/runtime/ports.ts';
import { deferred } from '../../src/util/async.ts';
import { html, site } from '../support/site.ts';
import { repeated, runSuite } from './support.ts';

const state = (user: string) => ({ cookies: [{ name: 'user', value: user, domain: '127.0.0.1', path: '/' }] });
const forbidden = (_, response) => response.writeHead(403).end('No');

test('the kinds of failure are told apart, and a failed check outranks the environment', async () => {
  const { url } = await site({
    '/': html("tool('days', () => 5); tool('hang', () => new Promise(() => {})); tool('unused', () => 1)"),
    '/down': (_, response) => response.writeHead(503).end('Later'),
  });
  const { tests, problem, data } = await runSuite(
    `tests:
  - { name: down, url: /down, steps: [{ call: days }] }
  - { name: closed, url: "http://127.0.0.1:${await freePort()}/", steps: [{ call: days }] }
  - { name: wrong, steps: [{ call: days, expect: { output: 3 } }, { call: unused }] }
  - { name: slow, steps: [{ call: hang, timeout: 100 }] }
  - { name: later, skip: not built yet, steps: [{ call: unused }] }
  - { name: right, steps: [{ call: days, expect: { output: 5 } }] }`,
    { url, workers: 2 },
  );
  expect(tests.map(({ status, failure }) => [status, failure?.kind, failure?.code].join(' ').trim())).toEqual([
    'error environment site_not_ready',
    'error environment site_unreachable',
    'failed expectation expectation_failed',
    'failed timeout webmcp_timed_out',
    'skipped',
    'passed',
  ]);
  expect(problem.exitCode).toBe(1);
  expect(data).toMatchObject({
    uncalledTools: ['unused'],
    summary: { total: 6, passed: 1, failed: 2, error: 2, skipped: 1 },
  });
  expect(tests[2].failure).toMatchObject({ expected: '3', actual: 5, location: { line: 4 } });
  const { jpeg, file } = tests[2].screenshot;
  expect(jpeg).toMatch(/^\/9j\//);
  expect(readFileSync(file, 'base64')).toBe(jpeg);
});

test('set-up and tear-down run around each test, also after a failure, and can fail it', async () => {
  const server = await site({ '/': html("tool('echo', (input) => input)"), '/seed': { id: 7 }, '/tidy': {} });
  const { tests, outcomes } = await runSuite(
    `vars: { user: "\${env.WP_NEVER_SET:-ada}", place: tidy }
setup: [{ request: POST /seed, as: seeded }]
teardown: [{ request: "DELETE /\${place}?id=\${seeded.id}&run=\${key}" }]
tests:
  - { name: a, vars: { mail: "\${user}@shop" }, steps: [{ call: echo, input: { to: "\${mail}" }, expect: { output: { to: ada@shop } } }] }
  - { name: b, steps: [{ fault: lost-request }, { call: echo, expect: { output: 1 } }] }
  - { name: c, vars: { place: missing }, steps: [{ call: echo }] }`,
    { url: server.url },
  );
  expect(outcomes).toEqual(['passed', 'expectation_failed', 'expectation_failed']);
  expect(tests[2].failure.message).toMatch(/^In teardown: .*404/);
  const tidied = server.hits.filter(({ path }) => path === '/tidy');
  expect(tidied.map(({ query }) => query.get('id'))).toEqual(['7', '7']);
  expect(tidied[0].query.get('run')).not.toBe(tidied[1].query.get('run'));
});

describe.each(['context', 'storage'])('isolation: %s', (isolation) => {
  test('no test sees what another left, and each starts from the log-in state', async () => {
    const server = await site({
      '/sw.js': 'onfetch = () => {}',
      '/': html(`tool('leave', async () => {
        const found = { cookie: document.cookie, local: { ...localStorage }, session: sessionStorage.length, name: window.name,
          databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
          workers: (await navigator.serviceWorker.getRegistrations()).length, memory: window.left ?? null };
        document.cookie = 'user=other'; document.cookie = 'more=1';
        localStorage.theme = localStorage.more = sessionStorage.more = window.name = window.left = 'left';
        addEventListener('pagehide', () => { localStorage.late = sessionStorage.late = 1; document.cookie = 'late=1'; });
        await new Promise((done) => { indexedDB.open('left').onsuccess = done; });
        await caches.open('left');
        await navigator.serviceWorker.register('/sw.js');
        return found;
      })`),
    });
    const clean =
      '{ cookie: user=ada, local: { $exact: { theme: dark } }, session: 0, name: "", databases: 0, caches: 0, workers: 0, memory: null }';
    const origins = [{ origin: server.url.slice(0, -1), localStorage: [{ name: 'theme', value: 'dark' }] }];
    const { tests } = await runSuite(
      `tests:\n${repeated(3, `{ call: leave, expect: { output: ${clean} } }`, 'url: "/#top",')}`,
      {
        url: server.url,
        isolation,
        config: { storageState: 'ada.json' },
        files: { 'ada.json': { ...state('ada'), origins } },
      },
    );
    expect(tests.map(({ failure }) => failure?.message)).toEqual([undefined, undefined, undefined]);
    const tabs = new Set(tests.map(({ steps }) => steps[0].call.frameId));
    expect(tabs.size).toBe(isolation === 'storage' ? 1 : 3);
  });
});

test('a reused page is not given to another user, nor used after a failure, and still sees late writes', async () => {
  const { url } = await site({
    '/api': {},
    '/': html(`tool('who', () => ({ is: document.cookie }));
      tool('late', () => setTimeout(() => fetch('/api', { method: 'POST' }), 100))`),
  });
  const { outcomes, tests } = await runSuite(
    `isolation: storage
tests:
  - { name: a, storageState: ada.json, steps: [{ call: who, expect: { output: { is: user=ada } } }] }
  - { name: b, steps: [{ call: who, expect: { output: { is: "" } } }] }
  - { name: c, steps: [{ call: late, expect: { writes: 0 } }] }
  - { name: d, steps: [{ call: who, expect: { writes: 0 } }] }`,
    { url, files: { 'ada.json': state('ada') } },
  );
  expect(outcomes).toEqual(['passed', 'passed', 'expectation_failed', 'passed']);
  const [a, b, c, d] = tests.map(({ steps }) => steps[0].call.frameId);
  expect([a === b, b === c, c === d]).toEqual([false, true, false]);
});

test('workers run at once, each as its own user, and serial tests run alone', async () => {
  const bothThere = deferred();
  const seen = [];
  let [running, waiting] = [0, 0];
  const { url } = await site({
    '/': () => {
      running++;
      return html("tool('visit', async ({ to }) => (await fetch(to)).status)");
    },
    '/meet': async ({ headers }) => {
      if (++waiting === 2) bothThere.resolve();
      await bothThere.promise;
      seen.push(headers.cookie);
      return [running--];
    },
    '/alone': () => [seen.push(running--)],
  });
  const visit = (to: string) => `{ call: visit, input: { to: ${to} } }`;
  const { problem } = await runSuite(
    `tests:\n${repeated(2, visit('/alone'), 'serial: true,')}${repeated(2, visit('/meet'))}`,
    {
      url,
      workers: 4,
      config: { storageState: ['a.json', 'b.json'] },
      files: { 'a.json': state('a'), 'b.json': state('b') },
    },
  );
  expect(problem).toBeUndefined();
  expect([...seen.slice(0, 2).sort(), ...seen.slice(2)]).toEqual(['user=a', 'user=b', 1, 1]);
});

test("headers and basic auth reach the site's own origin, and no other", async () => {
  const allowed = `Basic ${btoa('ada:open-sesame')}`;
  const other = await site({ '/': {} });
  const guarded = (answer) => (hit, response) =>
    hit.headers.authorization === allowed && hit.headers['x-preview'] === 'let-me-in'
      ? answer
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="staging"' }).end('No');
  const { url } = await site({
    '/': guarded(
      html(
        `tool('a', async () => { await fetch('${other.url}', { mode: 'no-cors' }); return (await fetch('/api')).status; })`,
      ),
    ),
    '/api': guarded({}),
  });
  const suite = `tests:\n${repeated(1, `{ call: a, expect: { output: 200 } }, { request: /api }, { request: "${other.url}" }`)}`;
  const config = { headers: { 'X-Preview': 'let-me-in' }, basicAuth: { username: 'ada', password: 'open-sesame' } };
  expect((await runSuite(suite, { url, config })).outcomes).toEqual(['passed']);
  expect(other.hits.map(({ headers }) => headers.authorization ?? headers['x-preview'])).toEqual([
    undefined,
    undefined,
  ]);
  const { problem } = await runSuite(suite, { url });
  expect(problem).toMatchObject({ exitCode: 3, message: expect.stringContaining('basicAuth') });
});

describe('the log-in check', () => {
  async function withCheck(user: string, suite: string) {
    const users = new Set(['user=ada']);
    const known = ({ headers }) => users.has(headers.cookie);
    const { url } = await site({
      '/': (hit) => html(`tool('public', () => 1); if (${known(hit)}) tool('orders', () => 1)`),
      '/me': (hit, response) => (known(hit) ? {} : forbidden(hit, response)),
      '/expire': () => [users.clear()],
    });
    const config = { storageState: 's.json', loginCheck: [{ request: '/me' }] };
    return runSuite(`tests:\n${suite}`, { url, config, files: { 's.json': state(user) }, waitMs: 300 });
  }

  test('stops a run whose state is stale, as an environment failure', async () => {
    const { problem, outcomes } = await withCheck('gone', repeated(2, '{ call: orders }'));
    expect(problem).toMatchObject({ code: 'not_logged_in', exitCode: 3 });
    expect(outcomes).toEqual(['not_run', 'not_run']);
  });

  test('tells a tool that is missing from a log-in that has ended', async () => {
    const tests = ['{ call: orders }', '{ call: refunds }', '{ request: /expire }', '{ call: orders }'];
    const { outcomes, run, problem } = await withCheck('ada', tests.map((steps) => repeated(1, steps)).join(''));
    expect(outcomes).toEqual(['passed', 'webmcp_tool_not_found', 'passed', 'not_run']);
    expect([run.end.stoppedBy.code, problem.exitCode]).toEqual(['not_logged_in', 1]);
  });

  test('is left out for a test without a state', async () => {
    const { outcomes } = await withCheck('gone', repeated(1, '{ call: public }', 'storageState: null,'));
    expect(outcomes).toEqual(['passed']);
  });
});

test('a very large value is judged whole and stored as a preview; a path is served', async () => {
  const { outcomes, run } = await runSuite(
    `url: ./page.html\ntests:\n${['end', 'other'].map((end) => repeated(1, `{ call: big, expect: { output: { $contains: ${end} } } }`)).join('')}`,
    {
      files: { 'page.html': html("tool('big', () => 'x'.repeat(2e6) + 'end')") },
      config: { test: { screenshots: false } },
    },
  );
  expect(outcomes).toEqual(['passed', 'expectation_failed']);
  expect(readFileSync(run.file).length).toBeLessThan(20_000);
  expect(run.results[1].screenshot).toBeUndefined();
});
