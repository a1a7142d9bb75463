import { expect, test } from 'vitest';
import { writesOf } from '../../src/model/calls.ts';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';

const harness = sharedHarness();
async function open(script, routes = {}) {
  const web = await site({ '/': html(`tool('one', () => 1); ${script}`), ...routes });
  return { ...web, page: await (await harness()).openPage(web.url, { timeoutMs: 100_000 }) };
}

test('registrations stop at the limit', async () => {
  const { page } = await open(`for (let n = 0; n < 5100; n++) tool('t' + n, () => n)`);
  await page.findTool('t4998', { waitMs: 100_000 });
  await expect.poll(() => page.diagnostics(), { timeout: 100_000 }).toMatchObject([{ code: 'too_many_tools' }]);
  expect(page.tools()).toHaveLength(5_000);
  await page.close();
});

test('5 MB come through whole, and 50 MB fail with the limit', async () => {
  const { page } = await open(`tool('big', ({ mb }) => 'x'.repeat(mb * 2 ** 20))`);
  expect((await page.call('big', { mb: 5 })).value).toHaveLength(5 * 2 ** 20);
  expect(await page.call('big', { mb: 50 })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('limit of 16 MiB'),
  });
  await page.close();
});

test('a flood of effects cannot hide a write', async () => {
  const { page } = await open(`tool('flood', () => {
    for (let n = 0; n < 1500; n++) sessionStorage.setItem('k' + n, '');
    return fetch('/w', { method: 'PUT' }).then(() => 1);
  })`);
  const { effects, effectsOmitted } = await page.call('flood', {});
  expect([writesOf(effects).length, effectsOmitted]).toEqual([1, 500]);
  await page.close();
});

test('endless pop-ups are stopped', async () => {
  const { page } = await open(`tool('pop', () => { for (;;) window.open(); })`);
  expect(await page.call('pop', {})).toMatchObject({ status: 'failed', error: expect.stringContaining('20 pop-ups') });
  await page.close();
});

test('a pattern that backtracks without end does not hang us', async () => {
  const schema = { type: 'object', properties: { a: { type: 'string', pattern: '^(a+)+$' } } };
  const { page } = await open(`tool('match', () => 1, { inputSchema: ${JSON.stringify(schema)} })`);
  await expect(page.call('match', { a: `${'a'.repeat(60)}!` })).rejects.toMatchObject({ code: 'webmcp_invalid_input' });
  await page.close();
});
