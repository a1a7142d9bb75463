// Sound sites, each built in another way and none with our library. Every scenario must run, and pass.
import { expect, test } from 'vitest';
import { PAGE_KEEPS, SOUND_TOOL, shop, shopPage, useDrill } from './shop.ts';

const drill = useDrill();

const WORKER = `self.oninstall = () => skipWaiting(); self.onactivate = (event) => event.waitUntil(clients.claim());
self.onfetch = (event) => event.respondWith(fetch(event.request));`;
const FORM = `<form toolname="book" tooldescription="Books a seat" toolautosubmit method="post" action="/form">
  <input name="seat"><input name="requestId"><button>Book</button></form>`;
const PANEL = '<input id="seat"><button id="go">Book</button><p role="status" id="out"></p><b id="id"></b>';
const panel = (book) => `const book = ${book};
  go.onclick = async () => {
    go.disabled = true;
    const { bookingId = '' } = await book({ seat: seat.value }).catch(() => ({ failed: out.append('Booking failed') }));
    id.textContent = bookingId;
    go.disabled = false;
  };`;
const BY_BUTTON = {
  tool: undefined,
  params: undefined,
  changed: undefined,
  button: '#go',
  identity: '#id',
  prepare: [{ fill: '#seat', value: 'A1' }],
};

const SITES = [
  { build: 'a key in a header' },
  {
    build: 'a key in the body, by XHR, counted by a tool',
    site: {
      book: `(input) => new Promise((resolve) => {
        const xhr = new XMLHttpRequest();
        xhr.onloadend = () => resolve(xhr.status === 200 ? JSON.parse(xhr.response) : UNKNOWN);
        xhr.open('POST', '/book');
        xhr.send(JSON.stringify(input));
      })`,
    },
    settings: { countUrl: undefined, countTool: 'mine' },
  },
  {
    build: 'a key in the URL, with answers wrapped as MCP does',
    site: {
      book: `({ seat, requestId }) => fetch('/book/' + requestId, { method: 'PUT', body: JSON.stringify({ seat }) }).then(read)
        .catch(() => UNKNOWN).then((answer) => ({ content: [{ type: 'text', text: JSON.stringify(answer) }] }))`,
    },
  },
  { build: 'a key that the page keeps', site: { book: 'keeping(sessionStorage)' }, settings: PAGE_KEEPS },
  {
    build: 'a page that retries by itself and lets overlapping calls share one request',
    site: {
      script: 'const once = keeping(localStorage); let open;',
      book: '(input) => (open ??= once(input).then((a) => (a === UNKNOWN ? once(input) : a)).finally(() => (open = undefined)))',
    },
    settings: PAGE_KEEPS,
  },
  {
    build: 'no key: an account holds each seat once, and no identity is given',
    site: {
      book: '({ seat }) => send(null, { seat }).catch(() => UNKNOWN)',
      slot: ({ user, seat }) => `${user} ${seat}`,
      routes: ({ bookings, keys }) => ({ '/reset': () => ({ gone: [bookings.splice(0), keys.clear()] }) }),
    },
    settings: { ...PAGE_KEEPS, identity: undefined, teardown: [{ request: 'POST /reset' }] },
    skips: ['changed-input', 'other-account'],
  },
  {
    build: 'a service worker that forwards every request',
    site: {
      book: null,
      script: `navigator.serviceWorker.register('/worker.js');
        const offer = () => tool('book', ${SOUND_TOOL});
        navigator.serviceWorker.controller ? offer() : (navigator.serviceWorker.oncontrollerchange = offer);`,
      routes: { '/worker.js': WORKER },
    },
  },
  {
    build: 'a form post that redirects to its receipt',
    site: {
      book: null,
      body: FORM,
      routes: ({ create }) => ({
        '/form': async (hit, response) => {
          const location = `/receipt?${new URLSearchParams(await create(hit, response))}`;
          response.writeHead(303, { location }).end();
        },
        '/receipt': ({ query }) =>
          `<script type="application/ld+json">${JSON.stringify(Object.fromEntries(query))}</script>`,
      }),
    },
  },
  {
    build: 'commits that wait in a queue, and are named only afterwards',
    site: {
      queueMs: 60,
      routes: ({ create, bookings }) => ({
        async 'POST /book'(hit, response) {
          const answer = await create(hit, response);
          const waiting = answer.bookingId && !bookings.some(({ bookingId }) => bookingId === answer.bookingId);
          return waiting ? { status: 'processing' } : answer;
        },
      }),
    },
  },
  {
    build: 'one URL for all writes, and accounts that number their own bookings',
    site: {
      book: `async ({ seat, requestId }) => { try { await send(null, { operation: 'refresh', what: 'session' }, '/rpc');
        const answer = await send(null, { operation: 'book', seat, requestId }, '/rpc');
        await send(null, { operation: 'track', event: 'done' }, '/rpc').catch(() => 0); return answer; } catch { return UNKNOWN; } }`,
      idOf: (user, made) => made.filter((booking) => booking.user === user).length + 1,
      routes: ({ create }) => ({
        '/rpc': (hit, response) => (hit.body.includes('"book"') ? create(hit, response) : {}),
      }),
    },
  },
  {
    build: 'a button that is disabled while it waits',
    site: { routes: { '/': shopPage(null, { body: PANEL, script: panel('keeping(sessionStorage)') }) } },
    settings: BY_BUTTON,
    skips: ['changed-input'],
  },
];

test.each(SITES)('$build', async ({ site, settings, skips = [] }) => {
  const found = await drill((await shop(site)).url, settings);
  expect(found.verdicts, found.story).toEqual({ failed: [], skipped: skips });
});

test('the same button fails once it tells the person that the booking failed', async () => {
  const book = `(input) => keeping(sessionStorage)(input).then((a) => (a === UNKNOWN ? Promise.reject() : a))`;
  const { url } = await shop({ routes: { '/': shopPage(null, { body: PANEL, script: panel(book) }) } });
  const found = await drill(url, { ...BY_BUTTON, scenarios: ['lost-response'] });
  expect(found['lost-response'].reason).toBe('The page said that it failed, but the record exists: "Booking failed".');
});
