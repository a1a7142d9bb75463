// The one interface through which reporters and evidence read a run. Every member is required, so a new kind of run
// does not compile until each consumer can read it.
import type { ProofError } from '../util/errors.ts';
import type { SourceLocation } from '../util/source.ts';
import type { Style } from '../util/style.ts';
import type { CallRecord } from './records.ts';
import type { Run } from './run.ts';
import type { FindingBody, SectionContent, Status } from './section.ts';

/** One test, drill scenario or eval case, in the terms that every reporter shares. */
export interface ReportCase {
  /** The file or tool that it belongs to. */
  group: string;
  name: string;
  status: Status;
  durationMs: number;
  /** One line: why it failed or was skipped. */
  message?: string;
  /** The full explanation, as plain text. */
  details?: string;
  location?: SourceLocation;
  /** Set if a rule found it. */
  finding?: Omit<FindingBody, 'kind'>;
}

/** Figures for a summary. All cells are plain text. */
export interface Table {
  head: string[];
  rows: { status: Status; cells: string[] }[];
}

/** The most severe first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** A run as a linter would report it. */
export interface RuleReport {
  rules: { id: string; summary: string; fix?: string; severity?: Severity }[];
  findings: {
    rule: string;
    severity: Severity;
    message: string;
    /** A file or a URL. */
    place: string;
    position?: { line: number; column: number };
    tool?: string | null;
    /** Equal for the same finding in a later run. */
    identity?: string;
    properties?: object;
  }[];
  /** What was skipped (`info`), or could not be checked (`error`). */
  notes: { severity: Severity; message: string }[];
}

export interface ObservedModel {
  name: string;
  endpoint: string;
  customEndpoint: boolean;
  /** Its calls, in passed trials, to tools that it could see. */
  calls: CallRecord[];
}

/** What a run contributes to evidence. */
export interface Observations {
  /** Its calls were made in this run, on a real page, and judged against an expectation. */
  live: boolean;
  /** Its cases count as tests. */
  tests: boolean;
  /** How each result ended. */
  statuses: Status[];
  /** The calls of the results that passed, or of those that failed. */
  calls(status: 'passed' | 'failed'): CallRecord[];
  toolsSeen: string[];
  /** Present if models chose the calls. */
  models?: ObservedModel[];
  /** A filter left tests out. */
  filtered?: boolean;
  limitations?: string[];
}

export interface RunView<R extends Run = Run> {
  /** What one of its cases is called. */
  noun: string;
  title(run: R): string;
  /** The `data` of `--json`. */
  data(run: R): object;
  terminal(run: R, style: Style): string;
  /** Everything that was planned; what never ran is an `error`, never left out. */
  cases(run: R): ReportCase[];
  /** Why the results do not pass, or undefined. */
  problem(run: R): ProofError | undefined;
  /** For the HTML report. Its items stand for the first of `cases`; the rest are shown plainly. */
  section(run: R, cases: ReportCase[]): SectionContent;
  tables(run: R): Table[];
  /** Undefined for a kind without rules. */
  rules(run: R): Promise<RuleReport> | undefined;
  observations(run: R): Observations;
  /** Undefined for a kind that cannot be sharded. `key` is what all shards of one run have in common. */
  shards: { key(run: R): unknown; merge(shards: [R, ...R[]]): Pick<R, 'plan' | 'results'> } | undefined;
}

/** A run with the view of its kind. */
export interface ViewedRun extends Run {
  view: RunView;
}

export type OpenRun = (file: string) => Promise<ViewedRun>;
