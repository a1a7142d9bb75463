import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { loadSuiteRunner, loadWatcher, type RunOptions } from '../features/suite/index.ts';
import { flagWords, siteFlags } from '../runtime/site-flags.ts';
import { asProofError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { listOf } from '../util/text.ts';
import type { Outcome } from './operation.ts';
import type { ReportOptions } from './reports.ts';
import { performRun, type RunOutcome } from './run.ts';
import { suiteExtensions } from './suite-extensions.ts';

export type TestOptions = ReportOptions & RunOptions;

/** Runs the suites and eval files that `files` name as paths, folders or globs; without any, those of the config. */
export async function runSuites(
  files: string[],
  options: TestOptions & { changed?: string[] } = {},
): Promise<RunOutcome> {
  const [{ prepareTests }, extensions] = await Promise.all([loadSuiteRunner(), suiteExtensions()]);
  const { url, isolation, waitMs } = options;
  const flags = [...flagWords({ url, isolation, wait: waitMs }), ...siteFlags(options)];
  return performRun(options, (harness) => prepareTests(harness, files, { ...options, extensions, siteFlags: flags }));
}

/** Runs them again after each change, until `signal` aborts. An invalid file ends only its own run. */
export async function* watchSuites(
  files: string[],
  options: TestOptions & { signal: AbortSignal },
): AsyncIterable<Outcome> {
  const { url, config, signal, log } = options;
  const named = [...files, url, config && dirname(resolve(config))].filter((path) => path !== undefined);
  const watcher = await (await loadWatcher()).Watcher.start(process.cwd(), named.filter(existsSync));
  try {
    for (let changed: string[] | undefined = []; changed; changed = await watcher.next(signal)) {
      if (changed.length) log?.(`\nChanged: ${listOf(changed.map(displayPath), 5)}\n`);
      const outcome = await runSuites(files, { ...options, changed }).catch((error) => ({
        data: null,
        problem: asProofError(error),
      }));
      yield outcome;
      watcher.ignore(outcome.data?.reports.map(({ file }) => file) ?? []);
      if (!signal.aborted) log?.('\nWaiting for changes. Ctrl-C ends it.');
    }
  } finally {
    await watcher.close();
  }
}
