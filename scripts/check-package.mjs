// Installs the package as a user would, from `npm pack` and from a git URL, outside the checkout, and uses it.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { checkMcp, checkProviders, checkSize } from './support/installed.mjs';
import { runProgram } from './support/run.mjs';
import { walkThrough } from './support/walkthrough.mjs';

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

const USER_FILES = {
  'page.html': `<script>document.modelContext.registerTool({ name: 'days', description: 'Days to delivery',
    inputSchema: { type: 'object' }, execute: () => ({ days: 3 }) })</script>`,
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
  for (const file of ['docs/getting-started.md', 'skills/webmcp-proof/SKILL.md']) assert.ok(files.includes(file), file);
  const strays = files.filter(
    (file) =>
      !/^(dist\/|docs\/|skills\/|action\.yml$|scripts\/action\.mjs$|package\.json$|README\.md$|LICENSE$)/.test(file),
  );
  assert.deepEqual([...strays, ...files.filter((file) => /(^|\/)(tests?|examples)\/|\.(test|spec)\./.test(file))], []);
}

async function useFrom(name, source) {
  const dir = join(scratch, name);
  mkdirSync(dir);
  writeFileSync(join(dir, 'package.json'), '{ "private": true, "type": "module" }');
  await walkThrough(join(ROOT, 'docs/getting-started.md'), dir, async (line, expect) => {
    const install = ['install', '--save-dev', '--no-audit', '--no-fund', '--prefer-offline', source];
    if (line.startsWith('npm install ')) return (await npm(install, dir)).stdout;
    return (await runProgram('sh', ['-c', line], { cwd: dir, env, expect })).stdout;
  });
  assert.ok(!existsSync(join(dir, 'node_modules/@playwright/test')), 'Playwright Test must stay optional.');
  const mb = checkSize(dir);
  for (const [file, text] of Object.entries(USER_FILES)) writeFileSync(join(dir, file), text);
  await npm(['exec', '--no', '--', 'webmcp-proof', 'report', '--reporter', 'html=report.html'], dir);
  await node(['use.js'], dir);
  await devTool('typescript', ['-p', '.'], dir);
  console.log(`✓ installed from ${name}, ${mb.toFixed(1)} MB: getting started, the library and its types work`);
  return dir;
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
  const dir = await useFrom('tarball', tarball);
  const cli = join(dir, 'node_modules/webmcp-proof/dist/cli.js');
  await checkProviders(cli, dir);
  await checkMcp(cli);
  console.log('✓ each model provider loads, and the official MCP client opens, calls, checks and tests the example');
}

const outcomes = await Promise.allSettled([checkTarball(), snapshot().then((url) => useFrom('git', url))]);
rmSync(scratch, { recursive: true, force: true });
for (const { reason } of outcomes.filter(({ status }) => status === 'rejected')) {
  console.error(`✗ ${reason.message}`);
  process.exitCode = 1;
}
