import { expect, onTestFinished, test } from 'vitest';
import { open, ProofError } from '../../src/index.ts';
import { shop } from '../playwright/shop.ts';
import { installed } from '../playwright/support.ts';
import { ROOT } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const problem = (promise) =>
  promise.then(
    () => expect.unreachable('It passed.'),
    (error) => error,
  );

test('a call resolves only if it ends as asked', async () => {
  const { url, writes } = await shop();
  const page = await open(url, { headers: { 'x-preview': 'planted-preview-token' } });
  onTestFinished(() => page.close());
  expect((await page.tools()).find(({ name }) => name === 'order')).toMatchObject({ kind: 'form' });
  expect(await page.call('wrapped')).toMatchObject({ status: 'completed', value: { days: 3 } });
  expect((await page.call('save_later', { ms: 200, note: undefined })).effects).toMatchObject([{ write: true }]);

  const thrown = await problem(page.call('throws'));
  expect(thrown).toBeInstanceOf(ProofError);
  expect(thrown).toMatchObject({ code: 'webmcp_failed', exitCode: 1, data: { error: 'no seats' } });
  expect(thrown.stack).toContain('open.test.ts');
  for (const [name, code] of [
    ['refuses', 'webmcp_refused'],
    ['lies', 'webmcp_invalid_output'],
    ['order', 'webmcp_awaiting_user'],
  ]) {
    expect(await problem(page.call(name))).toMatchObject({ code });
  }
  expect(await problem(page.call('waits', {}, { timeoutMs: 50 }))).toMatchObject({ code: 'webmcp_timed_out' });
  expect((await page.call('refuses', {}, { status: 'refused' })).value.reason).toBe('sold out');

  expect(await page.call('declines')).toMatchObject({ status: 'completed', outcome: 'refused' });
  expect(await page.call('refuses', {}, { outcome: 'refused' })).toMatchObject({ status: 'refused' });
  expect(await problem(page.call('declines', {}, { outcome: 'ok' }))).toMatchObject({ code: 'webmcp_refused' });

  const unrefused = await problem(page.call('me', {}, { status: 'refused' }));
  expect(unrefused.message).toContain('Its status is completed, expected refused.');
  expect(unrefused.stack + JSON.stringify(unrefused)).not.toContain('planted');

  for (const [input, options, message] of [
    [{}, { staus: 'refused' }, 'Did you mean "status"?'],
    [{}, { status: 'pending' }, 'must be one of completed, refused'],
    [{}, { timeoutMs: '5' }, 'must be a number of milliseconds, not "5"'],
    [{ seats: Number.NaN }, {}, 'seats is NaN'],
    [{ seats: new Map() }, {}, 'seats is a Map'],
    [[], {}, 'must be an object'],
  ]) {
    expect((await problem(page.call('save', input, options))).message).toContain(message);
  }
  expect(writes()).toHaveLength(1);

  await page.close();
  expect(await problem(page.call('days'))).toMatchObject({ code: 'page_closed' });
});

test('open says what is wrong before it starts a browser', async () => {
  expect((await problem(open({ url: 'http://localhost/' }))).message).toContain('takes the URL first');
  expect((await problem(open('http://localhost/', { headless: true }))).message).toContain('no option "headless"');
  expect(await problem(open('localhost:3000'))).toMatchObject({ code: 'invalid_url' });
});

test('under node:test the process ends by itself, after a close and after an open that failed', async () => {
  const gone = await site({});
  gone.server.close();
  const made = installed({
    'site/index.html': html(`tool('days', () => ({ days: 3 }))`),
    'days.test.mjs': `
      import assert from 'node:assert/strict';
      import { test } from 'node:test';
      import { open } from 'webmcp-proof';
      test('days', async (t) => {
        const page = await open('./site/');
        t.after(() => page.close());
        assert.deepEqual((await page.call('days')).value, { days: 3 });
      });
      test('down', () => assert.rejects(open('${gone.url}'), { code: 'site_unreachable', exitCode: 3 }));`,
  });
  const { code, output } = await made.node(['--test', '--test-reporter=tap', 'days.test.mjs']);
  expect(output).toContain('# pass 2');
  expect(code).toBe(0);
});

test('calls are checked against a Tools interface', async () => {
  const made = installed({
    'package.json': { type: 'module' },
    'tsconfig.json': { compilerOptions: { module: 'nodenext', strict: true, noEmit: true, types: ['node'] } },
    'use.ts': `
      import { open } from 'webmcp-proof';
      import { expect, test } from 'webmcp-proof/playwright';
      interface Tools {
        book: { input: { seat: string; note?: string }; output: { id: string } };
        list: { input: { page?: number }; output: unknown };
      }
      const page = await open<Tools>();
      const id: string = (await page.call('book', { seat: 'A1' })).value.id;
      await page.call('list');
      await (await open()).call('anything', { at: 'all' });
      await (await open()).call('anything');
      // @ts-expect-error
      await page.call('boook', { seat: 'A1' });
      // @ts-expect-error
      await page.call('book');
      // @ts-expect-error
      await page.call('book', { seat: 1 });
      // @ts-expect-error
      (await page.call('book', { seat: 'A1' }, { status: 'refused' })).value.id;
      test('typed', async ({ page, webmcp }) => {
        const started = await webmcp.typed<Tools>().start('book', { seat: 'A1' });
        const id: string = (await started.result()).value.id;
        await expect(started).not.toHaveWrites();
        await expect(webmcp).toHaveTool('book');
        await expect(page).toHaveTitle('Shop');
        // @ts-expect-error
        await webmcp.typed<Tools>().call('book', {});
        // @ts-expect-error
        await expect(webmcp).toHaveTools('book');
      });`,
  });
  expect(await made.node([`${ROOT}node_modules/typescript/bin/tsc`, '-p', '.'])).toEqual({ code: 0, output: '' });
});
