import type { Scope } from '../../model/references.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { Account } from '../../runtime/page-options.ts';
import type { WritePolicy } from '../../runtime/write-policy.ts';
import type { Isolation, SuiteTest } from './format.ts';
import type { TestResult } from './result.ts';

export interface NumberedTest extends SuiteTest {
  id: number;
}

/** What the command line may say of a run; each overrules the config. */
export interface RunOptions {
  workers?: number;
  isolation?: Isolation;
  waitMs?: number;
  mutate?: boolean;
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
}
