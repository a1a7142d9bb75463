// The JSON and exit codes of the commands that call tools, and the library and the fixture at run time.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { expectReleasedJson, fixture, readFixture, releasedProject } from './support.ts';

const node = (args: string[], options) => promisify(execFile)(process.execPath, args, options);

test('the commands of a session', async () => {
  const { pinned, run, start, env } = await releasedProject();
  await pinned('open', 'open /');
  await pinned('sessions', 'sessions');
  await pinned('list', 'webmcp list');
  expect((await pinned('invoke', 'invoke search --params {"name":"lamp"}')).value.items).toHaveLength(1);
  await pinned('invoke-write', 'invoke place_order --params {"productId":"P1","requestId":"first-order"}');
  await pinned('routine-save', 'routine save new.routine.yaml --input name=lamp');
  await pinned('invoke-refused', 'invoke get_price --params {"productId":"P9"}');
  await pinned('invoke-invalid', 'invoke get_price --params {}');
  await pinned('invoke-missing', 'invoke refund --wait 1');
  await pinned('invoke-form', 'invoke subscribe --params {"email":"ada@example.test"}');
  const input = '{"tool":"whoami","id":1}\n{"tool":"search","params":{},"validate":true,"timeout":60000,"id":"b"}\n';
  expectReleasedJson('batch', await run(['batch'], { env, input }));

  await pinned('open-again', 'open /faulty');
  await pinned('list-diagnostics', 'list');
  await pinned('invoke-effects', 'invoke touch');
  await pinned('invoke-timed-out', 'invoke hang --timeout 200');
  const { invocationId } = await pinned('invoke-detached', 'invoke hang --detach');
  await pinned('cancel', `cancel ${invocationId}`);
  await pinned('result', `result ${invocationId}`);

  const watch = start(['watch', '--json'], { env });
  await watch.printed('"catalog"');
  await pinned('reload', 'reload');
  await pinned('invoke-failed', 'invoke crash');
  await watch.printed('"failed"');
  await pinned('close', 'close');
  expectReleasedJson('watch', await watch.done);
});

test('an unsupported browser, inspect and init', async () => {
  const { pinned, start, env } = await releasedProject();
  await pinned('error-unsupported', 'list / --no-webmcp');

  const inspector = start(['inspect', '/', '--no-open', '--json'], { env });
  const stdout = await inspector.printed(/"code".*\s*\}/);
  inspector.child.kill('SIGINT');
  expectReleasedJson('inspect', { ...(await inspector.done), code: 0, stdout: stdout.slice(stdout.indexOf('{')) });

  const page = html(`tool('get_hours', () => ({ opens: 9 }), { annotations: { readOnlyHint: true } })`);
  expectReleasedJson('init', await project({ 'index.html': page }).run(['init', './', '--json']));
});

test("the release's storage state is restored, and login saves another", async () => {
  const { url } = await site({ '/': html(`tool('theme', () => localStorage.theme); document.cookie = 'seen=1'`) });
  const state = readFixture('project/ada.json').replace(/http:\/\/127\.0\.0\.1:\d+/, new URL(url).origin);
  const { json, run } = project({ 'state.json': state });
  expect((await json(['invoke', url, 'theme', '--storage-state', 'state.json'])).data.value).toBe('light');
  const login = ['login', url, '-o', 'new.json', '--browser-arg=--headless', '--json'];
  expectReleasedJson('login', await run(login, { input: '\n' }));
});

test('a script that uses the library runs', async () => {
  const { dir, env, home, shop } = await releasedProject();
  await node([fixture('consumer/library.mjs')], { cwd: dir, env: { ...process.env, ...env, WEBMCP_PROOF_HOME: home } });
  expect(shop.payments).toHaveLength(1);
});

test('a Playwright spec that uses the fixture passes, in the browser that doctor finds', async () => {
  const { dir, url, path, pinned } = await releasedProject();
  const { browser } = await pinned('doctor', 'doctor');
  const { stdout } = await node(
    [join(ROOT, 'node_modules/@playwright/test/cli.js'), 'test', '-c', fixture('consumer'), '--output', path('out')],
    { cwd: dir, env: { ...process.env, SHOP_URL: url, SHOP_BROWSER: browser.executablePath } },
  ).catch((error) => error);
  expect(stdout).toContain('1 passed');
});
