import { once } from 'node:events';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { connect, inspect, placeOf, shop } from './support.ts';
import { open } from './ui.ts';

const LAPTOP = { viewport: { width: 1366, height: 650 } };
const POLL = { timeout: 60_000 };

/** Whether a person sees the middle of the element: it is on screen, and neither scrolled away nor covered. */
const isInView = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test('"Run again" far down the log brings the new call into view, whatever the filter', async () => {
  const { inspector, page, row } = await open(project(), (await shop()).url, LAPTOP);
  const other = await connect(inspector.url);
  await other.run('restock');
  for (let n = 0; n < 15; n++) await other.run('echo', { n });
  await row('restock', 'refused').locator('.row-head').click();
  await page.getByRole('button', { name: 'Run again' }).last().click();
  await expect.poll(() => row('restock', 'refused').count(), POLL).toBe(2);
  await expect.poll(() => isInView(row('restock', 'refused').first()), POLL).toBe(true);

  await page.getByLabel('Filter by name').fill('nothing');
  await page.locator('.tool:has(code:text-is("me"))').click();
  await page.locator('.runner .primary').click();
  await row('me', 'completed').waitFor();
});

test('"Edit input" leaves a password empty, and a queued call can be canceled before it writes', async () => {
  const served = await shop();
  const { inspector, page, button, choose, row, run } = await open(project(), served.url);
  await (await connect(inspector.url)).run('buy', { item: 'tea', password: 'open sesame' });
  await button('Edit input').click();
  await page.getByText('Secrets are left out').waitFor();
  await run();
  await expect.poll(() => served.writes().length, POLL).toBe(2);
  expect(served.writes()[1].body).toBe('{"item":"tea"}');

  await choose('hang');
  await run();
  await row('hang', 'running').waitFor();
  for (const name of ['buy', 'me']) {
    await choose(name);
    await run();
    await row(name, 'queued').waitFor();
  }
  await row('buy', 'queued').getByRole('button', { name: 'Cancel' }).click();
  await row('buy', 'not sent').waitFor();
  await row('hang', 'running').getByRole('button', { name: 'Cancel' }).click();
  await row('me', 'completed').waitFor();
  expect([await row('me', 'queued').count(), served.writes().length]).toEqual([0, 2]);
});

test('Tab reaches the log and Save, and the live view has a way in and out', async () => {
  const { page, button, choose, row, run } = await open(project(), (await shop()).url);
  await choose('me');
  await run();
  await row('me', 'completed').getByRole('checkbox').check();
  await button('Type in the page').press('Enter');
  await page.getByText('Keys go to the page').waitFor();
  await page.keyboard.press('Escape');
  const reached = [];
  while (reached.length < 30 && !reached.includes('Save as test')) {
    await page.keyboard.press('Tab');
    reached.push(await page.evaluate(() => document.activeElement.textContent));
  }
  expect(reached).toEqual(expect.arrayContaining(['Run again', 'Save as test']));
});

test('on a phone the live view can be read, enlarged and swiped', async () => {
  const script = `tool('scrolled', () => new Promise((done) => (scrollY ? done(true) : addEventListener('scroll', () => done(true)))));`;
  const served = await site({ '/': html(script, '<p style="height:300vh">Opening hours</p>') });
  const phone = { viewport: { width: 390, height: 700 }, hasTouch: true };
  const { page, button, row, run } = await open(project(), served.url, phone);
  const scale = () => page.locator('.screen img').evaluate((image) => image.clientWidth / image.naturalWidth);
  await expect.poll(async () => 16 * (await scale()), POLL).toBeGreaterThan(11);
  await button('Enlarge the live view').click();
  await expect.poll(scale, POLL).toBeCloseTo(1, 1);

  const touch = await page.context().newCDPSession(page);
  for (let step = 0; step <= 5; step++) {
    const touchPoints = [{ x: 350 - 60 * step, y: 600 - 100 * step }];
    await touch.send('Input.dispatchTouchEvent', { type: step ? 'touchMove' : 'touchStart', touchPoints });
  }
  await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await expect.poll(() => page.locator('.stage').evaluate((stage) => stage.scrollLeft), POLL).toBeGreaterThan(100);
  await button('Shrink the live view').click();
  await run();
  await row('scrolled', 'completed').waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test('it recovers when the site or its own socket drops and returns', async () => {
  const served = await shop();
  const sockets = [];
  const through = (socket) => void sockets.push([socket, socket.connectToServer()]);
  const { page, button, choose, row, run } = await open(project(), served.url, { through });
  await choose('me');

  await once(served.server.close(), 'close', served.server.closeAllConnections());
  await button('Reload the page').click();
  await page.getByText('Trying again').waitFor();
  await once(served.server.listen(served.port, '127.0.0.1'), 'listening');
  await page.locator('.notices .note').waitFor({ state: 'detached' });

  await sockets[0][0].close({ code: 1011 });
  await expect.poll(() => sockets.length, POLL).toBe(2);
  await page.locator('.notices .note').waitFor({ state: 'detached' });
  await run();
  await row('me', 'completed').waitFor();
});

test('"Save as routine" on a laptop shows its error, offers fitting status tools, and names no flag of save', async () => {
  const folder = project({ 'webmcp/taken.routine.yaml': 'mine' });
  const { inspector, page, button } = await open(folder, (await shop()).url, LAPTOP);
  const other = await connect(inspector.url);
  const item = (await other.run('search', { words: 'tea' })).call.value.items[0].id;
  await other.run('buy', { item, requestId: 'once' });
  await other.run('order', { item });
  await other.gesture({ type: 'click', ...placeOf('confirm') });
  await page.getByLabel('Select order').and(page.locator(':enabled')).waitFor();
  await other.until(() => other.calls().at(-1).call.status === 'completed');
  await page.getByLabel('Select all').check();
  await button('Save as routine').click();

  expect(await page.getByLabel('Status tool').locator('option').allInnerTexts()).toEqual(['none', 'order_status']);
  await page.getByText('order waits for a person').waitFor();
  expect((await page.locator('.remarks').innerText()).match(/--[a-z]+/g)).toEqual(['--headed']);
  await page.getByLabel('File', { exact: false }).first().fill('webmcp/taken.routine.yaml');
  expect(await isInView(page.getByText('already exists'))).toBe(true);
});

test('a saved test whose steps reload the page passes every time', async () => {
  const script = `sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;
const loads = sessionStorage.loads;
tool('load', () => ({ load: ['first', 'second', 'third', 'fourth'][loads - 1] }), { annotations: { readOnlyHint: true } });
tool('refresh', () => { location.reload(); return { refreshing: true }; });`;
  const body = '<button style="width:100%;height:90vh" onclick="location.reload()">Refresh</button>';
  const served = await site({ '/': html(script, body) });
  const folder = project();
  const ui = await connect((await inspect(folder, [served.url])).url);
  const actions = [
    () => ui.run('refresh'),
    () => ui.gesture({ type: 'click', x: 0.5, y: 0.5 }),
    () => ui.send({ op: 'reload' }),
  ];
  for (const [turn, action] of actions.entries()) {
    await action();
    await ui.run('load', { turn });
  }
  const { text } = await ui.send({ op: 'draft', save: ui.test() });
  expect(text).toMatch(/second[\s\S]*third[\s\S]*fourth/);
  for (let copy = 0; copy < 10; copy++) folder.write(`${copy}.webmcp.yaml`, text);
  const { code, stdout } = await folder.run(['test', '--workers', '3']);
  expect(code, stdout + text).toBe(0);
});
