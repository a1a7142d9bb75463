// Writes init's files. It overwrites none that was there before.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { displayPath, pathExists, pathFrom, writeFileAtomic } from '../../util/files.ts';
import type { JsonObject } from '../../util/json.ts';
import { packageFile } from '../../util/package.ts';
import { yamlFile } from './templates.ts';

export interface WrittenFile {
  file: string;
  /** `kept`: it was there already, and is unchanged. */
  status: 'written' | 'kept';
  holds: string;
}

type FormatName = 'config' | 'contract' | 'suite' | 'evals';

/** A `url` that all items share is written once, and an empty one not at all. */
export function withSharedUrl(key: string, items: JsonObject[]): JsonObject {
  const shared =
    new Set(items.map(({ url }) => url)).size === 1 && !items.some(({ state }) => state) ? items[0]?.url : undefined;
  const own = items.map((item) => Object.entries(item).filter(([name, value]) => name !== 'url' || (value && !shared)));
  return { ...(shared && { url: shared }), [key]: own.map(Object.fromEntries) };
}

export class ProjectFiles {
  readonly #dir: string;
  readonly #files = new Map<string, WrittenFile>();
  readonly #copies = new Set<FormatName>();

  constructor(dir: string) {
    this.#dir = dir;
  }

  exists(file: string): boolean {
    return pathExists(join(this.#dir, file));
  }

  isNew(file: string): boolean {
    return this.#files.get(file)?.status === 'written';
  }

  /** A file that this run has written may be written again. */
  put(file: string, holds: string, content: string): void {
    const path = join(this.#dir, file);
    const status = this.exists(file) && !this.isNew(file) ? 'kept' : 'written';
    if (status === 'written') writeFileAtomic(path, content);
    this.#files.set(file, { file: displayPath(path), status, holds });
  }

  /** Lists a file that another command has written. */
  list(path: string, holds: string): void {
    if (pathExists(path)) this.#files.set(path, { file: displayPath(path), status: 'written', holds });
  }

  yaml(file: string, format: FormatName, holds: string, about: string[], content: JsonObject, end = ''): void {
    this.put(file, holds, yamlFile(this.schemaFor(file, format), about, content) + end);
  }

  /** Files point at the installed package's schemas, which updates keep fresh, or else at copies beside them. */
  schemaFor(file: string, format: FormatName): string {
    let place = `node_modules/webmcp-proof/dist/schemas/${format}.json`;
    if (!existsSync(join(this.#dir, place))) {
      place = `webmcp/schemas/${format}.json`;
      if (!this.exists(file)) this.#copies.add(format);
    }
    return pathFrom(dirname(join(this.#dir, file)), join(this.#dir, place));
  }

  /** Adds the copies of the schemas, and lists every file. */
  finish(): WrittenFile[] {
    for (const format of this.#copies) {
      const schema = readFileSync(packageFile(`dist/schemas/${format}.json`), 'utf8');
      this.put(`webmcp/schemas/${format}.json`, 'for editors', schema);
    }
    return [...this.#files.values()];
  }
}
