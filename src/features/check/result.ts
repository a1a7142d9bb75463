import type { SourcePosition } from '../../model/records.ts';
import type { Run } from '../../model/run.ts';
import type { Severity } from '../../model/view.ts';
import type { ExitCode } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';

export interface Finding {
  rule: string;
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

export type CheckRun = Run<CheckPlan, CheckResult>;
