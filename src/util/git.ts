import { spawnSync } from 'node:child_process';

/** Inside a git hook these name the hook's repository, and would redirect a command meant for another one. */
export const WITHOUT_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** `output` is undefined if git failed. `error` is the first line of its stderr, in English. */
export function tryGit(cwd: string, args: string[]): { output?: string; error: string } {
  const env = { ...process.env, ...WITHOUT_REPOSITORY, GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' };
  const ran = spawnSync('git', args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 30, windowsHide: true });
  const error = ran.error ? 'git is not installed' : (ran.stderr.trim().split('\n')[0] ?? '').replace(/^fatal: /, '');
  return { output: ran.status === 0 ? ran.stdout : undefined, error };
}

/** The entries of output that was asked for with `-z`. */
export const entriesOf = (output = ''): string[] => output.split('\0').filter(Boolean);
