import { expect, onTestFinished, test } from 'vitest';
import { writesOf } from '../../src/model/calls.ts';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';

const harness = sharedHarness();

/** A page that runs `poll` every 150 ms. Its tool `look` does nothing, and `change` runs `change`. */
async function open(poll, change, routes = {}) {
  const { url } = await site({
    '/orders': (_, response) => response.writeHead(503).end(),
    '/': html(`const post = (path, body) => fetch(path, { method: 'POST', body: JSON.stringify(body) }).catch(() => {});
      let queue = [], state = { deleted: false }, turn = 0;
      setInterval(() => { ${poll} }, 150);
      tool('look', () => 1);
      tool('change', () => { ${change}; return 1; });`),
  });
  const page = await (await harness()).newPage(url, { routes });
  onTestFinished(() => page.close());
  await page.goto(url);
  return page;
}
const writes = ({ effects }) => writesOf(effects);

test('a poll is background, and another operation on its route is the call’s', async () => {
  const page = await open(`post('/rpc', queue.shift() ?? { op: 'ping' })`, `queue.push({ op: 'empty_cart' })`);
  const record = await page.call('change', {});
  expect(writes(record)).toMatchObject([{ class: 'write', operation: 'empty_cart' }]);
  expect(new Set(record.background.map(({ operation }) => operation))).toEqual(new Set(['ping']));
});

test('a value that the call changed makes one write, while times and counters make none', async () => {
  const page = await open(`post('/presence/' + Date.now(), { ...state, turn: turn++ })`, 'state.deleted = true');
  expect(writes(await page.call('look', {}))).toEqual([]);
  expect(writes(await page.call('change', {}))).toMatchObject([{ changed: ['body.deleted'] }]);
  expect(writes(await page.call('look', {}))).toEqual([]);
});

test('a change is not blamed on the next call if its own call did not wait', async () => {
  const page = await open(`post('/state', state)`, 'state.deleted = true');
  await page.call('look', {});
  await page.call('change', {}, { settle: 'own' });
  expect(writes(await page.call('look', {}))).toEqual([]);
});

test('a known read stays background when its values change', async () => {
  const page = await open(`post('/search', state)`, 'state.deleted = true', { reads: ['POST /search'] });
  const { effects, background } = await page.call('change', {});
  expect(effects).toEqual([]);
  expect(background).toContainEqual(expect.objectContaining({ class: 'read', body: '{"deleted":true}' }));
});

test('an outbox that retries a failed write is no poll', async () => {
  const page = await open(`if (queue.length) post('/orders', {})`, 'queue.push(1)');
  await page.call('look', {});
  expect(writes(await page.call('change', {})).length).toBeGreaterThan(0);
});

test('an ignored request is labelled, without its body', async () => {
  const page = await open('', `post('/log', { text: 'private' })`, { ignore: ['/log'] });
  const { effects, background } = await page.call('change', {});
  expect(effects).toEqual([]);
  expect(background).toMatchObject([{ class: 'ignored', write: false }]);
  expect(background[0].body).toBeUndefined();
});
