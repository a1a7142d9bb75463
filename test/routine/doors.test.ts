// The command line and the package root.

import { expect, test } from 'vitest';
import { passedTrial } from '../../src/api/routine.ts';
import { draftRoutine } from '../../src/features/routine/draft.ts';
import { recordingOfTrial } from '../../src/features/routine/from-trial.ts';
import { call } from '../eval/model-server.ts';
import { evaluate } from '../eval/support.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { BOOKING, booking, shop } from './support.ts';

const harness = sharedHarness();

test('save from a session, be stopped by a change, accept it, and confirm with a token', async () => {
  const { url, world, written, clear, crossSiteUrl } = await shop();
  const { run, json, read, write } = project();
  await run(['open', url, '--header', 'x-api: planted-header']);
  for (const [tool, input] of BOOKING.slice(1)) {
    const secret = tool === 'check' ? { as: 'planted-header' } : {};
    await run(['invoke', tool, '--params', JSON.stringify({ ...input, ...secret })]);
  }
  const saved = await run(['routine', 'save', 'r.yaml', '--input', 'topic=testing', '--account', 'whoami:id']);
  expect(saved).toMatchObject({ code: 0, stdout: expect.stringContaining('book sends POST /book.') });
  expect(read('r.yaml')).not.toContain('planted-header');
  write('r.yaml', `# Mine\n${read('r.yaml')}`);
  clear();

  const line = ['routine', 'run', 'r.yaml', '--input', 'topic=security', '--input', 'as=x'];
  expect(await json([...line, '--url', crossSiteUrl])).toMatchObject({ code: 1, data: { reason: 'origin_changed' } });
  world.declared.check = { description: 'Checks \u001b[2J a seat' };
  const stopped = await run(line);
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining('routine review r.yaml --accept') });
  expect(stopped.stderr).not.toContain('\u001b');
  expect(await json(['routine', 'review', 'r.yaml', '--accept'])).toMatchObject({ code: 0, data: { accepted: true } });
  expect(read('r.yaml')).toMatch(/^# Mine/);

  const asked = await json(line);
  expect(asked).toMatchObject({ code: 4, data: { status: 'needs_confirmation' } });
  expect(written()).toEqual([]);
  expect(await json([...line, '--confirm', asked.data.confirmation.token])).toMatchObject({ code: 0 });
  expect(world.bookings).toMatchObject([{ id: 'T2' }]);
});

test('the package root runs a routine with a confirm callback', async () => {
  const { text, journalDir, world } = await booking(await harness());
  const { runRoutine, ProofError } = await import('../../dist/index.js');
  await expect(runRoutine({ text }, { journalDir })).rejects.toBeInstanceOf(ProofError);
  const confirm = ({ shows }) => shows.facts.check.price < 500;
  expect((await runRoutine({ text }, { inputs: { topic: 'security' }, confirm, journalDir })).status).toBe('completed');
  expect(world.bookings).toMatchObject([{ id: 'T2', expectedPrice: 490 }]);
});

test('a passed eval trial becomes a routine without a write, also where a tool comes only after a read', async () => {
  const book = `tool('book', (input) => post('/book', input))`;
  const { url, written, clear } = await shop({
    tools: { book: undefined, check: `({ id }) => { ${book}; return get('/check?id=' + id); }` },
  });
  const steps = BOOKING.slice(1);
  const cases = [{ prompt: 'Book testing', expectedCall: steps.map(([tool]) => tool) }];
  const script = steps.map(([tool, input]) => call(tool, input));
  const { run } = await evaluate(cases, script, { url, browser: harness });
  clear();
  const recording = await recordingOfTrial(await harness(), await passedTrial({ file: run.file }), 'whoami');
  const routine = await draftRoutine(recording, {
    inputs: { topic: 'testing' },
    account: { tool: 'whoami', path: 'id' },
  });
  expect(routine.steps.at(-1)).toMatchObject({ input: { id: '${item.id}' }, writes: [{ route: 'POST /book' }] });
  expect(routine.tools.filter(({ atStart }) => !atStart)).toMatchObject([{ name: 'book' }]);
  expect(written()).toEqual([]);
});
