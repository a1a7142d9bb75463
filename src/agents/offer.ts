// What an agent hands its model of a page's tools and their results.
import { catalogChange } from '../model/catalog.ts';
import type { Tool } from '../model/records.ts';
import { compareText, type JsonObject } from '../util/json.ts';
import type { AgentProfile } from './profile.ts';

/** What is needed of a tool, so that one from a schema file will do. */
export type Declaration = Pick<Tool, 'name' | 'description' | 'inputSchema'> & Partial<Tool>;

export interface OfferedTool<T extends Declaration> {
  tool: T;
  /** As the model sees them. */
  name: string;
  inputSchema: JsonObject;
}

/** Why the agent cannot see a tool, whatever else the page has. */
export function hiddenBy(
  { limits }: AgentProfile,
  tool: Declaration,
): 'legacyApi' | 'formTools' | 'frameTools' | undefined {
  if (tool.legacyApi) return 'legacyApi';
  if (tool.kind === 'form' && limits.formTools?.value === false) return 'formTools';
  return tool.inFrame && limits.frameTools?.value === false ? 'frameTools' : undefined;
}

/** In the order of their names, as Chromium lists them. */
export const visibleTools = <T extends Declaration>(profile: AgentProfile, tools: readonly T[]): T[] =>
  tools.filter((tool) => !hiddenBy(profile, tool)).sort((a, b) => compareText(a.name, b.name));

/** The UTF-8 size of the declarations as JSON, each with its origin and the page's URL. */
export function descriptorBytes(tools: readonly Declaration[], pageUrl: string): number {
  const descriptors = tools.map(({ name, title, description, inputSchema, declaredAnnotations, origin }) => {
    return { name, title, description, inputSchema, annotations: declaredAnnotations, origin, pageUrl };
  });
  return new TextEncoder().encode(JSON.stringify(descriptors)).length;
}

/** How often the tools differ from those listed before, in one document. Listing begins with the first tool. */
export function catalogChanges(profile: AgentProfile, listings: readonly (readonly Tool[])[]): number {
  const visible = listings.map((tools) => visibleTools(profile, tools));
  const first = visible.findIndex((tools) => tools.length);
  return visible.filter((tools, at) => at > first && catalogChange(visible[at - 1] ?? [], tools)).length;
}

export function offeredName({ limits }: AgentProfile, name: string, pageUrl: string): string {
  if (!limits.namePrefix) return name;
  const host = URL.canParse(pageUrl) ? new URL(pageUrl).hostname : '';
  return (limits.namePrefix.value.replaceAll('{host}', host) + name).replace(/\W/g, '_');
}

export function offeredSchema({ limits }: AgentProfile, schema: JsonObject): JsonObject {
  const kept = limits.schemaKeywords?.value;
  if (!kept) return schema;
  return { type: 'object', ...Object.fromEntries(Object.entries(schema).filter(([key]) => kept.includes(key))) };
}

/** The tools that the model gets. `changes` counts the catalog changes of this document so far. */
export function offeredTools<T extends Declaration>(
  profile: AgentProfile,
  tools: readonly T[],
  pageUrl: string,
  changes = 0,
): OfferedTool<T>[] {
  const { maxTools, maxDescriptorBytes, maxCatalogChanges, keepFirstTools } = profile.limits;
  const visible = visibleTools(profile, tools);
  const disabled =
    (maxTools && visible.length > maxTools.value) ||
    (maxDescriptorBytes && descriptorBytes(visible, pageUrl) > maxDescriptorBytes.value) ||
    (maxCatalogChanges && changes > maxCatalogChanges.value);
  return (disabled ? [] : visible.slice(0, keepFirstTools?.value))
    .filter(({ annotations }) => !annotations?.debugging)
    .map((tool) => ({
      tool,
      name: offeredName(profile, tool.name, pageUrl),
      inputSchema: offeredSchema(profile, tool.inputSchema),
    }));
}

/** A result's text as the model gets it. */
export function offeredResult({ limits }: AgentProfile, text: string): string {
  const most = limits.truncateOutputChars?.value ?? text.length;
  if (text.length <= most) return text;
  return `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}\n\n[Truncated: ${most} of ${text.length} characters]`;
}
