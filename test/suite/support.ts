import { suiteExtensions } from '../../src/api/suite-extensions.ts';
import { runSuites } from '../../src/api/test.ts';
import { loadTests } from '../../src/features/suite/load.ts';
import { testsOf } from '../../src/features/suite/result.ts';
import { openRun } from '../../src/report/views.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { project } from '../support/project.ts';

const projectWith = (suite: string, config, files) =>
  project({ 'a.webmcp.yaml': suite, 'config.json': config, ...files });

/** Reads a suite with a config beside it, as `test` does before any browser starts. */
export async function loadSuite(suite: string, { config = {}, files = {}, url = undefined, ...choice } = {}) {
  const folder = projectWith(suite, config, files);
  const settings = await loadSettings({ config: folder.path('config.json'), url });
  return {
    folder,
    settings,
    ...(await loadTests([folder.path('a.webmcp.yaml')], settings, await suiteExtensions(), choice)),
  };
}

/** Runs a suite in this process, which is quicker than the CLI. */
export async function runSuite(suite: string, { config = {}, files = {}, ...options } = {}) {
  const folder = projectWith(suite, config, files);
  const { runFile, data, problem } = await runSuites([folder.path('a.webmcp.yaml')], {
    ...options,
    config: folder.path('config.json'),
  });
  const run = await openRun(runFile);
  const tests = testsOf(run);
  const outcomes = tests.map(({ status, failure }) => failure?.code ?? status);
  return { run, tests, outcomes, data, problem, folder };
}

/** A suite's text with `count` tests of these steps. */
export function repeated(count: number, steps: string, more = '') {
  return Array.from({ length: count }, (_, at) => `  - { name: t${at}, ${more} steps: [${steps}] }\n`).join('');
}
