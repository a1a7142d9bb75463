import { expect, test } from 'vitest';
import { sharedHarness } from '../support/harness.ts';
import { BOOKING, booking, yes } from './support.ts';

const harness = sharedHarness();
const draft = { account: undefined, inputs: {} };

test('a read that leaves a write for later stops the run, and the page’s own beacon does not', async () => {
  const { run, world, written } = await booking(await harness(), { calls: BOOKING.slice(2, 3), draft });
  world.script = "onpagehide = () => navigator.sendBeacon('/visit')";
  expect(await run()).toMatchObject({ status: 'completed' });
  world.tools.check = "() => { setTimeout(post, 50_000, '/enrol', {}); return { id: 'T1' }; }";
  expect(await run()).toMatchObject({ status: 'blocked', reason: 'effects_changed', held: ['POST /enrol'] });
  expect(written()).toEqual([]);
});

test('a reviewed write that the page debounces is awaited', async () => {
  const { run, world, written } = await booking(await harness(), { calls: BOOKING.slice(3), draft });
  world.tools.book = "(input) => { setTimeout(post, 1_600, '/book', input); return { bookingId: 'B100' }; }";
  expect(await run({ confirm: yes })).toMatchObject({ status: 'completed', sent: ['POST /book'] });
  expect(written()).toEqual(['/book']);
});

test('a run that stops after its last write does not promise that the next one skips it', async () => {
  const { run, world } = await booking(await harness(), { calls: BOOKING.slice(3), draft });
  world.tools.book = "(input) => { setTimeout(post, 50_000, '/enrol', {}); return post('/book', input); }";
  const { status, message } = await run({ confirm: yes });
  expect([status, message]).toEqual(['blocked', expect.stringContaining('another run would repeat them: book.')]);
});
