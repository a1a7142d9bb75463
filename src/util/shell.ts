// Runs the command lines of the config: gates and servers.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { OWN_GROUP } from './processes.ts';

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A script stops at its first failing line. Otherwise its exit code is that of its last line. */
  failFast?: boolean;
}

/** What to give the system's shell so that it runs every line: `cmd /c` ignores all after the first line break. */
export function shellScript(command: string, failFast: boolean, platform: NodeJS.Platform = process.platform): string {
  if (!command.trim().includes('\n')) return command;
  if (platform !== 'win32') return failFast ? `set -e\n${command}` : command;
  const lines = command
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !/^(#|::|rem(\s|$))/i.test(line))
    .join('\n')
    .replace(/(?: \\| ?\^|(?<=&&|\|))\n/g, ' ')
    .split('\n');
  // Without parentheses, `a || b` and `c` would read as `a || (b && c)`, which skips c.
  return lines.map((line) => `(${line})`).join(failFast ? ' && ' : ' & ');
}

/** Starts a command line in its own process group, with the folder's node_modules/.bin on PATH. */
export function spawnShell(command: string, options: ShellOptions): ChildProcessWithoutNullStreams {
  const { cwd, failFast = false } = options;
  // On Windows it is usually spelled Path. Where the config's env adds another spelling, that one is last.
  const pathKey = Object.keys(options.env).findLast((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
  const env = { ...options.env, [pathKey]: [join(cwd, 'node_modules', '.bin'), options.env[pathKey]].join(delimiter) };
  return spawn(shellScript(command, failFast), { cwd, env, shell: true, detached: OWN_GROUP, windowsHide: true });
}
