// What a call changes in the document, for a tool that keeps its state nowhere else.
import type { Page } from '../../browser/types.ts';
import { DEEP_SEARCH, look } from '../../explore/probing/page-scripts.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { literal } from '../syntax.ts';

/** How many visible elements each selector finds. */
export type ElementCounts = ReadonlyMap<string, number>;

const MOST_SELECTORS = 4;

/** Selectors name only what a page's own code would: ids, a lone class, and the state of an element that has an id. */
const COUNT_ELEMENTS = `(async () => {
  ${DEEP_SEARCH}
  // What goes when its animation ends must not be counted.
  const running = document.getAnimations().filter((each) => each.playState === 'running' && each.effect?.getComputedTiming().endTime < Infinity);
  for (const each of running) each.finish();
  if (running.length) await new Promise((done) => requestAnimationFrame(done));
  const isName = (text) => /^[a-z][a-z_-]+$/i.test(text);
  const counts = {};
  for (const element of within(document)) {
    const { width, height } = element.getBoundingClientRect();
    if (element.ownerDocument !== document || !width || !height || !element.checkVisibility({ visibilityProperty: true })) continue;
    const [id, classes] = [element.getAttribute('id') ?? '', [...element.classList].filter(isName)];
    const own = isName(id) ? '#' + id : element.matches('html, body') && element.localName;
    const selectors = own ? [own, ...classes.map((name) => own + '.' + name)] : [];
    if (!own && classes.length && element.classList.length <= 2) selectors.push(element.localName + '.' + classes.join('.'));
    for (const { name, value } of own ? element.attributes : []) {
      if (/^(aria|data)-[a-z-]+$/.test(name)) selectors.push(own + '[' + name + '=' + JSON.stringify(value) + ']');
      // Lengths depend on the machine's fonts.
      const styles = name === 'style' ? value.split(';').map((each) => each.trim()).filter((each) => each && !/px|url\\(/.test(each)) : [];
      selectors.push(...styles.map((each) => own + '[style*=' + JSON.stringify(each) + ']'));
    }
    const text = own && !element.children.length && element.textContent.replace(/\\s+/g, ' ').trim();
    if (text) selectors.push(own + ':text-is(' + JSON.stringify(text) + ')');
    for (const each of selectors) if (each.length <= 80 && !/[\\\\>]/.test(each)) counts[each] = (counts[each] ?? 0) + 1;
  }
  return counts;
})()`;

/** Undefined if the page is busy or gone. */
export async function countElements(page: Page): Promise<ElementCounts | undefined> {
  const counts = await look(page, COUNT_ELEMENTS);
  return isObject(counts) ? new Map(Object.entries(counts as Record<string, number>)) : undefined;
}

/** The counts that a step changed. If there are none, that `earlier` changes have stayed is what it shows. */
export function changedElements(before: ElementCounts, after: ElementCounts, earlier?: ElementCounts): ElementCounts {
  const changed = [...new Set([...after.keys(), ...before.keys()])].filter((key) => before.get(key) !== after.get(key));
  return new Map((changed.length ? changed : [...(earlier?.keys() ?? [])]).map((key) => [key, after.get(key) ?? 0]));
}

/** The `visible` and `hidden` of a page expectation, from the changes that every run showed. */
export function expectedElements(runs: (ElementCounts | undefined)[], isFixed: (text: string) => boolean): JsonObject {
  const steady = [...(runs[0] ?? [])].filter(
    ([key, count]) => isFixed(key) && runs.every((run) => run?.get(key) === count),
  );
  const isList = (selector: string): boolean => !/^(#|html|body)/.test(selector);
  // An element's new state says that its old one is gone.
  const isReplaced = (selector: string): boolean =>
    !isList(selector) &&
    steady.some(([other, count]) => count && other.split(/[.[:]/)[0] === selector.split(/[.[:]/)[0]);
  const chosen = steady
    .filter(([selector, count]) => count || !isReplaced(selector))
    .sort(([a], [b]) => Number(isList(a)) - Number(isList(b)))
    .slice(0, MOST_SELECTORS);
  const nth = (selector: string, at: number): string => (at ? `${selector}:visible >> nth=${at}` : selector);
  const visible = chosen.flatMap(([selector, count]) => (count ? nth(selector, count - 1) : []));
  const hidden = chosen.flatMap(([selector, count]) => (!count || isList(selector) ? nth(selector, count) : []));
  return literal({ ...(visible.length > 0 && { visible }), ...(hidden.length > 0 && { hidden }) });
}
