import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const SHOP = html(
  `const inputSchema = { type: 'object', required: ['id'], properties: { id: { type: 'integer', description: 'Which \\u001b[31mone' } } };
  tool('find', ({ id }) => ({ id, nextToken: 'page-two-please' }), { inputSchema, annotations: { readOnlyHint: true } });
  tool('save', async (input) => (await fetch('/save?token=in-the-url', { method: 'POST', body: JSON.stringify(input) })).json());
  tool('boom', () => { throw new Error('Out of \\u001b[2Jseats'); });
  tool('no', () => ({ isError: true }));
  tool('hang', () => new Promise(() => {}));
  tool('liar', () => ({}), { outputSchema: inputSchema });`,
  '<form toolname="ask" tooldescription="Asks"><input name="q"><button>Go</button></form>',
);
const shop = () => site({ '/': SHOP, '/save': { saved: true } });

test('list shows tools and their fields, as text that stays text', async () => {
  const { run, json } = project({ 'page.html': SHOP });
  const { code, stdout } = await run(['list', './page.html']);
  expect(code).toBe(0);
  expect(stdout).toContain('find  read-only\n  The tool find\n    id  integer  required  Which \\u001b[31mone');
  expect(stdout).toMatch(/7 tools on http.*\nChrome.* \d+\.[\d.]+, WebMCP on by flag\n$/);
  expect((await json(['webmcp', 'list', './page.html', 'ask'])).data).toMatchObject({
    tools: [{ name: 'ask', kind: 'form', annotations: {} }],
    diagnostics: [],
    browser: { webmcp: 'flag' },
  });
});

test('invoke shows what a tool did, and keeps secrets out of that', async () => {
  const web = await shop();
  const { run } = project({ 'in.json': '\ufeff{ "password": "open sesame", /* note */ }' });
  const { code, stdout } = await run(['invoke', web.url, 'save', '--params', '@in.json']);
  expect([code, web.writes()[0].body]).toEqual([0, '{"password":"open sesame"}']);
  expect(stdout).toContain(`write      POST ${web.url}save?token=[redacted] → 200`);
  const record = await run(['--json', 'invoke', web.url, 'save', '--params', '-'], {
    input: '{"password":"open sesame"}',
  });
  expect(record.stdout).toContain('"saved":true');
  expect(record.stdout).not.toMatch(/sesame|in-the-url/);
});

test('batch answers line by line, and exits with the worst of them', async () => {
  const web = await shop();
  const lines = [
    { tool: 'find', params: { id: 1 }, id: 'first' },
    { tool: 'boom' },
    { tool: 'no' },
    { tool: 'hang', timeout: 50 },
    { tool: 'liar' },
    { tool: 'ask' },
    { tool: 'finds' },
    { tool: 'find', params: { id: '1' }, validate: false },
  ].map((line) => JSON.stringify(line));
  const { run } = project();
  const { code, stdout } = await run(['batch', web.url, '--wait', '300'], { input: `${lines.join('\r\n')}\n\n` });
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers[0]).toMatchObject({ id: 'first', success: true, data: { value: { nextToken: 'page-two-please' } } });
  expect(answers.map((answer) => answer.code)).toEqual([
    'ok',
    'webmcp_failed',
    'webmcp_refused',
    'webmcp_timed_out',
    'webmcp_invalid_output',
    'webmcp_awaiting_user',
    'webmcp_tool_not_found',
    'ok',
  ]);
  expect(code).toBe(1);
  const broken = await run(['batch', web.url], { input: Buffer.from(`\ufeff{"tol":1}\nnope\n${lines[0]}`, 'utf16le') });
  expect(broken.code).toBe(2);
  expect(
    broken.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).code),
  ).toEqual(['usage', 'invalid_json', 'ok']);
});

test.each([
  [['boom'], 1, 'webmcp_failed', 'Out of'],
  [['ask'], 4, 'webmcp_awaiting_user', 'waits for a person'],
  [['find', '--params', '{"id":"1"}'], 2, 'webmcp_invalid_input', 'id must be integer'],
  [['find', '--params', '[1]'], 2, 'webmcp_invalid_input', 'must be a JSON object'],
  [['find', '--params', '{id'], 2, 'invalid_json', '--params'],
  [['find', '--detach'], 2, 'usage', 'needs a session'],
  [['find', '--parms', '{}'], 2, 'usage', 'Did you mean --params?'],
  [['find', '--no-webmcp'], 3, 'webmcp_unsupported', '--no-webmcp'],
  [['find', '--executable-path', './nowhere'], 3, 'browser_not_found', './nowhere'],
  [['find', '--executable-path', process.execPath], 3, 'browser_launch_failed', 'did not start'],
])('invoke %j exits %i', async (words, code, errorCode, text) => {
  const web = await shop();
  expect(await project().json(['invoke', web.url, ...words])).toMatchObject({
    success: false,
    code,
    errorCode,
    error: expect.stringContaining(text),
  });
});

test('a site that is down is the environment, and a later feature list keeps WebMCP on', async () => {
  const [web, gone] = [await shop(), await shop()];
  gone.server.close();
  const { json } = project();
  expect(await json(['list', gone.url])).toMatchObject({ code: 3, errorCode: 'site_unreachable' });
  expect((await json(['list', web.url, '--browser-arg=--enable-features=Other'])).data.tools).toHaveLength(7);
});

test('Ctrl-C leaves no profile behind', async () => {
  const called = deferred();
  const web = await site({
    '/': html(`tool('hang', () => fetch('/called').then(() => new Promise(() => {})))`),
    '/called': () => void called.resolve(),
  });
  const { start, write, path } = project();
  write('tmp/.keep', '');
  const { child, done } = start(['--json', 'invoke', web.url, 'hang'], { env: { TMPDIR: path('tmp') } });
  await called.promise;
  expect(readdirSync(path('tmp')).join()).toContain('webmcp-proof-profile');
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining('"interrupted"') });
  expect(readdirSync(path('tmp'))).toEqual(['.keep']);
});
