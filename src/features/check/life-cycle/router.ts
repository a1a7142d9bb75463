// Moves between the routes of a single-page app as a visitor does, without ever loading another document.
import type { Page } from '../../../browser/types.ts';
import { DEFAULTS } from '../../../util/limits.ts';

/** Links that could be routes. One to an element of this view only scrolls. */
const LINKS = `[...document.querySelectorAll('a[href]')].filter((link) =>
  link.origin === location.origin && !link.hasAttribute('download') && ['', '_self'].includes(link.target) &&
  link.checkVisibility() && link.href.replace(/#$/, '') !== location.href.replace(/#$/, '') &&
  !(link.pathname === location.pathname && link.hash && document.getElementById(link.hash.slice(1))))`;

/** Cancels each navigation to a new document, unless a router intercepts it, and counts those that it canceled. */
const GUARD = `(globalThis[Symbol.for('webmcp-proof.router')] ??= (() => {
  const guard = { canceled: 0 };
  const intercepted = new WeakSet();
  const { intercept } = NavigateEvent.prototype;
  NavigateEvent.prototype.intercept = function (...args) {
    intercepted.add(this);
    return intercept.apply(this, args);
  };
  navigation.addEventListener('navigate', (event) => {
    if (event.destination.sameDocument || intercepted.has(event)) return;
    event.preventDefault();
    guard.canceled++;
  });
  return guard;
})())`;

export const routeCandidates = async (page: Page): Promise<string[]> =>
  (await page.evaluate(`[...new Set(${LINKS}.map(({ href }) => href))].slice(0, 200)`)) as string[];

/** Runs an expression that returns whether it set off a navigation, and waits for the new view. */
async function navigate(page: Page, expression: string): Promise<boolean> {
  const from = page.url();
  if (!(await page.evaluate(expression))) return false;
  if (!(await page.events.until(() => page.url() !== from, DEFAULTS.firstToolMs))) return false;
  await page.awaitLateEffects();
  await page.listTools({ waitMs: page.tools().length ? DEFAULTS.lateWriteMs : 1 });
  return true;
}

/** False if there is no such link, or it is not one of a client-side router. */
export const followLink = (page: Page, url: string): Promise<boolean> =>
  navigate(
    page,
    `(() => {
      const guard = ${GUARD};
      const before = guard.canceled;
      const link = ${LINKS}.find(({ href }) => href === ${JSON.stringify(url)});
      link?.click();
      return Boolean(link) && guard.canceled === before;
    })()`,
  );

/** By a link if the view has one, or else by the browser's Back button. */
export async function returnTo(page: Page, url: string): Promise<boolean> {
  const back = 'navigation.canGoBack && navigation.entries()[navigation.currentEntry.index - 1].sameDocument';
  const moved = (await followLink(page, url)) || (await navigate(page, `${back} && (history.back(), true)`));
  return moved && page.url() === url;
}
