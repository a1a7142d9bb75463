// A scenario counts only if its fault hit the request that commits, and its copies really raced.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { PAGE_KEEPS, shop, useDrill } from './shop.ts';

const drill = useDrill();
const status = (response, code, body) => Object.assign(response, { statusCode: code }) && body;
const NO_KEYS = { slot: () => undefined };

describe('a page that refreshes its token and sends the write again', () => {
  const refreshing = (code, more = {}) =>
    shop({
      script: `let token = 'stale';
        const post = (key, seat) => fetch('/book', { method: 'POST', headers: { 'idempotency-key': key, token }, body: JSON.stringify({ seat }) }).then(read);
        const book = async (key, seat) => {
          const answer = await post(key, seat);
          if (!answer.refresh) return answer;
          token = 'fresh';
          return post(key, seat);
        };`,
      book: `async ({ seat, requestId }) => {
        const answer = await book(requestId ?? (sessionStorage[seat] ??= crypto.randomUUID()), seat).catch(() => UNKNOWN);
        if (answer !== UNKNOWN) delete sessionStorage[seat];
        return answer;
      }`,
      gate: ({ hit }, response) => hit.headers.token !== 'fresh' && status(response, code, { refresh: true }),
      ...more,
    });

  test.each([
    [401, {}],
    [419, { countUrl: undefined, countTool: 'mine' }],
    [200, { identity: undefined }],
  ])('fails without idempotency, after a %i', async (code, settings) => {
    const scenarios = ['lost-response', 'concurrent'];
    const found = await drill((await refreshing(code, NO_KEYS)).url, { ...PAGE_KEEPS, ...settings, scenarios });
    expect(found.verdicts, found.story).toEqual({ failed: scenarios, skipped: [] });
  });

  test('passes with it, and the request that is lost is the one with the fresh token', async () => {
    const found = await drill((await refreshing(401)).url, PAGE_KEEPS);
    expect(found.verdicts, found.story).toEqual({ failed: [], skipped: [] });
    const events = found['lost-request'].timeline.map(({ text }) => text);
    expect(events.slice(2, 5)).toEqual([
      'the server answers 401',
      'POST /book with the same key',
      'the request is dropped',
    ]);
  });

  test('does not hide that keys are shared between accounts', async () => {
    const { url } = await refreshing(419, { slot: ({ key }) => key });
    const found = await drill(url, { ...PAGE_KEEPS, statusTool: undefined, scenarios: ['other-account'] });
    expect(found.verdicts, found.story).toEqual({ failed: ['other-account'], skipped: [] });
  });
});

describe('one-time tokens', () => {
  async function concurrent({ code = 403, onlyNewest = false, settings = {}, ...more }) {
    const tokens = new Set();
    const { url } = await shop({
      book: `async ({ seat, requestId = crypto.randomUUID() }) =>
        send(requestId, { seat, ...(await fetch('/token').then(read)) }).catch(() => UNKNOWN)`,
      gate: ({ hit }, response) => !tokens.delete(JSON.parse(hit.body).csrf) && status(response, code, {}),
      routes: {
        '/token'() {
          if (onlyNewest) tokens.clear();
          const csrf = randomUUID();
          return tokens.add(csrf) && { csrf };
        },
      },
      ...more,
    });
    return (await drill(url, { scenarios: ['concurrent'], copies: 3, ...settings })).concurrent;
  }

  test.each([
    [403, {}],
    [422, PAGE_KEEPS],
  ])('do not hide a race behind a %i', async (code, settings) => {
    const { verdict, reason } = await concurrent({ code, settings, gap: () => sleep(200) });
    expect([verdict, reason]).toEqual(['failed', expect.stringContaining('each from its own page load')]);
  });

  test('do not fail a server that has none', async () => {
    expect(await concurrent({})).toMatchObject({ verdict: 'passed', made: 1 });
  });

  test('are a reason to skip where only the newest is valid', async () => {
    const { verdict, reason } = await concurrent({ code: 400, onlyNewest: true, gap: () => sleep(200) });
    expect([verdict, reason]).toEqual(['skipped', expect.stringContaining('3 page loads got 400 × 2, 200 × 1')]);
  });
});

test.each([
  ['passed', {}],
  ['failed', { gap: () => sleep(200) }],
])('a form post whose spent token redirects back to the form has %s by racing page loads', async (verdict, more) => {
  const tokens = new Set();
  const { url } = await shop({
    ...more,
    routes: ({ create }) => ({
      '/'() {
        const csrf = randomUUID();
        tokens.add(csrf);
        return `<form toolname="book" tooldescription="Books a seat" toolautosubmit method="post" action="/form">
          <input name="seat"><input name="requestId"><input type="hidden" name="csrf" value="${csrf}"><button>Book</button></form>`;
      },
      async '/form'(hit, response) {
        const fresh = tokens.delete(new URLSearchParams(hit.body).get('csrf'));
        response
          .writeHead(303, { location: fresh ? `/receipt?id=${(await create(hit, response)).bookingId}` : '/' })
          .end();
      },
      '/receipt': ({ query }) => `<script type="application/ld+json">{"bookingId": "${query.get('id')}"}</script>`,
    }),
  });
  const { concurrent, story } = await drill(url, { scenarios: ['concurrent'], copies: 3 });
  expect(concurrent, story).toMatchObject({ verdict, reason: expect.stringContaining('its own page load') });
});

describe('a tool that only prepares', () => {
  const preparing = (more = {}) =>
    shop({
      body: '<button id="go">Confirm</button><p role="status" id="out"></p><b id="id"></b>',
      script: `let input;
        go.onclick = async () => {
          const { bookingId = '', reason = '' } = await send(input.requestId, { seat: input.seat }).catch(() => UNKNOWN);
          [id.textContent, out.textContent] = [bookingId, reason && 'Booking failed'];
        };`,
      book: `(given) => ((input = given), { status: 'needs_confirmation' })`,
      ...more,
    });
  const settings = { button: '#go', identity: '#id', scenarios: ['lost-response', 'changed-input'] };

  test('is confirmed with the button', async () => {
    const sound = await drill((await preparing()).url, settings);
    expect(sound.verdicts, sound.story).toEqual({ failed: [], skipped: [] });
    const broken = await drill((await preparing(NO_KEYS)).url, settings);
    expect(broken.verdicts, broken.story).toEqual({ failed: settings.scenarios, skipped: [] });
  });

  test('asks for the setting that is missing, and writes nothing', async () => {
    const { url, bookings } = await preparing();
    await expect(drill(url, { ...settings, identity: undefined })).rejects.toThrow('Set identity to the selector');
    expect((await drill(url, { ...settings, button: undefined, identity: 'id' })).baseline.cause).toContain(
      'with button',
    );
    expect(bookings).toEqual([]);
  });
});

describe('a write by WebSocket', () => {
  async function overSocket(usesKeys) {
    const { url, server, bookings } = await shop({
      script: `let socket, waiting = [];
        const connect = () => new Promise((resolve) => {
          const next = new WebSocket('ws://' + location.host + '/live');
          next.onopen = () => (next.send('{"type":"subscribe"}'), resolve(next));
          next.onmessage = ({ data }) => waiting.shift()?.(JSON.parse(data));
          next.onclose = () => { socket = connect(); for (const resolve of waiting.splice(0)) resolve(UNKNOWN); };
        });
        socket = connect();`,
      book: `async (input) => {
        (await socket).send(JSON.stringify({ type: 'book', ...input }));
        return new Promise((resolve) => waiting.push(resolve));
      }`,
    });
    const sockets = new WebSocketServer({ server });
    onTestFinished(() => sockets.close());
    sockets.on('connection', (socket) =>
      socket.on('message', (data) => {
        const { type, requestId } = JSON.parse(data);
        if (type !== 'book') return;
        const known = usesKeys ? bookings.findIndex((booking) => booking.requestId === requestId) + 1 : 0;
        socket.send(JSON.stringify({ bookingId: `B${known || bookings.push({ user: 'a', requestId })}` }));
      }),
    );
    return url;
  }
  const broken = ['lost-response', 'lost-request', 'slow-response', 'reload'];
  const skipped = ['gateway-error', 'concurrent'];

  test.each([
    [true, []],
    [false, broken],
  ])('is broken too (the server uses keys: %s)', async (usesKeys, failed) => {
    const found = await drill(await overSocket(usesKeys), { scenarios: [...broken, ...skipped] });
    expect(found.verdicts, found.story).toEqual({ failed, skipped });
  });
});

test('a resend that is still on a timer when the count is read keeps a scenario from passing', async () => {
  const resending = `({ seat, requestId }) => send(requestId, { seat }).catch(() => {
    setTimeout(() => send(crypto.randomUUID(), { seat }), 50_000);
    return UNKNOWN;
  })`;
  const result = await drill((await shop({ book: resending })).url, { scenarios: ['lost-response'] });
  expect(result.verdicts, result.story).toEqual({ failed: [], skipped: ['lost-response'] });
  expect(result['lost-response'].reason).toContain('going to send the write again');
});
