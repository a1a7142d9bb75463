// What was not shown must never pass, and what is not the site's fault must not fail.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { shop, useDrill } from './shop.ts';

const drill = useDrill();
const OTHERS =
  'lost-response lost-request gateway-error slow-response concurrent reload changed-input other-account'.split(' ');
const only = (...scenarios) => ({ scenarios });
const status = (response, code, body) => Object.assign(response, { statusCode: code }) && body;
let views = 0;

test.each([
  ['cannot move', { routes: { '/bookings': { items: [] } } }, {}, 'The count stayed at 0'],
  ['moves by itself', { routes: { '/bookings': () => ({ items: ++views }) } }, {}, 'before anything was tried'],
  [
    "is only the page's memory",
    { script: `tool('seen', () => ({ items: 0 }));` },
    { countUrl: undefined, countTool: 'seen' },
    'seen asked the server nothing',
  ],
  [
    'moves by two',
    { book: '({ seat }) => send(null, { seat }).then(() => send(null, { seat }))' },
    {},
    'by 2, not by 1',
  ],
  ['moves, but the identity is misspelt', {}, { identity: 'id' }, 'book did not name it in id'],
])('where the count %s, nothing passes', async (_, site, settings, reason) => {
  const found = await drill((await shop(site)).url, settings);
  expect(found.verdicts, found.story).toEqual({ failed: ['baseline'], skipped: OTHERS });
  expect(found.baseline.reason).toContain(reason);
});

test('once the baseline has taken the only seat, the rest is skipped; a tear-down gives it back', async () => {
  let holder: string | undefined;
  const { url } = await shop({
    gate({ key }, response) {
      holder ??= key;
      return holder !== key && status(response, 409, { status: 'rejected' });
    },
    routes: ({ bookings }) => ({
      'POST /cancel': ({ body }) => {
        holder = undefined;
        return bookings.splice(
          bookings.findIndex(({ bookingId }) => bookingId === body),
          1,
        );
      },
    }),
  });
  const scenarios = ['lost-response', 'concurrent', 'changed-input'];
  const tidy = await drill(url, { scenarios, teardown: [{ request: 'POST /cancel', body: '${identity}' }] });
  expect(tidy.verdicts, tidy.story).toEqual({ failed: [], skipped: [] });
  const untidy = await drill(url, { scenarios });
  expect(untidy.verdicts, untidy.story).toEqual({ failed: [], skipped: scenarios });
  expect(untidy['lost-response'].reason).toContain('Add setup or teardown steps.');
});

test('a fault that never fires proves nothing', async () => {
  let loads = 0;
  const { url } = await shop({
    book: `({ seat, requestId }) => fetch('/route').then(read).then(({ to }) => send(requestId, { seat }, to))`,
    routes: ({ create }) => ({ '/route': () => ({ to: loads++ ? '/elsewhere' : '/book' }), '/elsewhere': create }),
  });
  const found = await drill(url, only('lost-response', 'concurrent'));
  expect(found.verdicts, found.story).toEqual({ failed: [], skipped: ['lost-response', 'concurrent'] });
  expect(found.concurrent.reason).toContain('The fault never fired');
});

test('the copies are all at the server before it answers any', async () => {
  let [waiting, first] = [[], true];
  const { url } = await shop({
    gap: () =>
      new Promise((resolve) => {
        // More than a browser's six connections.
        if (waiting.push(resolve) === 30 || first) for (const go of waiting.splice(0)) go();
        first = false;
      }),
  });
  expect((await drill(url, { ...only('concurrent'), copies: 30 })).concurrent).toMatchObject({
    verdict: 'failed',
    made: 30,
  });
});

test('a race is found although the server has yet to open its database connections', async () => {
  let [open, busy] = [1, 0];
  const query = async () => {
    if (++busy > open) await sleep(200).then(() => open++);
    await sleep(5);
    busy--;
  };
  const { url } = await shop({
    gap: () => sleep(5),
    routes: ({ create, bookings }) => ({
      'POST /book': (hit, response) => query().then(() => create(hit, response)),
      '/bookings': () => query().then(() => ({ items: bookings })),
    }),
  });
  expect((await drill(url, only('concurrent'))).verdicts.failed).toEqual(['concurrent']);
});

test('copies carry the log-in, and those that the server turns away prove nothing', async () => {
  const setup = [{ request: '/login' }];
  const login = { '/login': (_hit, response) => response.setHeader('set-cookie', 'user=c; HttpOnly') && {} };
  const strict = await shop({ routes: login, gate: ({ user }, response) => user !== 'c' && status(response, 403, {}) });
  expect((await drill(strict.url, { ...only('concurrent'), setup })).concurrent.verdict).toBe('passed');

  const picky = await shop({
    gate: ({ hit }, response) => !hit.headers['accept-encoding'] && status(response, 403, {}),
  });
  const { concurrent } = await drill(picky.url, only('concurrent'));
  expect(concurrent).toMatchObject({ verdict: 'skipped', reason: expect.stringContaining('403 × 10') });
});

test('other input that would be refused anyway proves nothing', async () => {
  const { url } = await shop({
    gate: ({ seat }) => seat === 'B2' && { status: 'rejected' },
    repeat: (known) => known.answer,
  });
  const found = await drill(url, only('changed-input'));
  expect(found['changed-input']).toMatchObject({ verdict: 'skipped', reason: expect.stringContaining('fresh key') });
});

test('another account that is logged out, or a status tool that knows nothing, proves nothing', async () => {
  const loggedOut = await shop({
    gate: ({ user }, response) => user === 'b' && status(response, 401, { isError: true }),
  });
  expect((await drill(loggedOut.url, only('other-account')))['other-account'].reason).toContain('is not logged in');
  const mute = await shop({ statusSlot: () => undefined });
  expect((await drill(mute.url, only('other-account'))).verdicts.skipped).toEqual(['other-account']);
});

test('a status that leaks is found although each answer has its own time', async () => {
  let now = Date.now();
  const stamping = (slot) => ({
    routes: ({ keys }) => ({
      '/status': (hit) => ({ known: keys.has(`${slot(hit)} ${hit.query.get('key')}`), at: new Date(now++) }),
    }),
  });
  const verdict = async (site) => (await drill((await shop(site)).url, only('other-account')))['other-account'].verdict;
  expect(await verdict(stamping(() => 'a'))).toBe('failed');
  expect(await verdict(stamping(({ headers }) => (headers.cookie ? 'b' : 'a')))).toBe('passed');
});

test('a definite answer for an account that cannot count proves nothing without an identity', async () => {
  const { url } = await shop({
    slot: ({ key }) => key,
    routes: ({ bookings }) => ({
      '/bookings': ({ headers }, response) => (headers.cookie ? status(response, 403, {}) : { items: bookings }),
    }),
  });
  const found = await drill(url, { ...only('other-account'), identity: undefined, statusTool: undefined });
  expect(found['other-account']).toMatchObject({ verdict: 'skipped', reason: expect.stringContaining('be counted') });
});

test('a setting demands that the other account is refused', async () => {
  const settings = { ...only('other-account'), refuseOtherAccount: true };
  expect((await drill((await shop()).url, settings))['other-account'].reason).toContain('was not refused');
  const { url } = await shop({
    gate: ({ user }, response) => user === 'b' && status(response, 403, { isError: true }),
  });
  expect((await drill(url, settings))['other-account'].verdict).toBe('passed');
});

test('what unknown and failed look like can be declared', async () => {
  const answering = (lost) =>
    shop({ book: `({ seat, requestId }) => send(requestId, { seat }).catch(() => (${lost}))` });
  const verdict = async ({ url }, more) =>
    (await drill(url, { ...only('lost-response'), ...more }))['lost-response'].verdict;
  const refusing = await answering(`{ isError: true, code: 'ASK_LATER' }`);
  expect([await verdict(refusing), await verdict(refusing, { unknown: { code: 'ASK_LATER' } })]).toEqual([
    'failed',
    'passed',
  ]);
  const coded = await answering(`{ result: 'NO' }`);
  expect([await verdict(coded), await verdict(coded, { failed: { result: 'NO' } })]).toEqual(['passed', 'failed']);
});

test('a GET that books can be named as the write', async () => {
  const { url } = await shop({
    book: `({ requestId }) => fetch('/go', { headers: { 'idempotency-key': requestId } }).then(read)`,
    routes: ({ create }) => ({ '/go': create }),
  });
  expect((await drill(url, only('lost-response'))).verdicts.skipped).toEqual(['lost-response']);
  expect((await drill(url, { ...only('lost-response'), write: 'GET /go' })).verdicts.failed).toEqual(['lost-response']);
});

test('a page on this machine may not book on another host', async () => {
  const api = await shop();
  const { url } = await shop({
    book: `({ seat }) => fetch('http://api.test:${api.port}/book', { method: 'POST', body: seat })`,
  });
  await expect(drill(url)).rejects.toMatchObject({ code: 'writes_not_allowed', exitCode: 2 });
  expect(api.writes()).toEqual([]);
});
