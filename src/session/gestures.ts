// Replays mouse and keyboard input from the live view on the page, and records it as a suite step.
import type { Page as PlaywrightPage } from 'playwright-core';
import type { Page } from '../browser/types.ts';
import type { UserAction } from '../model/user-action.ts';
import type { Redactor } from '../semantics/redact.ts';
import { ignore, TIMED_OUT, within } from '../util/async.ts';
import { checkError, messageOf, ProofError } from '../util/errors.ts';
import { DEFAULTS } from '../util/limits.ts';
import { describeElement, type ElementInfo, elementAt } from './element-at.ts';
import type { Gesture, GestureResult, Operations } from './protocol.ts';

type Point = { x: number; y: number };
type Target = ElementInfo & { selector: string };
type Recorded = Pick<GestureResult, 'action' | 'inFrame' | 'options'>;

/** With `accept`, accepts every dialog while `work` runs. `work` gets a live list of their messages. */
export async function acceptingDialogs<T>(
  page: Page,
  accept: boolean | undefined,
  work: (messages: string[]) => Promise<T>,
): Promise<T> {
  const messages: string[] = [];
  const stop = page.onDialog(({ type, message }) => {
    if (type !== 'confirm' && type !== 'prompt') return undefined;
    messages.push(message);
    return accept ? { accept } : undefined;
  });
  return work(messages).finally(stop);
}

/** The element at a point, or the focused one, with a unique selector. */
async function targetOf(tab: PlaywrightPage, redactor: Redactor, point?: Point): Promise<Target | undefined> {
  const handle = await tab.evaluateHandle(elementAt, point);
  try {
    const element = handle.asElement();
    if (!element) return undefined;
    const info = await element.evaluate(describeElement);
    for (const selector of info.selectors.filter((each) => redactor.text(each) === each)) {
      const isUnique = tab.locator(selector).evaluateAll((all, one) => all.length === 1 && all[0] === one, element);
      if (await isUnique.catch(ignore)) return { ...info, selector };
    }
    return { ...info, selector: info.selectors.at(-1) as string };
  } finally {
    handle.dispose().catch(ignore);
  }
}

function fillAction({ selector, name, value }: Target, redactor: Redactor): UserAction {
  const isSecret = typeof value === 'string' && (redactor.isSecretName(name) || redactor.text(value) !== value);
  return { fill: selector, value: isSecret ? undefined : value };
}

async function moveMouse(tab: PlaywrightPage, { x, y }: Point): Promise<Point> {
  const { width, height } = await tab.evaluate(() => ({ width: innerWidth, height: innerHeight }));
  const at = { x: x * width, y: y * height };
  await tab.mouse.move(at.x, at.y);
  return at;
}

async function click(tab: PlaywrightPage, redactor: Redactor, at: Point): Promise<Recorded> {
  const target = await targetOf(tab, redactor, at);
  if (target?.kind === 'select') {
    await tab.locator(target.selector).first().focus();
    return { options: target.options };
  }
  await tab.mouse.click(at.x, at.y);
  if (target?.kind === 'frame') return { inFrame: true };
  // The step that fills a field focuses it too.
  return target && target.kind !== 'text' ? { action: { click: target.selector } } : {};
}

async function type(
  tab: PlaywrightPage,
  redactor: Redactor,
  gesture: Exclude<Gesture, Point | { type: 'wake' }>,
): Promise<Recorded> {
  const target = await targetOf(tab, redactor);
  if (gesture.type === 'choose') {
    if (target?.kind !== 'select') return {};
    await tab.locator(target.selector).first().selectOption({ value: gesture.value });
    return { action: fillAction({ ...target, value: gesture.value }, redactor) };
  }
  const key = gesture.type === 'key' ? gesture.key : undefined;
  await (gesture.type === 'key' ? tab.keyboard.press(gesture.key) : tab.keyboard.type(gesture.text));
  if (target?.kind === 'frame') return { inFrame: true };
  if (key?.endsWith('Tab')) return {};
  const pressed = key ?? (gesture.type === 'text' && /^[ -~]$/.test(gesture.text) ? gesture.text : undefined);
  const press = pressed ? { action: { press: pressed.replace(/^ $/, 'Space'), on: target?.selector } } : {};
  if (!target || target.kind === 'other' || key?.endsWith('Enter') || key === 'Escape') return press;
  // The page may have moved the focus or navigated, so the field is looked up again.
  const matches = tab.locator(target.selector).evaluateAll((all) => all.length);
  const now = (await matches.catch(ignore))
    ? await tab.locator(target.selector).first().evaluate(describeElement)
    : undefined;
  if (!now) return {};
  return now.value === undefined || now.value !== target.value
    ? { action: fillAction({ ...target, ...now }, redactor) }
    : {};
}

async function act(tab: PlaywrightPage, redactor: Redactor, gesture: Gesture): Promise<Recorded> {
  if (gesture.type === 'wake') return {};
  if (!('x' in gesture)) return type(tab, redactor, gesture);
  const at = await moveMouse(tab, gesture);
  if (gesture.type === 'scroll') await tab.mouse.wheel(gesture.right, gesture.down);
  return gesture.type === 'click' ? click(tab, redactor, at) : {};
}

export function performGesture(
  page: Page,
  { gesture, acceptDialogs }: Operations['gesture']['params'],
  redactor: Redactor,
): Promise<GestureResult> {
  const url = redactor.text(page.url());
  return acceptingDialogs(page, acceptDialogs, async (messages) => {
    const acting = act(await page.playwright(), redactor, gesture).catch((error: unknown) => {
      if (error instanceof ProofError) throw error;
      throw checkError('gesture_failed', `Could not send the input to the page: ${messageOf(error).split('\n')[0]}`);
    });
    const outcome = await within(DEFAULTS.timeoutMs, acting);
    if (outcome === TIMED_OUT)
      throw checkError('page_unresponsive', 'The page is not responding: a script is blocking its main thread.');
    if (acceptDialogs) return { ...outcome, url, accepted: messages.length };
    return { ...outcome, url, accepted: 0, dismissed: messages[0] && redactor.text(messages[0]) };
  });
}
