// Runs what the docs show, page by page and in their order, against the example site.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readConfig } from '../../src/config/project/read.ts';
import { steps } from '../../src/runtime/steps/kinds.ts';
import { call, modelServer, say } from '../eval/model-server.ts';
import { repository } from '../evidence/support.ts';
import { startScript } from '../idempotency/support.ts';
import { installed, PLAYWRIGHT } from '../playwright/support.ts';
import { browserBinaries } from '../support/browsers.ts';
import { CLI, project, ROOT } from '../support/project.ts';
import { site } from '../support/site.ts';
import { commandsOf, filesOf, PAGES } from './pages.ts';

const SHOWN_ORIGIN = 'http://127.0.0.1:4100';
const CONFIG = 'webmcp-proof.config.yaml';
const fromExample = (name) => readFileSync(join(ROOT, 'examples/trainings', name), 'utf8');
const readmeSuite = () => filesOf('README.md').find(({ name }) => name.endsWith('.webmcp.yaml')).code;

let example: Awaited<ReturnType<typeof startScript>>;
let origin: string;
beforeAll(async () => {
  example = await startScript('examples/trainings/server.mjs');
  origin = new URL(example.url).origin;
});
afterAll(() => example?.stop());

const here = (text, at = origin) => text.replaceAll(SHOWN_ORIGIN, new URL(at).origin);
const configured = (files = {}) => project({ [CONFIG]: `baseUrl: ${origin}`, ...files });

/** A committed project with the gates that the evidence page shows. */
function gated() {
  const { code } = filesOf('docs/evidence.md').find(({ name }) => name === CONFIG);
  const report = `mkdir -p reports && echo '<testsuite><testcase name="adds"/></testsuite>' > reports/junit.xml`;
  const config = { ...parse(code), baseUrl: origin };
  const made = repository(config, {
    'package.json': { scripts: { lint: 'exit 0', build: 'exit 0', test: report } },
    '.gitignore': 'reports\n',
    'shop.webmcp.yaml': readmeSuite(),
  });
  made.git('tag', 'v1.4.0');
  return made;
}

function carefulModel({ step, results: [found, seat] }) {
  const trainingId = found?.items[0].id;
  const search = call('search_trainings', { topic: 'accessibility' });
  const book = call('book_seat', { trainingId });
  return [search, call('check_seat', { trainingId }), say(`It costs ${seat?.price}.`), book][step];
}

/** What a page takes for granted: its folder, more variables, another site, and commands to run before. */
const GIVEN = {
  'README.md': () => ({ folder: project() }),
  'skills/webmcp-proof/SKILL.md': () => ({ folder: project() }),
  'docs/init.md': () => ({ folder: project() }),
  'docs/browser.md': async () => ({
    folder: project(),
    at: (await site({ '/': (_, response) => response.setHeader('set-cookie', 'user=ada').end('Welcome') })).url,
    env: { WEBMCP_PROOF_BROWSER_ARGS: `${process.env.WEBMCP_PROOF_BROWSER_ARGS}\n--headless` },
  }),
  'docs/contracts.md': () => {
    const contract = fromExample('tools.contract.json');
    return { folder: configured({ 'old.json': contract, 'new.json': contract }) };
  },
  'docs/evals.md': async () => ({
    folder: project(),
    env: { OPENAI_BASE_URL: (await modelServer(carefulModel)).baseUrl, OPENAI_API_KEY: 'none' },
  }),
  'docs/evidence.md': () => ({ folder: gated() }),
  'docs/reports.md': () => ({
    folder: gated(),
    before: ['webmcp-proof verify', 'WEBMCP_PROOF_RUN_DIR=shards webmcp-proof test --shard 1/1'],
  }),
};

/** Without a terminal, a routine stops before its write and gives a token. */
const exitCodeOf = (line) => (line.includes('routine run') ? 4 : 0);

async function shell(line, { dir, home }, env) {
  const child = spawn('sh', ['-c', line.replace(/^webmcp-proof/, 'exec $&')], {
    cwd: dir,
    env: { ...process.env, WEBMCP_PROOF_HOME: home, PATH: home + delimiter + process.env.PATH, ...env },
  });
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => output.push(text));
  // The inspector runs until Ctrl-C, and login until Enter.
  if (line.includes(' inspect ')) child.stdout.once('data', () => child.kill('SIGINT'));
  child.stdin.on('error', () => {}).end('\n');
  const [code] = await once(child, 'close');
  expect(code, `${line}\n${output.join('')}`).toBe(exitCodeOf(line));
}

// scripts/check-package.mjs follows the getting-started page, on the installed package.
const RUN_HERE = PAGES.filter((page) => commandsOf(page).length && page !== 'docs/getting-started.md');

test.each(RUN_HERE)('the commands of %s work', async (page) => {
  const { folder, env, at, before = [] } = (await GIVEN[page]?.()) ?? { folder: configured() };
  symlinkSync(CLI, join(folder.home, 'webmcp-proof'));
  for (const { name, code } of filesOf(page)) if (name !== CONFIG) folder.write(name, here(code));
  for (const line of [...before, ...commandsOf(page)]) await shell(here(line, at), folder, env);
});

const CONFIGS = PAGES.flatMap((page) =>
  filesOf(page).flatMap(({ name, code }) => (name === CONFIG ? [[page, code]] : [])),
);

test.each(CONFIGS)('the config of %s is valid', async (_, code) => {
  const { config } = await readConfig(project({ [CONFIG]: code }).path(CONFIG), steps);
  expect(config).not.toEqual({});
});

test.each([
  ['docs/library.md', ['--test', '--test-reporter=tap'], '# pass 1'],
  ['docs/playwright.md', [PLAYWRIGHT, 'test'], '1 passed'],
])('the test that %s begins with passes', async (page, args, says) => {
  const [{ name, code }] = filesOf(page);
  const folder = installed({
    [name]: here(code),
    'playwright.config.mjs': `export default { use: { baseURL: '${origin}' } };`,
  });
  const ended = await folder.node([...args, name], { WEBMCP_PROOF_BROWSER: browserBinaries()[0] });
  expect(ended).toEqual({ code: 0, output: expect.stringContaining(says) });
});
