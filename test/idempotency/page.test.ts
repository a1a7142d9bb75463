// The page's half against the real handlers, over a network that the test breaks.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAction } from '../../src/idempotency/page.ts';
import { useShops } from './shop.ts';
import { gate } from './support.ts';

const newShop = useShops();
const BOOK = { item: 'book' };
const UNKNOWN = { status: 'unknown', next: 'ask_status' };

const lost = () => Promise.reject(new TypeError('Failed to fetch'));
const FAULTS = {
  none: (deliver) => deliver(),
  lostRequest: lost,
  lostResponse: (deliver) => deliver().then(lost),
  gateway: (deliver) => deliver().then(() => new Response('<h1>Bad gateway</h1>', { status: 502 })),
  cutOff: (deliver) => deliver().then(() => new Response('{"requestId":')),
  logInPage: (deliver) => deliver().then(() => new Response('<form>')),
  proxyTimeout: (deliver) => deliver().then(() => new Response('', { status: 408 })),
};

async function setUp() {
  const shop = await newShop();
  const items = new Map<string, string>();
  const storage = {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (name) => items.get(name) ?? null,
    setItem: (name, value) => items.set(name, value),
    removeItem: (name) => items.delete(name),
  };
  /** Each request takes the next fault. */
  const faults = [];
  const sent = [];
  const fetch = (url, init) => {
    const request = new Request(new URL(url, 'http://shop.test'), { ...init, signal: undefined });
    sent.push(request.method);
    const deliver = () => (request.method === 'POST' ? shop.create : shop.status)(request);
    return (faults.shift() ?? FAULTS.none)(deliver, init.signal);
  };
  /** A page load, or another tab. */
  const load = (options = {}) =>
    createAction({ url: '/seats', statusUrl: '/status', account: 'a', storage, fetch, ...options });
  return { ...shop, items, storage, faults, sent, load, page: load() };
}

test.each(['lostResponse', 'gateway', 'cutOff', 'logInPage', 'proxyTimeout'])(
  'after %s it says unknown, sends nothing by itself, and asks first after a reload',
  async (fault) => {
    const { page, load, faults, sent, count } = await setUp();
    faults.push(FAULTS[fault]);
    const first = await page.submit(BOOK, { note: 'a book' });
    expect(first).toMatchObject(UNKNOWN);
    const { requestId } = first;
    const reloaded = load();
    expect(reloaded.open()).toEqual([{ requestId, note: 'a book', startedAt: expect.any(Number) }]);
    expect(await reloaded.submit(BOOK)).toMatchObject({ requestId, status: 'completed', createdNow: false });
    expect([sent, await count(), reloaded.open()]).toEqual([['POST', 'GET'], 1, []]);
    expect(await reloaded.submit(BOOK)).toMatchObject({ seatId: 2, createdNow: true });
  },
);

test('a lost request is sent again with its key, but only once its status is known', async () => {
  const { page, faults, sent } = await setUp();
  faults.push(lost, lost);
  const { requestId } = await page.submit(BOOK);
  expect(await page.submit(BOOK)).toMatchObject(UNKNOWN);
  expect(await page.submit(BOOK)).toMatchObject({ requestId, createdNow: true });
  expect(sent).toEqual(['POST', 'GET', 'GET', 'POST']);
});

test('whatever breaks, trying until the answer is definite makes one booking', async () => {
  const { load, faults, count } = await setUp();
  const fault = fc.constantFrom(...Object.values(FAULTS));
  const key = fc.option(fc.uuid(), { nil: undefined });
  const holds = async (plan, requestId) => {
    const before = await count();
    faults.splice(0, faults.length, ...plan);
    let answer = await load().submit(BOOK, { requestId });
    while (answer.status === 'unknown') answer = await load().submit(BOOK, { requestId });
    expect([answer.status, answer.seatId, await count()]).toEqual(['completed', before + 1, before + 1]);
  };
  await fc.assert(fc.asyncProperty(fc.array(fault), fc.noBias(key), holds), { seed: 1, numRuns: 60 });
});

test('presses that overlap share a key', async () => {
  const { page, state, count } = await setUp();
  const { reached, open, pass } = gate();
  state.beforeWrite = pass;
  const first = page.submit(BOOK);
  await reached;
  const second = await page.submit(BOOK);
  expect(second).toMatchObject({ status: 'processing', next: 'wait' });
  open();
  expect(await first).toMatchObject({ status: 'completed', requestId: second.requestId });
  expect(await count()).toBe(1);
});

test('whoever was told unknown can retry, though another press or tab has found out', async () => {
  const { page, load, faults, count } = await setUp();
  const { reached, open, pass } = gate();
  faults.push((deliver) => deliver().then(pass).then(lost));
  const slow = page.submit(BOOK);
  await reached;
  expect(await page.submit(BOOK)).toMatchObject({ seatId: 1 });
  open();
  expect(await slow).toMatchObject(UNKNOWN);
  expect(await load().submit(BOOK)).toMatchObject({ seatId: 1 });
  expect(await page.submit(BOOK)).toMatchObject({ seatId: 1 });
  expect(await count()).toBe(1);
});

test('a deadline or a cancel is unknown', async () => {
  const { page, load, faults } = await setUp();
  const hang = (_deliver, signal) => new Promise((_, reject) => signal.addEventListener('abort', reject));
  faults.push(hang, hang);
  expect(await load({ timeoutMs: 1 }).submit(BOOK)).toMatchObject(UNKNOWN);
  const cancel = new AbortController();
  const pending = page.submit({ item: 'pen' }, { signal: cancel.signal });
  cancel.abort();
  expect(await pending).toMatchObject(UNKNOWN);
  expect(page.open()).toHaveLength(2);
});

test('a refusal is definite, unless an earlier attempt may have got through', async () => {
  const { page, state, faults } = await setUp();
  expect(await page.submit({ item: 'pony' })).toMatchObject({ status: 'rejected', reason: 'sold_out' });
  const forbidden = async () => Response.json({ reason: 'banned', message: 'No.' }, { status: 403 });
  faults.push(forbidden);
  expect(await page.submit(BOOK)).toMatchObject({ status: 'rejected', reason: 'banned', message: 'No.' });
  expect(page.open()).toEqual([]);

  faults.push(lost, FAULTS.none, forbidden);
  await page.submit(BOOK);
  expect(await page.submit(BOOK)).toMatchObject(UNKNOWN);
  state.account = null;
  expect(await page.submit(BOOK)).toMatchObject(UNKNOWN);
  expect(page.open()).toHaveLength(1);
});

test("a caller's key with other input never gets the old booking, whichever reply was lost", async () => {
  const { page, faults, count } = await setUp();
  const refused = { status: 'rejected', reason: 'key_reused' };
  faults.push(FAULTS.lostResponse);
  await page.submit(BOOK, { requestId: 'k' });
  expect(await page.submit({ item: 'pen' }, { requestId: 'k' })).toMatchObject(refused);
  expect(await page.submit(BOOK, { requestId: 'k' })).toMatchObject({ seatId: 1 });
  faults.push(FAULTS.lostResponse);
  await page.submit({ item: 'pen' }, { requestId: 'k' });
  expect(await page.submit({ item: 'pen' }, { requestId: 'k' })).toMatchObject(refused);
  expect(await count()).toBe(1);
});

test('the same intent takes up an open request, even one that arrives late; others do not', async () => {
  const { load, faults, count } = await setUp();
  const page = load({ intent: ({ item }) => item });
  const late = [];
  const delay = (deliver) => lost(late.push(deliver));
  faults.push(delay);
  await page.submit({ ...BOOK, price: 1 }, { requestId: 'k' });
  expect(load({ account: 'b' }).open()).toEqual([]);
  expect(await page.submit({ item: 'pen' })).toMatchObject({ seatId: 1, createdNow: true });
  faults.push(FAULTS.none, (deliver) => late[0]().then(deliver));
  expect(await page.submit({ ...BOOK, price: 2 })).toMatchObject({ requestId: 'k', seatId: 2, input: { price: 1 } });
  expect(await count()).toBe(2);
});

test('a request that the server may have pruned is not sent again until a person lets it go', async () => {
  const { page, faults, sent } = await setUp();
  faults.push(lost);
  const { requestId } = await page.submit(BOOK);
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await page.submit(BOOK)).toMatchObject({ status: 'unknown', reason: 'too_old' });
  expect(sent).toEqual(['POST', 'GET']);
  page.forget(requestId);
  expect(await page.submit(BOOK)).toMatchObject({ createdNow: true });
});

test('storage holds no input, and may be full or garbled', async () => {
  const { page, load, items, storage, faults } = await setUp();
  faults.push(lost);
  await page.submit({ card: 'private' });
  expect([...items].join()).toContain('"formatVersion":1');
  expect([...items].join()).not.toContain('private');
  for (const name of items.keys()) items.set(name, '{');
  storage.setItem = () => {
    throw new DOMException('Full', 'QuotaExceededError');
  };
  const cramped = load();
  faults.push(FAULTS.lostResponse);
  await cramped.submit(BOOK);
  expect(await cramped.submit(BOOK)).toMatchObject({ seatId: 1, createdNow: false });
});

test('a key that no header can carry is refused before anything is sent', async () => {
  const { page, load, sent } = await setUp();
  expect(await page.submit(BOOK, { requestId: 'a\nb' })).toMatchObject({ status: 'rejected', reason: 'invalid_key' });
  expect(await page.status('')).toMatchObject({ reason: 'invalid_key' });
  expect(sent).toEqual([]);
  expect(() => load({ account: undefined })).toThrow('createAction needs "account"');
});
