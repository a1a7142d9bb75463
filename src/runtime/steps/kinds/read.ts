import { z } from 'zod';
import { text } from '../../../config/fields.ts';
import { referenceName } from '../../../config/steps.ts';
import { resolveText } from '../../../model/references.ts';
import { decodeComponent } from '../../../util/text.ts';
import { defineStep, timeout } from '../define.ts';
import { interact } from '../elements.ts';

const schema = z.strictObject({
  read: text.describe('A Playwright selector, cookie=NAME, localStorage=NAME or sessionStorage=NAME'),
  attribute: text.optional().describe("Reads this attribute instead of the element's value or text"),
  as: referenceName.describe('A name for the value, to use in ${…}'),
  timeout,
});

/** Runs in the page. An empty value is awaited like a missing one. */
function storedValue({ area, name }: { area: string; name: string }): string | null | undefined {
  if (area !== 'cookie') return window[area as 'localStorage'].getItem(name);
  const found = document.cookie.split('; ').find((cookie) => cookie.startsWith(`${name}=`));
  return found?.slice(name.length + 1);
}

/** Runs in the page. */
function elementValue(element: Element, attribute: string | undefined): string {
  const isField = /^(input|select|textarea)$/.test(element.localName);
  if (attribute && !(isField && attribute === 'value')) {
    if (!element.hasAttribute(attribute)) throw new Error(`it has no attribute "${attribute}"`);
    return element.getAttribute(attribute) ?? '';
  }
  if (element instanceof HTMLMetaElement) return element.content;
  return isField ? (element as HTMLInputElement).value : (element.textContent ?? '').trim();
}

export const read = defineStep(schema, async (step, context) => {
  const source = resolveText(step.read, context.scope);
  const [, area, name = source] = /^(cookie|localStorage|sessionStorage)=(.+)$/s.exec(source) ?? [];
  let value = '';
  await interact('read', source, context, async (page, options) => {
    value = area
      ? String(await (await page.waitForFunction(storedValue, { area, name }, options)).jsonValue())
      : await page.locator(source).evaluate(elementValue, step.attribute, options);
  });
  // Servers percent-encode a token in a cookie, and expect it decoded in a header.
  if (area === 'cookie') value = decodeComponent(value);
  context.redactor.learn({ [step.as]: value, [name]: value });
  return { value };
});
