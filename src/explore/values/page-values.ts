// The values in a page's URL and document that a tool may take.
import type { Page } from '../../browser/types.ts';
import { secretKindOf } from '../../semantics/sensitive.ts';
import { DEEP_SEARCH, look } from '../probing/page-scripts.ts';

export interface PageValue {
  /** Names the place on any load of the page, like `data-sku 0`. */
  key: string;
  /** What the page calls it. */
  name: string;
  value: string;
}

const PAGE_VALUES = `(() => {
  ${DEEP_SEARCH}
  const [found, seen] = [[], new Map()];
  const add = (place, name, text) => {
    const [value, earlier] = [String(text ?? '').trim(), seen.get(place) ?? []];
    if (!value || value.length > 80 || earlier.length >= 4 || earlier.includes(value) || found.length >= 300) return;
    seen.set(place, [...earlier, value]);
    found.push({ key: place + ' ' + earlier.length, name, value });
  };
  const addUrl = (place, url) => {
    for (const { pathname, searchParams } of [url, new URL(url.hash.replace(/^#!?\\/*/, '/'), 'http://hash')]) {
      const [last, parent] = pathname.split('/').filter(Boolean).reverse();
      if (parent) add(place + ' /' + parent, parent + ' id', decodeURIComponent(last).replace(/\\.html?$/, ''));
      for (const [name, value] of searchParams) add(place + ' ?' + name, name, value);
    }
  };
  const attempt = (work) => { try { work(); } catch {} };
  attempt(() => addUrl('url', new URL(location.href)));
  for (const element of within(document).slice(0, 5000)) attempt(() => {
    const field = element.closest('select, datalist') ?? element;
    const fieldName = field.getAttribute('name') || field.id;
    if (element.matches('a[href]') && element.origin === location.origin) addUrl('link', new URL(element.href));
    if (element.matches('option, input:not([type=password]), button[value]')) add('field ' + fieldName, fieldName, element.value);
    if (element.matches('h1, h2, h3, h4, li, td:first-child') && !element.children.length) add(element.localName, 'name title', element.textContent);
    for (const { name, value } of element.attributes) if (name.startsWith('data-')) add(name, name.slice(5), value);
    const [, noun, id] = /^([a-z]+)[-_](.*\\d.*)$/i.exec(element.getAttribute('id') ?? '') ?? [];
    if (id) for (const value of [id, element.id]) add('id ' + noun, noun + ' id', value);
  });
  const shown = document.body?.innerText.slice(0, 20000) ?? '';
  for (const [, label, id] of shown.matchAll(/(\\p{L}*)[\\s:#]*\\b([A-Z]+[-_]?\\d[\\w-]+)/gu)) add('text ' + label, label + ' id', id);
  return found;
})()`;

/** Empty if the page is busy or gone. */
export async function readPageValues(page: Page): Promise<PageValue[]> {
  const found = await look(page, PAGE_VALUES);
  return (Array.isArray(found) ? (found as unknown as PageValue[]) : []).filter(({ name }) => !secretKindOf(name));
}
