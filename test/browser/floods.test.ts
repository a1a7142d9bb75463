import { expect, test } from 'vitest';
import { writesOf } from '../../src/core/calls.ts';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';

const harness = sharedHarness();
async function open(script, routes = {}) {
  const web = await site({ '/': html(`tool('one', () => 1); ${script}`), ...routes });
  return { ...web, page: await (await harness()).openPage(web.url, { timeoutMs: 100_000 }) };
}

test('10,000 registrations stop at the limit', async () => {
  const { page } = await open(`for (let n = 0; n < 10000; n++) tool('t' + n, () => n)`);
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

test('pop-ups past the limit are closed', async () => {
  const { page } =
    await open(`const all = []; tool('pop', () => { while (all.length < 25) all.push(window.open()); return 1; });
    tool('left', () => all.filter((popup) => popup && !popup.closed).length)`);
  await page.call('pop', {});
  await expect.poll(async () => (await page.call('left', {})).value, { timeout: 60_000 }).toBe(20);
  await page.close();
});

test('a pattern that backtracks without end does not hang us', async () => {
  const schema = { type: 'object', properties: { a: { type: 'string', pattern: '^(a+)+$' } } };
  const { page } = await open(`tool('match', () => 1, { inputSchema: ${JSON.stringify(schema)} })`);
  await expect(page.call('match', { a: `${'a'.repeat(60)}!` })).rejects.toMatchObject({ code: 'webmcp_invalid_input' });
  await page.close();
});
