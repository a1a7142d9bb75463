// evidence/latest/verification.json. Readers ignore fields that they do not know, so later releases may add some.

import { createHash } from 'node:crypto';
import { z } from 'zod';
import { HARNESSES } from '../../config/project/evidence.ts';
import { readDocument } from '../../config/read-document.ts';
import { validate } from '../../config/validate.ts';
import { usageError } from '../../util/errors.ts';
import { isObject, stableJson } from '../../util/json.ts';
import { EVIDENCE_FILE } from './files.ts';

export const FORMAT_VERSION = 1;
export const LEVELS = ['E0', 'E1', 'E2', 'E3', 'E4', 'E5'] as const;

const level = z.enum(LEVELS);
const axis = z.enum(['not_tested', 'passed', 'failed', 'blocked']);
const names = z.array(z.string());
/** From the folder of the evidence, and inside it. */
const evidencePath = z
  .string()
  .regex(/^(gates|repeat)(\/\w[\w.-]*)+$/, 'must be a path inside the folder of the evidence');
const counts = z.object({ passed: z.int(), failed: z.int(), skipped: z.int() });

const gate = z.object({
  name: z.string(),
  /** The command line as written, and its words after the first. */
  command: z.string(),
  args: names,
  static: z.boolean(),
  startedAt: z.string().nullable(),
  endedAt: z.string().nullable(),
  exitCode: z.int().nullable(),
  status: z.enum(['passed', 'failed', 'blocked', 'not_run']),
  reason: z.string().optional(),
  test_harness: z.enum(HARNESSES),
  tests: counts.optional(),
  log: evidencePath.optional(),
  runs: z.array(evidencePath),
});

const schema = z.object({
  formatVersion: z.int().min(1),
  /** Of webmcp-proof. */
  version: z.string(),
  startedAt: z.string().refine((text) => !Number.isNaN(Date.parse(text)), 'must be a time'),
  endedAt: z.string(),
  commit: z
    .string()
    .regex(/^[0-9a-f]{4,64}$/, 'must be a commit id')
    .nullable(),
  /** The project's `evidence/`, from the root of the repository. */
  folder: z.string(),
  /** Of all that the commit holds outside `folder`, so that no history is needed to compare another commit. */
  treeDigest: z.string().nullable(),
  dirty: z.boolean(),
  dirtyBefore: z.boolean(),
  dirtyAfter: z.boolean(),
  dirtyFiles: names,
  config: z.object({ file: z.string(), sha256: z.string() }),
  result: z.enum(['passed', 'failed', 'blocked']),
  evidenceLevel: level,
  source_type: z.string(),
  /** Covers every gate that is neither static nor a model's. */
  deterministic: axis,
  runtime_integration: axis,
  webmcp_capability: axis,
  agent_invocation: axis,
  test_harness: z.enum(HARNESSES),
  tests: counts,
  browsers: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      webmcp: z.enum(['flag', 'default', 'attached']),
      legacyApi: z.literal(true).optional(),
    }),
  ),
  models: z.array(
    z.object({
      name: z.string(),
      endpoint: z.string(),
      /** Why it counts as a real model: its provider's own endpoint, or `realEndpoints` in the config. */
      trust: z.enum(['provider', 'declared', 'unknown']),
      counted: z.boolean(),
    }),
  ),
  tools: z.array(z.object({ name: z.string(), evidenceLevel: level, webmcp_capability: axis, agent_invocation: axis })),
  site: z.object({ url: z.string(), version: z.string().nullable() }).optional(),
  limitations: names,
  gates: z.array(gate),
  /** The second pass of `verify --repeat`, in a clean checkout. */
  repeat: z.object({ evidenceLevel: level, gates: z.array(gate) }).optional(),
  files: z.array(z.object({ path: evidencePath, sha256: z.string() })),
  /** Of everything above. It shows an edit; it is no signature. */
  digest: z.string(),
});

export type Evidence = z.output<typeof schema>;
export type GateRecord = z.output<typeof gate>;
export type Level = z.output<typeof level>;
export type Axis = z.output<typeof axis>;
export type TestCounts = z.output<typeof counts>;

export const reaches = (found: Level, wanted: Level): boolean => LEVELS.indexOf(found) >= LEVELS.indexOf(wanted);

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Of the value and not the text, so that a formatter may reformat the file. */
function digestOf(evidence: object): string {
  return sha256(stableJson({ ...evidence, digest: undefined }));
}

export function seal(evidence: Omit<Evidence, 'digest'>): Evidence {
  return { ...evidence, digest: digestOf(evidence) };
}

/** `intact`: its values are those that `verify` wrote. */
export async function readEvidence(file: string): Promise<{ evidence: Evidence; intact: boolean }> {
  const document = await readDocument(file);
  const { name, value } = document;
  if (!isObject(value) || typeof value.formatVersion !== 'number' || !('gates' in value)) {
    throw usageError('invalid_file', `${name} is not evidence. webmcp-proof verify writes it as ${EVIDENCE_FILE}.`);
  }
  if (value.formatVersion > FORMAT_VERSION) {
    throw usageError('invalid_file', `${name} was written by a newer webmcp-proof. Update to read it.`);
  }
  const evidence = validate(document, schema);
  return { evidence, intact: evidence.digest === digestOf(value) };
}
