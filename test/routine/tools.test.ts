import { expect, test } from 'vitest';
import { acceptDrifts } from '../../src/features/routine/accept.ts';
import { savedDrifts } from '../../src/features/routine/drift.ts';
import { readRoutine } from '../../src/features/routine/file.ts';
import { runRoutineWith } from '../../src/features/routine/run.ts';
import { Harness } from '../../src/runtime/harness.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html } from '../support/site.ts';
import { BOOKING, booking, yes } from './support.ts';

const harness = sharedHarness();
const schema = (...names) => ({
  inputSchema: { type: 'object', properties: Object.fromEntries(names.map((name) => [name, {}])) },
});

test('a tool on a later page is compared just before its call, and only a change that fits can be accepted', async () => {
  const checkout = (rest) =>
    html(
      `tool('book', (input) => fetch('/book', { method: 'POST', body: JSON.stringify(input) }).then(() => 1), ${JSON.stringify(rest)})`,
    );
  const { run, routes, text, routine, journalDir, written } = await booking(await harness(), {
    tools: { book: undefined, next: `() => { setTimeout(() => { location.href = '/checkout'; }); return 'ok'; }` },
    routes: { '/checkout': checkout(schema('id', 'expectedPrice', 'requestId')) },
    calls: [...BOOKING.slice(0, 3), ['next'], BOOKING[3]],
  });
  const file = project({ 'r.yaml': text }).path('r.yaml');
  const accept = () => acceptDrifts(file, routine, savedDrifts(journalDir, routine));
  routes['/checkout'] = checkout(schema('id', 'requestId'));
  expect(await run({ confirm: yes })).toMatchObject({ reason: 'schema_changed', changes: [{ kind: 'input_removed' }] });
  await expect(accept()).rejects.toThrow('gives expectedPrice, which book no longer takes');
  routes['/checkout'] = checkout(schema('id', 'expectedPrice', 'requestId', 'team'));
  expect(await run({ confirm: yes })).toMatchObject({ reason: 'schema_changed', changes: [{ level: 'safe' }] });
  expect(written()).toEqual([]);
  await accept();
  Object.assign(routine, await readRoutine(file));
  expect((await run({ confirm: yes })).status).toBe('completed');
  expect(written()).toEqual(['/book']);
});

test('a namesake in a frame is never used, and a change of another tool stops nothing', async () => {
  const { run, world, routes, written } = await booking(await harness());
  world.declared.status = { description: 'Other words' };
  expect((await run()).status).toBe('needs_confirmation');
  routes['/frame'] = html(
    `tool('book', () => fetch('/other', { method: 'POST' }), { annotations: { readOnlyHint: false } })`,
  );
  world.body = '<iframe src="/frame"></iframe>';
  expect(await run({ confirm: yes })).toMatchObject({ status: 'blocked', reason: 'tool_ambiguous' });
  expect(written()).toEqual([]);
});

test('without an account tool, a token holds for the log-in that asked', async () => {
  const { run, routine, journalDir, written } = await booking(await harness(), { draft: { account: undefined } });
  const { token } = (await run()).confirmation;
  const other = new Harness(await loadSettings({ headers: { authorization: 'Bearer someone-else' } }));
  other.browser = async () => (await harness()).browser();
  const result = await runRoutineWith(other, routine, { inputs: { topic: 'testing' }, journalDir, token });
  expect(result.confirmation.reason).toBe('token_unknown');
  expect(written()).toEqual([]);
});

test('a form that waits for a person is submitted by nobody else', async () => {
  const form = `<form toolname="book" tooldescription="Books" onsubmit="event.preventDefault(); event.respondWith(post('/book', {}))">
    <input name="id"><button>Go</button></form>`;
  const { run, world, written, routine, journalDir } = await booking(await harness(), {
    tools: { book: undefined },
    body: form,
    // Stands in for the person who pressed the button while the routine was recorded.
    script: `document.modelContext.addEventListener('toolactivated', ({ toolName }) => toolName === 'book' && document.forms[0].requestSubmit())`,
    calls: [...BOOKING.slice(0, 3), ['book', { id: 'T1' }]],
  });
  world.script = '';
  expect(await run({ confirm: yes })).toMatchObject({
    status: 'awaiting_user',
    message: expect.stringContaining('--headed'),
  });
  expect(written()).toEqual([]);

  const headed = new Harness(await loadSettings({ headed: true }));
  headed.browser = async () => (await harness()).browser();
  world.script = `document.modelContext.addEventListener('toolactivated',
    ({ toolName }) => toolName === 'book' && setTimeout(() => document.forms[0].requestSubmit(), 1500))`;
  const result = await runRoutineWith(headed, routine, { inputs: { topic: 'testing' }, journalDir, confirm: yes });
  expect([result.status, written()]).toEqual(['completed', ['/book']]);
});
