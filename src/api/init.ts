import { loadPageChecker } from '../features/check/index.ts';
import {
  finishProject,
  type InitOptions,
  type InitResult,
  initText,
  loadInit,
  type SuiteRun,
} from '../features/init/index.ts';
import { loadCalledTools, mutationsOf, type TestRun, testsOf } from '../features/suite/index.ts';
import { openRun } from '../report/views.ts';
import { withHarness } from '../runtime/harness.ts';
import { loadSettings } from '../runtime/settings.ts';
import { asProofError, EXIT, interruptedError } from '../util/errors.ts';
import { DEFAULTS } from '../util/limits.ts';
import { check } from './check.ts';
import type { CommonOptions, Outcome } from './operation.ts';
import { suiteExtensions } from './suite-extensions.ts';
import { runSuites, type TestOptions } from './test.ts';

export interface InitProjectOptions
  extends CommonOptions,
    Pick<InitOptions, 'allTools' | 'allowLoadWrites' | 'waitMs' | 'maxPages'> {
  /** Writes only tests, and only for the tools that no suite calls. */
  add?: boolean;
}

/** Runs the new suite as the user will, from the files that were written. A text says why it could not run. */
async function runNewSuite(file: string, options: TestOptions): Promise<SuiteRun | string> {
  try {
    const { runFile, problem } = await runSuites([file], {
      ...options,
      command: ['test', file, '--mutate'],
      mutate: true,
    });
    const tests = testsOf((await openRun(runFile)) as unknown as TestRun);
    if (problem && tests.some(({ failure }) => failure?.kind === 'environment')) return problem.message;
    const { noticed, unnoticed, share } = mutationsOf(tests);
    return {
      failures: tests.map(({ failure }) => failure),
      mutations: { noticed, unnoticed: unnoticed.length, share },
    };
  } catch (error) {
    if (asProofError(error).exitCode !== EXIT.usage) throw error;
    return asProofError(error).message;
  }
}

/** Explores the site from these pages, writes the files of a project that tests it, and runs the new tests. */
export async function initProject(urls: string[], options: InitProjectOptions = {}): Promise<Outcome<InitResult>> {
  const { add, allTools, allowLoadWrites, waitMs, maxPages, log, style, echo, ...shared } = options;
  const { signal } = shared;
  const settings = await loadSettings(options, options.redactor);
  const probing = { allTools: allTools || settings.allowWrites, allowLoadWrites, waitMs, maxPages };
  const [{ draftProject }, { checkPage }] = await Promise.all([loadInit(), loadPageChecker()]);
  const tested = add ? await (await loadCalledTools()).toolsInSuites(settings, await suiteExtensions()) : undefined;
  const draft = await withHarness(settings, signal, (harness) =>
    draftProject(harness, urls, {
      ...probing,
      tested,
      log,
      async countErrors(page, start) {
        const { findings } = await checkPage(harness, page, start, { ...probing, seed: 1 });
        return findings.filter(({ severity }) => severity === 'error').length;
      },
    }),
  );

  const quiet = { ...shared, failOnSkip: false };
  if (draft.baseline) {
    log?.('Writing the baseline…');
    await check(draft.baseline.urls, {
      ...quiet,
      ...probing,
      progress: undefined,
      crawl: true,
      baseline: draft.baseline.path,
      updateBaseline: true,
    });
  }
  if (draft.suite) log?.('Running the new tests…');
  // The tools came in time while the tests were recorded, so a busy machine must not get a test skipped.
  const patientMs = Math.max(waitMs ?? 0, DEFAULTS.timeoutMs);
  const run = draft.suite && (await runNewSuite(draft.suite.path, { ...quiet, waitMs: patientMs }));
  if (signal?.aborted) throw interruptedError();
  const data = settings.redactor.value(finishProject(draft, run));
  return { data, text: style && initText(data, style) };
}
