import type { AgentVerdict } from '../../model/agents.ts';
import type { DrillPlan, DrillResult } from '../../model/drill-result.ts';
import type { Run } from '../../model/run.ts';
import type { Failure, StepResult } from '../../model/step-result.ts';
import { listOf } from '../../util/text.ts';

export interface PlannedTest {
  /** Its place among the tests of all shards, from 0. */
  id: number;
  name: string;
  file: string;
  line: number;
  /** An eval case whose expected calls are made without a model. */
  replayed?: true;
  /** A test of the user's Playwright project. `group` is its file as Playwright's own reports name it. */
  playwright?: { group: string };
}

export interface TestPlan {
  /** Those of this shard. */
  tests: PlannedTest[];
  /** How many tests all shards have together. */
  total: number;
  /** `--grep` left some tests out. */
  filtered?: true;
  /** The flags that a command needs to meet the same site in the same way. */
  siteFlags: string[];
  /** Present with `--mutate`. */
  mutate?: { minNoticed?: number };
  /** Present with `--min-coverage`. */
  coverage?: { least: number; contractTools: string[] };
}

export type TestStatus = 'passed' | 'failed' | 'error' | 'skipped';

/** A change to a call record that no expectation noticed. */
export interface Mutation {
  tool: string;
  /** Of the step. */
  line: number;
  /** Like `days: 3 → 5`. */
  change: string;
}

export interface Mutations {
  noticed: number;
  unnoticed: Mutation[];
  /** Changes to a value that a later step hands to the site, which cannot be judged without it. */
  passedOn: number;
  /** Changes past the limit for one call. */
  notTried: number;
}

export interface TestResult {
  /** Of its PlannedTest. */
  id: number;
  status: TestStatus;
  durationMs: number;
  /** The page where it began. */
  url?: string;
  steps: StepResult[];
  /** Present when the status is `failed` or `error`. */
  failure?: Failure;
  /** Why it was skipped. */
  reason?: string;
  /** The page at the failure: a JPEG in base64, and the file that holds it too. */
  screenshot?: { jpeg: string; file: string };
  /** The arguments of an `invoke` that repeats the failed call, where no earlier step led up to it. */
  invoke?: string[];
  /** Every tool that its page offered at some time. */
  toolsOffered: string[];
  /** Every tool that it called, in set-up and tear-down too. */
  toolsCalled: string[];
  /** Of a test with `drill:`. */
  drill?: { plan: DrillPlan; scenarios: DrillResult[] };
  mutations?: Mutations;
  /** Left out where it adds nothing to the verdicts of earlier tests. */
  agents?: AgentVerdict[];
}

export type ReportedTest = PlannedTest & TestResult;

export function statusOf(failure: Failure | undefined): TestStatus {
  if (!failure) return 'passed';
  return failure.kind === 'expectation' || failure.kind === 'timeout' ? 'failed' : 'error';
}

/** Every planned test with its result, in the order of the files. One that never ran is an error, `not_run`. */
export function testsOf({ plan, results }: { plan: TestPlan; results: readonly TestResult[] }): ReportedTest[] {
  const byId = new Map(results.map((result) => [result.id, result]));
  const failure: Failure = { kind: 'environment', code: 'not_run', message: 'The run ended before this test did.' };
  const notRun = { status: 'error' as const, durationMs: 0, steps: [], failure, toolsOffered: [], toolsCalled: [] };
  return plan.tests.map((test) => ({ ...test, ...(byId.get(test.id) ?? notRun) }));
}

/** The tools that a page offered and no test called, sorted. */
export function uncalledTools(results: readonly TestResult[]): string[] {
  const called = new Set(results.flatMap(({ toolsCalled }) => toolsCalled));
  return [...new Set(results.flatMap(({ toolsOffered }) => toolsOffered))].filter((name) => !called.has(name)).sort();
}

/** What a green run leaves open: its calls' warnings, such as a schema that could not be applied, and uncalled tools. */
export function runNotes({ results, shard, plan }: TestRun, most: number): string[] {
  const calls = results.flatMap(({ steps }) => steps.flatMap(({ call }) => call ?? []));
  const warnings = new Set(
    calls.flatMap(({ toolName, warnings = [] }) => warnings.map((text) => `${toolName}: ${text}`)),
  );
  const uncalled = uncalledTools(results);
  const scope = shard || plan.filtered ? ' of this run' : '';
  return [
    ...[...warnings].slice(0, most),
    ...(warnings.size > most ? [`and ${warnings.size - most} more warnings, which --json lists`] : []),
    ...(uncalled.length ? [`No test${scope} called: ${listOf(uncalled, most)}`] : []),
  ];
}

/** A drill can pass with scenarios that could not be run, and those must be seen. */
export function skippedScenarios({ status, drill }: TestResult): DrillResult[] {
  return status === 'skipped' ? [] : (drill?.scenarios.filter(({ verdict }) => verdict === 'skipped') ?? []);
}

export type TestRun = Run<TestPlan, TestResult>;
