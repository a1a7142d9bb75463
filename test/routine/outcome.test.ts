import { expect, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { booking, yes } from './support.ts';

const harness = sharedHarness();
const draft = { statusTool: 'status' };

/** Part of an answer, and then no more: Chromium sends a request again by itself if nothing at all has come. */
function breakOff(response) {
  response.writeHead(200, { 'content-length': 100 }).write('{', () => response.destroy());
}

test('a lost answer is settled by the status tool, and a page that retries is blocked', async () => {
  const { run, routes, book, world, written } = await booking(await harness(), { draft });
  world.tools.book = `(input) => post('/book', input).catch(() => post('/book', input))`;
  routes['POST /book'] = (hit, response) => {
    book(hit);
    breakOff(response);
  };
  const result = await run({ confirm: yes });
  expect([result.status, result.steps.at(-1).status]).toEqual(['completed', 'recovered']);
  expect(written()).toEqual(['/book']);
});

test('an unknown outcome stays until a person settles it, and the retry has the same key', async () => {
  const { run, routes, book, hits, written } = await booking(await harness(), { draft });
  routes['POST /book'] = (_, response) => Object.assign(response, { statusCode: 502 }).end('{}');
  await expect(run({ outcome: 'written' })).rejects.toThrow('Leave out --outcome');
  const { token } = (await run()).confirmation;
  expect(await run({ token })).toMatchObject({ status: 'outcome_unknown', answer: { status: 'unknown' } });
  routes['POST /book'] = book;
  expect((await run({ token, confirm: yes })).status).toBe('outcome_unknown');
  expect((await run({ token, outcome: 'not-written' })).confirmation.reason).toBe('token_used');
  expect(written()).toEqual(['/book']);
  expect((await run({ confirm: yes })).status).toBe('completed');
  const [first, second] = hits.filter(({ path }) => path === '/book');
  expect(second.body).toBe(first.body);
});

test('a tool that throws after its write is no failure, and one that the server refuses is', async () => {
  const { run, routes, world, written } = await booking(await harness());
  world.tools.book = `async (input) => { await post('/book', input); throw new Error('No element #done'); }`;
  expect((await run({ confirm: yes })).status).toBe('outcome_unknown');
  expect((await run({ outcome: 'written', confirm: yes })).status).toBe('completed');
  expect(written()).toEqual(['/book']);
  world.tools.book = `(input) => post('/book', input)`;
  routes['POST /book'] = (_, response) => Object.assign(response, { statusCode: 409 }).end('{"error":"sold out"}');
  expect(await run({ confirm: yes })).toMatchObject({ status: 'failed', message: expect.stringContaining('sold out') });
  routes['POST /book'] = { success: false };
  expect(await run({ confirm: yes })).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('already been sent'),
  });
});

test('a process that is killed between its write and its journal does not write again', async () => {
  const { routes, book, text, written } = await booking(await harness(), { draft });
  const { start, json } = project({ 'r.yaml': text });
  const line = ['routine', 'run', 'r.yaml', '--input', 'topic=testing'];
  const confirm = [...line, '--confirm', (await json(line)).data.confirmation.token];
  const arrived = deferred();
  routes['POST /book'] = (hit) => arrived.resolve(book(hit));
  const { child, done } = start(confirm);
  await arrived.promise;
  expect(await json(confirm)).toMatchObject({ code: 3, data: { status: 'busy' } });
  child.kill('SIGKILL');
  await done;
  expect(await json(confirm)).toMatchObject({
    code: 0,
    data: { status: 'completed', sent: [], steps: [{ status: 'recovered' }] },
  });
  expect(written()).toEqual(['/book']);
});
