// The example site, through the product.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { useDrill } from '../drill/shop.ts';
import { post, startScript } from '../idempotency/support.ts';
import { project, ROOT } from '../support/project.ts';

const EXAMPLE = join(ROOT, 'examples/trainings');
let server: Awaited<ReturnType<typeof startScript>>;
beforeAll(async () => {
  server = await startScript('examples/trainings/server.mjs');
});
afterAll(() => server?.stop());

const drill = useDrill({
  countUrl: '/api/bookings/count',
  otherAccount: join(EXAMPLE, 'accounts/demo-b.json'),
  statusTool: 'get_booking_status',
});
const BY_TOOL = {
  tool: 'book_seat',
  params: { trainingId: 'T1' },
  identity: 'bookingId',
  changed: { trainingId: 'T2' },
};
const BY_BUTTON = { button: '#confirm', identity: '#booking-id', prepare: [{ click: '[data-choose=T1]' }] };

test('its suite passes, drill included', async () => {
  const args = ['test', join(EXAMPLE, 'trainings.webmcp.yaml'), '--url', server.url, '--fail-on-skip'];
  const { error, data } = await project().json(args);
  expect([error, data.tests.length, data.uncalledTools]).toEqual([null, 7, []]);
});

test('started by its config with DELIVERY_DAYS=5, it fails its suite', async () => {
  const { json, dir } = project();
  const env = { DELIVERY_DAYS: '5', WEBMCP_PROOF_RUN_DIR: dir };
  const { code, data } = await json(['test', '--grep', 'delivery'], { cwd: EXAMPLE, env });
  expect([code, data.tests[0].failure]).toMatchObject([1, { expected: '3', actual: 5 }]);
});

test.each([
  ['by tool, with a key that the page keeps', BY_TOOL, []],
  ['by its form, which a person submits', { ...BY_TOOL, tool: 'reserve_seat', button: '#confirm' }, []],
  ['by button', BY_BUTTON, ['changed-input']],
])('it passes the drill %s', async (_, settings, skipped) => {
  const found = await drill(server.url, settings);
  expect(found.verdicts, found.story).toEqual({ failed: [], skipped });
});

test('without its protection it fails, by tool and by button', async () => {
  const protect = (protection) => post(new URL('/api/demo', server.url), undefined, { protection });
  await protect(false);
  onTestFinished(() => protect(true));
  for (const settings of [BY_TOOL, BY_BUTTON]) {
    const found = await drill(server.url, { ...settings, scenarios: ['lost-response'] });
    expect(found['lost-response'], found.story).toMatchObject({ verdict: 'failed', made: 2 });
  }
});
