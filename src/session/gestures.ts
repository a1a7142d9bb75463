// Does what a person did on a picture of the page, and says which step of a suite would repeat it.
import type { Page as PlaywrightPage } from 'playwright-core';
import type { Page } from '../browser/types.ts';
import type { UserAction } from '../model/user-action.ts';
import type { Redactor } from '../semantics/redact.ts';
import { ignore, TIMED_OUT, within } from '../util/async.ts';
import { checkError, messageOf, ProofError } from '../util/errors.ts';
import { DEFAULTS } from '../util/limits.ts';
import { describeElement, elementAt, type Met } from './element-at.ts';
import type { Done, Gesture, Operations } from './protocol.ts';

type Point = { x: number; y: number };
type Target = Met & { selector: string };
type Outcome = Pick<Done, 'deed' | 'inFrame' | 'options'>;

/** With `accept`, says yes to every dialog while `work` runs. `work` is given the questions as they come. */
export async function acceptingDialogs<T>(
  page: Page,
  accept: boolean | undefined,
  work: (questions: string[]) => Promise<T>,
): Promise<T> {
  const questions: string[] = [];
  const stop = page.onDialog(({ type, message }) => {
    if (type !== 'confirm' && type !== 'prompt') return undefined;
    questions.push(message);
    return accept ? { accept } : undefined;
  });
  return work(questions).finally(stop);
}

/** The element at a point, or the focused one, with a selector that finds it alone. */
async function targetOf(tab: PlaywrightPage, redactor: Redactor, point?: Point): Promise<Target | undefined> {
  const handle = await tab.evaluateHandle(elementAt, point);
  try {
    const element = handle.asElement();
    if (!element) return undefined;
    const met = await element.evaluate(describeElement);
    for (const selector of met.selectors.filter((each) => redactor.text(each) === each)) {
      const finding = tab.locator(selector).evaluateAll((all, one) => all.length === 1 && all[0] === one, element);
      if (await finding.catch(ignore)) return { ...met, selector };
    }
    return { ...met, selector: met.selectors.at(-1) as string };
  } finally {
    handle.dispose().catch(ignore);
  }
}

function filled({ selector, name, value }: Target, redactor: Redactor): UserAction {
  const isSecret = typeof value === 'string' && (redactor.isSecretName(name) || redactor.text(value) !== value);
  return { fill: selector, value: isSecret ? undefined : value };
}

async function point(tab: PlaywrightPage, { x, y }: Point): Promise<Point> {
  const { width, height } = await tab.evaluate(() => ({ width: innerWidth, height: innerHeight }));
  const at = { x: x * width, y: y * height };
  await tab.mouse.move(at.x, at.y);
  return at;
}

async function click(tab: PlaywrightPage, redactor: Redactor, at: Point): Promise<Outcome> {
  const target = await targetOf(tab, redactor, at);
  if (target?.kind === 'select') {
    await tab.locator(target.selector).first().focus();
    return { options: target.options };
  }
  await tab.mouse.click(at.x, at.y);
  if (target?.kind === 'frame') return { inFrame: true };
  // The step that fills a field focuses it too.
  return target && target.kind !== 'text' ? { deed: { click: target.selector } } : {};
}

async function type(
  tab: PlaywrightPage,
  redactor: Redactor,
  gesture: Exclude<Gesture, Point | { type: 'wake' }>,
): Promise<Outcome> {
  const target = await targetOf(tab, redactor);
  if (gesture.type === 'choose') {
    if (target?.kind !== 'select') return {};
    await tab.locator(target.selector).first().selectOption({ value: gesture.value });
    return { deed: filled({ ...target, value: gesture.value }, redactor) };
  }
  const key = gesture.type === 'key' ? gesture.key : undefined;
  await (gesture.type === 'key' ? tab.keyboard.press(gesture.key) : tab.keyboard.type(gesture.text));
  if (target?.kind === 'frame') return { inFrame: true };
  if (key?.endsWith('Tab')) return {};
  const pressed = key ?? (gesture.type === 'text' && /^[ -~]$/.test(gesture.text) ? gesture.text : undefined);
  const press = pressed ? { deed: { press: pressed.replace(/^ $/, 'Space'), on: target?.selector } } : {};
  if (!target || target.kind === 'other' || key?.endsWith('Enter') || key === 'Escape') return press;
  // The page may have moved the focus on, or gone elsewhere, so the field is looked up again.
  const looking = tab.locator(target.selector).evaluateAll((all) => all.length);
  const now = (await looking.catch(ignore))
    ? await tab.locator(target.selector).first().evaluate(describeElement)
    : undefined;
  if (!now) return {};
  return now.value === undefined || now.value !== target.value ? { deed: filled({ ...target, ...now }, redactor) } : {};
}

async function act(tab: PlaywrightPage, redactor: Redactor, gesture: Gesture): Promise<Outcome> {
  if (gesture.type === 'wake') return {};
  if (!('x' in gesture)) return type(tab, redactor, gesture);
  const at = await point(tab, gesture);
  if (gesture.type === 'scroll') await tab.mouse.wheel(gesture.right, gesture.down);
  return gesture.type === 'click' ? click(tab, redactor, at) : {};
}

export function perform(
  page: Page,
  { gesture, acceptDialogs }: Operations['gesture']['takes'],
  redactor: Redactor,
): Promise<Done> {
  const url = redactor.text(page.url());
  return acceptingDialogs(page, acceptDialogs, async (questions) => {
    const acting = act(await page.playwright(), redactor, gesture).catch((error: unknown) => {
      if (error instanceof ProofError) throw error;
      throw checkError('gesture_failed', `The page did not take that: ${messageOf(error).split('\n')[0]}`);
    });
    const outcome = await within(DEFAULTS.timeoutMs, acting);
    if (outcome === TIMED_OUT)
      throw checkError('page_unresponsive', 'The page does not answer: a script keeps it busy.');
    if (acceptDialogs) return { ...outcome, url, accepted: questions.length };
    return { ...outcome, url, accepted: 0, dismissed: questions[0] && redactor.text(questions[0]) };
  });
}
