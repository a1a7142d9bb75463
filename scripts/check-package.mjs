// Installs the package as a user would, from `npm pack` and from a git URL, outside the checkout, and uses it.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runProgram } from './support/run.mjs';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'webmcp-proof-package-'));
const env = { WEBMCP_PROOF_RUN_DIR: '' };

const node = (args, cwd, expect) => runProgram(process.execPath, args, { cwd, env, expect });
const git = (args, cwd) => runProgram('git', args, { cwd });
// On Windows npm is a batch file, which only a shell can start.
const npm = (args, cwd, expect) =>
  process.platform === 'win32'
    ? runProgram('cmd', ['/d', '/c', 'npm', ...args], { cwd, env, expect })
    : runProgram('npm', args, { cwd, env, expect });
const devTool = (name, args, cwd = ROOT) => {
  const folder = join(ROOT, 'node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return node([join(folder, typeof bin === 'string' ? bin : Object.values(bin)[0]), ...args], cwd);
};

const suite = (days) =>
  JSON.stringify({
    url: './page.html',
    tests: [{ name: 'days', steps: [{ call: 'days', expect: { output: { days } } }] }],
  });

const USER_FILES = {
  'package.json': '{ "private": true, "type": "module" }',
  'page.html': `<script>document.modelContext.registerTool({ name: 'days', description: 'Days to delivery',
    inputSchema: { type: 'object' }, execute: () => ({ days: 3 }) })</script>`,
  'right.webmcp.json': suite(3),
  'wrong.webmcp.json': suite(5),
  'use.js': `import assert from 'node:assert/strict';
    import { open } from 'webmcp-proof';
    for (const entry of ['idempotency', 'idempotency/page']) {
      assert.ok(Object.keys(await import('webmcp-proof/' + entry)).length);
    }
    const page = await open('./page.html');
    assert.deepEqual((await page.call('days')).value, { days: 3 });
    await page.close();`,
  'typed.ts': `import { open, runRoutine } from 'webmcp-proof';
    const page = await open<{ days: { input: {}; output: { days: number } } }>();
    export const days: number = (await page.call('days')).value.days;
    export const status: string = (await runRoutine('book.routine.yaml')).status;`,
  // No types but ours are in reach, and ours are checked too.
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      module: 'nodenext',
      target: 'es2022',
      strict: true,
      noEmit: true,
      types: [],
      skipLibCheck: false,
    },
    files: ['typed.ts'],
  }),
};

function checkContents(files) {
  const strays = files.filter(
    (file) => !/^(dist\/|action\.yml$|scripts\/action\.mjs$|package\.json$|README\.md$|LICENSE$)/.test(file),
  );
  assert.deepEqual([...strays, ...files.filter((file) => /(^|\/)(tests?|examples)\/|\.(test|spec)\./.test(file))], []);
}

async function useFrom(name, source) {
  const dir = join(scratch, name);
  mkdirSync(dir);
  for (const [file, text] of Object.entries(USER_FILES)) writeFileSync(join(dir, file), text);
  await npm(['install', '--no-audit', '--no-fund', '--prefer-offline', source], dir);
  assert.ok(!existsSync(join(dir, 'node_modules/@playwright/test')), 'Playwright Test must stay optional.');
  const cli = (args, expect) => npm(['exec', '--no', '--', 'webmcp-proof', ...args], dir, expect);
  await cli(['test', 'right.webmcp.json', '--reporter', 'html=report.html']);
  assert.match((await cli(['test', 'wrong.webmcp.json'], 1)).stdout, /days: 3, expected 5/);
  await node(['use.js'], dir);
  await devTool('typescript', ['-p', '.'], dir);
  console.log(`✓ installed from ${name}: the command, the library, its types and the idempotency exports work`);
}

/** A repository of the working tree, so that what is not committed yet is checked too. */
async function snapshot() {
  const dir = join(scratch, 'repository');
  const { stdout } = await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], ROOT);
  for (const file of stdout.split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(dir, file));
  }
  await git(['init', '-q'], dir);
  await git(['add', '-A'], dir);
  const settings = ['user.name=check', 'user.email=check@example.invalid', 'commit.gpgsign=false'];
  await git([...settings.flatMap((each) => ['-c', each]), 'commit', '-q', '--no-verify', '-m', 'Snapshot'], dir);
  return `git+${pathToFileURL(dir)}`;
}

async function checkTarball() {
  const [{ filename, files }] = JSON.parse((await npm(['pack', '--json', '--pack-destination', scratch], ROOT)).stdout);
  const tarball = join(scratch, filename);
  checkContents(files.map(({ path }) => path));
  await devTool('publint', ['run', tarball, '--strict']);
  await devTool('@arethetypeswrong/cli', [tarball, '--profile', 'esm-only', '--no-definitely-typed']);
  console.log(`✓ ${filename}: ${files.length} files, no tests or examples; publint and attw pass`);
  await useFrom('tarball', tarball);
}

const outcomes = await Promise.allSettled([checkTarball(), snapshot().then((url) => useFrom('git', url))]);
rmSync(scratch, { recursive: true, force: true });
for (const { reason } of outcomes.filter(({ status }) => status === 'rejected')) {
  console.error(`✗ ${reason.message}`);
  process.exitCode = 1;
}
