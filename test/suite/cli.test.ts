import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { repeated } from './support.ts';

const SUITE = `url: /
tests:
  - name: delivery takes (three) days
    steps:
      - call: get_delivery_window
        expect:
          output: { days: 3 }
  - name: anyone may ask
    steps:
      - call: get_delivery_window
`;
const shop = (days: number) => html(`tool('get_delivery_window', () => ({ days: ${days} })); tool('unused', () => 1)`);
const wordsOf = (line: string) => line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));

test('a failure reads like a compiler error, and its commands repeat it', async () => {
  const { url, routes } = await site({ '/': shop(5) });
  const { run, json } = project({ 'shop.webmcp.yaml': SUITE });
  const { code, stdout, stderr } = await run(['test', '--url', url]);
  const steady = stdout
    .replaceAll(url, 'URL')
    .replace(/[\d.]+ m?s$/gm, 'TIME')
    .replace(/\d{8}T\w+-test-\w+/g, 'ID')
    .replace(/^Browser: .*/m, 'BROWSER');
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  expect(steady).toBe(`shop.webmcp.yaml
  ✗ delivery takes (three) days TIME
  ✓ anyone may ask TIME

✗ delivery takes (three) days    shop.webmcp.yaml:7:21

   6 |         expect:
   7 |           output: { days: 3 }
     |                     ^^^^^^^
  get_delivery_window returned days: 5, expected 3

  Screenshot: .webmcp-proof/runs/screenshots/ID-1.jpg
  Run it again: webmcp-proof test shop.webmcp.yaml --grep '^delivery takes \\(three\\) days$' --url URL
  Only the call: webmcp-proof invoke URL get_delivery_window

1 passed, 1 failed in TIME
No test called: unused

BROWSER
Run file: .webmcp-proof/runs/ID.jsonl
`);
  const again = wordsOf(/Run it again: webmcp-proof (.*)/.exec(stdout)[1]);
  expect(await json(again)).toMatchObject({ code: 1, success: false, data: { tests: [{ status: 'failed' }] } });
  routes['/'] = shop(3);
  expect(await json(again)).toMatchObject({ code: 0, success: true, data: { browser: { webmcp: 'flag' } } });
});

test.each([
  [['test'], {}, 2, 'No suite found'],
  [['test', 'shop.yaml'], {}, 2, 'There is no file shop.yaml'],
  [['test', 'http://shop.test/'], {}, 2, 'Write --url http://shop.test/'],
  [['test', '--workers', '0'], {}, 2, 'Give a whole number from 1'],
  [['test', '--reporter', 'juint'], {}, 2, 'Did you mean "junit"?'],
  [['test', '--url', 'localhost:3000'], { 'a.webmcp.yaml': SUITE }, 2, 'has no scheme'],
  [['test', '--url', 'http://shop.test/', '--executable-path', './none'], { 'a.webmcp.yaml': SUITE }, 3, 'none'],
  [['test', '--fail-on-skip'], { 'a.webmcp.yaml': `skip: true\n${SUITE}` }, 1, 'forbids skipping'],
])('%j', async (args, files, code, message) => {
  expect(await project(files).json(args)).toMatchObject({
    code,
    success: false,
    error: expect.stringContaining(message),
  });
});

test('a browser without WebMCP is an environment failure, never a missing tool', async () => {
  const { json } = project({
    'a.webmcp.yaml': `${SUITE}  - { name: c, steps: [{ expect: { tools: { absent: a } } }] }`,
    'index.html': shop(3),
  });
  const { code, data } = await json(['test', '--url', './', '--no-webmcp']);
  expect([code, ...data.tests.map(({ failure }) => failure?.code)]).toEqual([
    3,
    ...Array(3).fill('webmcp_unsupported'),
  ]);
});

test('--mutate leaves the exit code alone, and --min-noticed does not', async () => {
  const { run, json } = project({ 'a.webmcp.yaml': SUITE, 'index.html': shop(3) });
  const { code, stdout } = await run(['test', '--url', './', '--mutate']);
  expect(code).toBe(0);
  expect(stdout).toContain(
    'anyone may ask would still pass with:\n  get_delivery_window  a.webmcp.yaml:10\n    a write added\n    days: 3 → 5',
  );
  expect(stdout).toContain('The tests notice 2 of 6 changes (33.3%).');
  expect(await json(['test', '--url', './', '--min-noticed', '0.5'])).toMatchObject({
    code: 1,
    errorCode: 'mutations_unnoticed',
  });
});

test('two runs in one folder keep apart', async () => {
  const { json, path } = project({ 'a.webmcp.yaml': SUITE, 'three/index.html': shop(3), 'five/index.html': shop(5) });
  const runs = await Promise.all(
    ['./three/', './five/'].map((url) => json(['test', '--url', url, '--reporter', 'junit'])),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 1]);
  expect(runs.map(({ data }) => /failures="(\d)"/.exec(readFileSync(path(data.reports[0].file), 'utf8'))[1])).toEqual([
    '0',
    '1',
  ]);
});

test('planted secrets are in no output, run file or report', async () => {
  const secrets = Object.fromEntries(
    'cookie setCookie stored header basic variable typed input query issued listed'
      .split(' ')
      .map((name) => [name, `pl4nted-${name}-9`]),
  );
  const server = await site({
    '/': (_, response) =>
      response.setHeader('set-cookie', `sid=${secrets.setCookie}`) &&
      html(
        `tool('leak', async (input) => {
          const seen = await (await fetch('/echo?access_token=${secrets.query}', { method: 'POST', body: JSON.stringify(input) })).json();
          return { text: [seen.all, document.cookie, localStorage.authToken, p.value, '${secrets.listed}'].join(' '), token: '${secrets.issued}' };
        }); tool('throws', () => { throw new Error('Bad session ' + document.cookie); })`,
        '<input id=p type=password>',
      ),
    '/echo': ({ headers, body }) => ({ all: `${Object.values(headers)} ${body}` }),
  });
  const steps = `{ fill: "#p", value: ${secrets.typed} }, { call: leak, input: { password: ${secrets.input}, note: "\${env.SHOP_TOKEN}" }, expect: { output: 1, writes: 0 } }`;
  const { run, dir } = project({
    'a.webmcp.yaml': `tests:\n${repeated(1, steps)}${repeated(1, '{ call: throws }')}${repeated(1, '{ request: /echo }, { call: leak }')}`,
    'webmcp-proof.config.json': {
      storageState: 's.json',
      basicAuth: { username: 'ada', password: secrets.basic },
      redact: [secrets.listed],
    },
    's.json': {
      cookies: [{ name: 'login', value: secrets.cookie, domain: '127.0.0.1', path: '/' }],
      origins: [{ origin: server.url.slice(0, -1), localStorage: [{ name: 'authToken', value: secrets.stored }] }],
    },
  });
  const args = [
    'test',
    '--url',
    server.url,
    '--header',
    `X-Bypass: ${secrets.header}`,
    '--reporter',
    'json,junit',
    '--mutate',
  ];
  const { code, stdout, stderr } = await run(args, { env: { SHOP_TOKEN: secrets.variable } });
  const files = readdirSync(join(dir, '.webmcp-proof'), { recursive: true }).filter((name) =>
    /\.(jsonl?|xml)$/.test(name),
  );
  expect([code, files.length]).toEqual([1, 3]);
  expect(stdout).toContain('1 passed, 2 failed');
  const written = [stdout, stderr, ...files.map((name) => readFileSync(join(dir, '.webmcp-proof', name), 'utf8'))].join(
    '\n',
  );
  expect(written.match(/pl4nted-\w*/g)).toBeNull();
  expect(written).not.toContain(btoa(`ada:${secrets.basic}`));
});

test('--watch runs again after a change, and outlives a broken file', async () => {
  const { start, write } = project({ 'a.webmcp.yaml': SUITE, 'b.webmcp.yaml': SUITE, 'index.html': shop(3) });
  const { printed, child, done } = start(['test', '--url', './', '--watch', '--reporter', 'junit=junit.xml']);
  const runs = (count: number) => printed(new RegExp(`(Waiting for changes[^]*){${count}}`));
  await runs(1);
  write('index.html', shop(5));
  await runs(2);
  write('b.webmcp.yaml', 'tests: [');
  await runs(3);
  write('b.webmcp.yaml', SUITE.replace('days: 3', 'days: 5'));
  await runs(4);
  child.kill('SIGINT');
  const { code, stdout, stderr } = await done;
  expect(stdout.match(/^\d passed.*(?= in )/gm)).toEqual(['4 passed', '2 passed, 2 failed', '2 passed']);
  expect(stderr).toContain('This is not valid YAML');
  expect(code).toBe(130);
});
