// The values in a page's URL and document that a tool may take.
import type { Page } from '../../browser/types.ts';
import type { Effect } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { secretKindOf } from '../../semantics/sensitive.ts';
import { ignore } from '../../util/async.ts';
import type { Json } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { DEEP_SEARCH, lookForAll } from '../probing/page-scripts.ts';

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
    const isItem = element.matches('li[id], tr[id], article[id]');
    if (isItem) add('item', 'id', element.id);
  });
  const shown = document.body?.innerText.slice(0, 20000) ?? '';
  for (const [, label, id] of shown.matchAll(/(\\p{L}*)[\\s:#]*\\b([A-Z]+[-_]?\\d[\\w-]+)/gu)) add('text ' + label, label + ' id', id);
  return found;
})()`;

/** Empty if the page is busy or gone. */
export async function readPageValues(page: Page): Promise<PageValue[]> {
  return (await lookForAll<PageValue>(page, PAGE_VALUES)).filter(({ name }) => !secretKindOf(name));
}

const MOST = { responses: 6, chars: 1_000_000 };

/** The JSON that a page fetched from its own origin as it loaded. Each such GET is sent once more. */
export async function readLoadedData(page: Page, effects: Effect[]): Promise<{ url: string; data: Json }[]> {
  const urls = effects.flatMap((effect) => {
    const isData = effect.kind === 'request' && (effect.via === 'fetch' || effect.via === 'xhr');
    const wasRead = isData && effect.method === 'GET' && effect.status === 200 && !effect.write;
    return wasRead && originOf(effect.url) === originOf(page.url()) ? [effect.url] : [];
  });
  const loaded: { url: string; data: Json }[] = [];
  for (const url of [...new Set(urls)].sort().slice(0, MOST.responses)) {
    const response = await page.request({ url, timeoutMs: DEFAULTS.waitMs }).catch(ignore);
    const isJson = response?.status === 200 && response.text.length < MOST.chars && typeof response.body === 'object';
    if (isJson) loaded.push({ url, data: response.body });
  }
  return loaded;
}
