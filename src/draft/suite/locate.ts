// Finds where a page shows a value, so that a test can read it there on each run.
import type { Page } from '../../browser/types.ts';
import { ignore } from '../../util/async.ts';
import { isObject } from '../../util/json.ts';
import { escapeRegex } from '../../util/regex.ts';
import { isVolatileText } from '../content/volatile.ts';

export interface Located {
  value: string;
  selector: string;
  /** Absent where the value is in the element's text. */
  attribute?: string;
  /** The whole attribute or text, of which the value may be a part. */
  text: string;
}

/** The selector holds what precedes the value, never the value. */
const locating = (value: string, tag: string): string => `(() => {
  const value = ${JSON.stringify(value)};
  const elements = [...document.body.querySelectorAll(${JSON.stringify(tag)})].filter((each) => !each.matches('script, style'));
  const nth = (selector, element) => selector + ' >> nth=' + [...document.querySelectorAll(selector)].indexOf(element);
  const hasValue = (text) => text.split(/[^\\w-]+/).some((word) => word === value || word.endsWith('-' + value)) || text.endsWith(value);
  const found = elements.flatMap((element) => [...element.attributes]
    .filter(({ name, value: text }) => /^(href|value|id|data-[\\w-]+)$/.test(name) && hasValue(text))
    .map(({ name, value: text }) => ({ element, name, text })));
  const best = found.find(({ text }) => text === value) ?? found[0];
  if (best) {
    const { element, name, text } = best;
    const start = text.slice(0, text.lastIndexOf(value)).replace(location.origin, '');
    const selector = element.localName + '[' + name + (start ? '*=' + JSON.stringify(start) : '') + ']';
    return { value, selector: nth(selector, element), attribute: name, text };
  }
  const element = elements.findLast((each) => hasValue(each.textContent.trim()));
  return element ? { value, selector: nth(element.localName, element), text: element.textContent.trim() } : null;
})()`;

export async function locateValue(page: Page, value: string, tag = '*'): Promise<Located | undefined> {
  const found = await page.evaluate(locating(value, tag)).catch(ignore);
  return isObject(found) && !isVolatileText(String(found.selector)) ? (found as unknown as Located) : undefined;
}

/** A regular expression whose group finds `value` in `text` by what surrounds it, and another value in its place. */
export function extractionOf(text: string, value: string): string | undefined {
  const at = text.search(new RegExp(`(?<![\\p{L}\\d])${escapeRegex(value)}(?![\\p{L}\\d])`, 'u'));
  if (at < 0) return undefined;
  const group = `([\\w${[...new Set(value.replace(/[\w-]/g, ''))].map(escapeRegex).join('')}-]+)`;
  const [before, after] = [text.slice(0, at), text.slice(at + value.length)];
  const lead = (words: number): string =>
    new RegExp(`(\\p{L}+[^\\p{L}\\d]*){0,${words}}[^\\p{L}\\d]*$`, 'u').exec(before.slice(-60))?.[0] ?? '';
  const shape = `(${escapeRegex(value).replace(/[A-Za-z\d]+/g, '\\w+')})`;
  const options = [
    ...(before ? [1, 0, 2].map((words) => escapeRegex(lead(words)) + group) : [`^${group}`]),
    group + escapeRegex(/^[^\p{L}\d]*/u.exec(after)?.[0] ?? ''),
    shape,
  ];
  return options
    .find((source) => source !== group && new RegExp(source).exec(text)?.[1] === value)
    ?.replaceAll('\n', '\\n');
}
