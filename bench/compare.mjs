// The README's comparison with other tools: which of them exits non-zero on each planted fault.
// agent-browser comes from npm. webmcp-evals runs only if WEBMCP_EVALS holds its command line.
import { exec } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runCli, runProgram } from '../scripts/support/run.mjs';
import { AGENT_BROWSER, installAgentBrowser, LOOPBACK_ONLY } from './support/agent-browser.mjs';

const require = createRequire(import.meta.url);
const INPUT = { order: 1 };
const ANSWER = { days: 3 };
const POST = "await fetch('/orders', { method: 'POST' })";

/** `ours` is the command that looks for this fault; by default `test`, with the assertion that Playwright gets. */
const CASES = [
  { name: 'is sound', sound: true },
  { name: 'is sound, but registers 1.5 s late', sound: true, delayMs: 1500 },
  { name: 'returns a wrong value', code: 'return { days: 5 }' },
  { name: 'throws', code: "throw new Error('No carrier')" },
  { name: 'gets input that its schema forbids', input: { order: 'first' } },
  { name: 'says read-only, and writes', code: POST.replace('POST', 'DELETE'), readOnly: true, ours: ['check', 'URL'] },
  {
    name: 'writes twice on a retry',
    code: POST,
    ours: ['drill', 'URL', 'ship', '--params', JSON.stringify(INPUT), '--count-url', '/orders'],
  },
];

const pageOf = ({ code = '', readOnly = false, delayMs }) => `<!doctype html><title>Shop</title><script>
const register = () => document.modelContext.registerTool({
  name: 'ship',
  description: 'Says how many days an order takes to ship',
  inputSchema: { type: 'object', properties: { order: { type: 'integer', description: 'Its number' } }, required: ['order'] },
  annotations: { readOnlyHint: ${readOnly} },
  async execute() { ${code}; return ${JSON.stringify(ANSWER)}; },
});
${delayMs ? `setTimeout(register, ${delayMs})` : 'register()'};
</script>`;

const cwd = mkdtempSync(join(tmpdir(), 'wp-compare-'));
process.on('exit', () => rmSync(cwd, { recursive: true, force: true }));
const write = (name, content) => writeFileSync(join(cwd, name), content);

let orders = 0;
const server = createServer(({ url, method }, response) => {
  const planted = CASES[url.slice(1)];
  if (method === 'POST') orders++;
  response.setHeader('content-type', planted ? 'text/html' : 'application/json');
  response.end(planted ? pageOf(planted) : String(orders));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const { browser } = JSON.parse((await runCli(['--json', 'doctor'], { cwd })).stdout).data;
process.env.WEBMCP_PROOF_BROWSER = browser.executablePath;
const agentBrowser = await installAgentBrowser(cwd);
const { WEBMCP_EVALS } = process.env;

/** Each rejects if the tool under comparison exits non-zero. */
const COLUMNS = {
  'webmcp-proof': (url, input, { ours = ['test', '--url', 'URL'] }) => {
    const steps = [{ call: 'ship', input, expect: { output: ANSWER } }];
    write('ship.webmcp.json', JSON.stringify({ tests: [{ name: 'ship', steps }] }));
    const args = ours.map((word) => (word === 'URL' ? url : word));
    // Exit 3 would be a broken environment, not a finding.
    return runCli(args, { cwd }).catch((error) => {
      if (/ exited with [12],/.test(error.message)) throw error;
      console.error(error.message);
      process.exit(1);
    });
  },
  [AGENT_BROWSER]: async (url, input) => {
    await agentBrowser('open', url);
    await agentBrowser('webmcp', 'invoke', 'ship', '--params', JSON.stringify(input)).finally(() =>
      agentBrowser('close'),
    );
  },
  [`Playwright Test ${require('@playwright/test/package.json').version}`]: (url, input) => {
    const launchOptions = { executablePath: browser.executablePath, args: ['--enable-features=WebMCP', LOOPBACK_ONLY] };
    write('playwright.config.cjs', `module.exports = ${JSON.stringify({ use: { launchOptions } })};`);
    write(
      'ship.spec.cjs',
      `const { expect, test } = require(${JSON.stringify(require.resolve('@playwright/test'))});
      test('ship', async ({ page }) => {
        await page.goto('${url}');
        expect(await page.webmcp.callTool('ship', ${JSON.stringify(input)})).toMatchObject(${JSON.stringify(ANSWER)});
      });`,
    );
    return runProgram(process.execPath, [require.resolve('@playwright/test/cli'), 'test'], { cwd });
  },
  ...(WEBMCP_EVALS && {
    'webmcp-evals smoke': (url, input) => {
      const messages = [{ role: 'user', type: 'message', content: 'When does it ship?' }];
      const expectedCall = [{ functionName: 'ship', arguments: input, result: ANSWER }];
      write('evals.json', JSON.stringify([{ messages, expectedCall }]));
      return promisify(exec)(`${WEBMCP_EVALS} smoke -u ${url} -e evals.json`, { cwd });
    },
  }),
};

const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(`${browser.name} ${browser.version}\n`);
row(['The tool…', ...Object.keys(COLUMNS)]);
row(['---', ...Object.keys(COLUMNS).map(() => '---')]);
for (const [at, planted] of CASES.entries()) {
  const cells = [];
  for (const run of Object.values(COLUMNS)) {
    const [passed, failed] = planted.sound ? ['passes', 'false alarm'] : ['missed', 'caught'];
    const ended = run(`http://127.0.0.1:${server.address().port}/${at}`, planted.input ?? INPUT, planted);
    cells.push(
      await ended.then(
        () => passed,
        () => failed,
      ),
    );
  }
  row([planted.name, ...cells]);
}
if (!WEBMCP_EVALS) console.log('\nwebmcp-evals was not run: WEBMCP_EVALS is not set. See docs/performance.md.');
server.close().closeAllConnections();
