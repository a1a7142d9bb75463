// The step of action.yml. It imports no package, since an action's checkout has none installed.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const WITH_REPORTERS = ['test', 'drill', 'eval', 'check', 'report'];

const input = (name) => (process.env[`PROOF_${name}`] ?? '').trim();
const print = (text) => new Promise((done) => process.stdout.write(text, done));
const node = (args) => spawnSync(process.execPath, args, { stdio: ['ignore', 'inherit', 'inherit'] }).status ?? 3;

async function end(code, message) {
  if (message) await print(`::error::${message}\n`);
  if (process.env.GITHUB_OUTPUT) appendFileSync(process.env.GITHUB_OUTPUT, `exit-code=${code}\n`);
  process.exit(code);
}

/** The project's own copy, so that CI runs the version of its lock file. Without one, this checkout is built. */
async function findCli() {
  try {
    return join(dirname(createRequire(resolve('package.json')).resolve('webmcp-proof/package.json')), 'dist/cli.js');
  } catch {
    const own = (path) => fileURLToPath(new URL(path, import.meta.url));
    // An installed package is built already, and has no set-up script.
    if (existsSync(own('setup.mjs')) && node([own('setup.mjs')]) !== 0)
      await end(3, 'webmcp-proof could not be set up. The log above says why.');
    return own('../dist/cli.js');
  }
}

const command = input('COMMAND').split(/\s+/);
// An empty command, or a flag such as --help in its place, would pass without having checked anything.
if (!command.every((word) => /^[a-z]+$/.test(word))) {
  await end(
    2,
    'The input "command" takes the name of a command, like test. Put files and flags in "args", one a line.',
  );
}
if (!['true', 'false'].includes(input('ANNOTATIONS'))) await end(2, 'The input "annotations" must be true or false.');

const annotations = join(process.env.RUNNER_TEMP || tmpdir(), `webmcp-proof-${randomUUID()}.txt`);
const annotates = input('ANNOTATIONS') === 'true' && WITH_REPORTERS.includes(command[0]);
const args = [
  ...command,
  ...['url', 'shard'].flatMap((name) => (input(name.toUpperCase()) ? [`--${name}=${input(name.toUpperCase())}`] : [])),
  ...(annotates ? [`--reporter=github=${annotations}`] : []),
  ...input('ARGS')
    .split('\n')
    .flatMap((line) => line.trim() || []),
];
const cli = await findCli();

// The output quotes pages, whose text must not be taken for workflow commands.
const resume = randomUUID();
await print(`::stop-commands::${resume}\n`);
const code = node([cli, ...args]);
await print(`\n::${resume}::\n`);
if (existsSync(annotations)) await print(readFileSync(annotations, 'utf8'));
rmSync(annotations, { force: true });
await end(code);
