import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { repeated, runSuite } from '../suite/support.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const PASSWORD = 'hunter2-${horse}';
const CONFIG = 'webmcp-proof.config.json';
const LOGIN = [
  { goto: '/login' },
  { fill: '[name=user]', value: 'user${worker}' },
  { fill: '[name=password]', value: '${env.SHOP_PASSWORD}' },
  { click: 'button' },
  { expect: { tools: { present: 'whoami' } }, timeout: 20_000 },
];

async function shop() {
  const logins = [];
  const userOf = ({ headers }) => /session=(\w+)/.exec(headers.cookie ?? '')?.[1];
  const web = await site({
    '/': (hit) =>
      html(`fetch('/seen', { method: 'POST' }).catch(() => {});
        ${userOf(hit) ? `tool('whoami', () => '${userOf(hit)}', { annotations: { readOnlyHint: true } })` : ''}`),
    'GET /login':
      '<form method=post><input name=user><input name=password type=password><button>Log in</button></form>',
    'POST /login': ({ body }, response) => {
      const { user, password } = Object.fromEntries(new URLSearchParams(body));
      logins.push(user);
      const cookie = password === PASSWORD && { 'set-cookie': `session=${user}; HttpOnly` };
      response.writeHead(303, { location: '/', ...cookie }).end();
    },
    '/me': (hit, response) => (userOf(hit) ? {} : response.writeHead(401).end()),
  });
  return { ...web, logins };
}

test('login runs once for each worker, and its password reaches no run file', async () => {
  vi.stubEnv('SHOP_PASSWORD', PASSWORD);
  const { url, logins } = await shop();
  const config = { login: LOGIN, loginCheck: [{ request: '/me' }] };
  const suite = `tests:\n${repeated(4, '{ call: whoami }')}${repeated(1, '{ request: /me, expect: { status: 401 } }', 'storageState: null,')}`;
  const { outcomes, tests, run } = await runSuite(suite, { url, config, workers: 2 });
  expect(outcomes).toEqual(Array(5).fill('passed'));
  expect(logins.sort()).toEqual(['user1', 'user2']);
  expect(tests.slice(0, 2).map(({ steps }) => steps[0].call.value)).toEqual(['user1', 'user2']);
  expect(readFileSync(run.file, 'utf8')).not.toContain('hunter2');
});

test('a rejected log-in stops the run with exit 3, and is tried once', async () => {
  vi.stubEnv('SHOP_PASSWORD', 'mistyped');
  const { url, logins } = await shop();
  const config = { login: [...LOGIN.slice(0, -1), { request: '/me' }] };
  const { outcomes, problem } = await runSuite(`tests:\n${repeated(2, '{ call: whoami }')}`, { url, config });
  expect([outcomes, logins]).toEqual([['not_run', 'not_run'], ['user1']]);
  expect(problem).toMatchObject({ code: 'login_failed', exitCode: 3 });
});

test('other commands log in too, but never on another site', async () => {
  const { url, crossSiteUrl, logins } = await shop();
  const folder = project({ [CONFIG]: { baseUrl: url, login: LOGIN } });
  const env = { SHOP_PASSWORD: PASSWORD };
  expect((await folder.json(['invoke', '/', 'whoami'], { env })).data.value).toBe('user1');
  expect((await folder.json(['list', crossSiteUrl, '--wait', '0'], { env })).data.tools).toEqual([]);
  expect(logins).toEqual(['user1']);
});

test("check runs the log-in check with the page's writes blocked", async () => {
  const { url, writes } = await shop();
  const loginCheck = [{ goto: '/', expect: { writes: 1 } }, { request: '/me' }];
  const { code, errorCode, error } = await project({ [CONFIG]: { loginCheck } }).json(['check', url]);
  expect([code, errorCode, writes()]).toEqual([3, 'not_logged_in', []]);
  expect(error).toContain('/seen was blocked');
});

test('a request carries a CSRF token from a cookie, a meta tag, a field or storage', async () => {
  const TOKEN = 'dG9rZW4rdG9rZW4+Pz8==';
  const { url } = await site({
    '/': html(
      `document.cookie = 'OLD-XSRF=1'; document.cookie = 'XSRF=${encodeURIComponent(TOKEN)}'; localStorage.csrf = '${TOKEN}'`,
      `<meta name=csrf content="${TOKEN}"><input type=hidden name=_csrf value="${TOKEN}"><p>Hello</p>`,
    ),
    '/reset': ({ headers }, response) => (headers['x-csrf-token'] === TOKEN ? {} : response.writeHead(403).end()),
  });
  const tests = ['cookie=XSRF', 'meta[name=csrf]', '[name=_csrf]', 'localStorage=csrf', 'p', 'cookie=none'].map(
    (from) =>
      repeated(
        1,
        `{ read: "${from}", as: csrf, timeout: ${from === 'cookie=none' ? 200 : 20_000} }, { request: POST /reset, headers: { X-CSRF-Token: "\${csrf}" } }`,
      ),
  );
  const { outcomes, run } = await runSuite(`isolation: storage\ntests:\n${tests.join('')}`, { url });
  expect(outcomes).toEqual([...Array(4).fill('passed'), 'expectation_failed', 'step_timed_out']);
  expect(readFileSync(run.file, 'utf8')).not.toContain(TOKEN);
});
