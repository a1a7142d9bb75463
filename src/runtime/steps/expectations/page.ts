import { setTimeout as pause } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import type { PageExpect } from '../../../config/steps-expect.ts';
import { isConstraint } from '../../../model/match.ts';
import type { Path } from '../../../model/path.ts';
import { resolveText } from '../../../model/references.ts';
import { TIMED_OUT, within } from '../../../util/async.ts';
import { isObject, type Json } from '../../../util/json.ts';
import { duration, show } from '../../../util/text.ts';
import { pageCrashed, unrecoverableError } from '../elements.ts';
import type { FailedCheck, StepContext } from '../types.ts';
import { compare } from './compare.ts';

/** A page sends no event when its text changes, so it is polled, with a growing interval. */
const PAUSES_MS = [20, 50, 100, 100, 250];
/** The least time that one check gets, so that a short deadline on a busy machine still sees the page once. */
const MIN_CHECK_MS = 5_000;

/** `innerText` stops at shadow roots, so their text follows the document's. */
export const VISIBLE_TEXT = `(function textsIn(root) {
  const shown = (node) =>
    node instanceof Element && getComputedStyle(node).display !== 'contents'
      ? node.checkVisibility()
      : shown(node.parentElement ?? node.parentNode.host);
  const own = root === document ? [document.body].filter(Boolean) : [...root.childNodes];
  const texts = own.filter(shown).map((node) => (node instanceof Text ? node.data : (node.innerText ?? '')));
  const inner = [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot ? textsIn(shadowRoot) : []));
  return [...texts, ...inner];
})(document).join(' ')`;

interface Check {
  at: Path;
  selector?: string;
  run(at: Path): Promise<FailedCheck[]>;
}

type ElementCheck = (found: Locator, name: string, at: Path) => Promise<FailedCheck[]>;

const collapseSpaces = (text: string): string => text.replace(/\s+/g, ' ').trim();

function checksOf(expect: PageExpect, context: StepContext): Check[] {
  const { page, scope } = context;
  const checks: Check[] = [];
  const whole = (key: string, lead: string, pattern: Json | undefined, read: () => Promise<string>): void => {
    if (pattern !== undefined)
      checks.push({ at: [key], run: async (at) => compare(lead, await read(), pattern, at, context) });
  };
  const element = (at: Path, written: string, run: ElementCheck): void => {
    const selector = resolveText(written, scope);
    const locate = async (): Promise<Locator> => (await page.playwright()).locator(selector);
    checks.push({ at, selector, run: async (full) => run(await locate(), show(selector), full) });
  };
  /** A list is matched against every element, anything else against the only one. */
  const each = (lead: string, values: Json[], pattern: Json, at: Path): FailedCheck[] => {
    const ofList = Array.isArray(pattern) || (isObject(pattern) && ('$some' in pattern || '$every' in pattern));
    const actual = ofList && values.length ? values : values[0];
    if (ofList || values.length < 2)
      return compare(lead, actual ?? (Array.isArray(pattern) ? [] : undefined), pattern, at, context);
    const message = `${lead} ${show(values)}: ${values.length} elements match. Narrow the selector, or expect a list.`;
    return [{ at, message }];
  };
  const state = (holds: boolean, name: string, is: string, expected: string, at: Path): FailedCheck[] =>
    holds ? [] : [{ at, message: `${name} ${is}, expected it to be ${expected}`, expected, actual: is }];

  const { url, title, text, value = {}, visible = [], hidden = [], focused } = expect;
  whole('url', 'The page is at', url, async () => {
    const fromPath = typeof url === 'string' && resolveText(url, scope).startsWith('/');
    const ownOrigin = new URL(context.baseUrl).origin;
    return fromPath && page.url().startsWith(`${ownOrigin}/`) ? page.url().slice(ownOrigin.length) : page.url();
  });
  whole('title', 'The title is', title, async () => String(await page.evaluate('document.title')));
  if (isObject(text) && !isConstraint(text)) {
    for (const [selector, pattern] of Object.entries<Json>(text)) {
      element(['text', selector], selector, async (found, name, at) =>
        each(`${name} shows`, (await found.filter({ visible: true }).allInnerTexts()).map(collapseSpaces), pattern, at),
      );
    }
  } else {
    const pattern = typeof text === 'string' ? { $contains: collapseSpaces(text) } : text;
    whole('text', 'The page shows', pattern, async () => collapseSpaces(String(await page.evaluate(VISIBLE_TEXT))));
  }
  for (const [selector, pattern] of Object.entries(value)) {
    element(['value', selector], selector, async (found, name, at) => {
      const fields = await found.evaluateAll((all: HTMLInputElement[]) =>
        all.map(({ type, value, checked }) => ({ type, value, checked })),
      );
      for (const field of fields) if (field.type === 'password') context.redactor.addSecret(field.value);
      return each(
        `${name} holds`,
        fields.map((field) => (/^(checkbox|radio)$/.test(field.type) ? field.checked : (field.value ?? null))),
        pattern,
        at,
      );
    });
  }
  for (const [index, selector] of visible.entries()) {
    element(['visible', index], selector, async (found, name, at) => {
      const shown = await found.filter({ visible: true }).count();
      return state(shown > 0, name, shown || (await found.count()) ? 'is hidden' : 'is not on the page', 'visible', at);
    });
  }
  for (const [index, selector] of hidden.entries()) {
    element(['hidden', index], selector, async (found, name, at) =>
      state(!(await found.filter({ visible: true }).count()), name, 'is visible', 'hidden', at),
    );
  }
  if (focused !== undefined) {
    element(['focused'], focused, async (found, name, at) => {
      const states = await found.evaluateAll((all) =>
        all.map((one) => (one.getRootNode() as Document).activeElement === one),
      );
      return state(states.includes(true), name, states.length ? 'is not focused' : 'is not on the page', 'focused', at);
    });
  }
  return checks;
}

async function checkOnce(checks: Check[], context: StepContext): Promise<FailedCheck[]> {
  const failures: FailedCheck[] = [];
  for (const { at, selector = '', run } of checks) {
    const full = ['expect', 'page', ...at];
    try {
      failures.push(...(await run(full)));
    } catch (error) {
      const fatal = unrecoverableError(error, selector, context);
      // While a page navigates it cannot be read, so the next check tries again.
      if (fatal && (fatal.exitCode !== 1 || fatal.code === 'page_unresponsive' || !context.page.alive)) throw fatal;
      failures.push({ at: full, message: 'The page could not be read, since it kept loading.' });
    }
  }
  return failures;
}

/** Polls the page until everything holds at once, or the deadline passes. */
export async function judgePage(expect: PageExpect, context: StepContext): Promise<FailedCheck[]> {
  const checks = checksOf(expect, context);
  // Loading Playwright is our time, not the page's.
  if (checks.some(({ selector }) => selector !== undefined)) await context.page.playwright();
  const deadline = Date.now() + context.waitMs;
  for (let round = 0; ; round++) {
    if (!context.page.alive) throw pageCrashed();
    const allowed = Math.max(deadline - Date.now(), MIN_CHECK_MS);
    const failures = await within(allowed, checkOnce(checks, context));
    if (failures === TIMED_OUT) {
      const message = `The page did not respond for ${duration(allowed)}.`;
      return [{ at: ['expect', 'page'], code: 'step_timed_out', message }];
    }
    if (!failures.length) return [];
    if (Date.now() >= deadline) {
      const waited = ` (after ${duration(context.waitMs)})`;
      return failures.map((failed) => ({ ...failed, message: failed.message + waited }));
    }
    await pause(Math.min(PAUSES_MS[round] ?? 250, Math.max(0, deadline - Date.now())));
  }
}
