// The tools of a local eval: webmcp-evals' schema.json, or a contract.
import { z } from 'zod';
import type { Declaration } from '../../../agents/offer.ts';
import { parseContract } from '../../../config/contract.ts';
import { type Document, errorAt } from '../../../config/document.ts';
import { jsonObject, text } from '../../../config/fields.ts';
import { readDocument } from '../../../config/read-document.ts';
import { validate } from '../../../config/validate.ts';
import { isObject, type JsonObject } from '../../../util/json.ts';
import { notes } from './schema.ts';

/** A tool as a model is offered it, from a file or from a page. */
export interface OfferedTool extends Declaration {
  readOnly: boolean;
  /** Only where several frames offer its name. */
  frameId?: string;
  /** As the agent of `--agent` presents it. */
  sentAs?: { name: string; inputSchema: JsonObject };
  /** Of a contract's tool that only some of its pages offer: their URLs. */
  pages?: string[];
}

const toolsSchema = z.strictObject({
  $schema: z.string().optional(),
  ...notes,
  tools: z.array(
    z.strictObject({
      ...notes,
      name: text,
      description: z.string().nullish(),
      inputSchema: jsonObject.nullish(),
      outputSchema: jsonObject.nullish(),
      annotations: jsonObject.nullish(),
      _meta: z.unknown().optional(),
    }),
  ),
});

function offered(tool: z.output<typeof toolsSchema>['tools'][number]): OfferedTool {
  const { name, description, inputSchema, annotations } = tool;
  const readOnly = annotations?.readOnlyHint === true || annotations?.readOnly === true;
  const debugging = annotations?.debuggingHint === true || annotations?.debugging === true;
  return {
    name,
    description: description ?? '',
    inputSchema: inputSchema ?? {},
    readOnly,
    ...(debugging && { annotations: { debugging } }),
  };
}

function fromContract(document: Document): OfferedTool[] {
  const { pages, tools } = parseContract(document);
  const urlsOf = (names: string[]): string[] => pages.flatMap(({ name, url }) => (names.includes(name) ? [url] : []));
  return tools.map((tool) => ({ ...offered(tool), kind: tool.kind, pages: tool.pages && urlsOf(tool.pages) }));
}

export async function readTools(file: string): Promise<OfferedTool[]> {
  const document = await readDocument(file);
  const { value } = document;
  const isContract = isObject(value) && ('formatVersion' in value || 'pages' in value);
  const tools = isContract ? fromContract(document) : validate(document, toolsSchema).tools.map(offered);
  if (!tools.length) throw errorAt(document.locate(['tools']), 'There are no tools to offer. Add one.');
  const duplicate = tools.findIndex((tool, at) => tools.slice(0, at).some(({ name }) => name === tool.name));
  if (duplicate >= 0 && !isContract) {
    throw errorAt(document.locate(['tools', duplicate, 'name']), `Two tools are called "${tools[duplicate]?.name}".`);
  }
  return tools;
}

/** The tools for a case that starts at `url`. Where pages offer one name in several forms, that page's is taken. */
export function toolsAt(tools: readonly OfferedTool[], url: string | undefined): OfferedTool[] {
  const byName = new Map<string, OfferedTool>();
  for (const tool of tools) {
    if (!byName.has(tool.name) || (url !== undefined && tool.pages?.includes(url))) byName.set(tool.name, tool);
  }
  return [...byName.values()];
}
