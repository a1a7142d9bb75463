// A contract: the tools that a site offers, page by page. Its `tools` list is also a tools file for local evals.

import { z } from 'zod';
import { BASE, type Contract, type ContractPage } from '../model/contract.ts';
import { writeFileAtomic } from '../util/files.ts';
import type { JsonObject } from '../util/json.ts';
import { type Document, errorAt } from './document.ts';
import { fileHeader, flag, jsonObject, text } from './fields.ts';
import { readDocument } from './read-document.ts';
import { stateName } from './steps.ts';
import { validate } from './validate.ts';

/** Where `init` writes it, from the project's folder. */
export const DEFAULT_CONTRACT = 'webmcp/tools.contract.json';
export const CONTRACT_VERSION = 1;

const origin = text.refine(
  (value) => value === BASE || value === 'null' || URL.canParse(value),
  `must be "${BASE}" or an origin like https://shop.example`,
);

/** What a caller relies on. A routine holds the same for each of its tools. */
export const toolContractKeys = {
  name: text,
  origin: origin.default(BASE).describe(`"${BASE}" stands for the origin of the base URL`),
  kind: z.enum(['script', 'form']).default('script'),
  title: z.string().optional(),
  description: z.string().default(''),
  annotations: z.record(z.string(), flag).default({}).describe('The hints that are set, as the browser names them'),
  inputSchema: jsonObject.nullish().transform((schema): JsonObject => schema ?? {}),
  outputSchema: jsonObject.nullish().transform((schema) => schema ?? undefined),
};

const page = z
  .strictObject({
    name: text.optional().describe('The state or the URL by default'),
    url: text.optional().describe("The state's by default"),
    state: stateName.optional(),
    setup: z.array(jsonObject).optional().describe('Steps, as in a suite, that bring the page into this state'),
  })
  .refine(({ url, state }) => url ?? state, 'A page needs a "url" or a "state". Add one.')
  .transform(({ name, url = '', ...rest }): ContractPage => ({ name: name ?? rest.state ?? url, url, ...rest }));

export const contractSchema = z.strictObject({
  ...fileHeader(CONTRACT_VERSION),
  pages: z.array(page).default([]),
  tools: z.array(
    z.strictObject({
      ...toolContractKeys,
      exposedTo: z.array(origin).optional().describe('The other origins that may call it'),
      pages: z.array(text).optional(),
    }),
  ),
});

const pagesSchema = contractSchema.extend({ pages: z.array(page).min(1), tools: z.unknown().optional() });

function checkPageNames(pages: ContractPage[], document: Document): void {
  const twice = pages.findIndex(({ name }, at) => pages.findIndex((other) => other.name === name) < at);
  if (twice < 0) return;
  const message = `Duplicate page name "${pages[twice]?.name}". Give each a unique name.`;
  throw errorAt(document.locate(['pages', twice]), message);
}

export function parseContract(document: Document): Contract {
  const { pages, tools } = validate(document, contractSchema);
  checkPageNames(pages, document);
  for (const [at, tool] of tools.entries()) {
    const unknown = tool.pages?.find((name) => !pages.some((known) => known.name === name));
    if (unknown === undefined) continue;
    const message = `No page is called "${unknown}". Correct the name, or save the contract again.`;
    throw errorAt(document.locate(['tools', at, 'pages']), message);
  }
  return { pages, tools };
}

export async function readContract(file: string): Promise<Contract> {
  return parseContract(await readDocument(file));
}

/** The `pages` of a contract, or of a file that holds nothing else. */
export function parseContractPages(document: Document): ContractPage[] {
  const { pages } = validate(document, pagesSchema);
  checkPageNames(pages, document);
  return pages;
}

/** JSON for a name that ends in .json, YAML for any other, as `readDocument` expects. */
export async function serialize(file: string, value: object): Promise<string> {
  if (/\.jsonc?$/i.test(file)) return `${JSON.stringify(value, null, 2)}\n`;
  return (await import('./write-yaml.ts')).yamlText(value);
}

export async function writeContract(file: string, { pages, tools }: Contract): Promise<void> {
  writeFileAtomic(file, await serialize(file, { formatVersion: CONTRACT_VERSION, pages, tools }));
}
