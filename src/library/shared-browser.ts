// Pages from open() share one browser for each set of launch options. Each page has a context of its own.
import { launchBrowser } from '../browser/launch.ts';
import type { Browser, BrowserOptions, Page } from '../browser/types.ts';
import { ignore } from '../util/async.ts';

/** How long an unused browser waits for the next test's open(). The process cannot exit before it has closed. */
const LINGER_MS = 250;

// Taken now, since tests install fake timers later.
const { setTimeout, clearTimeout } = globalThis;

interface Shared {
  browser: Promise<Browser>;
  users: number;
  closing?: NodeJS.Timeout;
}

const running = new Map<string, Shared>();

function forget(key: string, shared: Shared): void {
  if (running.get(key) === shared) running.delete(key);
}

/** Like `launchBrowser`, but `close` closes only the pages of this caller. The browser ends after its last caller. */
export async function sharedBrowser(options: BrowserOptions): Promise<Browser> {
  if (options.cdp) return launchBrowser(options);
  const key = JSON.stringify(options);
  const shared = running.get(key) ?? { browser: launchBrowser(options), users: 0 };
  running.set(key, shared);
  shared.users++;
  clearTimeout(shared.closing);
  shared.browser.catch(() => forget(key, shared));
  const browser = await shared.browser;
  const release = (): void => {
    if (--shared.users > 0) return;
    shared.closing = setTimeout(() => {
      forget(key, shared);
      browser.close().catch(ignore);
    }, LINGER_MS);
  };
  if (!browser.alive) {
    forget(key, shared);
    release();
    return sharedBrowser(options);
  }

  const pages: Page[] = [];
  let closed: Promise<void> | undefined;
  return {
    info: browser.info,
    get alive(): boolean {
      return !closed && browser.alive;
    },
    async newPage(pageOptions) {
      const page = await browser.newPage(pageOptions);
      pages.push(page);
      return page;
    },
    close(): Promise<void> {
      closed ??= Promise.allSettled(pages.map((page) => page.close())).then(release);
      return closed;
    },
  };
}
