import { html, site } from '../support/site.ts';

const TOOLS = `
const post = (path, body = {}) => fetch(path, { method: 'POST', body: JSON.stringify(body) });
tool('days', () => ({ days: 3 }), { annotations: { readOnlyHint: true } });
tool('wrapped', () => ({ content: [{ type: 'text', text: '{"days":3}' }] }));
tool('me', async () => ({ ...(await (await fetch('/api/me')).json()), token: localStorage.token ?? null }));
tool('search', async () => (await post('/api/search')).json());
tool('save', async () => (await post('/api/save')).json());
tool('save_later', ({ ms }) => { setTimeout(() => post('/api/save'), ms); return 'soon'; });
tool('save_when_told', () => { new Promise((go) => { window.go = go; }).then(() => post('/api/save')); return 'soon'; });
tool('save_in_worker', () => { new Worker('/worker.js'); return 'soon'; });
tool('share_and_wait', () => new Promise((done) => { new SharedWorker('/shared.js').port.onmessage = () => done('up'); }));
tool('ask', () => ({ agreed: confirm('Sure?') }));
tool('throws', () => { throw new TypeError('no seats'); });
tool('refuses', () => ({ isError: true, reason: 'sold out' }));
tool('declines', () => ({ ok: false, reason: 'sold out', items: [] }));
tool('lies', () => ({ days: 'three' }), { outputSchema: { type: 'object', properties: { days: { type: 'number' } } } });
tool('waits', () => new Promise((answer) => { window.answer = answer; }));
for (const path of ['book', 'book_twice']) tool(path, async (input) => {
  try {
    const response = await post('/api/' + path, input);
    return response.ok ? await response.json() : { status: 'unknown' };
  } catch { return { status: 'unknown' }; }
});
const form = document.forms[0];
form.onsubmit = (event) => { event.preventDefault(); event.respondWith(post('/api/save').then((r) => r.json())); };`;

const FORM =
  '<form toolname="order" tooldescription="Order"><input name="item"><button id="confirm">Order</button></form>';

export function shop() {
  const bookings = [];
  const user = ({ headers }) => /session=(\w+)/.exec(headers.cookie ?? '')?.[1] ?? null;
  const book = (hit) =>
    bookings[bookings.push({ id: `B${bookings.length + 1}`, user: user(hit), ...JSON.parse(hit.body) }) - 1];
  return site({
    '/': html(TOOLS, FORM),
    '/late': html(`tool('first', () => 1); setTimeout(() => tool('second', () => 2), 400);`),
    '/framed': ({ headers }) =>
      html('', `<iframe allow="tools" src="http://${headers.host.replace('127.0.0.1', 'localhost')}/late"></iframe>`),
    '/worker.js': `fetch('/api/save', { method: 'POST' });`,
    '/shared.js': `onconnect = ({ ports }) => ports[0].postMessage('up');`,
    '/api/me': (hit) => ({ user: user(hit), preview: hit.headers['x-preview'] ?? null }),
    'POST /api/search': { items: [] },
    'POST /api/save': { saved: true },
    'POST /api/book': (hit) => ({ id: (bookings.find(({ key }) => key === JSON.parse(hit.body).key) ?? book(hit)).id }),
    'POST /api/book_twice': (hit) => ({ id: book(hit).id }),
    '/api/bookings': (hit, response) =>
      user(hit) && hit.headers['x-preview']
        ? bookings.filter((each) => each.user === user(hit))
        : response.writeHead(401).end(),
  });
}
