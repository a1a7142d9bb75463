import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sharedHarness } from '../support/harness.ts';
import { html } from '../support/site.ts';
import { BOOKING, booking, yes } from './support.ts';

const harness = sharedHarness();

test('a token agrees to one write, with the facts that were shown', async () => {
  const { run, world, written } = await booking(await harness());
  const inputs = { topic: 'security' };
  const [first, spare] = [await run({ inputs }), await run({ inputs })];
  expect(first).toMatchObject({
    status: 'needs_confirmation',
    confirmation: {
      shows: { tool: 'book', input: { id: 'T2', expectedPrice: 490 }, facts: { check: { price: 490 } } },
    },
  });
  const { token, shows } = first.confirmation;
  expect((await run({ token })).confirmation.reason).toBe('token_unknown');
  expect((await run({ inputs, token: 'yes' })).confirmation.reason).toBe('token_unknown');
  expect(written()).toEqual([]);

  expect(await run({ inputs, token })).toMatchObject({ status: 'completed', sent: ['POST /book'] });
  expect(world.bookings).toEqual([shows.input]);
  const again = await run({ inputs, token });
  expect(again.confirmation).toMatchObject({ reason: 'token_used', lastCompletedAt: expect.any(String) });
  expect(again.confirmation.shows.input.requestId).not.toBe(shows.input.requestId);
  expect((await run({ inputs, token: spare.confirmation.token })).status).toBe('needs_confirmation');
  expect(written()).toEqual(['/book']);
});

test('changed facts ask again, and the old token stays dead when they change back', async () => {
  const { run, world, written } = await booking(await harness());
  const { token, shows } = (await run()).confirmation;
  world.price = 530;
  const { confirmation } = await run({ token });
  expect(confirmation.changes).toEqual([
    { path: 'check.price', before: 490, now: 530 },
    { path: 'input.expectedPrice', before: 490, now: 530 },
  ]);
  expect(confirmation.shows.input.requestId).toBe(shows.input.requestId);
  world.price = 490;
  expect((await run({ token })).confirmation.reason).toBe('token_used');
  expect(written()).toEqual([]);
});

test('a token expires, and is bound to the routine as it was', async () => {
  const { run, routine, written } = await booking(await harness());
  const { token } = (await run()).confirmation;
  routine.steps.at(-1).writes[0].times = 9;
  expect((await run({ token })).confirmation.reason).toBe('token_unknown');
  delete routine.steps.at(-1).writes[0].times;
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 16 * 60_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  expect((await run({ token })).confirmation.reason).toBe('token_expired');
  expect(written()).toEqual([]);
});

test('of three runs that race with one token, one writes', async () => {
  const { run, written } = await booking(await harness());
  const { token } = (await run()).confirmation;
  const results = await Promise.all([run({ token }), run({ token }), run({ token })]);
  expect(results.filter(({ status }) => status === 'completed')).toHaveLength(1);
  expect(written()).toEqual(['/book']);
});

test('what changes while a person decides is caught: the price and the account', async () => {
  const { run, world, written } = await booking(await harness());
  const asked = [];
  const confirm = ({ shows, reason }) => {
    world.price = 530;
    return asked.push([shows.facts.check.price, reason]) === 1;
  };
  expect((await run({ confirm })).status).toBe('declined');
  expect(asked).toEqual([
    [490, undefined],
    [530, 'facts_changed'],
  ]);
  expect((await run({ confirm: () => 'no' })).status).toBe('declined');
  const switched = await run({ confirm: () => Boolean(Object.assign(world, { account: 'user-0815' })) });
  expect(switched).toMatchObject({ status: 'wrong_account', message: expect.stringContaining('--storage-state') });
  expect(written()).toEqual([]);
});

test('a fact that is new on every read can be left out, and never lets a write through by itself', async () => {
  const tools = { check: `async ({ id }) => ({ ...(await get('/check?id=' + id)), quote: crypto.randomUUID() })` };
  const calls = [...BOOKING.slice(0, 3), ['book', (results) => ({ id: 'T1', quote: results[2].quote })]];
  const { run, routine, written } = await booking(await harness(), { tools, calls });
  expect(await run({ confirm: yes })).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('check.quote'),
  });
  expect(written()).toEqual([]);
  routine.steps.at(-1).confirm = { show: ['check.price'], varies: ['quote'] };
  expect((await run({ confirm: yes })).status).toBe('completed');
});

test('a step that changes the page is not doubled by fetching the facts again', async () => {
  const { run, world } = await booking(await harness(), {
    script: 'const cart = [];',
    tools: { add: `({ id }) => ({ size: cart.push(id) })`, book: `() => post('/book', { cart })` },
    calls: [...BOOKING.slice(0, 2), ['add', { id: 'T1' }], ['book']],
  });
  expect((await run({ confirm: yes })).status).toBe('completed');
  expect(world.bookings).toEqual([{ cart: ['T1'] }]);
});

test('an element is taken only if it is the one, or was chosen', async () => {
  const { run, world, written } = await booking(await harness());
  expect(await run({ inputs: { topic: 'cooking' } })).toMatchObject({ status: 'blocked', reason: 'reference_unclear' });
  world.items.push({ id: 'T3', topic: 'testing' });
  expect((await run({ confirm: yes })).choice).toMatchObject({ name: 'item', options: [{ id: 'T1' }, { id: 'T3' }] });
  const { token } = (await run({ choices: { item: 'T3' } })).confirmation;
  const chosen = world.items.pop();
  expect((await run({ token })).status).toBe('needs_choice');
  expect(written()).toEqual([]);
  world.items.unshift(chosen);
  expect((await run({ token })).status).toBe('completed');
  expect(world.bookings).toMatchObject([{ id: 'T3' }]);
});

test('two writes each get their own token, and the second goes on with what the first left', async () => {
  let refuses = false;
  const { run, hits, written, journalDir } = await booking(await harness(), {
    tools: { pay: `(input) => post('/pay', input)` },
    routes: {
      'POST /book': (_, response) => {
        response.setHeader('set-cookie', 'order=planted-cookie-1; HttpOnly');
        return { bookingId: 'booking-777' };
      },
      'POST /pay': (_, response) => {
        response.statusCode = refuses ? 402 : 200;
        return { isError: refuses };
      },
    },
    calls: [...BOOKING, ['pay', { bookingId: 'booking-777', requestId: 'second-key' }]],
  });
  const first = (await run()).confirmation.token;
  const second = await run({ token: first });
  expect(second).toMatchObject({ sent: ['POST /book'], confirmation: { step: 'pay' } });
  expect((await run({ token: first })).confirmation).toMatchObject({ step: 'pay', reason: 'token_used' });

  const files = readdirSync(journalDir, { recursive: true }).map((name) => join(journalDir, name));
  const journal = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'utf8'));
  expect(journal).toHaveLength(1);
  expect(journal[0]).not.toMatch(new RegExp(`planted-cookie|user-4711|${second.confirmation.token}`));
  if (process.getuid) expect(files.filter((file) => statSync(file).mode & 0o077)).toEqual([]);

  refuses = true;
  expect(await run({ token: second.confirmation.token })).toMatchObject({ status: 'failed' });
  refuses = false;
  const last = await run({ confirm: yes });
  expect(last.steps).toMatchObject([{ status: 'earlier' }, { status: 'written' }]);
  expect(written()).toEqual(['/book', '/pay', '/pay']);
  const [refused, paid] = hits.filter(({ path }) => path === '/pay');
  expect(paid.headers.cookie).toBe('order=planted-cookie-1');
  expect(JSON.parse(paid.body).bookingId).toBe('booking-777');
  expect(JSON.parse(paid.body).requestId).not.toBe(JSON.parse(refused.body).requestId);
});

test('a write that is a page load is not made again by going on from there', async () => {
  const pay = `() => fetch('/pay', { method: 'POST' }).then(() => 1)`;
  const payPage = html(`tool('pay', ${pay}, { annotations: { readOnlyHint: false } })`);
  const { run, hits } = await booking(await harness(), {
    tools: { book: `() => new Promise(() => { location.href = '/booked?id=T1'; })`, pay },
    routes: { '/booked': payPage, 'POST /pay': {} },
    calls: [...BOOKING.slice(0, 3), ['book'], ['pay']],
  });
  const second = await run({ token: (await run()).confirmation.token });
  expect((await run({ token: second.confirmation.token })).steps.at(-1)).toMatchObject({
    name: 'pay',
    status: 'written',
  });
  expect(hits.filter(({ path }) => path === '/booked')).toHaveLength(1);
});
