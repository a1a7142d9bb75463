import { loadTests, planOf } from '../../src/features/suite/load.ts';
import { testsOf } from '../../src/features/suite/result.ts';
import { runTests } from '../../src/features/suite/run.ts';
import { runData, runProblem } from '../../src/report/views.ts';
import { Harness } from '../../src/runtime/harness.ts';
import { RunWriter, readRun } from '../../src/runtime/run-file.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { Redactor } from '../../src/semantics/redact.ts';
import { project } from '../support/project.ts';

/** Reads a suite with a config beside it, as `test` does before any browser starts. */
export async function loadSuite(suite: string, { config = {}, files = {}, url = undefined, ...choice } = {}) {
  const folder = project({ 'a.webmcp.yaml': suite, 'config.json': config, ...files });
  const settings = await loadSettings({ config: folder.path('config.json'), url }, new Redactor());
  return { folder, settings, ...(await loadTests([folder.path('a.webmcp.yaml')], settings, choice)) };
}

/** Runs a suite in this process, which is quicker than the CLI. */
export async function runSuite(suite: string, { workers, isolation, waitMs, mutate, ...rest } = {}) {
  const { folder, settings, ...selection } = await loadSuite(suite, rest);
  const plan = { ...planOf(selection), siteFlags: [], mutate: mutate && {} };
  const writer = new RunWriter(folder.dir, { kind: 'test', command: [], plan }, settings.redactor);
  const harness = new Harness(settings);
  try {
    await runTests(selection.tests, harness, writer, { workers, isolation, waitMs, mutate });
  } finally {
    await harness.close();
  }
  const run = await readRun(writer.file);
  const tests = testsOf(run);
  const outcomes = tests.map(({ status, failure }) => failure?.code ?? status);
  return { run, tests, outcomes, data: runData(run), problem: runProblem(run), folder };
}

/** A suite's text with `count` tests of these steps. */
export function repeated(count: number, steps: string, more = '') {
  return Array.from({ length: count }, (_, at) => `  - { name: t${at}, ${more} steps: [${steps}] }\n`).join('');
}
