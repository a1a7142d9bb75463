// Random pages whose one tool writes at the end of a chain of asynchronous steps, across documents and workers.
import fc from 'fast-check';
import { html } from './site.ts';

const ANY = ['document', 'dedicated', 'shared', 'service'];

/** Each is the body of `(next) => …`, set up as its script loads. It gives the function that starts the step. */
const SOURCES = {
  promise: [ANY, 'return () => Promise.resolve().then(next)'],
  shortTimeout: [ANY, 'return () => setTimeout(next, 40)'],
  longTimeout: [ANY, 'return () => setTimeout(next, 20_000)'],
  debounce: [
    ANY,
    `const { now } = Date; let at;
    const check = () => (now() - at < 4_000 ? setTimeout(check, 4_000 - (now() - at)) : next());
    return () => { at = now(); setTimeout(check, 4_000); }`,
  ],
  countdown: [
    ANY,
    'return () => { let left = 5; const id = setInterval(() => --left || (clearInterval(id), next()), 2_000); }',
  ],
  outbox: [ANY, 'let due; setInterval(() => { if (due) { due = false; next(); } }, 7_000); return () => (due = true)'],
  read: [ANY, "return () => fetch('/read').then((response) => response.text()).then(next)"],
  digest: [ANY, "return () => crypto.subtle.digest('SHA-256', new Uint8Array(9)).then(next)"],
  lock: [ANY, 'return () => navigator.locks.request(String(Math.random()), () => next())'],
  task: [ANY, 'return () => scheduler.postTask(next, { delay: 6_000 })'],
  signal: [ANY, 'return () => { (globalThis.kept = AbortSignal.timeout(6_000)).onabort = next; }'],
  database: [ANY, 'return () => { indexedDB.open(String(Math.random())).onsuccess = next; }'],
  channel: [
    ANY,
    'const { port1, port2 } = new MessageChannel(); port1.onmessage = next; return () => port2.postMessage(1)',
  ],
};

/** Each is the body of `(url) => …`, and gives the function that writes. */
const TRANSPORTS = {
  fetch: [ANY, "return () => fetch(url, { method: 'DELETE' }).catch(() => {})"],
  keepalive: [ANY, "return () => fetch(url, { method: 'POST', keepalive: true }).catch(() => {})"],
  xhr: [ANY.slice(0, 3), "return () => { const xhr = new XMLHttpRequest(); xhr.open('PUT', url); xhr.send('x'); }"],
  socket: [
    ANY,
    `const socket = new WebSocket(url); opening.push(new Promise((go) => (socket.onopen = go)));
    return () => socket.send('save')`,
  ],
  beacon: [['document'], "return () => navigator.sendBeacon(url, 'x')"],
  fetchLater: [['document'], "return () => fetchLater(url, { method: 'POST' })"],
  form: [
    ['document'],
    `return () => {
      const add = (name, more) => document.documentElement.appendChild(Object.assign(document.createElement(name), more));
      add('iframe', { name: 'sink' });
      add('form', { method: 'post', action: url, target: 'sink' }).submit();
    }`,
  ],
};

const KINDS = { page: 'document', frame: 'document', crossSiteFrame: 'document', popup: 'document' };
const kindOf = (context: string) => KINDS[context] ?? context;

/** `open` starts the context at `url`, calls `ready` once it listens, and gives the function that sends it a message. */
const CONTEXTS = {
  frame: `const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: url }));
    onmessage = ({ data }) => (data === 'leave' ? frame.remove() : ready());
    return () => frame.contentWindow.postMessage(1, '*')`,
  popup: `const popup = open(url); onmessage = ({ data }) => (data === 'leave' ? popup.close() : ready());
    return () => popup.postMessage(1, '*')`,
  dedicated: "const worker = new Worker(url + '.js'); worker.onmessage = ready; return () => worker.postMessage(1)",
  shared: "const { port } = new SharedWorker(url + '.js'); port.onmessage = ready; return () => port.postMessage(1)",
  service: `let active; navigator.serviceWorker.register(url + '.js');
    navigator.serviceWorker.ready.then((found) => { active = found.active; ready(); });
    return () => active.postMessage(1)`,
};
const LISTENS = {
  document: "onmessage = start; Promise.all(opening).then(() => (opener ?? parent).postMessage(1, '*'))",
  dedicated: 'onmessage = start; Promise.all(opening).then(() => postMessage(1))',
  shared:
    'onconnect = ({ ports: [port] }) => { port.onmessage = start; Promise.all(opening).then(() => port.postMessage(1)); }',
  service: 'onmessage = start; oninstall = (event) => event.waitUntil(Promise.all(opening))',
};

const fitting = (table, kind: string) => Object.keys(table).filter((name) => table[name][0].includes(kind));
const sources = (kind: string) => fc.array(fc.constantFrom(...fitting(SOURCES, kind)), { maxLength: 2 });

export const writeChain = fc.constantFrom('page', 'crossSiteFrame', ...Object.keys(CONTEXTS)).chain((context) => {
  const kind = kindOf(context);
  // `stays` writes on pagehide and lives on. `goes` is then closed, removed or sent to another site.
  const leaving = fc.constantFrom(...(kind === 'document' ? ['no', 'stays', 'goes'] : ['no']));
  return leaving.chain((leaves) =>
    fc.record({
      before: sources('document'),
      context: fc.constant(context),
      inside: sources(kind),
      leaves: fc.constant(leaves),
      transport: fc.constantFrom(...(leaves === 'no' ? fitting(TRANSPORTS, kind) : ['keepalive', 'beacon'])),
    }),
  );
});

const chained = (names: string[], last: string) =>
  names.reduceRight((next, name) => `((next) => { ${SOURCES[name][1]} })(${next})`, last);

/** The routes of one chain's page, `/ID/`, whose tool `go` writes to `/ID/write`. */
export function chainRoutes(id: number, { before, context, inside, leaves, transport }, crossSiteUrl: string) {
  const away =
    context === 'page' ? `location.href = '${crossSiteUrl}read'` : "(opener ?? parent).postMessage('leave', '*')";
  const send = `((url) => { ${TRANSPORTS[transport][1]} })('/${id}/write')`;
  const onLeave = `((send) => { let dirty; addEventListener('pagehide', () => dirty && send());
    return () => { dirty = true; ${leaves === 'goes' ? `setTimeout(() => ${away})` : ''} }; })(${send})`;
  const inner = chained(inside, leaves === 'no' ? send : onLeave);
  const url = `${context === 'crossSiteFrame' ? crossSiteUrl : '/'}${id}/inner`;
  const opened = `((url, ready) => { ${CONTEXTS[context] ?? CONTEXTS.frame} })('${url}', ready)`;
  const script = `const opening = [], start = ${inner}; ${LISTENS[kindOf(context)]}`;
  return {
    [`/${id}/`]: html(
      `let ready; const opening = [new Promise((go) => (ready = go))];
      const start = ${chained(before, context === 'page' ? `(ready(), ${inner})` : opened)};
      Promise.all(opening).then(() => tool('go', () => { start(); return 'ok'; }));`,
      '<body>',
    ),
    [`/${id}/inner`]: `<script>${script}</script>`,
    [`/${id}/inner.js`]: script,
    [`/${id}/write`]: {},
  };
}
