import { BASE, type Contract, type ContractPage, type ContractTool, type ToolContract } from '../model/contract.ts';
import type { Tool } from '../model/records.ts';
import { compareText, stableJson } from '../util/json.ts';
import { canonicalSchema } from './diff/canonical.ts';

/** What stays the same about a tool from one visit to the next. `base` is the origin to store as "base". */
export function toolContract(tool: Tool, base?: string): ToolContract {
  const hints = Object.entries(tool.annotations).filter(([, set]) => set === true);
  return {
    name: tool.name,
    origin: tool.origin === base ? BASE : tool.origin,
    kind: tool.kind,
    ...(tool.title ? { title: tool.title } : {}),
    description: tool.description,
    annotations: Object.fromEntries(hints.sort(([a], [b]) => compareText(a, b))),
    inputSchema: canonicalSchema(tool.inputSchema),
    ...(tool.outputSchema ? { outputSchema: canonicalSchema(tool.outputSchema) } : {}),
  };
}

/** An empty list is stored too, so that the first origin to be added shows as a change. */
function withExposure(tool: Tool, base: string | undefined): ContractTool {
  const exposedTo = (tool.exposedTo ?? []).map((origin) => (origin === base ? BASE : origin)).sort(compareText);
  return { ...toolContract(tool, base), ...(tool.kind === 'script' && { exposedTo }) };
}

/** A sorted contract of the catalogs seen on some pages. A tool that is the same on several pages is listed once. */
export function buildContract(seen: { page: ContractPage; tools: Tool[] }[], base?: string): Contract {
  const versions = new Map<string, { tool: ContractTool; pages: Set<string> }>();
  for (const { page, tools } of seen) {
    for (const tool of tools.map((each) => withExposure(each, base))) {
      const key = stableJson([tool.name, tool.origin, tool]);
      const version = versions.get(key) ?? { tool, pages: new Set() };
      version.pages.add(page.name);
      versions.set(key, version);
    }
  }
  return {
    pages: seen.map(({ page }) => page),
    tools: [...versions]
      .sort(([a], [b]) => compareText(a, b))
      .map(([, { tool, pages }]) => (pages.size === seen.length ? tool : { ...tool, pages: [...pages] })),
  };
}
