import type { SourcePosition } from '../../model/records.ts';
import type { ExitCode } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';

export const RULE_NAMES = [
  'schema-invalid',
  'schema-contradiction',
  'schema-unportable',
  'description-missing',
  'description-injection',
  'tools-confusable',
  'secret-parameter',
  'annotation-misspelled',
  'registration-failed',
  'no-tools',
  'read-only-writes',
  'read-only-posts',
  'valid-input-crashes',
  'invalid-input-accepted',
  'never-settles',
  'output-unusable',
  'output-too-large',
  'output-leaks-secret',
  'input-becomes-markup',
] as const;
export type RuleName = (typeof RULE_NAMES)[number];

/** The gravest first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  rule: RuleName;
  severity: Severity;
  /** Null if it is about the page as a whole. */
  tool: string | null;
  /** The page, as the user named it. */
  url: string;
  message: string;
  /** What was seen, one fact a line. */
  evidence: string[];
  fix: string;
  reproduce: string;
  /** The input of the call that showed it. */
  input?: JsonObject;
  /** `file` is set where the page was served from disk. */
  source?: SourcePosition & { file?: string };
}

export interface NotTested {
  tool: string | null;
  url: string;
  reason: string;
}

export interface CheckedTool {
  name: string;
  url: string;
  calls: number;
  durationMs: number;
  /** The calls that made it appear. */
  after?: string[];
}

export interface CheckPlan {
  urls: string[];
  failOn: 'error' | 'warning';
  seed: number;
}

/** One page. */
export interface CheckResult {
  url: string;
  tools: CheckedTool[];
  findings: Finding[];
  notTested: NotTested[];
  durationMs: number;
  /** Why the page could not be checked, or not to the end. */
  problem?: { code: string; message: string; exitCode: ExitCode };
}
