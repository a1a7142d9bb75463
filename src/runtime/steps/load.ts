import type { Page } from '../../browser/types.ts';
import { TIMED_OUT, within } from '../../util/async.ts';
import { checkError, environmentError, usageError } from '../../util/errors.ts';
import { duration, show } from '../../util/text.ts';
import type { Observation, StepContext } from './types.ts';

/** Statuses that speak of the way to a site, or of who asks, rather than of the site. */
const NOT_READY = new Set([401, 403, 407, 408, 429, 502, 503, 504]);

/**
 * Throws if a page load ended on an error page. One that offers tools is let through, since some hosts serve every
 * route of a single-page app with 404.
 */
export async function requireLoaded(page: Page, status: number | null): Promise<void> {
  if (status === null || status < 400 || (await page.listTools()).length) return;
  const fact = `${page.url()} answered ${status}.`;
  if (!NOT_READY.has(status)) throw checkError('http_error', `${fact} Check the URL and the server's log.`);
  const advice = status <= 407 ? 'Check storageState, headers and basicAuth.' : 'Try again once the site is up.';
  throw environmentError('site_not_ready', `${fact} ${advice}`);
}

/** A step's URL, read like a link on the page where the steps began. */
export function linkedUrl(written: string, { baseUrl }: StepContext): string {
  if (URL.canParse(written, baseUrl)) return new URL(written, baseUrl).href;
  throw usageError(
    'invalid_url',
    `${show(written)} is not a valid URL. Write it like /orders or http://localhost:3000/.`,
  );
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
    if (loaded === TIMED_OUT) {
      throw checkError('step_timed_out', `The page did not load within ${duration(context.loadMs)}.`);
    }
    status = loaded.status;
  });
  if (!expectsStatus) await requireLoaded(context.page, status);
  return { effects, response: expectsStatus && status !== null ? { status } : undefined };
}
