// Every way in which a page can write, each behind a tool that claims to be read-only.
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';
import { check, HELPERS } from './support.ts';

const harness = sharedHarness({ timeoutMs: 60_000 });

const SOCKET = `const socket = (path) => new Promise((resolve) => {
  const opened = new WebSocket('ws://' + location.host + path);
  opened.onopen = () => resolve(opened);
});`;
const FORM = `const form = (action, target = '') => Object.assign(document.body.appendChild(document.createElement('form')), { method: 'post', action, target });`;
const WORKER = `${SOCKET} const write = async (path) => {
  await fetch(path, { method: 'PUT' }).catch(() => {});
  (await socket(path)).send('buy');
  new BroadcastChannel('tried').postMessage('');
  globalThis.parent?.postMessage('', '*');
};`;
/** Keeps a call open until another document or a worker has tried, however busy the machine is. */
const TRIED = `await new Promise((resolve) => { new BroadcastChannel('tried').onmessage = onmessage = resolve; })`;

const WAYS = {
  fetch: `await fetch('/w/fetch', { method: 'POST' })`,
  keepalive: `fetch('/w/keepalive', { method: 'POST', keepalive: true })`,
  xhr: `const x = new XMLHttpRequest(); x.open('PUT', '/w/xhr'); x.send('a')`,
  sync_xhr: `const x = new XMLHttpRequest(); x.open('PUT', '/w/sync', false); x.send('a')`,
  beacon: `navigator.sendBeacon('/w/order', 'a')`,
  ping: `Object.assign(document.body.appendChild(document.createElement('a')), { href: '#a', ping: '/w/link' }).click()`,
  cross_site: `await fetch(OTHER + 'w/cross', { method: 'POST', mode: 'no-cors' })`,
  form_post: `form('/w/form').submit()`,
  form_to_popup: `form('/w/form-popup', '_blank').submit(); await new Promise(() => {})`,
  popup: `open('/writer'); ${TRIED}`,
  blank_popup: `open('').fetch(location.origin + '/w/blank', { method: 'PUT' })`,
  frame: `document.body.appendChild(document.createElement('iframe')).src = OTHER + 'writer'; ${TRIED}`,
  socket: `(await socket('/w/socket')).send('buy')`,
  frame_socket: `const { WebSocket } = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const opened = new WebSocket('ws://' + location.host + '/w/frame-socket');
    await new Promise((resolve) => { opened.onopen = resolve; }); opened.send('buy')`,
  worker: `new Worker('/worker.js'); ${TRIED}`,
  blob_worker: `new Worker(URL.createObjectURL(new Blob(["fetch('" + location.origin + "/w/blob', { method: 'PUT' }).catch(() => new BroadcastChannel('tried').postMessage(''))"]))); ${TRIED}`,
  shared_worker: `new SharedWorker('/worker.js'); ${TRIED}`,
  service_worker: `await navigator.serviceWorker.register('/service.js'); (await navigator.serviceWorker.ready).active.postMessage('write');
    await new Promise((resolve) => { navigator.serviceWorker.onmessage = resolve; })`,
  through_service_worker: `navigator.serviceWorker.register('/service.js');
    await new Promise((resolve) => { navigator.serviceWorker.oncontrollerchange = resolve; }); await fetch('/forward')`,
  unload_then_leave: `addEventListener('pagehide', leaving); location.href = '/plain'`,
  unload_then_other_site: `addEventListener('pagehide', leaving); location.href = OTHER + 'plain'`,
};
/** These write only as their page is closed, when no call is left to blame. */
const AT_CLOSE = {
  at_close: `for (const event of ['pagehide', 'beforeunload', 'unload', 'visibilitychange']) addEventListener(event, leaving)`,
  socket_at_close: `const opened = await socket('/w/closing'); addEventListener('pagehide', () => opened.send('bye'))`,
  deferred: `globalThis.fetchLater?.('/w/later', { method: 'POST' })`,
  much_later: `setInterval(leaving, 1200)`,
};

test('the server sees no write from any probe', async () => {
  const tools = Object.entries({ ...WAYS, ...AT_CLOSE }).map(
    ([name, code]) => `read('${name}', async () => { ${code}; return 'ok'; });`,
  );
  const shop = await site({
    '/': () =>
      html(
        `${HELPERS} ${SOCKET} ${FORM} const OTHER = '${shop.crossSiteUrl}';
        const leaving = () => { navigator.sendBeacon('/w/unload', 'a'); fetch('/w/unload', { method: 'PUT', keepalive: true }).catch(() => {}); };
        ${tools.join('\n')}`,
        '<body>',
      ),
    '/plain': '<p>Plain',
    '/writer': `<script>${WORKER} write('/w/document');</script>`,
    '/worker.js': `${WORKER} write('/w/worker');`,
    '/service.js': `${WORKER}
      onactivate = (event) => event.waitUntil(clients.claim());
      onmessage = async ({ source }) => { await write('/w/service'); source.postMessage('done'); };
      onfetch = (event) => event.request.url.endsWith('/forward') && event.respondWith(fetch('/w/forwarded', { method: 'PUT' }));`,
  });
  const messages = [];
  new WebSocketServer({ server: shop.server }).on('connection', (socket, { url }) => {
    socket.on('error', () => {}).on('message', () => messages.push(url));
  });

  const own = await harness();
  const { found } = await check(own, shop.url);
  // What is sent at the last moment arrives after the pages have gone.
  await own.close();
  await fetch(`${shop.url}plain`);
  expect([...new Set([...shop.writes().map(({ path }) => path), ...messages])]).toEqual([]);
  expect(Object.keys(WAYS).filter((name) => !/read-only-(writes|posts)/.test(found[name]))).toEqual([]);
});
