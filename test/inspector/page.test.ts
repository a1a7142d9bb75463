import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { placeOf, shop } from './support.ts';
import { open } from './ui.ts';

test('from opening it to a saved test that passes, and fails once the site breaks', async () => {
  const [served, folder] = [await shop(), project()];
  const { inspector, page, problems, requests, button, choose, row, run } = await open(folder, served.url);

  await choose('search');
  await page.getByLabel('words', { exact: true }).fill('tea');
  await run();
  expect(await row('search', 'completed').innerText()).toMatch(/item-100001[\s\S]*GET \S+api\/items\?words=tea → 200/);
  await choose('order');
  expect(await page.locator('.description').innerText()).toBe('Orders an item once a person agrees');
  await page.getByLabel('item', { exact: true }).fill('item-100001');
  await run();
  await row('order', 'waits for you').waitFor();
  expect(served.writes()).toEqual([]);

  await page.locator('.screen img').waitFor();
  const { width, height } = await page.locator('.screen').boundingBox();
  const { x, y } = placeOf('confirm');
  await page.locator('.screen').click({ position: { x: x * width, y: y * height } });
  expect(await row('order', 'completed').innerText()).toMatch(/1 write[\s\S]*"orderId": "O1"/);

  // The click that finished the form comes along unasked.
  await page.getByLabel('Select search').check();
  await page.getByLabel('Select order').check();
  await button('Save as test').click();
  await page.getByLabel('Name', { exact: true }).fill('a teapot is ordered');
  await page.keyboard.press('Enter');
  await button('Run it now').click();
  expect(await page.locator('dialog .note').innerText()).toMatch(/The test passed[\s\S]*✓ a teapot is ordered/);
  const saved = folder.read('webmcp/a-teapot-is-ordered.webmcp.yaml');
  expect(saved).toContain('input: { item: "${search.items[0].id}" }');
  expect(saved).toContain('- click: role=button[name="Confirm"]');
  expect(saved).toContain('# order writes, and will again on every run.');
  expect(served.state.orders).toBe(2);

  served.state.price = 13;
  const broken = await folder.json(['test']);
  expect([broken.code, broken.data.tests[0].status]).toEqual([1, 'failed']);
  expect(JSON.stringify(broken.data.tests[0])).toContain('price');

  expect(problems).toEqual([]);
  expect(requests.filter((url) => !url.startsWith('data:'))).toEqual([inspector.url]);
  inspector.child.kill('SIGINT');
  const { code, stdout } = await inspector.done;
  expect([code, stdout.trim().split('\n').length]).toEqual([0, 1]);
  await page.getByText('The inspector has stopped').waitFor();
});

test('the log: schema errors, run again, cancel, catalog changes, counts and filters, with page text as text', async () => {
  const { page, problems, button, choose, row, run } = await open(project(), (await shop()).url);
  await choose('search');
  await run();
  expect(await row('search', 'not sent').innerText()).toMatch(/Schema\s+.*words/);
  await button('Send it anyway').click();
  await row('search', 'completed').getByRole('button', { name: 'Run again' }).dblclick();
  await page.getByRole('img', { name: '2 calls' }).waitFor();

  await choose('hang');
  await run();
  await button('Cancel').click();
  await row('hang', 'canceled').waitFor();

  await choose('grow');
  await run();
  expect(await row('grow', 'completed').innerText()).toContain('<img src=x onerror="window.hit=1">');
  await page.locator('.tool', { hasText: '_img_src' }).click();
  expect(await page.locator('.description').innerText()).toBe('<img src=x onerror="window.hit=1">\\u202e');
  expect(await page.locator('img:not(.screen img)').count()).toBe(0);

  const titles = () => page.locator('.row-head > code, .event .clip').allInnerTexts();
  await page.getByLabel('Filter by kind').selectOption('catalog');
  expect((await titles())[0]).toMatch(/^added _img_src\w+$/);
  await page.getByLabel('Filter by kind').selectOption('script');
  await page.getByLabel('Filter by status').selectOption('completed');
  expect(await titles()).toEqual(['grow', 'search', 'search']);
  await page.getByLabel('Filter by name').fill('GRO');
  expect(await titles()).toEqual(['grow']);

  await button('Reload the page').click();
  await page.getByText(/_img_src\w+ is no longer registered/).waitFor();
  await page.reload();
  await row('hang', 'canceled').waitFor();

  await page.getByLabel('Filter by status').selectOption('refused');
  await choose('restock');
  await run();
  await row('restock', 'refused').waitFor();

  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await button('Clear').click();
  await page.getByText('No calls yet').waitFor();
  expect(problems).toEqual([]);
});

test('the form gives each field its type and agrees with the JSON, and the keyboard is enough', async () => {
  const inputSchema = {
    type: 'object',
    $defs: { place: { type: 'object', properties: { city: { type: 'string' } } } },
    properties: {
      code: { type: 'string' },
      amount: { anyOf: [{ type: 'number' }, { type: 'null' }] },
      urgent: { type: 'boolean' },
      level: { enum: [1, 2] },
      tags: { type: 'array', items: { enum: ['red', 'blue'] } },
      to: { $ref: '#/$defs/place' },
      list: { type: 'array' },
      unused: { type: 'string' },
    },
  };
  const script = `tool('a_first', () => 1); tool('send', (input) => fetch('/sent', { method: 'POST', body: JSON.stringify(input) }).then(() => 'ok'), ${JSON.stringify({ inputSchema })})`;
  const served = await site({ '/': html(script), '/sent': {}, '/other': html('') });
  const { page, problems, button, row } = await open(project(), served.url);
  const { keyboard } = page;
  const field = (name) => page.getByLabel(name, { exact: true });

  await page.locator('.tool').first().waitFor();
  await keyboard.press('t');
  await keyboard.press('ArrowDown');
  await field('code').waitFor();
  for (const text of ['007', '1.50']) {
    await keyboard.press('Tab');
    await keyboard.type(text);
  }
  await field('urgent').selectOption({ label: 'false' });
  await field('level').selectOption({ label: '2' });
  await field('blue').check();
  await field('city').fill('Oslo');
  await field('list').pressSequentially('[1, "a"]');
  await keyboard.press('Control+Enter');
  await row('send', 'completed').waitFor();
  const input = {
    code: '007',
    amount: 1.5,
    urgent: false,
    level: 2,
    tags: ['blue'],
    to: { city: 'Oslo' },
    list: [1, 'a'],
  };
  expect(served.writes().map(({ body }) => JSON.parse(body))).toEqual([input]);

  await button('JSON').click();
  expect(JSON.parse(await field('Input as JSON').inputValue())).toEqual(input);
  await field('Input as JSON').fill('{"code": ');
  await page.getByText('Invalid JSON').waitFor();
  await field('Input as JSON').fill('{"code": "x", "extra": 5}');
  await button('Form').click();
  expect([await field('code').inputValue(), await field('extra').inputValue()]).toEqual(['x', '5']);

  await keyboard.press('l');
  await keyboard.press('x');
  await page.getByText('1 selected').waitFor();
  await keyboard.press('v');
  await keyboard.press('Escape');
  await keyboard.press('g');
  await keyboard.type('/other');
  await keyboard.press('Enter');
  await page.getByText('This page has no tools').waitFor();
  expect(problems).toEqual([]);
});
