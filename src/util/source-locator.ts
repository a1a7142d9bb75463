// Code scanning takes only paths from the repository's root: a single http: location makes it refuse the whole file.
import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { entriesOf, tryGit } from './git.ts';
import { decodeComponent } from './text.ts';

export interface Position {
  line: number;
  column: number;
}

export interface RepositoryLocation {
  file: string;
  position?: Position;
}

/** Files that mention tools without declaring them. */
const NOT_SOURCE = ['*.json', '*.yaml', '*.yml', '*.md', '*.map', '*.test.*', '*.spec.*'].map((glob) => `:!${glob}`);

const onlyOne = <T>(items: T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

/** Matches `name: 'TOOL'` and `toolname="TOOL"`, as a JavaScript or a POSIX regular expression. */
export const declarationPattern = (tool: string): string =>
  `(name["']? *:|toolname=) *["'\`]${tool.replace(/[^\w-]/g, '.')}["'\`]`;

/** Maps the place of a finding, a path or a URL, to a file of the repository around a folder. */
export class SourceLocator {
  readonly #dir: string;
  readonly #root: string;
  readonly #tracked: string[];
  readonly #declarations = new Map<string, RepositoryLocation[]>();

  constructor(dir: string) {
    this.#dir = realpathSync(dir);
    this.#root = tryGit(dir, ['rev-parse', '--show-toplevel']).output?.trim() ?? this.#dir;
    this.#tracked = entriesOf(tryGit(this.#root, ['ls-files', '-z']).output);
  }

  locate(place: string, position?: Position, tool?: string | null): RepositoryLocation {
    const isUrl = /^https?:\/\//.test(place) && URL.canParse(place);
    const file = isUrl ? undefined : this.#fromRoot(place);
    if (file && this.#tracked.includes(file)) return { file, position };

    const path = isUrl ? decodeComponent(new URL(place).pathname) : place.replace(/^[./]*/, '/');
    const served = path.endsWith('/') ? `${path}index.html` : path;
    const isServed = (each: string): boolean => `/${each}`.endsWith(served);
    // The browser's line is that of the served code, which a bundler or a dev server has rewritten.
    const declarations = tool ? this.#declarationsOf(tool) : [];
    const declared = onlyOne(declarations) ?? onlyOne(declarations.filter((each) => isServed(each.file)));
    if (declared) return declared;
    if (file && position && existsSync(resolve(this.#root, file))) return { file, position };
    const sameName = onlyOne(this.#tracked.filter(isServed));
    if (sameName) return { file: sameName };
    return { file: this.#projectFile() ?? (served.replace(/^\/+/, '') || '.') };
  }

  /** The one tracked file that declares a tool, with its absolute path. */
  declarationOf(tool: string): { path: string; position: Position } | undefined {
    const found = onlyOne(this.#declarationsOf(tool));
    return found?.position && { path: resolve(this.#root, found.file), position: found.position };
  }

  /** Undefined for a path outside the repository. */
  #fromRoot(path: string): string | undefined {
    const fromRoot = relative(this.#root, resolve(this.#dir, path));
    return fromRoot.split(sep)[0] === '..' || isAbsolute(fromRoot) ? undefined : fromRoot.replaceAll(sep, '/');
  }

  #declarationsOf(tool: string): RepositoryLocation[] {
    let found = this.#declarations.get(tool);
    if (found) return found;
    const flags = ['-zniIoE', '--no-color', '--no-column'];
    const { output = '' } = tryGit(this.#root, ['grep', ...flags, '-e', declarationPattern(tool), '--', ...NOT_SOURCE]);
    found = [...output.matchAll(/([^\0]+)\0(\d+)\0(.*)\n/g)]
      .filter(([, , , text]) => text?.includes(tool))
      .map(([, file = '', line]) => ({ file, position: { line: Number(line), column: 1 } }));
    this.#declarations.set(tool, found);
    return found;
  }

  /** Stands in where no source is found, since every result needs a file. */
  #projectFile(): string | undefined {
    const [config = '', manifest] = ['webmcp-proof.config.', 'package.json'].map((name) => this.#fromRoot(name));
    return this.#tracked.find((each) => each.startsWith(config)) ?? this.#tracked.find((each) => each === manifest);
  }
}
