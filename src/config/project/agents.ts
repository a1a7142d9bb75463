import { z } from 'zod';
import { count, flag, text } from '../fields.ts';

const limit = (description: string) => count.nullable().optional().describe(`${description}; null removes the limit`);

const limits = z.strictObject({
  formTools: flag.optional().describe('false: it gets no tools that are declared as forms'),
  frameTools: flag.optional().describe('false: it gets no tools from iframes'),
  maxTools: limit('With more tools on a page, it gets none'),
  maxDescriptorBytes: limit('With more bytes of tool declarations on a page, it gets none'),
  maxCatalogChanges: limit('After more changes to the tools of one document, it gets none'),
  keepFirstTools: limit('It gets only this many tools, in the order of their names'),
  namePrefix: text.nullable().optional().describe("Put before each name; {host} stands for the page's host"),
  maxNameChars: limit('The longest name that its models accept, with the prefix'),
  schemaKeywords: z.array(text).nullable().optional().describe('The top-level schema keywords that it passes on'),
  truncateOutputChars: limit('It truncates longer results'),
  advisedTools: limit('The most tools that its vendor advises'),
  advisedNameChars: limit('The longest tool or parameter name that its vendor advises'),
  advisedDescriptionChars: limit('The longest tool description that its vendor advises'),
  advisedParameterDescriptionChars: limit('The longest parameter description that its vendor advises'),
  advisedOutputChars: limit('The longest result that its vendor advises'),
});

const agent = limits.extend({
  title: text.optional().describe('Its name in reports'),
  required: flag.optional().describe('false changes its limits without letting its verdict fail the run'),
});

/** The config's keys for agent profiles. */
export const agentKeys = {
  agents: z
    .union([text, z.array(text), z.record(z.string(), agent.nullable())])
    .optional()
    .describe('The agents that must work: their names, or for each name the limits to change or add'),
};

export type AgentsConfig = z.output<typeof agentKeys.agents>;
export type LimitValues = { [Key in keyof z.output<typeof limits>]-?: NonNullable<z.output<typeof limits>[Key]> };
