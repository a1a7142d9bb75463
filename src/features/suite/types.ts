import type { z } from 'zod';
import type { ObservedDocument } from '../../agents/verdict.ts';
import type { Document } from '../../config/document.ts';
import type { Isolation, SuiteTest } from '../../config/suite-test.ts';
import type { Scope } from '../../model/references.ts';
import type { Shard } from '../../model/run.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { Account } from '../../runtime/page-options.ts';
import type { CheckOptions } from '../../runtime/steps/plan.ts';
import type { WritePolicy } from '../../runtime/write-policy.ts';
import type { TestResult } from './result.ts';

export interface NumberedTest extends SuiteTest {
  id: number;
}

/** Each overrides the config. */
export interface RunOptions {
  workers?: number;
  isolation?: Isolation;
  waitMs?: number;
  mutate?: boolean;
  /** Implies `mutate`. */
  minNoticed?: number;
  /** Agents that must work, besides those of the config. */
  agents?: string[];
  minCoverage?: number;
  grep?: string;
  shard?: Shard;
}

/** What one test runs with. */
export interface TestContext {
  harness: Harness;
  /** Its page, resolved and being served. */
  url: string;
  /** Whose browser it is; to be passed on to `harness.newPage`. */
  who: Account;
  writes: WritePolicy;
  /** `key` and its vars. */
  scope: Scope;
  waitMs?: number;
}

/** What running a test found. Its status follows from `failure`, or from `reason` if it had to be skipped. */
export interface TestOutcome extends Partial<Omit<TestResult, 'id' | 'status' | 'durationMs' | 'url' | 'screenshot'>> {
  /** A JPEG of the page at the failure. */
  picture?: Buffer;
  /** The tools that an agent would have listed on the way. */
  documents?: ObservedDocument[];
}

/** What a suite needs of other features. */
export interface SuiteExtensions {
  drillSchema: z.ZodType<object>;
  /** Throws an exit-2 error for what is known to be wrong before a browser starts. `names` are the test's vars. */
  checkDrill(test: SuiteTest, names: string[], options: CheckOptions): void;
  /** Runs the drill on pages of its own. */
  runDrill(test: SuiteTest, context: TestContext): Promise<TestOutcome>;
  /** The cases of an eval file as tests that make the expected calls, or undefined if it is not an eval file. */
  replay(document: Document, file: string): Promise<SuiteTest[] | undefined>;
}
