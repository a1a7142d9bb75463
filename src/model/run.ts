import type { CheckPlan, CheckResult } from '../features/check/result.ts';
import type { DrillPlan, DrillResult } from '../features/drill/result.ts';
import type { EvalPlan, TrialResult } from '../features/eval/result.ts';
import type { TestPlan, TestResult } from '../features/suite/result.ts';
import type { ExitCode } from '../util/errors.ts';
import type { BrowserInfo } from './records.ts';

/** What each kind of run sets out to do, and what it appends as it goes. */
export interface RunKinds {
  test: { plan: TestPlan; result: TestResult };
  drill: { plan: DrillPlan; result: DrillResult };
  eval: { plan: EvalPlan; result: TrialResult };
  check: { plan: CheckPlan; result: CheckResult };
}
export type RunKind = keyof RunKinds;

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

export interface RunHeader<Kind extends RunKind = RunKind> {
  formatVersion: number;
  kind: Kind;
  id: string;
  startedAt: string;
  /** The version of webmcp-proof that ran. */
  version: string;
  /** The arguments, to say how to repeat the run. */
  command: string[];
  shard?: Shard;
  /** Known before anything runs, so that what never ran can be reported as not tested. */
  plan: RunKinds[Kind]['plan'];
}

export interface RunEnd {
  endedAt: string;
  /** What stopped the run as a whole, such as a server that never started or Ctrl-C. */
  stoppedBy?: { code: string; message: string; exitCode: ExitCode };
}

/** A run file as read. */
export interface RunOf<Kind extends RunKind> extends RunHeader<Kind> {
  file: string;
  /** Null if no browser was started. */
  browser: BrowserInfo | null;
  results: RunKinds[Kind]['result'][];
  /** Null if the process died first. Such a run never counts as passed. */
  end: RunEnd | null;
}
export type Run = { [Kind in RunKind]: RunOf<Kind> }[RunKind];

/** The items of one shard. Dealing them in turn keeps shards even when slow tests stand together. */
export function inShard<T>(items: readonly T[], shard: Shard | undefined): T[] {
  return items.filter((_, at) => !shard || at % shard.total === shard.index - 1);
}
