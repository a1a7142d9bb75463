import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished } from 'vitest';
import { project, ROOT } from '../support/project.ts';

/** A project in which the built package is installed. It is copied, since Playwright transpiles what a link leads to. */
export function installed(files) {
  const made = project(files);
  const home = made.path('node_modules/webmcp-proof');
  mkdirSync(home, { recursive: true });
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(home, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(home, 'node_modules'), 'junction');
  for (const scope of ['@playwright', '@types']) {
    symlinkSync(join(ROOT, 'node_modules', scope), made.path(`node_modules/${scope}`), 'junction');
  }
  const program = async (command, args, env = {}) => {
    const child = spawn(command, args, { cwd: made.dir, env: { ...process.env, ...env } });
    onTestFinished(() => void child.kill('SIGINT'));
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => {
        output += text;
      });
    const [code] = await once(child, 'close');
    return { code, output: stripVTControlCharacters(output) };
  };
  return { ...made, program, node: (args, env) => program(process.execPath, args, env) };
}

export const PLAYWRIGHT = 'node_modules/@playwright/test/cli.js';

export function spec(name) {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
}

export function config(use, more = {}) {
  const reporter = [['list'], ['json', { outputFile: 'out/results.json' }], ['junit', { outputFile: 'out/junit.xml' }]];
  const settings = { testDir: 'e2e', outputDir: 'out/tests', workers: 1, timeout: 90_000, reporter, use, ...more };
  return `export default ${JSON.stringify({ expect: { timeout: 20_000 }, ...settings })};`;
}

/** Runs Playwright Test. `errors` maps the title of each test that failed to its first error. */
export async function playwright(made, args = [], env = {}) {
  const ended = await made.node([PLAYWRIGHT, 'test', ...args], env);
  const specsOf = (suite) => [...(suite.specs ?? []), ...(suite.suites ?? []).flatMap(specsOf)];
  const specs = specsOf(JSON.parse(made.read('out/results.json')));
  const errors = Object.fromEntries(
    specs.flatMap(({ ok, title, tests }) =>
      ok ? [] : [[title, stripVTControlCharacters(tests[0].results[0].errors[0]?.message ?? '')]],
    ),
  );
  return { ...ended, titles: specs.map(({ title }) => title), errors };
}

export function runFiles(made) {
  const folder = made.path('.webmcp-proof/runs');
  return readdirSync(folder).map((name) => join(folder, name));
}
