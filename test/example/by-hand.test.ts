// The example site, as a person uses it.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startScript } from '../idempotency/support.ts';
import { sharedHarness } from '../support/harness.ts';

const harness = sharedHarness();
let server: Awaited<ReturnType<typeof startScript>>;
beforeAll(async () => {
  server = await startScript('examples/trainings/server.mjs');
});
afterAll(() => server?.stop());

async function visit() {
  const page = await (await harness()).newPage(server.url, { writes: 'allow' });
  onTestFinished(() => page.close());
  await page.goto(server.url);
  await page.findTool('book_seat');
  const tab = await page.playwright();
  const count = async () => (await page.request({ url: '/api/bookings/count' })).body;
  const signIn = (account) =>
    page.request({
      method: 'POST',
      url: '/api/session',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ account }),
    });
  const note = () => expect.poll(() => tab.textContent('#outcome'), { timeout: 30_000 });
  async function loseResponse(trainingId) {
    const stop = await page.intercept(({ write }) => (write ? () => 'drop' : 'send'));
    await tab.click(`[data-choose=${trainingId}]`);
    await tab.click('#confirm');
    await note().toContain('We do not know yet');
    stop();
  }
  return { page, tab, count, signIn, note, loseResponse };
}

test('a note is shown only under the training that it is about', async () => {
  const { tab, note, loseResponse } = await visit();
  await loseResponse('T1');
  await tab.click('[data-choose=T2]');
  await note().toBe('');
  await tab.selectOption('#training', 'T1');
  await note().toContain('We do not know yet');
});

test('a double tap on Choose books nothing, though Confirm has moved under the finger', async () => {
  const { tab, count, note } = await visit();
  const before = await count();
  await tab.click('[data-choose=T1]', { trial: true });
  const box = await tab.locator('[data-choose=T1]').boundingBox();
  await tab.mouse.click(box.x + 5, box.y + 5);
  // Where the scrolling leaves it depends on the screen, so it is put there.
  await tab.locator('#confirm').evaluate((button, { x, y }) => {
    Object.assign(button.style, { position: 'fixed', left: `${x}px`, top: `${y}px`, margin: '0' });
  }, box);
  await tab.mouse.down({ clickCount: 2 });
  await tab.mouse.up({ clickCount: 2 });
  expect(await tab.textContent('#outcome')).toBe('');
  await tab.focus('[data-choose=T1]');
  await tab.keyboard.press('Enter');
  await tab.keyboard.press('Enter');
  expect(await tab.textContent('#outcome')).toBe('');

  await tab.press('#confirm', 'Enter');
  await note().toContain('Booked');
  expect(await count()).toBe(before + 1);
});

test('after another tab has switched accounts, the page books for neither', async () => {
  const { page, tab, count, signIn, note, loseResponse } = await visit();
  await loseResponse('T1');
  const booked = await count();
  await signIn('demo-b');
  await tab.click('#confirm');
  await note().toContain('another account has signed in');
  const refusal = { isError: true, reason: 'account_changed' };
  expect((await page.call('book_seat', { trainingId: 'T2' })).value).toMatchObject(refusal);
  expect((await page.call('my_bookings', {})).value).toMatchObject(refusal);
  expect(await count()).toBe(0);

  await signIn('demo-a');
  await tab.click('[data-choose=T1]');
  await tab.click('#confirm');
  await note().toContain('Already booked');
  expect(await count()).toBe(booked);
});
