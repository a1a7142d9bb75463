import { expect, test } from 'vitest';
import { repeated, runSuite } from '../suite/support.ts';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';

const HELPERS = `const post = (path, body) => fetch(path, { method: 'POST', body: JSON.stringify(body) }).catch(() => {});
  const readOnly = { annotations: { readOnlyHint: true } }, queue = [];
  tool('look', () => 'seen', readOnly);`;
const OUTBOX = "setInterval(() => queue.length && post('/w', queue.splice(0)), 50_000);";
const PRESENCE = `const id = crypto.randomUUID(), state = { deleted: false }; let turn = 0;
  setInterval(() => post('/presence', { id, turn: turn++, at: Date.now(), ...state }), 40_000);`;
const NONE = 'expect: { writes: 0 }';

/** Runs one test for each `[script, steps]`, and gives `passed` or the title of the step that failed. */
async function run(cases: Record<string, [string, string]>, options = {}) {
  const pages = Object.entries(cases).map(([name, [script]]) => [`/${name}`, html(HELPERS + script, '<input>')]);
  const web = await site({ ...Object.fromEntries(pages), '/w': {}, '/presence': {} });
  const lines = Object.entries(cases).map(
    ([name, [, steps]]) => `  - { name: ${name}, url: /${name}, steps: [${steps}] }`,
  );
  const config = { test: { screenshots: false } };
  const { tests } = await runSuite(`tests:\n${lines.join('\n')}`, { url: web.url, config, ...options });
  const ends = tests.map(({ name, status, steps }) => [
    name,
    steps.find((step) => step.status === 'failed')?.title ?? status,
  ]);
  return { ends: Object.fromEntries(ends), tests, web };
}

test.each(['context', 'storage'])(
  'a late write fails its own step and stays in the browser (%s)',
  async (isolation) => {
    const { ends, tests, web } = await run(
      {
        debounce: [
          "tool('edit', () => setTimeout(post, 50_000, '/w'), readOnly)",
          `{ call: edit, ${NONE} }, { call: look, ${NONE} }`,
        ],
        outbox: [
          `${OUTBOX} tool('edit', ({ text }) => queue.push(text), readOnly)`,
          `{ call: edit, input: { text: hello }, ${NONE} }, { call: look, ${NONE} }`,
        ],
        unnamed: [
          `${OUTBOX} tool('edit', () => queue.push(1), readOnly)`,
          `{ call: look, ${NONE} }, { call: edit, ${NONE} }, { call: look, ${NONE} }`,
        ],
        hidden: [
          `document.onvisibilitychange = () => document.hidden && queue.length && navigator.sendBeacon('/w');
        tool('edit', () => queue.push(1))`,
          `{ call: edit, ${NONE} }`,
        ],
        changed: [`${PRESENCE} tool('edit', () => (state.deleted = true))`, `{ call: edit, ${NONE} }`],
        reloaded: [
          "onpagehide = () => queue.length && navigator.sendBeacon('/left'); tool('edit', () => queue.push(1))",
          `{ call: edit, ${NONE} }, { reload: true }`,
        ],
        sends: ["tool('save', () => post('/sent').then(() => 1))", '{ call: save, expect: { writes: 1 } }'],
      },
      { isolation },
    );
    const { sends, ...late } = ends;
    expect(late).toEqual(Object.fromEntries(Object.keys(late).map((name) => [name, 'call edit'])));
    expect(sends).toBe('passed');
    expect(tests[0].failure.message).toMatch(
      /^edit made 1 write, expected 0\n {2}POST \S+\/w → blocked; after the answer/,
    );
    expect(tests[4].steps[0].call.effects).toMatchObject([{ late: true, changed: ['body.deleted'] }]);
    expect(web.writes().map(({ path }) => path)).toEqual(['/left', '/sent']);
  },
);

test('what the page or another step writes later is not the call’s', async () => {
  const look = `{ call: look, ${NONE} }`;
  const { ends } = await run({
    poll: [PRESENCE, look],
    quickPoll: [
      `setInterval(() => post('/presence', { at: Date.now() }), 50); tool('slow', () => new Promise((go) => setTimeout(go, 200, 1)))`,
      `{ call: slow, ${NONE} }`,
    ],
    leaving: [
      "onpagehide = () => navigator.sendBeacon('/w', JSON.stringify({ minutes: Math.round(performance.now() / 60_000) }))",
      look,
    ],
    emptyOutbox: [OUTBOX, look],
    canceled: [
      "tool('wait', () => { const id = setTimeout(post, 50_000, '/w'); setTimeout(() => setTimeout(clearTimeout, 9_000, id), 9_000); return 1; })",
      `{ call: wait, ${NONE} }`,
    ],
    typed: ["oninput = () => setTimeout(post, 50_000, '/w')", `{ fill: input, value: text }, ${look}`],
    earlierCall: [`${OUTBOX} tool('add', () => queue.push(1))`, `{ call: add }, ${look}`],
    duringNextCall: [
      `let done; tool('save', () => setTimeout(() => post('/w').then(done), 3_000));
      tool('wait', () => new Promise((go) => { done = () => go(1); setTimeout(done, 4_000); }))`,
      `{ call: save }, { call: wait, ${NONE} }`,
    ],
    expected: ["tool('save', () => setTimeout(post, 50_000, '/w'))", `{ call: save, expect: { writes: 1 } }, ${look}`],
  });
  expect(Object.entries(ends).filter(([, end]) => end !== 'passed')).toEqual([]);
});

test.each([
  ['one account', {}, 2],
  ['an account each', { storageState: ['a.json', 'b.json'] }, 4],
])('two workers with %s load control pages once for each account', async (_, config, controls) => {
  const web = await site({ '/': html(`${HELPERS} setInterval(() => post('/presence'), 40_000)`), '/presence': {} });
  const files = { 'a.json': { cookies: [], origins: [] }, 'b.json': { cookies: [], origins: [] } };
  const suite = `tests:\n${repeated(2, `{ call: look, ${NONE} }`)}`;
  const { outcomes } = await runSuite(suite, { url: web.url, workers: 2, config, files });
  expect(outcomes).toEqual(['passed', 'passed']);
  expect(web.hits.filter(({ path }) => path === '/')).toHaveLength(2 + controls);
});

test('an expected write that never comes fails, though a timer was pending', async () => {
  const steps = '{ call: save, expect: { writes: 1 } }, { call: look, expect: { value: other } }';
  const { tests } = await run({ idle: ["tool('save', () => setTimeout(() => {}, 50_000))", steps] });
  expect(tests[0].failure.message).toBe('save made 0 writes, expected 1');
});

const harness = sharedHarness();

test('the record of a page that lives on says what is pending', async () => {
  const web = await site({
    '/': html(`${HELPERS} setInterval(() => {}, 50_000); tool('save', () => setTimeout(post, 50_000, '/w'))`),
  });
  const page = await (await harness()).openPage(web.url);
  expect((await page.call('look', {})).pending).toBeUndefined();
  const record = await page.call('save', {});
  expect(record.pending).toEqual([{ kind: 'timeout', dueInMs: expect.any(Number) }]);
  expect(await page.drain()).toMatchObject([{ late: true, held: true, traced: true }]);
  expect([record.pending, record.effects.length]).toEqual([undefined, 1]);
  await page.close();
});

test('under the loopback policy, a socket to another host gets nothing', async () => {
  const web = await site({
    '/': html(`tool('say', ({ host }) => new Promise((go) => {
      const socket = new WebSocket('ws://' + host + ':' + location.port);
      socket.onopen = () => go(socket.send('save') ?? 1);
    }))`),
  });
  const { WebSocketServer } = await import('ws');
  new WebSocketServer({ server: web.server }).on('connection', (socket) => socket.on('error', () => {}));
  const page = await (await harness()).openPage(web.url, { writes: 'loopback' });
  const isBlocked = async (host) => (await page.call('say', { host })).effects.map(({ held }) => Boolean(held));
  expect([await isBlocked('api.test'), await isBlocked('127.0.0.1')]).toEqual([[true], [false]]);
  await page.close();
});
