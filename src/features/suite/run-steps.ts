// One test's steps on one page, from the page load to the teardown.

import type { Page } from '../../browser/types.ts';
import type { SuiteTest } from '../../config/suite-test.ts';
import type { Tool } from '../../model/records.ts';
import { type Failure, failureOf } from '../../model/step-result.ts';
import { loadPage } from '../../runtime/load.ts';
import { drainsFor } from '../../runtime/steps/late-writes.ts';
import { StepRunner } from '../../runtime/steps/runner.ts';
import { applyWritePolicy } from '../../runtime/write-policy.ts';
import { ignore, TIMED_OUT, within } from '../../util/async.ts';
import { asProofError } from '../../util/errors.ts';
import { Journey } from './journey.ts';
import type { TestContext, TestOutcome } from './types.ts';

/** A page that is stuck in a script gives no screenshot. */
const SCREENSHOT_MS = 3_000;

interface StepsOptions {
  mutate?: boolean;
  screenshot: boolean;
  /** Waits for tools that are still registering, so that the summary knows them. */
  wholeCatalog: boolean;
}

/** An eval's case may leave input to the model, and has no `validate` key. */
function withReplayAdvice({ replayed }: { replayed?: boolean }, failure: Failure | undefined): Failure | undefined {
  if (!replayed || failure?.code !== 'webmcp_invalid_input') return failure;
  const [problem] = failure.message.split('\n');
  return { ...failure, message: `${problem}\nA replay has no model to fill in the input. Give this call a sample.` };
}

function inPhase(phase: string, failure: Failure | undefined): Failure | undefined {
  return failure && { ...failure, message: `In ${phase}: ${failure.message}` };
}

async function open(page: Page, test: SuiteTest, url: string): Promise<Failure | undefined> {
  try {
    await loadPage(page, url);
    if (test.blockWrites === 'after-load') {
      await page.listTools();
      await applyWritePolicy(page, 'block');
    }
    return undefined;
  } catch (error) {
    return failureOf(asProofError(error), test.url?.locate([]) ?? test.location);
  }
}

async function screenshotOf(page: Page): Promise<Buffer | undefined> {
  const picture = await within(SCREENSHOT_MS, page.screenshot()).catch(ignore);
  return picture === TIMED_OUT ? undefined : picture;
}

export async function runStepsTest(
  page: Page,
  test: SuiteTest,
  { harness, url, scope, waitMs, writes }: TestContext,
  options: StepsOptions,
): Promise<TestOutcome> {
  const { timeoutMs, redactor, project } = harness.settings;
  const offered = new Map<string, Tool>();
  const note = (tools: Tool[] = []): void => {
    for (const tool of tools) offered.set(tool.name, tool);
  };
  const stopNoting = page.events.on((event) => event.type === 'catalog' && note(event.tools));
  const drains = drainsFor(test);
  const { guardWrites } = harness.settings;
  // With `blockWrites`, a blocked write is what the test asked for, and only the guard stops its `request` steps.
  const blocking =
    test.replayed || (guardWrites && !test.blockWrites)
      ? ({ writes, blockedWrite: 'stop' } as const)
      : ({ writes: guardWrites ? harness.writePolicy(url) : 'allow', blockedWrite: 'accept' } as const);
  const journey = new Journey(page);
  const afterStep = (): void => journey.list();
  const runner = new StepRunner(page, {
    afterStep,
    drains,
    scope,
    baseUrl: url,
    timeoutMs,
    waitMs,
    redactor,
    ...blocking,
  });
  const outcome: TestOutcome = {};
  try {
    const loadFailure = await open(page, test, url);
    note(page.tools());
    let failure =
      loadFailure ??
      inPhase('setup', test.setup && (await runner.run(test.setup, 'setup'))) ??
      withReplayAdvice(test, await runner.run(test.steps)) ??
      (await runner.finish());
    // Faults and dialog answers of the test must not affect its teardown.
    runner.dispose();
    // A suite that the guard stopped is an error: a model would read a skip as a pass.
    if (failure?.code === 'write_blocked' && test.replayed) [outcome.reason, failure] = [failure.message, undefined];
    if (failure && options.screenshot && page.alive) outcome.picture = await screenshotOf(page);
    if (!failure && options.wholeCatalog && page.tools().length) note(await page.listTools().catch(ignore));
    journey.stop();
    if (test.teardown && !loadFailure && page.alive) {
      const teardownFailure = inPhase(
        'teardown',
        (await runner.run(test.teardown, 'teardown')) ?? (await runner.finish()),
      );
      if (teardownFailure && teardownFailure.code !== 'write_blocked') {
        failure = failure
          ? { ...failure, others: [...(failure.others ?? []), teardownFailure.message] }
          : teardownFailure;
      }
    }
    // What the drain does to the catalog is not what the test saw.
    stopNoting();
    outcome.failure = await runner.judgeLateWrites(failure);
    if (outcome.failure && !failure && options.screenshot && page.alive) outcome.picture = await screenshotOf(page);
  } finally {
    runner.dispose();
    stopNoting();
    journey.stop();
  }
  if (options.mutate && !outcome.failure && !outcome.reason) {
    const { mutate } = await import('./mutate/judge.ts');
    outcome.mutations = mutate(runner.trace, { scope, redactor, tools: offered, refusals: project.config.refusal });
  }
  const steps = runner.trace.map(({ result }) => result);
  const toolsCalled = [...new Set(steps.flatMap(({ call }) => call?.toolName ?? []))];
  return { ...outcome, steps, toolsOffered: [...offered.keys()], toolsCalled, documents: journey.documents };
}
