import type { Settings } from '../../runtime/settings.ts';
import { asProofError } from '../../util/errors.ts';
import { findSuites } from './find.ts';
import { readTests } from './load.ts';
import type { SuiteExtensions } from './types.ts';

/** The tools that a test of the project's suites calls in its own steps. Setup steps and drills do not test an answer. */
export async function toolsInSuites(settings: Settings, extensions: SuiteExtensions): Promise<Set<string>> {
  const files = await findSuites([], settings.project).catch((error) => {
    if (asProofError(error).code !== 'no_tests') throw error;
    return [];
  });
  const steps = (await readTests(files, settings, extensions)).flatMap((test) => test.steps.steps);
  return new Set(steps.map(({ call }) => call).filter((name) => typeof name === 'string'));
}
