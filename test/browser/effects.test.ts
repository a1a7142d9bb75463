import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { writesOf } from '../../src/model/calls.ts';
import { applyWritePolicy } from '../../src/runtime/write-policy.ts';
import { onEachBrowser } from '../support/browsers.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const POST = `const post = (path, body) => fetch(path, { method: 'POST', body: JSON.stringify(body) });`;
const written = ({ effects }) => writesOf(effects).map(({ url }) => new URL(url).pathname);

/** A page with one tool for each way in which a write can leave a browser. */
async function everyChannel() {
  const web = await site({
    '/w': {},
    '/worker.js': `onmessage = ({ data }) => fetch('/w?' + data, { method: 'POST' }).catch(() => {})`,
    '/shared.js': `onconnect = ({ ports }) => { ports[0].onmessage = () => fetch('/w?shared', { method: 'POST' }).catch(() => {}) }`,
    '/socket.js': `const socket = new WebSocket('/live'); socket.onopen = () => postMessage('open'); onmessage = () => socket.send('from worker')`,
    '/sw.js': `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => { if (event.request.url.includes('forwarded')) event.respondWith(fetch(event.request)); };
      onmessage = () => fetch('/w?own', { method: 'POST' }).catch(() => {});`,
    '/': html(
      `const socket = new WebSocket('/live'), worker = new Worker('/worker.js'), shared = new SharedWorker('/shared.js'), talker = new Worker('/socket.js');
      navigator.serviceWorker.register('/sw.js');
      const ways = {
        fetch: () => fetch('/w?fetch', { method: 'POST' }).catch(() => {}),
        keepalive: () => fetch('/w?keepalive', { method: 'POST', keepalive: true }).catch(() => {}),
        xhr: () => { const xhr = new XMLHttpRequest(); xhr.open('DELETE', '/w?xhr'); xhr.send(); },
        beacon: () => navigator.sendBeacon('/w?beacon', 'x'),
        frame: () => document.forms[0].submit(),
        popup: () => document.forms[1].submit(),
        worker: () => worker.postMessage('worker'),
        shared: () => shared.port.postMessage(1),
        forwarded: () => fetch('/w?forwarded', { method: 'POST' }).catch(() => {}),
        own: () => navigator.serviceWorker.controller.postMessage(1),
        socket: () => socket.send('from page'),
        talker: () => talker.postMessage(1),
      };
      Promise.all([[socket, 'onopen'], [talker, 'onmessage'], [navigator.serviceWorker, 'oncontrollerchange']].map(([who, event]) => new Promise((go) => who[event] = go)))
        .then(() => { for (const name in ways) tool(name, () => { ways[name](); return 1; }); });
      onpagehide = () => navigator.sendBeacon('/w?unload');`,
      `<iframe name="sink"></iframe><form method="post" action="/w?frame" target="sink"></form>
       <form method="post" action="/w?popup" target="_blank"></form>`,
    ),
  });
  const messages = [];
  new WebSocketServer({ server: web.server }).on('connection', (socket) =>
    socket.on('error', () => {}).on('message', (data) => messages.push(String(data))),
  );
  return { ...web, messages };
}

async function callAll(page) {
  await page.findTool('fetch', { waitMs: 60_000 });
  const found = {};
  for (const { name } of await page.listTools()) found[name] = writesOf((await page.call(name, {})).effects);
  return found;
}

onEachBrowser(({ open, blank }) => {
  test('sees a write once, whichever way it leaves', async () => {
    const web = await everyChannel();
    const found = await callAll(await open(web.url));
    expect(Object.keys(found)).toHaveLength(12);
    for (const [name, writes] of Object.entries(found)) {
      expect(writes, name).toMatchObject([/socket|talker/.test(name) ? { kind: 'socket' } : { status: 200 }]);
    }
    expect([web.writes().length, web.messages.length]).toEqual([10, 2]);
  });

  test.each(['before', 'after'])('holds every write back when asked %s the page loads', async (when) => {
    const web = await everyChannel();
    const page = await blank(web.url);
    if (when === 'before') await applyWritePolicy(page, 'block');
    await page.goto(web.url);
    await page.findTool('fetch', { waitMs: 60_000 });
    if (when === 'after') await applyWritePolicy(page, 'block');
    for (const [name, writes] of Object.entries(await callAll(page)))
      expect(writes, name).toMatchObject([{ held: true }]);
    await page.reload();
    await page.close();
    // By the time that another page has loaded, a write from the closed one would have come.
    await open(`${web.url}w`);
    expect([web.writes().map(({ query }) => String(query)), web.messages]).toEqual([[], []]);
  });

  test('a late write is the call’s, and so is one that it hands to a queue', async () => {
    const { url } = await site({
      '/': html(`${POST}
        const queue = [];
        setInterval(() => queue.length && post('/queued', queue.shift()), 300);
        tool('late', () => { setTimeout(() => post('/late'), 950); return 1; });
        tool('chain', () => { fetch('/').then((r) => r.text()).then(() => crypto.subtle.digest('SHA-256', new Uint8Array(9))).then(() => post('/chain')); return 1; });
        tool('spawn', () => { new Worker(URL.createObjectURL(new Blob([\`fetch('\${origin}/spawn', { method: 'PUT' })\`]))); return 1; });
        tool('queue', () => queue.push({}));`),
    });
    const page = await open(url);
    expect(written(await page.call('late', {}))).toEqual(['/late']);
    expect(written(await page.call('chain', {}))).toEqual(['/chain']);
    expect(written(await page.call('spawn', {}, { settle: 'own' }))).toEqual(['/spawn']);
    expect(written(await page.call('queue', {}))).toEqual(['/queued']);
    expect(written(await page.call('late', {}, { settle: 'own' }))).toEqual(['/late']);
  });

  test('a late write is seen whatever the tool leaves it to', async () => {
    const ways = {
      signal: 'AbortSignal.timeout(400).onabort = go',
      transition: "box.ontransitionend = go; box.style.width = '9px'",
      animation: "addEventListener('animationend', go); box.style.animation = 'fade .4s'",
      finished: "box.style.animation = 'fade .4s'; box.getAnimations()[0].finished.then(go)",
      viewTransition: 'document.startViewTransition(() => {}).finished.finally(go)',
      observer: 'new IntersectionObserver(go).observe(box)',
      resize: 'new ResizeObserver(go).observe(box)',
      deferred: "fetchLater('/deferred', { method: 'POST', activateAfter: 400 })",
      fileReader: 'const reader = new FileReader(); reader.onload = go; reader.readAsDataURL(big)',
      canvas: "Object.assign(document.createElement('canvas'), { width: 2000, height: 2000 }).toBlob(go)",
      stream: 'big.stream().pipeTo(new WritableStream()).then(go)',
      reader:
        'const reader = big.stream().getReader(); const next = ({ done }) => done ? go() : reader.read().then(next); next({})',
      permission: "navigator.permissions.query({ name: 'geolocation' }).finally(go)",
      position: 'navigator.geolocation.getCurrentPosition(go, go, { timeout: 300 })',
      estimate: 'navigator.storage.estimate().finally(go)',
      socket: "new WebSocket('/live').onopen = go",
      events: "new EventSource('/stream').onmessage = go",
      message: 'onmessage = go; postMessage(1)',
    };
    const tools = Object.entries(ways).map(
      ([name, code]) => `tool('${name}', () => { const go = () => post('/${name}'); ${code}; return 1; });`,
    );
    const web = await site({
      '/stream'(_, response) {
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write('\n');
        setTimeout(() => response.write('data: 1\n\n'), 200);
      },
      '/': html(
        `${POST} const big = new Blob([new Uint8Array(5e6)]); ${tools.join('\n')}`,
        '<style>@keyframes fade { to { opacity: 0 } }</style><p id="box" style="width: 1px; transition: width .4s">x',
      ),
    });
    const verifyClient = (_, accept) => setTimeout(accept, 200, true);
    new WebSocketServer({ server: web.server, verifyClient }).on('connection', (socket) =>
      socket.on('error', () => {}),
    );
    const missed = [];
    for (const name of Object.keys(ways)) {
      const page = await open(web.url);
      if (!written(await page.call(name, {})).includes(`/${name}`)) missed.push(name);
      await page.close();
    }
    expect(missed).toEqual([]);
  });

  test('the page’s own traffic is not, unless it carries what the tool gave it', async () => {
    const { url } = await site({
      '/': html(`${POST}
        const items = [];
        setTimeout(() => post('/visit'), 150);
        setInterval(() => post('/sync', items.splice(0)), 200);
        setInterval(() => post('/slow'), 1200);
        tool('read', () => new Promise((go) => setTimeout(go, 300, 1)));
        tool('add', () => items.push({ id: 1 }));
        tool('same', () => { post('/sync', []); return 1; });`),
    });
    const page = await open(url);
    expect(written(await page.call('read', {}))).toEqual([]);
    expect(written(await page.call('add', {}))).toEqual(['/sync']);
    expect(written(await page.call('same', {}))).toEqual(['/sync']);
  });

  test('a poll written as a loop is the page’s own too, for a form as well', async () => {
    const { url } = await site({
      '/': html(
        `${POST}
        (async () => { for (;;) { await new Promise((go) => setTimeout(go, 400)); await (await post('/poll')).text(); } })();
        setTimeout(() => post('/save'), 50);
        const channel = new MessageChannel();
        channel.port1.onmessage = () => setTimeout(() => post('/save'), 50);
        tool('read', () => 1);
        tool('edit', () => channel.port2.postMessage(1) ?? 1);
        document.forms[0].onsubmit = (event) => { event.preventDefault(); event.respondWith(Promise.resolve(1)); };`,
        '<form toolname="ask" tooldescription="Asks" toolautosubmit><button>Go</button></form>',
      ),
    });
    const page = await open(url);
    expect(written(await page.call('ask', {}))).toEqual([]);
    expect(written(await page.call('read', {}))).toEqual([]);
    expect(written(await page.call('edit', {}))).toEqual(['/save']);
  });

  test('calls that overlap keep their own writes', async () => {
    const { url } = await site({
      '/': html(
        `${POST} tool('save', async ({ path }) => { await new Promise((go) => setTimeout(go, 100)); await post(path); return 1; })`,
      ),
    });
    const page = await open(url);
    const calls = [await page.start('save', { path: '/a' }), await page.start('save', { path: '/b' })];
    expect((await Promise.all(calls.map((call) => call.result()))).map(written)).toEqual([['/a'], ['/b']]);
  });

  test('notes storage without its values, and page errors', async () => {
    const { url } = await site({
      '/': html(`tool('store', async () => {
        localStorage.setItem('a', 'private'); sessionStorage.b = 'private'; document.cookie = 'c=private';
        setTimeout(() => { throw new RangeError('Later'); });
        return 1;
      })`),
    });
    const { effects } = await (await open(url)).call('store', {});
    expect(effects).toMatchObject([
      { area: 'local', action: 'set', key: 'a' },
      { area: 'cookie', key: 'c' },
      { area: 'session', key: 'b' },
      { kind: 'page-error', message: 'RangeError: Later' },
    ]);
    expect(JSON.stringify(effects)).not.toContain('private');
  });

  test('loses a response after the server has seen the request, once', async () => {
    const web = await site({
      '/': html(`${POST} tool('book', async () => (await post('/book')).status)`),
      '/book': { id: 1 },
    });
    const page = await open(web.url);
    const fates = ['drop', { status: 502 }, 'deliver'];
    const bodies = [];
    const decide = async (response) => {
      bodies.push(await response.text());
      return fates.shift();
    };
    // The full browser asks for a favicon at a time of its own.
    await page.intercept(({ write }) => (write ? decide : 'send'));
    expect(await page.call('book', {})).toMatchObject({ status: 'failed', outcomeUnknown: true });
    expect(await page.call('book', {})).toMatchObject({ value: 502, outcomeUnknown: true });
    expect(await page.call('book', {})).toMatchObject({ value: 200, outcomeUnknown: false });
    expect([web.writes().length, bodies[0]]).toEqual([3, '{"id":1}']);
  });

  test('a request of the page is recorded even if its URL ends like a favicon', async () => {
    const web = await site({ '/': html(`${POST} tool('save', () => post('/save?as=/favicon.ico').then(() => 1))`) });
    const { effects } = await (await open(web.url)).call('save', {});
    expect(effects).toMatchObject([{ method: 'POST', write: true }]);
  });

  test('sends headers to the site’s own origin only, past redirects too', async () => {
    const other = await site({ '/x': {} });
    const web = await site({
      '/': html(
        `tool('go', () => Promise.all(['/away', '${other.url}x'].map((url) => fetch(url, { mode: 'no-cors' }))).then(() => 1))`,
      ),
      '/away': (_, response) => response.writeHead(302, { location: `${other.url}x` }).end(),
    });
    const page = await open(web.url, { headers: { 'x-staging': 'yes' } });
    await page.call('go', {});
    await page.request({ url: '/away' });
    expect(web.hits.map(({ headers }) => headers['x-staging'])).toEqual(['yes', 'yes', 'yes']);
    expect(other.hits.map(({ headers }) => headers['x-staging'])).toEqual([undefined, undefined, undefined]);
  });

  test('requests as the page’s user, and resets to the given state', async () => {
    const web = await site({
      '/': html(`tool('state', () => {
        const seen = [document.cookie, localStorage.a ?? null, sessionStorage.b ?? null, name];
        localStorage.a = sessionStorage.b = name = 'used'; document.cookie = 'extra=1';
        return seen;
      })`),
      '/login': (_, response) => response.writeHead(303, { 'set-cookie': 'user=b; Path=/', location: '/me' }).end(),
      '/me': ({ headers }) => ({ cookie: headers.cookie }),
    });
    const origin = web.url.slice(0, -1);
    const state = {
      cookies: [{ name: 'user', value: 'a', domain: '127.0.0.1', path: '/', expires: -1 }],
      origins: [{ origin, localStorage: [{ name: 'a', value: 'given' }] }],
    };
    const page = await open(web.url, { storageState: project({ 'state.json': state }).path('state.json') });
    expect(web.hits).toHaveLength(1);
    expect((await page.storageState()).origins).toEqual(state.origins);
    expect((await page.request({ url: '/me' })).body).toEqual({ cookie: 'user=a' });
    expect((await page.request({ url: '/login', method: 'POST' })).body).toEqual({ cookie: 'user=b' });
    expect((await page.request({ url: `http://shop.test:${web.port}/me` })).body).toEqual({});
    expect((await page.call('state', {})).value).toEqual(['user=b', 'given', null, '']);
    await page.reset();
    await page.goto(web.url);
    expect((await page.call('state', {})).value).toEqual(['user=a', 'given', null, '']);
  });
});
