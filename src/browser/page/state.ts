// A context's cookies and storage: putting them in, reading them out, and clearing them.
import type { Protocol } from 'devtools-protocol';
import type { StorageState } from '../../config/storage-state.ts';
import { messageOf, usageError } from '../../util/errors.ts';
import { goto } from './navigate.ts';
import type { Parts } from './parts.ts';
import { learnState } from './secrets.ts';

export async function setCookies({ host }: Parts, cookies: Protocol.Network.CookieParam[]): Promise<void> {
  if (cookies.length) await host.root.send('Storage.setCookies', { cookies, browserContextId: host.contextId });
}

export async function restoreState(parts: Parts): Promise<void> {
  const { storageState: state, redactor } = parts.options;
  if (!state) return;
  if (redactor) learnState(redactor, state);
  const cookies = state.cookies.map(({ expires = -1, path = '/', ...cookie }) => ({
    ...cookie,
    ...(cookie.domain && { path }),
    ...(expires >= 0 && { expires }),
  }));
  await setCookies(parts, cookies).catch((error) => {
    parts.assertAlive();
    throw usageError('invalid_storage_state', `The browser refused the storage state's cookies: ${messageOf(error)}.`);
  });

  const origins = state.origins.filter(({ localStorage }) => localStorage.length);
  if (!origins.length) return;
  await parts.interception.pauseAll();
  parts.interception.blank = true;
  try {
    for (const { origin, localStorage } of origins) {
      await goto(parts, origin);
      const expression = `for (const { name, value } of ${JSON.stringify(localStorage)}) localStorage.setItem(name, value)`;
      await parts.session.send('Runtime.evaluate', { expression });
    }
    await goto(parts, 'about:blank');
  } finally {
    parts.interception.blank = false;
  }
}

export async function readState({ host, session, frames }: Parts): Promise<StorageState> {
  const [{ cookies }, stored] = await Promise.all([
    host.root.send('Storage.getCookies', { browserContextId: host.contextId }),
    session.send('Runtime.evaluate', { expression: 'Object.entries(localStorage)', returnByValue: true }),
  ]);
  const entries = Array.isArray(stored.result.value) ? (stored.result.value as [string, string][]) : [];
  const localStorage = entries.map(([name, value]) => ({ name, value }));
  return {
    cookies: cookies.map(({ name, value, domain, path, expires, httpOnly, secure, sameSite = 'Lax' }) => ({
      name,
      value,
      domain,
      path,
      expires,
      httpOnly,
      secure,
      sameSite,
    })),
    origins: localStorage.length ? [{ origin: frames.top.origin, localStorage }] : [],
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
