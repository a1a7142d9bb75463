import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { environmentError } from '../../util/errors.ts';
import { entriesOf, tryGit } from '../../util/git.ts';
import { commandLine } from '../../util/text.ts';
import { sha256 } from './format.ts';

function git(cwd: string, args: string[]): string {
  const { output, error } = tryGit(cwd, args);
  if (output === undefined) throw environmentError('git_failed', `git ${args[0]} failed in ${cwd}: ${error}.`);
  return output;
}

export class Repository {
  readonly root: string;
  /** The folder that it was opened in, from the root: empty, or ending in a slash. */
  readonly prefix: string;

  private constructor(root: string, prefix: string) {
    this.root = root;
    this.prefix = prefix;
  }

  /** The repository around a folder, or git's message if there is none. */
  static open(dir: string): Repository | string {
    const { output, error } = tryGit(dir, ['rev-parse', '--show-toplevel', '--show-prefix']);
    // Not "no repository": evidence would then be recorded without its commit.
    const [, foreign] =
      /^(?:detected dubious ownership in repository at|unsafe repository) \(?'(.*)'/.exec(error) ?? [];
    if (foreign) {
      const trust = commandLine(['git', 'config', '--global', '--add', 'safe.directory', foreign]);
      throw environmentError(
        'no_repository',
        `Git refuses the repository ${foreign}, because another user owns it. This is usual in a CI container. ` +
          `If you trust it, run: ${trust}`,
      );
    }
    const [root, prefix = ''] = output?.split('\n') ?? [];
    return root ? new Repository(root, prefix) : error.replace(/ \(or any.*/, '');
  }

  /** Undefined if this clone does not have it. */
  commitOf(ref: string): string | undefined {
    if (ref.startsWith('-')) return undefined;
    return tryGit(this.root, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]).output?.trim();
  }

  /** Equal for two commits exactly when they differ only under `folder`. */
  treeDigest(commit: string, folder: string): string {
    const files = entriesOf(git(this.root, ['ls-tree', '-r', '-z', '--full-tree', commit]));
    return sha256(files.filter((entry) => !entry.startsWith(folder, entry.indexOf('\t') + 1)).join('\0'));
  }

  changedBetween(from: string, to: string, folder: string): string[] {
    const args = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none', from, to];
    return entriesOf(git(this.root, args)).filter((path) => !path.startsWith(folder));
  }

  /** What differs from HEAD outside `folder`, whatever the user's git settings hide. */
  uncommitted(folder: string): { changed: string[]; untracked: string[] } {
    const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
    const lines = entriesOf(git(this.root, args));
    const paths = (untracked: boolean): string[] =>
      lines.filter((line) => line.startsWith('??') === untracked).map((line) => line.slice(3));
    const outside = (path: string): boolean => !path.startsWith(folder);
    return {
      changed: [...paths(false), ...this.#hiddenChanges()].filter(outside),
      untracked: paths(true).filter((path) => outside(path) && !/(^|\/)\.webmcp-proof\//.test(path)),
    };
  }

  /** A new clone at `commit`, with nothing that git does not hold. */
  checkOut(commit: string, into: string): void {
    git(this.root, ['clone', '--quiet', '--no-checkout', '--', this.root, into]);
    git(into, ['checkout', '--quiet', '--detach', commit]);
  }

  /** `git status` does not look at files marked assume-unchanged or skip-worktree. */
  #hiddenChanges(): string[] {
    return entriesOf(git(this.root, ['ls-files', '-z', '-v', '--stage'])).flatMap((entry) => {
      const [, blob, path] = /^[a-zS] \d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
      if (!path || !existsSync(join(this.root, path)) || !lstatSync(join(this.root, path)).isFile()) return [];
      return git(this.root, ['hash-object', '--', path]).trim() === blob ? [] : [path];
    });
  }
}
