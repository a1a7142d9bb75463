// Restores, reads and clears a context's cookies and storage.
import type { Protocol } from 'devtools-protocol';
import type { Cookie, StorageState } from '../../config/storage-state.ts';
import { messageOf, usageError } from '../../util/errors.ts';
import { listOf } from '../../util/text.ts';
import { warn } from '../warn.ts';
import { goto } from './navigate.ts';
import { readDatabases, restoreOrigin } from './origin-storage.ts';
import type { Parts } from './parts.ts';
import { learnState } from './secrets.ts';

type CookieParam = Protocol.Network.CookieParam;

export async function setCookies({ host }: Parts, cookies: CookieParam[]): Promise<void> {
  if (cookies.length) await host.root.send('Storage.setCookies', { cookies, browserContextId: host.contextId });
}

async function getCookies({ host }: Parts): Promise<Protocol.Network.Cookie[]> {
  return (await host.root.send('Storage.getCookies', { browserContextId: host.contextId })).cookies;
}

/** Undefined if the expression throws, as storage does on an opaque origin. */
async function evaluate<T>({ session }: Parts, expression: string): Promise<T | undefined> {
  const answer = await session.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
  return answer.exceptionDetails ? undefined : answer.result.value;
}

function toParam({ expires = -1, path = '/', partitionKey, _crHasCrossSiteAncestor, ...cookie }: Cookie): CookieParam {
  const partition = typeof partitionKey === 'string' ? { topLevelSite: partitionKey } : partitionKey;
  return {
    ...cookie,
    ...(cookie.domain && { path }),
    ...(expires >= 0 && { expires }),
    // Playwright's default, too.
    ...(partition?.topLevelSite && {
      partitionKey: { hasCrossSiteAncestor: _crHasCrossSiteAncestor ?? true, ...partition },
    }),
  };
}

function fromBrowser(cookie: Protocol.Network.Cookie): Cookie {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite = 'Lax', partitionKey: key } = cookie;
  const partition = key && { partitionKey: key.topLevelSite, _crHasCrossSiteAncestor: key.hasCrossSiteAncestor };
  return { name, value, domain, path, expires, httpOnly, secure, sameSite, ...partition };
}

function whyDropped({ expires, sameSite, secure }: CookieParam): string {
  if (expires !== undefined && expires * 1000 <= Date.now()) return 'expired';
  return sameSite === 'None' && !secure ? 'SameSite=None needs Secure' : 'the browser dropped it';
}

/** Returns the cookies that the browser dropped, which it does without an error. */
async function restoreCookies(parts: Parts, cookies: CookieParam[]): Promise<string[]> {
  if (!cookies.length) return [];
  await setCookies(parts, cookies).catch((error) => {
    parts.assertAlive();
    throw usageError('invalid_storage_state', `The browser refused the storage state's cookies: ${messageOf(error)}.`);
  });
  const stored = await getCookies(parts);
  const hostOf = ({ domain, url = '' }: CookieParam): string =>
    (domain ?? new URL(url).hostname).replace(/^\./, '').toLowerCase();
  const isSame = (one: CookieParam, other: CookieParam): boolean =>
    one.name === other.name && hostOf(one) === hostOf(other) && (one.path ?? other.path) === other.path;
  return cookies
    .filter((cookie) => !stored.some((each) => isSame(cookie, each)))
    .map((cookie) => `cookie "${cookie.name}" of ${hostOf(cookie)} (${whyDropped(cookie)})`);
}

async function restoreOrigins(parts: Parts, { origins }: StorageState): Promise<string[]> {
  const filled = origins.filter((each) => each.localStorage.length || each.indexedDB?.length || each.opfs?.length);
  if (!filled.length) return [];
  const lost: string[] = [];
  await parts.interception.pauseAll();
  parts.interception.blank = true;
  try {
    for (const stored of filled) {
      await goto(parts, stored.origin);
      const failed = await evaluate<string[]>(parts, `(${restoreOrigin})(${JSON.stringify(stored)})`);
      lost.push(...(failed ?? ['all storage']).map((what) => `${what} of ${stored.origin}`));
    }
    await goto(parts, 'about:blank');
  } finally {
    parts.interception.blank = false;
  }
  return lost;
}

/** A partial restore is a warning and no error: most states hold some tracker's expired cookie. */
export async function restoreState(parts: Parts): Promise<void> {
  const { storageState: state, redactor } = parts.options;
  if (!state) return;
  if (redactor) learnState(redactor, state);
  const lost = [
    ...(state.unsupported ?? []).map((field) => `field "${field}" (not supported)`),
    ...(await restoreOrigins(parts, state)),
    ...(await restoreCookies(parts, state.cookies.map(toParam))),
  ];
  if (!lost.length) return;
  const advice = 'If the site shows you as logged out, save the state again or use login steps.';
  warn(parts.host.info, `Not restored from the storage state: ${listOf(lost, 10)}. ${advice}`);
}

/** All cookies, and the storage of the page's origin. IndexedDB can be large, so it is read only on request. */
export async function readState(parts: Parts, { indexedDB = false } = {}): Promise<StorageState> {
  const [cookies, entries = [], { databases = [], lost = [] } = {}] = await Promise.all([
    getCookies(parts),
    evaluate<[string, string][]>(parts, 'Object.entries(localStorage)'),
    indexedDB ? evaluate<Awaited<ReturnType<typeof readDatabases>>>(parts, `(${readDatabases})()`) : undefined,
  ]);
  if (lost.length) warn(parts.host.info, `Not saved in the storage state: ${listOf(lost, 10)}.`);
  const localStorage = entries.map(([name, value]) => ({ name, value }));
  const origin = {
    origin: parts.frames.top.origin,
    localStorage,
    ...(databases.length > 0 && { indexedDB: databases }),
  };
  return {
    cookies: cookies.map(fromBrowser),
    origins: localStorage.length || databases.length ? [origin] : [],
  };
}

/** Leaves the page first, so that nothing of it can store anything after the clearing. */
export async function clearState(parts: Parts, origins: Iterable<string>): Promise<void> {
  const { host, session } = parts;
  await goto(parts, 'about:blank');
  await Promise.all([
    session.send('Runtime.evaluate', { expression: 'window.name = ""' }),
    session.attempt('Page.resetNavigationHistory'),
    session.send('Network.clearBrowserCache'),
    host.root.send('Storage.clearCookies', { browserContextId: host.contextId }),
    ...[...origins].map((origin) => session.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' })),
  ]);
}
