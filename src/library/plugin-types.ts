// The part of the interfaces for rules and reporters that users may rely on. plugin-conformance.ts keeps it true.
import type { CallRecord, Effect, Tool } from '../model/records.ts';
import type { JsonObject } from '../util/json.ts';
import type { Severity, TestStatus } from './run-types.ts';

/** One generated input, and the call that was made with it. */
export interface Observation {
  probe: { input: JsonObject; validity: 'valid' | 'invalid' | 'unchecked' };
  call: CallRecord;
  /** The tool's own writes, all of which were blocked. */
  writes: Effect[];
}

/** A tool with every call that `check` made to it. */
export interface Subject {
  tool: Tool;
  observations: Observation[];
}

export interface Issue {
  message: string;
  /** The tool; leave it out for the page as a whole. */
  subject?: Subject;
  /** The call that showed it. */
  seen?: Observation;
  evidence?: string[];
  /** These two replace the rule's own. */
  severity?: Severity;
  fix?: string;
}

export interface Rule {
  /** What is wrong when it fires. */
  summary: string;
  severity: Severity;
  fix: string;
  /** Runs once for each page. */
  judge(page: { subjects: Subject[] }): Issue[];
}

/** One test, drill scenario, eval case or finding. */
export interface ReportedCase {
  group: string;
  name: string;
  status: TestStatus;
  durationMs: number;
  message?: string;
  details?: string;
}

export interface ReportedRun {
  kind: 'test' | 'drill' | 'eval' | 'check';
  /** The run file. */
  file: string;
  view: {
    title(run: ReportedRun): string;
    /** The `data` of `--json`. */
    data(run: ReportedRun): object;
    cases(run: ReportedRun): ReportedCase[];
  };
}

/** Returns the text of the report, or nothing if it delivers the report by itself. */
export type Reporter = (runs: ReportedRun[]) => string | undefined | Promise<string | undefined>;
