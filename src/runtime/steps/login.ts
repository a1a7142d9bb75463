import { type StepList, stepsAt } from '../../config/steps.ts';
import { errorOf } from '../../model/step-result.ts';
import type { Harness, OpenOptions } from '../harness.ts';
import type { Settings } from '../settings.ts';
import { checkSteps, settleFor } from './plan.ts';
import { runSteps } from './run.ts';

/** The config's `loginCheck`, with its references checked, or undefined. */
export function loginSteps({ project: { config, source } }: Settings): StepList | undefined {
  if (!config.loginCheck || !source) return undefined;
  const list = stepsAt(source.document, ['loginCheck'], config.loginCheck);
  checkSteps(list);
  return list;
}

/**
 * Runs the config's `loginCheck`, if it has one, on a page of its own at `url`. Throws `not_logged_in` (exit 3), so
 * that an expired log-in never looks like a missing tool.
 */
export async function checkLogin(
  harness: Harness,
  url: string,
  who: Pick<OpenOptions, 'worker' | 'storageState'> = {},
): Promise<void> {
  const list = loginSteps(harness.settings);
  if (!list) return;
  const page = await harness.openPage(url, { ...who, settle: settleFor(list.steps) });
  try {
    const { timeoutMs, redactor, project } = harness.settings;
    // The page may have been sent on to a log-in host, where the check's own URLs do not belong.
    const { failure } = await runSteps(page, list, {
      timeoutMs,
      redactor,
      waitMs: project.config.test?.wait,
      baseUrl: url,
    });
    if (!failure) return;
    if (failure.kind === 'environment' || failure.kind === 'invalid')
      throw errorOf(failure, 'The log-in check could not run: ');
    const others = ['Save a fresh storage state with "webmcp-proof login", and pass it with --storage-state.'];
    throw errorOf({ ...failure, kind: 'environment', code: 'not_logged_in', others }, 'The log-in check failed: ');
  } finally {
    await page.close();
  }
}
