import { TIMED_OUT, within } from '../../util/async.ts';
import { checkError, type ProofError, usageError } from '../../util/errors.ts';
import { duration, show } from '../../util/text.ts';
import { requireLoaded } from '../load.ts';
import type { Observation, StepContext } from './types.ts';

/** A step's URL, resolved like a link on the page where the steps began. */
export function linkedUrl(written: string, baseUrl: string): string {
  if (URL.canParse(written, baseUrl)) return new URL(written, baseUrl).href;
  throw usageError(
    'invalid_url',
    `${show(written)} is not a valid URL. Write it like /orders or http://localhost:3000/.`,
  );
}

const loadTimeout = (ms: number): ProofError =>
  checkError('step_timed_out', `The page did not load within ${duration(ms)}.`);

/** Waits for a page load that a step has started, so that the next step does not meet the old document. */
export async function followNavigation({ page, loadMs }: StepContext): Promise<void> {
  if (!(await page.waitForNavigation(loadMs))) throw loadTimeout(loadMs);
}

/** Runs a navigation as a step. Where the step expects a status, that is judged instead of `requireLoaded`. */
export async function load(
  navigate: () => Promise<{ status: number | null }>,
  expectsStatus: boolean,
  context: StepContext,
): Promise<Partial<Observation>> {
  let status = null as number | null;
  const effects = await context.act(async () => {
    const loaded = await within(context.loadMs, navigate());
    if (loaded === TIMED_OUT) throw loadTimeout(context.loadMs);
    status = loaded.status;
  });
  if (!expectsStatus) await requireLoaded(context.page);
  return { effects, response: expectsStatus && status !== null ? { status } : undefined };
}
