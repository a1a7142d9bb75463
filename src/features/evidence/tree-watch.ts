import { listOf } from '../../util/text.ts';
import type { Evidence } from './format.ts';
import { Repository } from './git.ts';

type Binding = Pick<
  Evidence,
  'commit' | 'folder' | 'treeDigest' | 'dirty' | 'dirtyBefore' | 'dirtyAfter' | 'dirtyFiles'
>;

const MOST_FILES = 50;

/** Tracks whether the working tree still matches the commit that was checked out at the start. */
export class TreeWatch {
  readonly repository: Repository | undefined;
  readonly commit: string | undefined;
  readonly folder: string;
  /** Why there is no commit. */
  readonly #noCommitReason: string;
  readonly #treeDigest: string | undefined;
  readonly #before: string[];
  readonly #after = new Set<string>();

  /** Changes under `exempt`, a path from `projectDir`, do not count. */
  constructor(projectDir: string, exempt: string) {
    const found = Repository.open(projectDir);
    this.repository = typeof found === 'string' ? undefined : found;
    this.#noCommitReason = typeof found === 'string' ? found : 'the repository has none yet';
    this.commit = this.repository?.commitOf('HEAD');
    this.folder = `${this.repository?.prefix ?? ''}${exempt}`;
    this.#treeDigest = this.commit && this.repository?.treeDigest(this.commit, this.folder);
    this.#before = this.#differences();
  }

  /** Call it after each gate, since the next may undo what that one changed. */
  recordChanges(): void {
    try {
      for (const path of this.#differences()) this.#after.add(path);
    } catch {
      this.#after.add(`${this.repository?.root}/.git`);
    }
  }

  binding(): Binding {
    const [dirtyBefore, dirtyAfter] = [!this.commit || this.#before.length > 0, !this.commit || this.#after.size > 0];
    return {
      commit: this.commit ?? null,
      folder: this.folder,
      treeDigest: this.#treeDigest ?? null,
      dirty: dirtyBefore || dirtyAfter,
      dirtyBefore,
      dirtyAfter,
      dirtyFiles: [...new Set([...this.#before, ...this.#after])].slice(0, MOST_FILES),
    };
  }

  /** Why the evidence will hold for no commit, if so. */
  limitation(): string | undefined {
    if (!this.commit) return `This evidence belongs to no commit: ${this.#noCommitReason}.`;
    if (this.#before.length) return `The tree had uncommitted changes: ${listOf(this.#before, 5)}.`;
    return this.#after.size ? `Files changed while the gates ran: ${listOf([...this.#after], 5)}.` : undefined;
  }

  #differences(): string[] {
    const { repository, commit, folder } = this;
    if (!repository || !commit) return [];
    const { changed, untracked } = repository.uncommitted(folder);
    return [...changed, ...untracked, ...repository.changedBetween(commit, 'HEAD', folder)];
  }
}
