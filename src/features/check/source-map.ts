// Loads a script's source map, and translates positions with it.
import { SourceMap, type SourceMapPayload } from 'node:module';
import type { SourcePosition } from '../../model/records.ts';
import { listAt, textAt } from '../../schema/walk.ts';
import { isObject, type Json, type JsonObject, tryParseJson } from '../../util/json.ts';

/** Undefined where the URL gives no success. */
export type ReadUrl = (url: string) => Promise<{ text: string; headers: Record<string, string> } | undefined>;

export interface OriginalFile {
  /** As the map writes it, after its `sourceRoot`. */
  path: string;
  /** Resolved against the map's URL. */
  url: string;
  content?: string;
  isDependency: boolean;
}

export const isDependencyPath = (path: string): boolean =>
  /(^|\/)node_modules[/_]|^webpack:\/\/[^/]*\/webpack\//.test(path);

/** An index map, as Turbopack writes, holds one map for each section. */
function mapsIn(map: Json | undefined): JsonObject[] {
  if (!isObject(map)) return [];
  return map.sections
    ? listAt(map.sections).flatMap((section) => (isObject(section) ? mapsIn(section.map) : []))
    : [map];
}

export class ScriptMap {
  readonly url: string;
  readonly files: Map<string, OriginalFile> = new Map();
  readonly #mappings: SourceMap;

  constructor(url: string, payload: JsonObject) {
    this.url = url;
    this.#mappings = new SourceMap(payload as unknown as SourceMapPayload);
    for (const map of mapsIn(payload)) {
      const ignored = listAt(map.ignoreList ?? map.x_google_ignoreList);
      const root = textAt(map.sourceRoot).replace(/(?<=[^/])$/, '/');
      for (const [index, source] of listAt(map.sources).map(textAt).entries()) {
        const path = root + source;
        this.files.set(source, {
          path,
          url: URL.canParse(path, url) ? new URL(path, url).href : path,
          content: textAt(listAt(map.sourcesContent)[index]) || undefined,
          isDependency: ignored.includes(index) || isDependencyPath(path),
        });
      }
    }
  }

  originalOf({ line, column }: SourcePosition): { file: OriginalFile; line: number; column: number } | undefined {
    const entry = this.#mappings.findEntry(line - 1, column - 1);
    // Node.js gives the nearest entry before the position, even from another line.
    if (!('originalSource' in entry) || entry.generatedLine !== line - 1) return undefined;
    const file = this.files.get(entry.originalSource);
    return file && { file, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
  }
}

/** Undefined where the script names no map, or the map cannot be read: a finding then points at the script. */
export async function loadScriptMap(scriptUrl: string, read: ReadUrl): Promise<ScriptMap | undefined> {
  const script = await read(scriptUrl);
  const inComment = [...(script?.text.matchAll(/^\/\/[#@] ?sourceMappingURL=(\S+)\s*$/gm) ?? [])].at(-1)?.[1];
  const named = script?.headers.sourcemap ?? inComment;
  if (!named || !URL.canParse(named, scriptUrl)) return undefined;
  const isInline = named.startsWith('data:');
  const url = isInline ? scriptUrl : new URL(named, scriptUrl).href;
  try {
    const payload = tryParseJson((isInline ? await (await fetch(named)).text() : (await read(url))?.text) ?? '');
    return isObject(payload) ? new ScriptMap(url, payload) : undefined;
  } catch {
    return undefined;
  }
}
