import { z } from 'zod';
import { fileHeader, flag, milliseconds, oneOrMany, pattern, route, scalarText, text } from '../fields.ts';
import { agentKeys } from './agents.ts';
import { checkKeys } from './check.ts';
import { evalKeys } from './eval.ts';
import { evidenceKeys } from './evidence.ts';
import { type StepsSchema, suiteKeys } from './suite.ts';

const server = z.strictObject({
  name: text.optional(),
  command: text.describe('A command line, run by the shell in the folder of the config'),
  url: text.describe('Answers once the server is ready. ${PORT} is the port from the environment, or a free one'),
  portVariable: text.optional().describe('The variable that holds the port, PORT by default'),
  cwd: text.optional(),
  env: z.record(z.string(), scalarText).optional(),
  timeout: milliseconds.optional().describe('How long the server may take to answer; 60000 by default'),
  reuse: flag.optional().describe('Use a server that already answers at the URL instead of reporting the port'),
});

/** The caller gives the schema of steps, since their kinds are defined in runtime. */
export const configSchema = (steps: StepsSchema) =>
  z.strictObject({
    ...fileHeader(1),
    baseUrl: text.optional().describe('What relative URLs start from; the first server by default'),
    servers: oneOrMany(server).optional(),
    browser: z
      .strictObject({
        executablePath: text.optional(),
        args: z.array(text).optional(),
        headed: flag.optional(),
        cdp: text.optional(),
        webmcp: flag.optional().describe('false launches without the WebMCP flag'),
      })
      .optional(),
    legacyApi: flag.optional().describe('Forward the removed navigator.modelContext to the native API'),
    timeout: milliseconds.min(1).optional().describe('Deadline of one call or one wait'),
    storageState: oneOrMany(text).optional().describe('Log-in state; a list gives each worker its own'),
    headers: z.record(z.string(), scalarText).optional().describe("Sent to the site's own origin only"),
    basicAuth: z.strictObject({ username: z.string(), password: z.string() }).optional(),
    reads: z.array(route).optional().describe('Requests that only read, whatever their method'),
    writes: z.array(route).optional().describe('Requests that write, whatever their method'),
    ignore: z.array(route).optional().describe('Requests that never count as effects of a call'),
    refusal: oneOrMany(pattern).optional().describe('What a refusal looks like, besides isError: true'),
    redact: z.array(text).optional().describe('Field names and literal values to keep out of every file'),
    keepRuns: z
      .int()
      .min(1)
      .optional()
      .describe('Delete all but this many run files after each run; all are kept by default'),
    ...suiteKeys(steps),
    ...evalKeys,
    ...checkKeys(),
    ...agentKeys,
    ...evidenceKeys,
  });

export type Config = z.output<ReturnType<typeof configSchema>>;
export type ServerConfig = z.output<typeof server>;
