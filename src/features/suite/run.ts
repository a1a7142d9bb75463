// Runs the tests of one run, and writes each result as it ends.

import { combineVerdicts } from '../../agents/combine.ts';
import type { AgentProfile } from '../../agents/profile.ts';
import { agentProfiles } from '../../agents/profiles.ts';
import { judgeAgents, type ObservedDocument } from '../../agents/verdict.ts';
import type { Step } from '../../config/steps.ts';
import type { AgentVerdict } from '../../model/agents.ts';
import { resolveText } from '../../model/references.ts';
import { failureOf } from '../../model/step-result.ts';
import type { PreparedRun, Recorder } from '../../runtime/execute.ts';
import type { Harness } from '../../runtime/harness.ts';
import { settleFor } from '../../runtime/steps/plan.ts';
import { inParallel } from '../../util/async.ts';
import { asProofError, interruptedError, usageError } from '../../util/errors.ts';
import { sameJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { contractTools } from './coverage.ts';
import { findSuites } from './find.ts';
import { loadTests, scopeOf, stateOf } from './load.ts';
import { invokeFor } from './repeat.ts';
import { statusOf, type TestPlan, type TestResult } from './result.ts';
import { runStepsTest } from './run-steps.ts';
import { saveScreenshot, withPreviews } from './store.ts';
import type { NumberedTest, RunOptions, SuiteExtensions, TestContext, TestOutcome } from './types.ts';
import { Worker, writePolicyOf } from './worker.ts';

type SuiteOptions = RunOptions & { extensions: SuiteExtensions };
type PlannedOptions = SuiteOptions & { profiles: AgentProfile[] };

/** These fail one test only, even while its log-in is checked. */
const TRANSIENT_ERRORS = new Set(['browser_crashed', 'page_crashed']);

const stepsOf = ({ setup, steps, teardown }: NumberedTest): Step[] =>
  [setup, steps, teardown].flatMap((list) => list?.steps ?? []);

class SuiteRun {
  readonly #harness: Harness;
  readonly #runFile: string;
  readonly #options: PlannedOptions;
  readonly #workers: Worker[] = [];
  readonly #listed = new Set<string>();
  /** A reused page keeps its way of waiting, so it is the most careful that any of its tests needs. */
  readonly #sharedSettle: 'all' | 'own';
  #screenshotsLeft: number;
  #verdicts: AgentVerdict[] = [];

  constructor(tests: NumberedTest[], harness: Harness, runFile: string, options: PlannedOptions) {
    this.#harness = harness;
    this.#runFile = runFile;
    this.#options = options;
    const reusing = tests.filter((test) => !test.skip && !test.drill && this.#reuses(test));
    this.#sharedSettle = settleFor(reusing.flatMap(stepsOf));
    this.#screenshotsLeft = harness.settings.project.config.test?.screenshots === false ? 0 : LIMITS.screenshotsPerRun;
  }

  /** Throws what stops the whole run: a server or browser that does not start, a log-in that has ended, Ctrl-C. */
  async run(test: NumberedTest, index: number): Promise<TestResult> {
    const harness = this.#harness;
    const worker = this.#workers[index] ?? new Worker();
    this.#workers[index] = worker;
    const scope = scopeOf(test);
    const written = test.url && resolveText(test.url.value, scope);
    // The first call needs the validator, which can load while the browser and the servers start.
    const [url] = await Promise.all([
      harness.resolveUrl(written, test.dir),
      harness.browser(),
      import('../../schema/validate.ts'),
    ]);
    const who = { worker: index, storageState: stateOf(test, scope) };
    const writes = writePolicyOf(test, harness, url);
    const context: TestContext = { harness, url, who, writes, scope, waitMs: this.#options.waitMs };

    let startedAt = performance.now();
    let checked = false;
    let outcome: TestOutcome;
    try {
      await harness.checkLogin(url, { ...who, writes });
      [checked, startedAt] = [true, performance.now()];
      outcome = await (test.drill
        ? this.#options.extensions.runDrill(test, context)
        : this.#steps(test, context, worker));
    } catch (error) {
      const problem = asProofError(error);
      if (!checked && !TRANSIENT_ERRORS.has(problem.code)) throw problem;
      outcome = { failure: failureOf(problem, test.location) };
    }
    const durationMs = Math.round(performance.now() - startedAt);
    // Ctrl-C closes the browser under the test, and what follows from that says nothing of the site.
    if (harness.signal?.aborted && statusOf(outcome.failure) === 'error') throw interruptedError();
    if (outcome.failure?.code === 'webmcp_tool_not_found' && who.storageState === undefined) {
      await harness.recheckLogin(url, { ...who, writes });
    }

    const { picture, documents, ...found } = outcome;
    const status = !found.failure && found.reason ? 'skipped' : statusOf(found.failure);
    const result: TestResult = {
      id: test.id,
      status,
      durationMs,
      url,
      steps: [],
      toolsOffered: [],
      toolsCalled: [],
      ...found,
    };
    if (picture && this.#screenshotsLeft-- > 0) result.screenshot = saveScreenshot(this.#runFile, test.id, picture);
    if (status === 'failed') result.invoke = invokeFor(test, result, written, context);
    if (documents && (documents.length || status === 'passed')) this.#addVerdicts(result, test.name, documents);
    return result;
  }

  #addVerdicts(result: TestResult, where: string, documents: ObservedDocument[]): void {
    const calls = result.steps.flatMap(({ call, phase }) => (call && phase !== 'teardown' ? [call] : []));
    const agents = judgeAgents(this.#options.profiles, { where, documents, calls, journey: true });
    const combined = combineVerdicts([...this.#verdicts, ...agents]);
    if (!sameJson(combined, this.#verdicts)) result.agents = agents;
    this.#verdicts = combined;
  }

  /** Closes the kept pages, so that nothing of them runs beside a serial test. */
  async closePages(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()));
  }

  #reuses(test: NumberedTest): boolean {
    // Its page could not load a second time.
    if (test.blockWrites === 'after-load') return false;
    // An eval file has no word for it, and its cases are many and short.
    return (test.isolation ?? this.#options.isolation ?? (test.replayed ? 'storage' : 'context')) === 'storage';
  }

  async #steps(test: NumberedTest, context: TestContext, worker: Worker): Promise<TestOutcome> {
    const reuse = this.#reuses(test);
    const place = context.url.replace(/[?#].*/, '');
    const wholeCatalog = !this.#listed.has(place);
    this.#listed.add(place);
    const page = await worker.page(context, reuse ? this.#sharedSettle : settleFor(stepsOf(test)), reuse);
    let outcome: TestOutcome | undefined;
    try {
      const options = { mutate: this.#options.mutate, screenshot: this.#screenshotsLeft > 0, wholeCatalog };
      outcome = await runStepsTest(page, test, context, options);
      return outcome;
    } finally {
      await worker.release(page, reuse && outcome !== undefined && !outcome.failure);
    }
  }
}

/** With a state for each worker, a further worker would share an account. */
function workerCount({ settings }: Harness, wanted: number | undefined): number {
  const states = settings.storageStates.length;
  return states > 1 ? Math.min(wanted ?? states, states) : (wanted ?? 1);
}

async function runTests(
  tests: NumberedTest[],
  harness: Harness,
  recorder: Recorder<TestResult>,
  options: PlannedOptions,
): Promise<void> {
  const suite = new SuiteRun(tests, harness, recorder.file, options);
  const record = (result: TestResult): void =>
    recorder.result(withPreviews(result, harness.settings.redactor), result.failure !== undefined);
  recorder.expect(tests.length, 'test');
  for (const { id, skip: reason } of tests) {
    if (reason) record({ id, status: 'skipped', reason, durationMs: 0, steps: [], toolsOffered: [], toolsCalled: [] });
  }
  for (const serial of [false, true]) {
    await inParallel(
      tests.filter((test) => !test.skip && Boolean(test.serial) === serial),
      serial ? 1 : workerCount(harness, options.workers),
      async (test, worker) => record(await suite.run(test, worker)),
      harness.signal,
    );
    await suite.closePages();
  }
}

/** `words` name files, folders or globs. If all `changed` files are among those suites, only they run. */
export async function prepareTests(
  harness: Harness,
  words: string[],
  given: SuiteOptions & { siteFlags: string[]; changed?: string[] },
): Promise<PreparedRun<TestResult>> {
  const { settings } = harness;
  const { workers, isolation, wait } = settings.project.config.test ?? {};
  const { changed = [], grep, shard, minNoticed, minCoverage, siteFlags } = given;
  const files = await findSuites(words, settings.project);
  const onlyChanged = changed.length > 0 && changed.every((file) => files.includes(file)) && !grep && !shard;
  const { tests, total, filtered } = await loadTests(onlyChanged ? changed : files, settings, given.extensions, given);
  if (given.agents?.length && !shard && tests.every(({ skip, drill }) => skip || drill)) {
    throw usageError('usage', '--agent judges tests with steps, and every selected test is a drill or is skipped.');
  }
  const options = {
    ...given,
    profiles: agentProfiles(settings.project.config.agents, given.agents),
    workers: given.workers ?? workers,
    isolation: given.isolation ?? isolation,
    waitMs: given.waitMs ?? wait,
    mutate: given.mutate || minNoticed !== undefined,
  };
  const plan: TestPlan = {
    tests: tests.map(({ id, name, location: { file, line }, replayed }) => ({ id, name, file, line, replayed })),
    total,
    filtered: filtered || (onlyChanged && changed.length < files.length) || undefined,
    siteFlags,
    mutate: options.mutate ? { minNoticed } : undefined,
    coverage:
      minCoverage === undefined
        ? undefined
        : { least: minCoverage, contractTools: await contractTools(settings.project.dir) },
  };
  return { kind: 'test', plan, shard, execute: (recorder) => runTests(tests, harness, recorder, options) };
}
