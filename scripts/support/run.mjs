// Starts the built CLI and the example site, for the demo and the benchmarks.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const CLI = fromRoot('dist/cli.js');
export const EXAMPLE = fromRoot('examples/trainings');

/** Runs a program to its end, and throws unless it exits with `expect`. `echo` also shows its output. */
export async function runProgram(command, args, { cwd, env, input = '', expect = 0, echo = false } = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      seen[name] += text;
      if (echo) process[name].write(text);
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const [code] = await once(child, 'close');
  if (code === expect) return { ...seen, code };
  const output = echo ? '' : `\n${seen.stdout.slice(-2_000)}${seen.stderr.slice(-2_000)}`;
  throw new Error(`${[command, ...args].join(' ')} exited with ${code}, not ${expect}.${output}`);
}

export function runCli(args, options) {
  return runProgram(process.execPath, [CLI, ...args], options);
}

/** The example site on a free port, with a database of its own. `url` is its origin with a closing slash. */
export async function startExample(env = {}) {
  const { DATABASE_URL, ...inherited } = process.env;
  const child = spawn(process.execPath, ['server.mjs'], {
    cwd: EXAMPLE,
    env: { ...inherited, PORT: '0', ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const stop = () => void child.kill();
  process.on('exit', stop);
  const [said] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  const [url] = /http:\/\/[^/]+\//.exec(String(said)) ?? [];
  if (!url) throw new Error('The example site did not start.');
  return { url, stop };
}
