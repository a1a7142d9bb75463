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

test('its suite passes, drill included, and so does the suite that the docs begin with', async () => {
  const { json, path } = project({
    'sample.webmcp.yaml': `
url: /trainings
tests:
  - name: nothing is booked before the person agrees
    steps:
      - call: search_trainings
        input: { topic: accessibility }
        as: found
        expect:
          output: { items: { $length: 1 } }
          writes: 0
      - call: reserve_seat
        input: { trainingId: "\${found.items[0].id}" }
        as: booking
        expect: { status: awaiting_user, writes: 0 }
      - click: "#confirm"
      - await: booking
        expect:
          output: { bookingId: { $pattern: "^B" } }
          writes: 1`,
  });
  const files = [join(EXAMPLE, 'trainings.webmcp.yaml'), path('sample.webmcp.yaml')];
  const { error, data } = await json(['test', ...files, '--url', server.url, '--fail-on-skip']);
  expect([error, data.tests.length, data.uncalledTools]).toEqual([null, 8, []]);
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
