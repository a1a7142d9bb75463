// A booking site in many builds. With no options it is sound; each option changes one thing.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkDrill, drillSchema } from '../../src/features/drill/plan.ts';
import { optionsFor, runDrill } from '../../src/features/drill/run.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

export const OTHER_ACCOUNT = { cookies: [{ name: 'user', value: 'b', domain: '127.0.0.1', path: '/' }] };

/** What a tool's script can use. `send` gives the server's answer, and throws if there is none. */
const HELPERS = `
const UNKNOWN = { status: 'unknown' };
const read = async (response) => { if (response.status >= 500) throw new Error('HTTP ' + response.status); return response.json(); };
const send = (key, body, url = '/book') =>
  fetch(url, { method: 'POST', headers: key ? { 'idempotency-key': key } : {}, body: JSON.stringify(body) }).then(read);
const keeping = (store) => async ({ seat }) => {
  const key = (store['key-' + seat] ??= crypto.randomUUID());
  const answer = await send(key, { seat }).catch(() => UNKNOWN);
  if (answer.status !== 'unknown') delete store['key-' + seat];
  return answer;
};`;

export const SOUND_TOOL = '({ seat, requestId }) => send(requestId, { seat }).catch(() => UNKNOWN)';

export function shopPage(book: string | null, { script = '', body = '' } = {}) {
  return html(
    `${HELPERS}
    ${script}
    ${book ? `tool('book', ${book});` : ''}
    tool('status', ({ requestId }) => fetch('/status?key=' + requestId).then(read), {
      inputSchema: { type: 'object', properties: { requestId: { type: 'string' } } },
    });
    tool('mine', () => fetch('/bookings').then(read));`,
    body,
  );
}

export async function shop({
  book = SOUND_TOOL as string | null,
  script = '',
  body = '',
  /** Under what a key is stored; undefined stores nothing. */
  slot = ({ user, key }) => key && `${user} ${key}`,
  statusSlot = undefined,
  /** The answer to a key that is known. */
  repeat = (known, { seat }) => (known.seat === seat ? known.answer : { status: 'rejected', reason: 'key_reused' }),
  /** Runs between looking the key up and storing it. */
  gap = undefined,
  /** Runs before anything else; its answer ends the request. */
  gate = undefined,
  queueMs = 0,
  idOf = (_user, bookings) => `B${bookings.length + 1}`,
  routes = {},
} = {}) {
  const bookings = [];
  const made = [];
  const keys = new Map();
  const userOf = ({ headers }) => /user=(\w+)/.exec(headers.cookie ?? '')?.[1] ?? 'a';

  async function create(hit, response) {
    const fields = hit.body.startsWith('{') ? JSON.parse(hit.body) : Object.fromEntries(new URLSearchParams(hit.body));
    const key = hit.headers['idempotency-key'] ?? fields.requestId ?? hit.path.split('/')[2];
    const wish = { user: userOf(hit), key, seat: fields.seat, hit };
    const refusal = gate?.(wish, response, bookings);
    if (refusal) return refusal;
    const known = keys.get(slot(wish));
    if (known) return repeat(known, wish, response);
    if (gap) await gap();
    const booking = { bookingId: idOf(wish.user, made), user: wish.user, seat: wish.seat };
    made.push(booking);
    const answer = { status: 'completed', bookingId: booking.bookingId };
    if (slot(wish)) keys.set(slot(wish), { ...wish, answer });
    if (queueMs) sleep(queueMs).then(() => bookings.push(booking));
    else bookings.push(booking);
    return answer;
  }

  const table = {
    '/': shopPage(book, { script, body }),
    'POST /book': create,
    '/bookings': (hit) => ({ items: bookings.filter(({ user }) => user === userOf(hit)) }),
    '/status': (hit) =>
      keys.get((statusSlot ?? slot)({ user: userOf(hit), key: hit.query.get('key') }))?.answer ?? { status: 'unknown' },
    ...(typeof routes === 'function' ? routes({ create, bookings, keys }) : routes),
  };
  const withKeyInUrl = new Proxy(table, {
    get: (_, name) => table[name] ?? (/^PUT \/book\//.test(String(name)) ? create : undefined),
  });
  return { ...(await site(withKeyInUrl)), bookings };
}

export const SETTINGS = {
  tool: 'book',
  params: { seat: 'A1', requestId: '${key}' },
  countUrl: '/bookings',
  countPath: 'items',
  identity: 'bookingId',
  changed: { seat: 'B2' },
  statusTool: 'status',
};
export const PAGE_KEEPS = { params: { seat: 'A1' } };

/** Gives the function that drills a URL in one shared browser, with every scenario unless the settings say less. */
export function useDrill(defaults: object = SETTINGS) {
  const harness = sharedHarness();
  return async (url: string, changes = {}, options = {}) => {
    const otherAccount = project({ 'b.json': OTHER_ACCOUNT }).path('b.json');
    const settings = drillSchema.parse(JSON.parse(JSON.stringify({ otherAccount, ...defaults, ...changes })));
    const locate = (path) => ({ file: path.join('.'), line: 1, column: 1, length: 0, excerpt: [] });
    const drill = { settings, locate, nameOf: String };
    checkDrill(drill);
    const results = await runDrill(drill, { ...optionsFor(await harness(), url), ...options });
    const named = (wanted) => results.filter(({ verdict }) => verdict === wanted).map(({ name }) => name);
    const story = results.map(({ name, verdict, reason, timeline }) =>
      [`${name} ${verdict}: ${reason}`, ...timeline.map(({ atMs, text }) => `    ${atMs} ${text}`)].join('\n'),
    );
    return {
      ...Object.fromEntries(results.map((result) => [result.name, result])),
      verdicts: { failed: named('failed'), skipped: named('skipped') },
      story: story.join('\n'),
    };
  };
}
