// Each site has one flaw. The drill must fail exactly the scenarios that it touches, and name it.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PAGE_KEEPS, shop, useDrill } from './shop.ts';

const drill = useDrill();
const LOST = ['lost-response', 'gateway-error'];
const RETRIED = [...LOST, 'slow-response', 'reload'];
const ORDER = 'lost-response lost-request gateway-error slow-response concurrent reload changed-input other-account';
const anyAccount = ({ key }) => key;
let fresh = 0;

const SITES = [
  {
    flaw: 'the server ignores keys',
    site: { slot: () => undefined },
    settings: { statusTool: undefined },
    fails: [...RETRIED, 'lost-request', 'concurrent', 'changed-input'],
    says: 'The server got the same key in the header idempotency-key and wrote again.',
  },
  {
    flaw: 'there is no key at all',
    site: { book: '({ seat }) => send(null, { seat }).catch(() => UNKNOWN)' },
    settings: { ...PAGE_KEEPS, scenarios: [...RETRIED, 'concurrent', 'lost-request'] },
    fails: [...RETRIED, 'concurrent'],
    says: 'No key was seen in the request',
  },
  {
    flaw: "the tool drops the caller's key for its own",
    site: { book: '({ seat }) => send(crypto.randomUUID(), { seat }).catch(() => UNKNOWN)' },
    fails: [...RETRIED, 'lost-request', 'changed-input'],
    says: "The caller's key is not in the request.",
  },
  {
    flaw: 'the page makes a key per attempt',
    site: { book: '({ seat }) => send(crypto.randomUUID(), { seat }).catch(() => UNKNOWN)' },
    settings: PAGE_KEEPS,
    fails: RETRIED,
    says: 'The retry had another key in the header idempotency-key.',
  },
  {
    flaw: 'the page keeps its key in memory',
    site: { book: 'keeping({})' },
    settings: PAGE_KEEPS,
    fails: ['reload'],
    says: 'the first did not outlive the page',
  },
  {
    flaw: 'the page keeps its key in memory, and hides that by retrying at once',
    site: {
      script: 'const once = keeping({});',
      book: '(input) => once(input).then((a) => (a === UNKNOWN ? once(input) : a))',
    },
    settings: PAGE_KEEPS,
    fails: ['reload'],
    says: 'the first did not outlive the page',
  },
  {
    flaw: 'the server looks the key up, then stores it',
    site: { gap: () => sleep(5) },
    fails: ['concurrent'],
    says: 'looks it up and stores it in two steps',
  },
  {
    flaw: 'the tool throws when the reply is lost',
    site: { book: '({ seat, requestId }) => send(requestId, { seat })' },
    fails: LOST,
    says: 'book said that it failed, but the record exists: it threw',
  },
  {
    flaw: 'the tool calls a 502 a failure',
    site: {
      book: `({ seat, requestId }) => send(requestId, { seat }).catch((e) => (/502/.test(e) ? { status: 'failed' } : UNKNOWN))`,
    },
    fails: ['gateway-error'],
    says: 'It treats a 502 as a failure',
  },
  {
    flaw: 'a repeat is refused',
    site: { repeat: () => ({ isError: true, reason: 'duplicate' }) },
    fails: LOST,
    says: 'A repeat is refused',
  },
  {
    flaw: 'a repeat gets a new identity',
    site: {
      repeat: (known, { seat }) => (known.seat === seat ? { bookingId: `X${++fresh}` } : { status: 'rejected' }),
    },
    fails: LOST,
    says: 'for one record',
  },
  {
    flaw: 'a repeat always names one wrong booking',
    site: { repeat: (known, { seat }) => (known.seat === seat ? { bookingId: 'B0' } : { status: 'rejected' }) },
    fails: LOST,
    says: 'book named B0, but the server had made B2.',
  },
  {
    flaw: 'the tool claims success whatever happens',
    site: {
      book: `({ seat, requestId }) => send(requestId, { seat }).catch(() => 0).then((a) => a?.status === 'rejected' ? a : { bookingId: requestId })`,
    },
    fails: ['lost-request'],
    says: 'book claimed a record that does not exist',
  },
  {
    flaw: 'the page never sends a key twice',
    site: {
      script: 'const sent = new Set();',
      book: `({ seat, requestId }) => sent.has(requestId) ? UNKNOWN : (sent.add(requestId), send(requestId, { seat }).catch(() => UNKNOWN))`,
    },
    fails: ['lost-request'],
    says: 'There is no record after a lost request and a retry.',
  },
  {
    flaw: 'the server ignores the input of a known key',
    site: { repeat: (known) => known.answer },
    fails: ['changed-input'],
    says: 'the old record was returned as the answer',
  },
  {
    flaw: 'the server ignores the input of a key that the page keeps',
    site: { book: 'keeping(sessionStorage)', repeat: (known) => known.answer },
    settings: PAGE_KEEPS,
    fails: ['changed-input'],
    says: 'the old record was returned as the answer',
  },
  {
    flaw: 'a key counts only together with its input',
    site: { slot: ({ user, key, seat = 'A1' }) => `${user} ${key} ${seat}` },
    fails: ['changed-input'],
    says: 'made a second record',
  },
  {
    flaw: 'keys are shared between accounts',
    site: { slot: anyAccount },
    settings: { statusTool: undefined },
    fails: ['other-account'],
    says: 'The other account sent the same key and was told of the record',
  },
  {
    flaw: 'keys that the page keeps are shared between accounts',
    site: { book: 'keeping(sessionStorage)', slot: anyAccount },
    settings: { ...PAGE_KEEPS, statusTool: undefined },
    fails: ['other-account'],
    says: 'The other account sent the same key and was told of the record',
  },
  {
    flaw: "a refusal names the other account's booking, though the tool hides it",
    site: {
      slot: anyAccount,
      repeat: (known, { user }) => (known.user === user ? known.answer : { takenBy: known.answer.bookingId }),
      book: `({ seat, requestId }) => send(requestId, { seat }).then((a) => (a.takenBy ? { isError: true } : a), () => UNKNOWN)`,
    },
    settings: { statusTool: undefined },
    fails: ['other-account'],
    says: 'was told of the record',
  },
  {
    flaw: 'the status is told to anybody',
    site: { statusSlot: ({ key }) => `a ${key}` },
    fails: ['other-account'],
    says: 'status told the other account of the record',
  },
  {
    flaw: 'a repeat is booked again from a queue',
    site: { slot: () => undefined, queueMs: 150 },
    settings: { scenarios: ['lost-response'] },
    fails: ['lost-response'],
    says: 'Duplicate write: 3 records',
  },
  {
    flaw: 'the second of three writes books, and it has no key',
    site: {
      book: `async ({ seat }) => { try { await send(null, {}, '/cart'); const a = await send(null, { seat });
        await send(null, { event: 'booked' }, '/log').catch(() => 0); return a; } catch { return UNKNOWN; } }`,
      routes: { '/cart': {}, '/log': {} },
    },
    settings: { ...PAGE_KEEPS, identity: undefined, scenarios: ['lost-response'] },
    fails: ['lost-response'],
    says: 'Duplicate write: 2 records',
  },
];

test.each(SITES)('$flaw', async ({ site, settings, fails, says }) => {
  // Whole drills of so many sites would be slow, so each runs what it must fail and a scenario that it must pass.
  const scenarios = [...fails, ['lost-response', 'concurrent', 'other-account'].find((name) => !fails.includes(name))];
  const found = await drill((await shop(site)).url, { scenarios, ...settings });
  expect(found.verdicts.skipped, found.story).toEqual([]);
  expect(found.verdicts.failed, found.story).toEqual(ORDER.split(' ').filter((name) => fails.includes(name)));
  const { reason, cause } = found[found.verdicts.failed[0]];
  expect(`${reason} ${cause}`).toContain(says);
});

test('the timeline tells how the second booking came about', async () => {
  const { url } = await shop({ book: '({ seat }) => send(crypto.randomUUID(), { seat }).catch(() => UNKNOWN)' });
  const { 'lost-response': lost } = await drill(url, { ...PAGE_KEEPS, scenarios: ['lost-response'] });
  expect(lost.made).toBe(2);
  expect(lost.timeline.map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    'action: call book',
    'request: POST /book with a key in the header idempotency-key',
    'response: the server answers 200 with B2',
    'fault: the response is dropped',
    'answer: unknown: {"status":"unknown"}',
    'action: call book again',
    'request: POST /book with another key',
    'response: the server answers 200 with B3',
    'answer: made B3',
    'count: the server holds 2 new records: B2, B3',
  ]);
});
