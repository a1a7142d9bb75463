import type { ExitCode } from '../util/errors.ts';
import type { BrowserInfo } from './records.ts';

export const RUN_KINDS = ['test', 'drill', 'eval', 'check'] as const;
export type RunKind = (typeof RUN_KINDS)[number];

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

export interface RunHeader<Plan = unknown> {
  formatVersion: number;
  kind: RunKind;
  id: string;
  startedAt: string;
  /** The version of webmcp-proof that ran. */
  version: string;
  /** The arguments, to say how to repeat the run. */
  command: string[];
  shard?: Shard;
  /** Known before anything runs, so that what never ran can be reported as not tested. */
  plan: Plan;
}

export interface RunEnd {
  endedAt: string;
  /** What stopped the run as a whole, such as a server that never started or Ctrl-C. */
  stoppedBy?: { code: string; message: string; exitCode: ExitCode };
}

/** A run file as read. Only the feature of its kind knows what its plan and its results hold. */
export interface Run<Plan = unknown, Result = unknown> extends RunHeader<Plan> {
  file: string;
  /** Null if no browser was started. */
  browser: BrowserInfo | null;
  results: Result[];
  /** Null if the process died first. Such a run never counts as passed. */
  end: RunEnd | null;
}

/** The items of one shard. Round-robin keeps shards even when slow tests are adjacent. */
export function inShard<T>(items: readonly T[], shard: Shard | undefined): T[] {
  return items.filter((_, at) => !shard || at % shard.total === shard.index - 1);
}
