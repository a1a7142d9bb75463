// The release's routine orders and then pays. Its journals were left between those writes, and during the second.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fixture, readFixture, releasedProject } from './support.ts';

const RUN = 'routine run order.routine.yaml --input name=lamp';
const payment = JSON.parse(readFixture('journals/payment.json'));

async function withJournal(name: string) {
  const made = await releasedProject();
  const folder = join(made.home, 'routines');
  made.copy(`journals/${name}`, folder);
  const file = readdirSync(folder, { recursive: true }).find((each) => each.endsWith('.json'));
  // A journal belongs to an origin, so the browser maps a fixed one to the shop's port.
  const rules = `MAP shop.localhost 127.0.0.1:${made.env.PORT}, MAP * ~NOTFOUND`;
  made.env.WEBMCP_PROOF_BROWSER_ARGS = `--host-resolver-rules=${rules}`;
  const pinned = (snapshot: string, line: string) => made.pinned(snapshot, `${line} --config deployed.config.json`);
  return { ...made, pinned, journal: join(folder, file) };
}

test('it is reviewed, asks before its first write, and stops for another account', async () => {
  const { pinned, shop } = await releasedProject();
  await pinned('routine-review', 'routine review order.routine.yaml');
  expect((await pinned('routine-asks', RUN)).confirmation.shows.tool).toBe('place_order');
  await pinned('routine-wrong-account', `${RUN} --storage-state bob.json`);
  await pinned('routine-blocked', 'routine run order.routine.yaml --input name=sofa');
  expect(shop.writes).toEqual([]);
});

test('an old token resumes the run after its first write, with the stored key, result and cookies', async () => {
  const { pinned, shop, journal } = await withJournal('between-writes');
  // Only the token's deadline is moved.
  writeFileSync(
    journal,
    readFileSync(journal, 'utf8').replace(/"expiresAt":\d+/, `"expiresAt":${Date.now() + 600_000}`),
  );
  await pinned('routine-completed', `${RUN} --confirm ${payment.token}`);
  const { key, body } = payment;
  expect(shop.writes).toEqual([{ path: '/api/payments', key, body, cookie: expect.stringContaining('lastOrder=O2') }]);
});

test('a write with an unknown outcome is never sent again, and is found by its stored key', async () => {
  const { pinned, shop } = await withJournal('outcome-unknown');
  expect((await pinned('routine-outcome-unknown', RUN)).status).toBe('outcome_unknown');
  shop.payments.push({ id: 'Y1', user: 'ada', key: payment.key });
  expect((await pinned('routine-recovered', RUN)).status).toBe('completed');
  expect(shop.writes).toEqual([]);
});

test("under the config's servers, a journal is looked for under the release's name", async () => {
  const { pinned, copy, dir, home, shop } = await releasedProject();
  // That name is a hash of the project's folder among other things, so it cannot be frozen. Keys are sorted.
  const { steps, account } = parse(readFixture('project/order.routine.yaml'));
  const actions = steps.map(({ call, input }) => (call ? [call, input] : true));
  const server = {
    command: 'node server.mjs --listen',
    env: { NODE_ENV: 'test' },
    name: 'shop',
    reuse: true,
    timeout: 60000,
    url: 'http://127.0.0.1:${PORT}/',
  };
  const identity = [actions, account.fingerprint, { name: 'lamp' }, [dir, null, [server]], '/', '/'];
  const name = createHash('sha256')
    .update(JSON.stringify(['name', identity]))
    .digest('hex')
    .slice(0, 32);
  const [frozen] = readdirSync(fixture('journals/outcome-unknown'));
  copy(`journals/outcome-unknown/${frozen}`, join(home, 'routines', name));
  expect((await pinned('routine-outcome-unknown', RUN)).status).toBe('outcome_unknown');
  expect(shop.writes).toEqual([]);
});

test("a routine is drafted from an old eval's trial", async () => {
  const { pinned, copy, url } = await releasedProject();
  copy('runs');
  const from = `--from runs/eval-browser.jsonl --url ${url} --case`;
  await pinned('routine-save-from', `routine save new.yaml ${from}`, 'finds the price, then orders');
});
