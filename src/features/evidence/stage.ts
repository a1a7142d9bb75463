import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeError, writeFileAtomic } from '../../util/files.ts';
import { EVIDENCE_FILE } from './files.ts';
import { type Evidence, sha256 } from './format.ts';
import { GENERATED_ENTRIES, GIT_ATTRIBUTES, requireOwnFolder } from './ownership.ts';

/**
 * Collects the evidence while gates run. It is outside the project, so that no gate lints, cleans or commits it.
 * A file's digest is taken as it arrives, so a later gate cannot change it unnoticed.
 */
export class Stage {
  readonly #root: string;
  readonly #folder: string;
  readonly #exclusive: boolean;
  readonly #digests = new Map<string, string>();

  /** `folder` is where it will be published. It is made now, so that no gate runs for nothing. */
  constructor(folder: string, exclusive: boolean) {
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw writeError(folder, error);
    }
    requireOwnFolder(folder, exclusive);
    this.#folder = folder;
    this.#exclusive = exclusive;
    this.#root = mkdtempSync(join(tmpdir(), 'webmcp-proof-verify-'));
  }

  /** A new, empty folder that is not published. */
  scratch(name: string): string {
    return mkdtempSync(join(this.#root, `${name}-`));
  }

  write(path: string, content: string | Uint8Array): void {
    writeFileAtomic(this.#fileOf(path), content);
    this.#digests.set(path, sha256(content));
  }

  /** Adds to a file that `write` created. */
  append(path: string, text: string): void {
    try {
      appendFileSync(this.#fileOf(path), text);
    } catch (error) {
      throw writeError(this.#fileOf(path), error);
    }
    this.#digests.set(path, '');
  }

  files(): Evidence['files'] {
    for (const [path, digest] of this.#digests) {
      if (!digest) this.#digests.set(path, sha256(readFileSync(this.#fileOf(path))));
    }
    return [...this.#digests].map(([path, digest]) => ({ path, sha256: digest }));
  }

  /** Replaces the earlier evidence. The evidence file is removed first and written last, so a partial folder has none. */
  publish(evidence: Evidence): void {
    const folder = this.#folder;
    // A gate may have written there since.
    requireOwnFolder(folder, this.#exclusive);
    writeFileAtomic(join(folder, GIT_ATTRIBUTES.name), GIT_ATTRIBUTES.text);
    try {
      for (const name of GENERATED_ENTRIES) rmSync(join(folder, name), { recursive: true, force: true });
      for (const path of this.#digests.keys()) cpSync(this.#fileOf(path), join(folder, path));
    } catch (error) {
      throw writeError(folder, error);
    }
    writeFileAtomic(join(folder, EVIDENCE_FILE), `${JSON.stringify(evidence, null, 2)}\n`);
  }

  remove(): void {
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }

  #fileOf(path: string): string {
    return join(this.#root, 'kept', path);
  }
}
