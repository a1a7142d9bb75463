// What the HTTP status of a page load means.
import type { Page } from '../browser/types.ts';
import { checkError, EXIT, environmentError, type ProofError } from '../util/errors.ts';

/** Statuses that come from a gateway, a rate limit or missing credentials, and say nothing about the site's tools. */
const NOT_READY = new Set([401, 403, 407, 408, 429, 502, 503, 504]);

/** Which error pages are an error: all, only those of a site that is not ready (exit 3), or none. */
export type RejectStatus = 'all' | 'not-ready' | 'none';

/** An error page that offers tools is no error, since some hosts serve every route of a single-page app with 404. */
async function statusError(page: Page): Promise<ProofError | undefined> {
  const status = page.status();
  if (status === null || status < 400 || (await page.listTools()).length) return undefined;
  const fact = `${page.url()} answered ${status}.`;
  if (!NOT_READY.has(status)) return checkError('http_error', `${fact} Check the URL and the server's log.`);
  const advice = status <= 407 ? 'Check storageState, headers and basicAuth.' : 'Try again once the site is up.';
  return environmentError('site_not_ready', `${fact} ${advice}`);
}

/** Throws if the last page load ended on an error page. */
export async function requireLoaded(page: Page, reject: RejectStatus = 'all'): Promise<void> {
  const error = reject === 'none' ? undefined : await statusError(page);
  if (error && (reject === 'all' || error.exitCode === EXIT.environment)) throw error;
}

export async function loadPage(page: Page, url: string, reject?: RejectStatus): Promise<void> {
  await page.goto(url);
  await requireLoaded(page, reject);
}
