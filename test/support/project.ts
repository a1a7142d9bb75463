import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

/** Starts the built CLI. `done` gives its exit code and output; `printed(text)` waits for text on either stream. */
export function startCli(
  args: string[],
  { cwd = ROOT, env = {}, input = undefined as string | Buffer | undefined } = {},
) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  const seen = { stdout: '', stderr: '' };
  const waiting = new Set<() => void>();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      seen[name] += text;
      for (const look of waiting) look();
    });
  }
  child.stdin.on('error', () => {});
  if (input !== undefined) child.stdin.end(input);
  const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.on('close', (code) => resolve({ code, ...seen })),
  );
  const printed = (text: string | RegExp) =>
    new Promise<string>((resolve, reject) => {
      const look = () => {
        const all = seen.stdout + seen.stderr;
        if (typeof text === 'string' ? all.includes(text) : text.test(all)) resolve(all);
      };
      waiting.add(look);
      look();
      done.then(() => reject(new Error(`It ended without printing ${text}:\n${seen.stdout}${seen.stderr}`)));
    });
  return { child, done, printed };
}

/** A temporary folder with these files, removed after the test, and the CLI to run in it. Objects become JSON. */
export function project(files: Record<string, string | Buffer | object> = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'wp-test-')));
  const path = (name: string) => join(dir, name);
  const write = (name: string, content: string | Buffer | object) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(
      path(name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  // Sessions and journals of one test stay apart from every other's, and from the user's.
  const home = mkdtempSync(join(tmpdir(), 'wp-home-'));
  const children = [];
  const start = (args: string[], options = {}) => {
    const started = startCli(args, { cwd: dir, ...options, env: { WEBMCP_PROOF_HOME: home, ...options.env } });
    children.push(started);
    return started;
  };
  const run = (args: string[], options = {}) => start(args, { input: '', ...options }).done;
  /** Runs with --json; the envelope's `code` is `errorCode` here, since `code` is the exit code. */
  const json = async (args: string[], options = {}) => {
    const result = await run(['--json', ...args], options);
    try {
      const { code: errorCode, ...envelope } = JSON.parse(result.stdout);
      return { ...result, ...envelope, errorCode };
    } catch {
      throw new Error(`No JSON (exit ${result.code}):\n${result.stdout}${result.stderr}`);
    }
  };

  onTestFinished(async () => {
    for (const { child } of children) child.kill();
    await Promise.all(children.map(({ done }) => done));
    if (existsSync(join(home, 'sessions'))) await run(['close', '--all']);
    for (const folder of [dir, home]) rmSync(folder, { recursive: true, force: true });
  });
  return { dir, home, path, write, read: (name: string) => readFileSync(path(name), 'utf8'), start, run, json };
}
