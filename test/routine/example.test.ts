// The example's own routine, against the example, behind a proxy that counts writes and can change the page's tools.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { compareContract } from '../../src/features/contract/compare.ts';
import { readRoutine } from '../../src/features/routine/file.ts';
import { runRoutineWith } from '../../src/features/routine/run.ts';
import { Harness } from '../../src/runtime/harness.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { startScript } from '../idempotency/support.ts';
import { sharedHarness } from '../support/harness.ts';
import { project, ROOT } from '../support/project.ts';
import { site } from '../support/site.ts';

const EXAMPLE = join(ROOT, 'examples/trainings');
const JSON_TYPE = { 'content-type': 'application/json' };
const shared = sharedHarness();
let example: Awaited<ReturnType<typeof startScript>>;
beforeAll(async () => {
  example = await startScript('examples/trainings/server.mjs');
});
afterAll(() => example?.stop());

const setPrice = (priceIncrease) =>
  fetch(new URL('/api/demo', example.url), {
    method: 'POST',
    headers: JSON_TYPE,
    body: JSON.stringify({ priceIncrease }),
  });

async function proxied() {
  const changes = { tools: (source) => source, redirect: undefined };
  async function forward({ method, path, query, headers, body }, response) {
    if (changes.redirect && !changes.redirect.includes(headers.host)) {
      return response.writeHead(302, { location: changes.redirect }).end();
    }
    const { host, connection, ...rest } = headers;
    const answer = await fetch(new URL(`${path}?${query}`, example.url), {
      method,
      headers: rest,
      body: body || undefined,
    });
    const text = await answer.text();
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    return response.end(path.endsWith('/tools.js') ? changes.tools(text) : text);
  }
  const server = await site(new Proxy({}, { get: () => forward }));
  const routine = await readRoutine(join(EXAMPLE, 'book-training.routine.yaml'));
  const journalDir = project().home;
  async function run({ storageState, ...request } = {}) {
    const harness = new Harness(await loadSettings({ url: server.url, storageState }));
    harness.browser = async () => (await shared()).browser();
    return runRoutineWith(harness, routine, { inputs: { topic: 'security', month: 'april' }, journalDir, ...request });
  }
  return { ...server, changes, run };
}

test('each change stops the routine without a write, and the unchanged route then books once', async () => {
  const { run, changes, writes, crossSiteUrl } = await proxied();
  const old = (await run()).confirmation.token;
  await setPrice(40);
  expect((await run({ token: old })).confirmation.changes[0]).toEqual({
    path: 'check_seat.price',
    before: 320,
    now: 360,
  });
  await setPrice(0);

  const { token } = (await run()).confirmation;
  const other = await run({ token, storageState: join(EXAMPLE, 'accounts/demo-b.json') });
  expect(other).toMatchObject({ status: 'wrong_account', message: expect.stringContaining('webmcp-proof login') });

  const blocked = async (reason, words, request = {}) => {
    const result = await run({ token, confirm: () => true, ...request });
    expect(result).toMatchObject({ status: 'blocked', reason, message: expect.stringContaining(words) });
    expect(result.message).toContain('Nothing was written.');
  };
  await blocked('reference_unclear', 'search_trainings.items is empty', {
    inputs: { topic: 'testing', month: 'march' },
  });
  changes.tools = (source) =>
    source.replace(/parameters: \{ trainingId: TRAINING_ID \},\s+required: \['trainingId'\],/, '');
  await blocked('schema_changed', 'check_seat: The input trainingId was required, and is gone.');
  changes.tools = (source) => source.replace("name: 'book_seat'", "name: 'book_seats'");
  await blocked('tool_missing', 'no longer offers book_seat,');
  changes.tools = (source) => source.replace("read('/api/seat', { trainingId })", 'book({ trainingId })');
  await blocked('effects_changed', 'POST /api/bookings was blocked');
  changes.tools = (source) => source;
  changes.redirect = `${crossSiteUrl}trainings`;
  await blocked('origin_changed', 'now comes from http://localhost');
  changes.redirect = undefined;
  expect(writes()).toEqual([]);

  expect(await run({ token })).toMatchObject({ status: 'completed' });
  expect(writes()).toHaveLength(1);
  const held = await (await fetch(new URL('/api/bookings', example.url))).json();
  expect(held).toMatchObject({ count: 1, items: [{ trainingId: 'T4', price: 320 }] });
});

test("the example's contract is up to date", async () => {
  const found = await compareContract(await shared(), join(EXAMPLE, 'tools.contract.json'), { target: example.url });
  expect(found.changes).toEqual([]);
});
