// The config's `loginCheck`.
import type { Page } from '../browser/types.ts';
import { type StepList, stepsAt } from '../config/steps.ts';
import { errorOf } from '../model/step-result.ts';
import type { OpenOptions } from './page-options.ts';
import type { Settings } from './settings.ts';
import { checkSteps, settleFor } from './steps/plan.ts';
import { runSteps } from './steps/run.ts';
import { stepOptions } from './steps/runner.ts';

/** Opens a page of its own for the steps. */
type Open = (options: OpenOptions) => Promise<Page>;

/** The config's steps under `key`, with their references checked. */
export function loginSteps({ project: { config, source } }: Settings, key: 'loginCheck'): StepList | undefined {
  if (!config[key] || !source) return undefined;
  const list = stepsAt(source.document, [key], config[key]);
  checkSteps(list);
  return list;
}

/** Throws `not_logged_in` (exit 3) if the steps fail, so that an expired log-in never looks like a broken tool. */
export async function runLoginCheck(settings: Settings, url: string, open: Open): Promise<void> {
  const list = loginSteps(settings, 'loginCheck');
  if (!list) return;
  const others = ['Save a fresh storage state with "webmcp-proof login", and pass it with --storage-state.'];
  const page = await open({
    settle: settleFor(list.steps),
    onBlocked({ method, url: to }) {
      others[1] ??= `The page's ${method} ${to} was blocked. If the log-in needs it, list it under "reads" in the config.`;
    },
  });
  try {
    const { failure } = await runSteps(page, list, stepOptions(settings, url));
    if (!failure) return;
    if (failure.kind === 'environment' || failure.kind === 'invalid')
      throw errorOf(failure, 'The log-in check could not run: ');
    throw errorOf({ ...failure, kind: 'environment', code: 'not_logged_in', others }, 'The log-in check failed: ');
  } finally {
    await page.close();
  }
}
