// Runs the tests of one run, and writes each result as it ends.

import type { Step } from '../../config/steps.ts';
import { resolveText } from '../../model/references.ts';
import { failureOf } from '../../model/step-result.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { RunWriter } from '../../runtime/run-file.ts';
import { settleFor } from '../../runtime/steps/plan.ts';
import { inParallel } from '../../util/async.ts';
import { asProofError, interruptedError, type ProofError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import { runDrillTest } from './drill.ts';
import { scopeOf, stateOf } from './load.ts';
import { invokeFor } from './repeat.ts';
import { statusOf, type TestResult } from './result.ts';
import { runStepsTest } from './run-steps.ts';
import { saveScreenshot, withPreviews } from './store.ts';
import type { NumberedTest, RunOptions, TestContext, TestOutcome } from './types.ts';
import { Worker } from './worker.ts';

/** What goes wrong for one test only, even while its log-in is checked. */
const PASSING_TROUBLE = new Set(['browser_crashed', 'page_crashed']);

const stepsOf = ({ setup, steps, teardown }: NumberedTest): Step[] =>
  [setup, steps, teardown].flatMap((list) => list?.steps ?? []);

class SuiteRun {
  readonly #harness: Harness;
  readonly #writer: RunWriter<TestResult>;
  readonly #options: RunOptions;
  readonly #workers: Worker[] = [];
  readonly #listed = new Set<string>();
  /** A reused page keeps its way of waiting, so it is the most careful that any of its tests needs. */
  readonly #sharedSettle: 'all' | 'own';
  #screenshotsLeft: number;

  constructor(tests: NumberedTest[], harness: Harness, writer: RunWriter<TestResult>, options: RunOptions) {
    this.#harness = harness;
    this.#writer = writer;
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
    this.#writer.browser(harness.browserInfo);
    const who = { worker: index, storageState: stateOf(test, scope) };
    const writes = test.replayed || test.drill ? harness.writePolicy(url) : 'allow';
    const context: TestContext = { harness, url, who, writes, scope, waitMs: this.#options.waitMs };

    let startedAt = performance.now();
    let checked = false;
    let outcome: TestOutcome;
    try {
      await harness.checkLogin(url, { ...who, writes });
      [checked, startedAt] = [true, performance.now()];
      outcome = await (test.drill
        ? runDrillTest({ ...test, drill: test.drill }, context)
        : this.#steps(test, context, worker));
    } catch (error) {
      const problem = asProofError(error);
      if (!checked && !PASSING_TROUBLE.has(problem.code)) throw problem;
      if (problem.cause && process.env.WEBMCP_PROOF_DEBUG) console.error(problem.cause);
      outcome = { failure: failureOf(problem, test.location) };
    }
    const durationMs = Math.round(performance.now() - startedAt);
    // Ctrl-C closes the browser under the test, and what follows from that says nothing of the site.
    if (harness.signal?.aborted && statusOf(outcome.failure) === 'error') throw interruptedError();
    if (outcome.failure?.code === 'webmcp_tool_not_found' && who.storageState === undefined) {
      await harness.recheckLogin(url, { ...who, writes });
    }

    const { picture, ...found } = outcome;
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
    if (picture && this.#screenshotsLeft-- > 0) result.screenshot = saveScreenshot(this.#writer.file, test.id, picture);
    if (status === 'failed') result.invoke = invokeFor(test, result, written, context);
    return result;
  }

  /** Closes the kept pages, so that nothing of them runs beside a serial test. */
  async rest(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()));
  }

  #reuses(test: NumberedTest): boolean {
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

/** Runs the tests and ends the run file. It throws only if that file cannot be written. */
export async function runTests(
  tests: NumberedTest[],
  harness: Harness,
  writer: RunWriter<TestResult>,
  given: RunOptions = {},
  onResult: (result: TestResult) => void = () => {},
): Promise<void> {
  const { redactor, project } = harness.settings;
  const configured = project.config.test ?? {};
  const options = {
    ...given,
    isolation: given.isolation ?? configured.isolation,
    waitMs: given.waitMs ?? configured.wait,
  };
  const suite = new SuiteRun(tests, harness, writer, options);
  const keep = (result: TestResult): void => {
    writer.result(withPreviews(result, redactor));
    onResult(result);
  };
  const run = async (test: NumberedTest, worker: number): Promise<void> => keep(await suite.run(test, worker));
  const running = tests.filter(({ skip }) => !skip);
  let stoppedBy: ProofError | undefined;
  try {
    for (const { id, skip: reason } of tests) {
      if (reason) keep({ id, status: 'skipped', reason, durationMs: 0, steps: [], toolsOffered: [], toolsCalled: [] });
    }
    const workers = workerCount(harness, given.workers ?? configured.workers);
    await inParallel(
      running.filter(({ serial }) => !serial),
      workers,
      run,
      harness.signal,
    );
    await suite.rest();
    await inParallel(
      running.filter(({ serial }) => serial),
      1,
      run,
      harness.signal,
    );
    await suite.rest();
  } catch (error) {
    stoppedBy = asProofError(error);
  }
  writer.end(harness.signal?.aborted ? interruptedError() : stoppedBy);
}
