// Would a page's tools reach an agent in a browser without our flag? The flag hides a bad origin-trial token.
import type { OriginTrialToken } from '../browser/types.ts';
import { failed, type HealthCheck } from '../model/health-check.ts';
import type { Tool } from '../model/records.ts';
import { isLoopback, originOf } from '../model/routes.ts';
import { checkError } from '../util/errors.ts';
import { listOf, plural } from '../util/text.ts';
import { Harness } from './harness.ts';
import type { WritePolicy } from './write-policy.ts';

export interface OriginTrial {
  status: 'valid' | 'missing' | 'expired' | 'wrong_origin' | 'invalid';
  /** Chromium's own word for it. */
  tokenStatus?: string;
  origin?: string;
  expiresAt?: string;
  /** Below zero once it has expired. */
  daysLeft?: number;
}

const DAY_MS = 86_400_000;
const RENEW_DAYS = 14;
const STATUSES: Record<string, OriginTrial['status']> = {
  Success: 'valid',
  Expired: 'expired',
  WrongOrigin: 'wrong_origin',
};

/** The best of a page's WebMCP tokens. One that cannot be read may have been meant for WebMCP, so it counts. */
function judgeTokens(tokens: readonly OriginTrialToken[]): OriginTrial {
  const rank = ({ status }: OriginTrialToken): number => ['WrongOrigin', 'Expired', 'Success'].indexOf(status);
  const [best] = tokens
    .filter(({ trial }) => (trial ?? 'WebMCP') === 'WebMCP')
    .sort((a, b) => rank(b) - rank(a) || Date.parse(b.expiresAt ?? '') - Date.parse(a.expiresAt ?? ''));
  if (!best) return { status: 'missing' };
  const { status, origin, expiresAt } = best;
  const daysLeft = expiresAt ? Math.floor((Date.parse(expiresAt) - Date.now()) / DAY_MS) : undefined;
  return { status: STATUSES[status] ?? 'invalid', tokenStatus: status, origin, expiresAt, daysLeft };
}

function tokenCheck(trial: OriginTrial, url: string, worksWithout: boolean): HealthCheck {
  const name = 'origin trial';
  const { status, origin, expiresAt, daysLeft = 0, tokenStatus } = trial;
  const day = expiresAt?.slice(0, 10);
  if (status === 'valid') {
    const message = `The origin-trial token is valid until ${day}: ${plural(Math.max(0, daysLeft), 'day')} left.`;
    return daysLeft < RENEW_DAYS
      ? { name, status: 'warning', message: `${message} Renew it.` }
      : { name, status: 'ok', message };
  }
  const fact = {
    missing: 'The origin-trial token is missing.',
    expired: `The origin-trial token expired on ${day}.`,
    wrong_origin: `The origin-trial token has the wrong origin: it is for ${origin}, not ${originOf(url)}.`,
    invalid: `The origin-trial token is invalid (${tokenStatus}).`,
  }[status];
  if (worksWithout)
    return { name, status: 'warning', message: `${fact} This browser has WebMCP without one; others may not.` };
  const local =
    status === 'missing' && isLoopback(url)
      ? ' That is usual on your own machine: run doctor on the deployed URL.'
      : '';
  const fix =
    'Get a WebMCP token for this origin, and send it in an Origin-Trial header or a <meta http-equiv="origin-trial">.';
  return failed(
    name,
    checkError(`origin_trial_${status}`, `${fact} A visitor's browser offers no tools without it. ${fix}${local}`),
  );
}

/** Every way of turning WebMCP on, taken out of the user's own launch arguments. */
function withoutWebMcp(args: readonly string[]): string[] {
  return args
    .filter((arg) => arg !== '--enable-experimental-web-platform-features')
    .map((arg) => (/^--enable-(blink-)?features=/.test(arg) ? arg.replace(/(?<=[=,])WebMCP\w*,?/g, '') : arg));
}

/** `offered` are the tools that the page has with the flag. */
export async function visit(
  harness: Harness,
  url: string,
  offered: readonly Tool[],
  writes: WritePolicy = 'allow',
): Promise<{ checks: HealthCheck[]; originTrial: OriginTrial }> {
  const { settings, signal } = harness;
  const browser = {
    ...settings.browser,
    webmcp: false,
    legacyApi: false,
    args: withoutWebMcp(settings.browser.args ?? []),
  };
  const visitor = new Harness({ ...settings, browser }, signal);
  try {
    // The login steps may need WebMCP, so the visitor takes their result.
    const storageState = (await harness.storageState(url)) ?? null;
    const page = await visitor.openPage(url, { storageState, writes, rejectStatus: 'none' });
    // A script may add the token late, so the page gets its time even if the API is not there yet.
    await page.settled();
    const { api } = await page.support();
    const originTrial = judgeTokens(await page.originTrialTokens());
    const checks = [tokenCheck(originTrial, url, api && !browser.cdp)];
    const name = 'visitor';
    if (browser.cdp) checks.push({ name, status: 'not_tested', message: 'an attached browser keeps its own flags' });
    else if (api && offered.length) {
      const seen = new Set((await page.listTools()).map((tool) => tool.name));
      const lost = offered.filter(({ name }) => !seen.has(name));
      const fix = lost.every(({ legacyApi }) => legacyApi)
        ? 'Only --legacy-api made them appear. Register them on document.modelContext.'
        : 'Check that the token comes before the script that registers them.';
      const message = `Without the flag the page lacks ${listOf(lost.map(({ name }) => name))}. ${fix}`;
      checks.push(
        lost.length
          ? failed(name, checkError('tools_need_flag', message))
          : { name, status: 'ok', message: `${plural(seen.size, 'tool')} without the flag` },
      );
    } else if (!api && originTrial.status === 'valid') {
      checks.push(
        failed(name, checkError('tools_need_flag', 'Despite its token, the page has no WebMCP without the flag.')),
      );
    }
    return { checks, originTrial };
  } finally {
    await visitor.close();
  }
}
