// Finds the suites, evals and routines that name a tool.
import { glob } from 'tinyglobby';
import type { Document } from '../../config/document.ts';
import { readDocument } from '../../config/read-document.ts';
import { readText } from '../../config/read-text.ts';
import type { Path } from '../../model/path.ts';
import { compareText, isObject, type Json } from '../../util/json.ts';

export interface ToolUsage {
  kind: 'suite' | 'eval' | 'routine';
  file: string;
  line: number;
  /** The test or the case. */
  name?: string;
}

/** Keys whose text, or whose list of texts, names tools. */
const NAMING = /^(call|functionName|expectedCall|ordered|unordered|allowed|forbidden|tool|tools|countTool|statusTool)$/;
/** Keys that hold a site's data, where any word may occur. */
const DATA = /^(input|params|arguments|output|value|result|response|mockOutput|mocks|inputSchema|outputSchema)$/;
const SKIPPED = ['**/node_modules/**', '**/package*.json', '**/*-lock.*'];

function kindOf(value: Json): ToolUsage['kind'] | undefined {
  if (Array.isArray(value)) {
    return value.some((item) => isObject(item) && ('expectedCall' in item || 'prompt' in item)) ? 'eval' : undefined;
  }
  if (!isObject(value) || 'kind' in value) return undefined;
  if (Array.isArray(value.tests)) return 'suite';
  if (Array.isArray(value.cases)) return 'eval';
  return Array.isArray(value.steps) && Array.isArray(value.tools) ? 'routine' : undefined;
}

function* mentions(value: Json, path: Path, name?: string): Generator<{ tool: string; path: Path; name?: string }> {
  const key = String(path.findLast((step) => typeof step === 'string') ?? '');
  if (DATA.test(key)) return;
  if (typeof value === 'string' && NAMING.test(key)) yield { tool: value, path, name };
  if (typeof value !== 'object' || value === null) return;
  const isEntry = typeof path.at(-1) === 'number' && path.length <= 2 && /^(tests|cases|)$/.test(key);
  const own = isEntry && isObject(value) && typeof value.name === 'string' ? value.name : name;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield* mentions(child, [...path, step], own);
  }
}

async function readIfNaming(file: string, tools: readonly string[]): Promise<Document | undefined> {
  try {
    const text = readText(file);
    return tools.some((tool) => text.includes(tool)) ? await readDocument(file) : undefined;
  } catch {
    // Most YAML and JSON files of a project are not ours, so one that we cannot read is no error.
    return undefined;
  }
}

/** For each of the tools, where the files under `dir` use it: one entry a test, case or routine. */
export async function findUsages(dir: string, tools: readonly string[]): Promise<Map<string, ToolUsage[]>> {
  const usages = new Map(tools.map((tool): [string, ToolUsage[]] => [tool, []]));
  const options = { cwd: dir, ignore: SKIPPED, absolute: true, followSymbolicLinks: false, deep: 8 };
  const files = tools.length ? await glob('**/*.{yaml,yml,json}', options) : [];
  for (const file of files.sort(compareText)) {
    const document = await readIfNaming(file, tools);
    const kind = document && kindOf(document.value);
    if (!document || !kind) continue;
    for (const { tool, path, name } of mentions(document.value, [])) {
      const found = usages.get(tool);
      if (!found || found.some((usage) => usage.file === document.name && usage.name === name)) continue;
      found.push({ kind, file: document.name, line: document.locate(path).line, ...(name ? { name } : {}) });
    }
  }
  return usages;
}
