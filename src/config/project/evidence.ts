import { posix } from 'node:path';
import { z } from 'zod';
import { flag, milliseconds, oneOrMany, scalarText, text } from '../fields.ts';

export const HARNESSES = [
  'none',
  'unit',
  'direct_execution',
  'synthetic_submit',
  'record_replay',
  'browser_automation',
] as const;

const gate = z
  .strictObject({
    name: text,
    run: text.regex(/\S/, 'must be a command line').describe('A command line, run by the shell'),
    static: flag.optional().describe('It reads or builds the code without running it: lint, typecheck, build'),
    junit: oneOrMany(text).optional().describe('The JUnit files that it writes; globs work'),
    harness: z.enum(HARNESSES).optional().describe('How a gate of another tool drives the code'),
    timeout: milliseconds.min(1).optional().describe('After this time the gate is killed and counts as blocked'),
    blockedOn: oneOrMany(z.int().min(1)).optional().describe('Exit codes by which it says that it could not run'),
    servers: flag.optional().describe("Run it while the config's servers are up; BASE_URL names the site"),
    runs: flag.optional().describe('false ignores the runs of webmcp-proof that it starts'),
    cwd: text.optional().describe('Where it runs, from the folder of the config'),
    env: z.record(z.string(), scalarText).optional(),
  })
  .refine((given) => !given.static || (given.harness ?? 'none') === 'none', {
    path: ['harness'],
    message: 'cannot be given for a static gate, which runs no code. Remove one of the two',
  });

const gates = z.array(gate).superRefine((list, context) => {
  for (const [at, { name }] of list.entries()) {
    if (list.findIndex((other) => other.name === name) === at) continue;
    context.addIssue({ code: 'custom', path: [at, 'name'], message: `Two gates are named "${name}". Rename one.` });
  }
});

const url = z.string().regex(/^https?:\/\/[^/\s]+/, 'must be a URL, like https://example.com/');

const folder = text
  .transform((path) => posix.normalize(path.replaceAll('\\', '/')).replace(/\/$/, ''))
  .refine(
    (path) => !/^(\.\.?(\/|$)|\/|[a-z]:|$)/i.test(path),
    'must be a folder inside the project, like proof/latest',
  );

/** The config's keys for this feature. */
export const evidenceKeys = {
  gates: gates.optional().describe('What verify runs, in order'),
  evidence: z
    .strictObject({
      folder: folder.optional().describe("Where verify writes, from the config's folder; evidence/latest by default"),
      realEndpoints: oneOrMany(url).optional().describe('Custom model endpoints that you declare to be real models'),
      setup: text.optional().describe('Prepares the clean checkout of verify --repeat, like npm ci'),
      site: z
        .strictObject({ url, path: text.optional().describe('Where the version is in a JSON answer') })
        .optional()
        .describe('Where the site that the gates test reports its version'),
    })
    .optional(),
};

export type GateConfig = z.output<typeof gate>;
