import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { Signal } from '../../src/util/async.ts';
import { html, site } from '../support/site.ts';

/** The elements of `shop` stand in rows of a tenth of the page's height, so that a click can be aimed at one. */
const ROWS = ['confirm', 'coupon', 'pin', 'size', 'forget', 'about'];
export const placeOf = (name) => ({ x: 0.2, y: (ROWS.indexOf(name) + 0.5) / 10 });
export const COOKIE = 'plainlowercasecookie';

const BODY = `<style>body{margin:0} .row{display:block;box-sizing:border-box;width:50vw;height:10vh;margin:0} [name=item]{position:fixed;right:0}</style>
<form toolname="order" tooldescription="Orders an item once a person agrees">
  <input name="item" required><button class="row">Confirm</button>
</form>
<input class="row" name="coupon"><input class="row" name="pin" type="password">
<select class="row" id="size"><option>S</option><option>M</option></select>
<button class="row" id="forget" onclick="window.forgot = confirm('Forget all?')">Forget</button>
<a class="row" href="/about">About</a>`;

const SCRIPT = `
const readOnly = { annotations: { readOnlyHint: true } };
const takes = (properties, required) => ({ inputSchema: { type: 'object', properties, required } });
const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) }).then((r) => r.json());
tool('search', ({ words }) => fetch('/api/items?words=' + words).then((r) => r.json()), { ...readOnly, ...takes({ words: { type: 'string' } }, ['words']) });
tool('fields', () => ({ coupon: document.querySelector('[name=coupon]').value, pinned: document.querySelector('[name=pin]').value === 'open sesame', size: size.value, forgot: window.forgot === true }), readOnly);
tool('hang', () => new Promise(() => {}));
tool('restock', () => ({ ok: false }));
tool('echo', (input) => input, readOnly);
tool('ask', () => ({ agreed: confirm('Sure?') }));
tool('unlock', ({ pin }) => ({ open: pin === 'open sesame' }));
tool('me', () => ({ user: 'kim', visit: document.cookie.split('=')[1] }), readOnly);
tool('grow', () => { tool('<img src=x onerror=alert(1)>'.replace(/\\W/g, '_'), () => 1, { description: '<img src=x onerror="window.hit=1">\\u202e' }); return '<img src=x onerror="window.hit=1">'; });
tool('order_status', () => ({ status: 'completed' }), { ...readOnly, ...takes({ requestId: { type: 'string' } }) });
tool('buy', (input) => post('/api/orders', input), takes({ item: { type: 'string' }, requestId: { type: 'string' } }));
document.forms[0].addEventListener('submit', (event) => { event.preventDefault(); event.respondWith(post('/api/orders', { item: event.target.item.value })); });`;

/** A shop whose ids are new with every search, and which refuses an old one. */
export async function shop() {
  const state = { price: 12, searches: 0, orders: 0, keys: [] };
  const served = await site({
    '/': (_, response) => {
      response.setHeader('set-cookie', `session=${COOKIE}`);
      return html(SCRIPT, BODY);
    },
    '/about': html(`tool('hours', () => ({ opens: 'early' }), { annotations: { readOnlyHint: true } })`),
    '/api/items': () => ({
      items: [{ id: `item-${100_000 + ++state.searches}`, title: 'Teapot', price: state.price }],
    }),
    'POST /api/orders': ({ body }) => {
      const { item, requestId } = JSON.parse(body);
      if (item !== `item-${100_000 + state.searches}` || state.keys.includes(requestId)) return { isError: true };
      if (requestId) state.keys.push(requestId);
      return { status: 'placed', orderId: `O${++state.orders}` };
    },
  });
  return { ...served, state };
}

/** Starts `inspect` in a project, and gives its address. */
export async function inspect(folder, args) {
  const started = folder.start(['--json', 'inspect', ...args]);
  const { data } = JSON.parse(/^\{.*\}$/m.exec(await started.printed(/^\{.*\}\n/m))[0]);
  return { ...started, ...data };
}

export const socketUrl = (url) => url.replace('http:', 'ws:').replace('/?', '/live?');

/** Speaks to the server as the inspector's page does. */
export async function connect(url) {
  const socket = new WebSocket(socketUrl(url));
  onTestFinished(() => socket.terminate());
  const seen = { page: undefined, rows: new Map(), responses: new Map(), frames: 0 };
  const changed = new Signal();
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.type === 'page') seen.page = message.page;
    if (message.type === 'screencast') seen.frames++;
    if (message.type === 'response') seen.responses.set(message.id, message);
    if (message.type === 'removed') seen.rows.delete(message.id);
    if (message.all) seen.rows.clear();
    for (const row of message.rows ?? []) seen.rows.set(row.id, row);
    changed.emit();
  });
  const until = async (condition) => {
    if (!(await changed.until(condition, 90_000))) throw new Error(`It never held: ${condition}`);
  };
  let lastId = 0;
  const send = async (request) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, request }));
    await until(() => seen.responses.has(id));
    const { result, error } = seen.responses.get(id);
    if (error) throw new Error(error);
    return result;
  };
  const rows = () => [...seen.rows.values()].sort((a, b) => a.id - b.id);
  const calls = () => rows().filter(({ type }) => type === 'call');
  await once(socket, 'open');
  await until(() => seen.page);
  return {
    ...{ seen, until, send, rows, calls },
    run: async (tool, input = {}, more = {}) => {
      await send({ op: 'run', tool, input, ...more });
      return calls().at(-1);
    },
    gesture: (gesture, more = {}) => send({ op: 'gesture', gesture, ...more }),
    /** A request to save every row as a test. */
    test: (more = {}) => ({
      as: 'test',
      rows: rows().map(({ id }) => id),
      name: 'it',
      file: 'it.webmcp.yaml',
      values: true,
      ...more,
    }),
  };
}
