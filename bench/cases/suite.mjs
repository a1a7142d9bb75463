// 50 one-call tests on 2 workers, against the same 50 cases in Playwright Test.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const require = createRequire(import.meta.url);
const TESTS = 50;
/** As in src/browser/effects/drain.ts. */
const DRAIN_TURNS = 3;

const PAGE = `<!doctype html><title>Shop</title><h1>Shop</h1><script>
document.modelContext.registerTool({
  name: 'get_delivery_window',
  description: 'How many working days an order takes',
  inputSchema: { type: 'object', properties: { order: { type: 'integer' } }, required: ['order'] },
  execute: ({ order }) => ({ order, days: 3 }),
});
</script>`;

const BUSY_PAGE = `${PAGE}<p id="clock"></p><script>
setInterval(() => { clock.textContent = new Date().toLocaleTimeString(); }, 1000);
setInterval(() => fetch('/presence', { method: 'POST', body: JSON.stringify({ at: Date.now() }) }), 2000);
</script>`;

const suiteOf = (count, more = '') =>
  `tests:\n${Array.from(
    { length: count },
    (_, order) => `  - name: order ${order}
    steps:
      - call: get_delivery_window
        input: { order: ${order} }
        expect: { output: { order: ${order}, days: 3 }${more} }
`,
  ).join('')}`;

const SPEC = `const { expect, test } = require(${JSON.stringify(require.resolve('@playwright/test'))});
for (let order = 0; order < ${TESTS}; order++) {
  test('order ' + order, async ({ page }) => {
    await page.goto('/');
    expect(await page.webmcp.callTool('get_delivery_window', { order })).toMatchObject({ order, days: 3 });
  });
}`;

export default async function suite({ compare, cli, tempDir }) {
  const server = createServer(({ url }, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(url === '/busy' ? BUSY_PAGE : PAGE),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;

  const cwd = await tempDir();
  const launchOptions = { executablePath: process.env.WEBMCP_PROOF_BROWSER, args: ['--enable-features=WebMCP'] };
  // Without fullyParallel, Playwright would give the one file to one worker.
  const config = { fullyParallel: true, workers: 2, use: { baseURL: url, launchOptions } };
  writeFileSync(join(cwd, 'playwright.config.cjs'), `module.exports = ${JSON.stringify(config)};`);
  writeFileSync(join(cwd, 'shop.spec.cjs'), SPEC);
  writeFileSync(join(cwd, 'shop.webmcp.yaml'), suiteOf(TESTS));

  const allPassed = ({ stdout }) => {
    if (!new RegExp(`\\b${TESTS} passed`).test(stdout)) throw new Error(`Not all ${TESTS} tests passed:\n${stdout}`);
  };
  const ours = (isolation) => async () =>
    allPassed(await cli(['test', '--url', url, '--workers', '2', '--isolation', isolation], { cwd }));
  const playwright = [require.resolve('@playwright/test/cli'), 'test', '--config', 'playwright.config.cjs'];
  const peer = {
    name: 'Playwright Test',
    run: async () => allPassed(await promisify(execFile)(process.execPath, playwright, { cwd })),
  };
  const bareTests = fileURLToPath(new URL('../support/bare-tests.mjs', import.meta.url));
  const floor =
    (isolation, page = url, ...turns) =>
    () =>
      promisify(execFile)(process.execPath, [bareTests, page, TESTS, isolation, tempDir(), ...turns]);
  const strict = await tempDir();
  writeFileSync(join(strict, 'shop.webmcp.yaml'), suiteOf(TESTS, ', writes: 0'));
  const withoutWrites = (page) => async () =>
    allPassed(await cli(['test', '--url', page, '--workers', '2'], { cwd: strict }));

  try {
    const rows = [
      { name: '50 tests on 2 workers, a fresh context each', ours: ours('context'), peer, atMost: 0.5 },
      { name: 'The same with `isolation: storage`', ours: ours('storage'), peer, atMost: 0.25 },
      { name: 'Floor: 50 fresh contexts by a bare CDP client', ours: floor('context'), peer },
      { name: 'Floor: the same with storage cleared', ours: floor('storage'), peer },
    ];
    await compare({ table: 'peers', rounds: 3, rows });
    const polling = {
      name: '50 tests with `writes: 0`, on a page with a clock and a poll',
      ours: withoutWrites(`${url}busy`),
      peer: { name: 'the same on a quiet page', run: withoutWrites(url) },
      atMost: 1.5,
    };
    const pollingFloor = {
      name: 'Floor: a bare CDP client that runs the clock and the poll three times',
      ours: floor('context', `${url}busy`, DRAIN_TURNS),
      peer: { name: 'the same on a quiet page', run: floor('context') },
    };
    await compare({ table: 'features', rounds: 3, rows: [polling, pollingFloor] });
  } finally {
    server.close().closeAllConnections();
  }
}
