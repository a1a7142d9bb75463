import type { Coverage, Observation } from '../../explore/audit.ts';
import type { SkippedPage } from '../../explore/site-map.ts';
import type { AgentVerdict } from '../../model/agents.ts';
import type { Finding } from '../../model/finding.ts';
import type { CallOutcome, CallStatus } from '../../model/records.ts';
import type { Run } from '../../model/run.ts';
import type { Severity } from '../../model/view.ts';
import type { ExitCode } from '../../util/errors.ts';
import type { Json, JsonObject } from '../../util/json.ts';

export type { Finding };

export interface BaselineEntry {
  page: string;
  state?: string;
  tool: string | null;
  rule: string;
  severity: 'error' | 'warning';
  message: string;
  note?: string;
}

export interface NotTested {
  tool: string | null;
  url: string;
  reason: string;
}

/** One probe. Long values are cut. */
export interface CheckedCall {
  kind: Observation['probe']['kind'];
  /** The calls that were made before it. */
  after?: string[];
  input: JsonObject;
  status: CallStatus;
  outcome: CallOutcome;
  /** It led to a blocked write, or to an answer that is no refusal. */
  accepted: boolean;
  value: Json;
  error?: string;
  writes?: string[];
}

export interface CheckedTool {
  name: string;
  url: string;
  state?: string;
  /** Absent in run files of version 0.1. */
  coverage?: Coverage['level'];
  /** Why it is not `exercised`, and the setting that would help. */
  reason?: string;
  fix?: string;
  calls: number;
  durationMs: number;
  /** The calls that made it appear. */
  after?: string[];
  /** The calls that got a real answer, its own last. */
  recipe?: { tool: string; input: JsonObject }[];
  probes?: CheckedCall[];
}

export interface CheckPlan {
  urls: string[];
  failOn: 'error' | 'warning';
  seed: number;
  minCoverage?: number;
  /** The user's own rules, for reports that describe each rule. */
  plugins?: Record<string, { summary: string; severity: Severity; fix: string }>;
}

/** One page. */
export interface CheckResult {
  url: string;
  /** Its position among the pages; results are recorded in the order in which they become final. */
  index?: number;
  /** The config's state that it was checked in. */
  state?: string;
  /** The page that led here, if it was found by crawling. */
  foundOn?: string;
  redirectedTo?: string;
  /** The names of all its tools. One that several pages share is in `tools` of the first only. */
  catalog?: string[];
  tools: CheckedTool[];
  findings: Finding[];
  /** The baseline's entries for this page that were looked for and not found. */
  stale?: BaselineEntry[];
  notTested: NotTested[];
  agents?: AgentVerdict[];
  durationMs: number;
  /** The links that the whole run did not follow. Only the last result has them. */
  skippedPages?: SkippedPage[];
  /** Why the page could not be checked, or not to the end. */
  problem?: { code: string; message: string; exitCode: ExitCode };
}

export type CheckRun = Run<CheckPlan, CheckResult>;
