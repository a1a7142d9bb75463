// Points findings at the user's own files: through source maps, and past hooks and polyfills in node_modules.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Page } from '../../browser/types.ts';
import { stackAt } from '../../model/call-stack.ts';
import type { SourcePosition } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { ignore } from '../../util/async.ts';
import { displayPath } from '../../util/files.ts';
import { declarationPattern, SourceLocator } from '../../util/source-locator.ts';
import { decodeComponent } from '../../util/text.ts';
import type { Finding } from './result.ts';
import { isDependencyPath, loadScriptMap, type OriginalFile, type ReadUrl, type ScriptMap } from './source-map.ts';

type Source = NonNullable<Finding['source']>;

interface PagePlace {
  url: string;
  /** The file or folder that was served for it. */
  served?: string;
  projectDir: string;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // A path from a page may be anything, such as too long.
    return false;
  }
}

class FindingLocator {
  readonly #page: PagePlace;
  readonly #read: ReadUrl;
  readonly #maps = new Map<string, Promise<ScriptMap | undefined>>();
  #repository: SourceLocator | undefined;

  constructor(page: PagePlace, read: ReadUrl) {
    this.#page = page;
    this.#read = read;
  }

  /** Undefined where only a dependency's code is known. */
  async locate(position: SourcePosition, tool: string | null, isDeclaration: boolean): Promise<Source | undefined> {
    const maps = new Set<ScriptMap>();
    for (const frame of stackAt(position)) {
      if (isDependencyPath(frame.url)) continue;
      const map = await this.#mapOf(frame.url);
      if (map) maps.add(map);
      const original = map?.originalOf(frame);
      if (!map || !original) return this.#withFile(frame, this.#servedFile(frame.url));
      if (original.file.isDependency) continue;
      // The user's own wrapper registers every tool from one line.
      const isWrapper = isDeclaration && tool !== null && !original.file.content?.includes(tool);
      return (isWrapper && this.#declaredIn(maps, tool)) || this.#original(map, original.file, original);
    }
    // A hook registers from an effect, with none of the user's code on the stack.
    return tool === null ? undefined : (this.#declaredIn(maps, tool) ?? this.#declaredInRepository(tool));
  }

  #mapOf(url: string): Promise<ScriptMap | undefined> | undefined {
    if (!/^https?:\/\/[^?#]*\.([cm]?[jt]sx?|vue|svelte)([?#]|$)/.test(url)) return undefined;
    if (!this.#maps.has(url)) this.#maps.set(url, loadScriptMap(url, this.#read));
    return this.#maps.get(url);
  }

  #declaredIn(maps: Set<ScriptMap>, tool: string): Source | undefined {
    const pattern = new RegExp(declarationPattern(tool));
    const found = [...maps].flatMap((map) =>
      [...map.files.values()].flatMap((file) => {
        const at = file.isDependency ? -1 : (file.content?.search(pattern) ?? -1);
        const lines = file.content?.slice(0, Math.max(0, at)).split('\n') ?? [];
        return at < 0 ? [] : [{ map, file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 }];
      }),
    );
    return found.length === 1 && found[0] ? this.#original(found[0].map, found[0].file, found[0]) : undefined;
  }

  #declaredInRepository(tool: string): Source | undefined {
    this.#repository ??= new SourceLocator(this.#page.projectDir);
    const found = this.#repository.declarationOf(tool);
    return found && this.#withFile({ url: this.#page.url, ...found.position }, found.path);
  }

  #original(map: ScriptMap, file: OriginalFile, { line, column }: Omit<SourcePosition, 'url'>): Source {
    const mapFile = this.#servedFile(map.url);
    // Bundlers write paths from a root that we do not know, so each ending of the path is tried in the project.
    const segments = decodeComponent(file.url.replace(/^[\w-]+:\/\/[^/]*|[?#].*/g, '')).split('/');
    const endings = segments.map((_, at) => join(this.#page.projectDir, ...segments.slice(at)));
    const candidates = [...(mapFile ? [resolve(dirname(mapFile), file.path)] : []), ...endings, segments.join('/')];
    const bare = (text: string): string => text.replace(/\s/g, '');
    const isIt = (path: string): boolean =>
      isFile(path) && (!file.content || bare(readFileSync(path, 'utf8')) === bare(file.content));
    return this.#withFile({ url: file.url, line, column }, candidates.find(isIt));
  }

  #servedFile(url: string): string | undefined {
    const { served, url: pageUrl } = this.#page;
    if (!served || originOf(url) !== originOf(pageUrl)) return undefined;
    const path = decodeComponent(new URL(url).pathname);
    const file = join(isFile(served) ? dirname(served) : served, path, path.endsWith('/') ? 'index.html' : '');
    return isFile(file) ? file : undefined;
  }

  #withFile(position: SourcePosition, file: string | undefined): Source {
    return file ? { ...position, file: displayPath(file) } : position;
  }
}

/** Scripts and maps are fetched as the page's user, and only from the page's own host. */
export async function locateFindings(
  harness: Harness,
  findings: Finding[],
  { url, served }: Omit<PagePlace, 'projectDir'>,
): Promise<Finding[]> {
  let blankPage: Promise<Page> | undefined;
  const read: ReadUrl = async (wanted) => {
    if (new URL(wanted).hostname !== new URL(url).hostname) return undefined;
    blankPage ??= harness.newPage(url, { writes: 'block' });
    const response = await (await blankPage).request({ url: wanted, headers: { accept: '*/*' } }).catch(ignore);
    return response && response.status === 200 ? response : undefined;
  };
  const locator = new FindingLocator({ url, served, projectDir: harness.settings.project.dir }, read);
  try {
    const located: Finding[] = [];
    for (const { source: seen, ...finding } of findings) {
      const isDeclaration = finding.rule !== 'valid-input-crashes';
      const source = seen && (await locator.locate(seen, finding.tool, isDeclaration));
      located.push({ ...finding, ...(source && { source }) });
    }
    return located;
  } finally {
    await blankPage?.then((page) => page.close()).catch(ignore);
  }
}
