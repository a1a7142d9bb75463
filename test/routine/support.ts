import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { draftRoutine } from '../../src/features/routine/draft.ts';
import { parseRoutineText, routineText } from '../../src/features/routine/file.ts';
import { runRoutineWith } from '../../src/features/routine/run.ts';
import { html, site } from '../support/site.ts';

/** Makes calls as a session would. A call is `[tool, input]`, and `input` may be a function of the results so far. */
export async function record(harness, url, calls) {
  const page = await harness.newPage(url);
  try {
    const startEffects = await page.observe(() => page.goto(url));
    const recording = { startUrl: url, startTools: await page.listTools(), startEffects, calls: [] };
    for (const [name, input = {}] of calls) {
      const [tool, at] = [await page.findTool(name), page.url()];
      const given = typeof input === 'function' ? input(recording.calls.map(({ call }) => call.value)) : input;
      recording.calls.push({ tool, url: at, call: await page.call(name, given) });
    }
    return recording;
  } finally {
    await page.close();
  }
}

/** Records, drafts and reads the file back. `run` then runs it, with a journal that lasts for the test. */
export async function saved(harness, url, calls, options = {}) {
  const text = await routineText(await draftRoutine(await record(harness, url, calls), options));
  const routine = await parseRoutineText(text, 'routine.yaml');
  const journalDir = mkdtempSync(join(tmpdir(), 'wp-journal-'));
  onTestFinished(() => rmSync(journalDir, { recursive: true, force: true }));
  const run = (request = {}) => runRoutineWith(harness, routine, { inputs: options.inputs, journalDir, ...request });
  return { text, routine, journalDir, run };
}

export const yes = () => true;

const TOOLS = {
  whoami: `() => get('/me')`,
  search: `({ topic }) => get('/search?topic=' + topic)`,
  check: `({ id }) => get('/check?id=' + id)`,
  book: `(input) => post('/book', input)`,
  status: `({ requestId }) => get('/status?key=' + requestId)`,
};
const PRELUDE = `
const get = (url) => fetch(url).then((response) => response.json());
const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) }).then((response) => response.json());`;

/** A shop that counts its writes. `world` can be changed at any time: `tools` holds each tool's source. */
export async function shop({ tools = {}, script = '', body = '', routes = {} } = {}) {
  const world = {
    price: 490,
    account: 'user-4711',
    items: [
      { id: 'T1', topic: 'testing' },
      { id: 'T2', topic: 'security' },
    ],
    bookings: [],
    tools: { ...TOOLS, ...tools },
    declared: {},
    script,
    body,
  };
  const register = ([name, source]) => {
    const annotations = { readOnlyHint: ['whoami', 'search', 'check', 'status'].includes(name) };
    return source ? `tool('${name}', ${source}, ${JSON.stringify({ annotations, ...world.declared[name] })});` : '';
  };
  const book = ({ body }) => ({ bookingId: `B${world.bookings.push(JSON.parse(body))}00` });
  const server = await site({
    '/': () => html([PRELUDE, world.script, ...Object.entries(world.tools).map(register)].join('\n'), world.body),
    '/me': () => ({ id: world.account }),
    '/search': ({ query }) => ({ items: world.items.filter(({ topic }) => topic === query.get('topic')) }),
    '/check': ({ query }) => ({ id: query.get('id'), price: world.price }),
    'POST /book': book,
    '/status': ({ query }) => ({
      status: world.bookings.some(({ requestId }) => requestId === query.get('key')) ? 'completed' : 'unknown',
    }),
    ...routes,
  });
  /** Forgets the writes of the recording. */
  const clear = () => [server.hits.splice(0), world.bookings.splice(0)];
  return { ...server, world, book, clear, written: () => server.writes().map(({ path }) => path) };
}

export const BOOKING = [
  ['whoami'],
  ['search', { topic: 'testing' }],
  ['check', { id: 'T1' }],
  ['book', { id: 'T1', expectedPrice: 490, requestId: 'recorded-key' }],
];

/** The shop with its booking routine saved, and no write so far. */
export async function booking(harness, { calls = BOOKING, draft = {}, ...rest } = {}) {
  const server = await shop(rest);
  const options = { inputs: { topic: 'testing' }, account: { tool: 'whoami', path: 'id' }, ...draft };
  const routine = await saved(harness, server.url, calls, options);
  server.clear();
  return { ...server, ...routine };
}
