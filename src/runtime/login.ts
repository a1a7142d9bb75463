// The config's `login` and `loginCheck` steps.
import type { Page } from '../browser/types.ts';
import type { StepList } from '../config/steps.ts';
import type { StorageState } from '../config/storage-state.ts';
import { errorOf, type Failure } from '../model/step-result.ts';
import { environmentError, type ProofError } from '../util/errors.ts';
import type { OpenOptions } from './page-options.ts';
import type { Settings } from './settings.ts';
import { checkSteps, configSteps, settleFor } from './steps/plan.ts';
import { runSteps } from './steps/run.ts';
import { stepOptions } from './steps/runner.ts';

/** Opens a page of its own for the steps. */
type Open = (options: OpenOptions) => Promise<Page>;

/** The config's steps under `key`, with their references checked. */
export function loginSteps({ project }: Settings, key: 'login' | 'loginCheck'): StepList {
  const list = configSteps(project, [key], project.config[key]);
  checkSteps(list, key === 'login' ? ['worker'] : []);
  return list;
}

/** A step that fails says nothing about the site's tools, so it is exit 3. */
function loginError(what: string, failure: Failure, code: string, others: string[]): ProofError {
  if (failure.kind === 'environment' || failure.kind === 'invalid') return errorOf(failure, `${what} could not run: `);
  return errorOf({ ...failure, kind: 'environment', code, others }, `${what} failed: `);
}

/** Logs in as the worker with that index, and gives the state that this left. Throws `login_failed`. */
export async function runLogin(settings: Settings, url: string, worker: number, open: Open): Promise<StorageState> {
  const list = loginSteps(settings, 'login');
  const page = await open({ settle: 'all' });
  try {
    const { failure } = await runSteps(page, list, { ...stepOptions(settings, url), scope: { worker: worker + 1 } });
    if (failure) throw loginError('The log-in', failure, 'login_failed', []);
    const state = await page.storageState({ indexedDB: true });
    if (state.cookies.length || state.origins.length) return state;
    throw environmentError(
      'login_failed',
      "The config's login steps passed, but the site stored no cookie and nothing in storage. " +
        'Check the credentials, and end the steps with an expect that holds only once the user is logged in.',
    );
  } finally {
    await page.close();
  }
}

/** Throws `not_logged_in` if the steps fail, so that an expired log-in never looks like a broken tool. */
export async function runLoginCheck(settings: Settings, url: string, open: Open): Promise<void> {
  const list = loginSteps(settings, 'loginCheck');
  const advice = [
    settings.logsIn
      ? "Check the config's login steps and their credentials. They run only for the site at the base URL."
      : 'Save a fresh storage state with "webmcp-proof login", and pass it with --storage-state.',
  ];
  const page = await open({
    settle: settleFor(list.steps),
    onBlocked({ method, url: to }) {
      advice[1] ??= `The page's ${method} ${to} was blocked. If the log-in needs it, list it under "reads" in the config.`;
    },
  });
  try {
    const { failure } = await runSteps(page, list, stepOptions(settings, url));
    if (failure) throw loginError('The log-in check', failure, 'not_logged_in', advice);
  } finally {
    await page.close();
  }
}
