// What stays the same when a page repeats a request, and the values that may differ.
import { createHash } from 'node:crypto';
import type { Json } from '../util/json.ts';
import { type Body, fieldsOf, type Message, queryOf } from './request-body.ts';

/** Has a digit, and is neither a version nor a word with a number at its end, like oauth2. */
export const looksLikeId = (word: string): boolean =>
  (/\d/.test(word) && !/^(v\d+([.a-z]\w*)?|[a-z]{4,}\d)$/.test(word)) || /@/.test(word) || /^[A-Za-z]{20,}$/.test(word);

const withoutId = (word: string): string => (looksLikeId(word) ? '*' : word);
const segmentsOf = (url: string): string[] => (URL.parse(url)?.pathname ?? url).split('/');

/** Like `POST https://shop.example/orders/*`. */
export function routePattern({ method, url }: Pick<Message, 'method' | 'url'>): string {
  return `${method} ${URL.parse(url)?.origin}${segmentsOf(url).map(withoutId).join('/')}`;
}

/** The keys without their values. An empty list differs from a filled one, as an idle queue does from a busy one. */
function outline(value: Json): string {
  if (typeof value !== 'object' || value === null) return '';
  const isList = Array.isArray(value);
  const parts = Object.entries(value).map(([key, child]) => `${isList ? '*' : withoutId(key)}${outline(child)}`);
  return `{${[...new Set(parts)].sort()}}`;
}

/** A hash, so that it holds no secret of the request. */
export function fingerprintOf(message: Message, { format, value }: Body, operation = ''): string {
  const shape = format === 'text' ? value.slice(0, 1_000).replace(/[\w-]+/g, withoutId) : outline(value);
  const parts = [routePattern(message), operation, outline(queryOf(message.url)), shape];
  return createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 12);
}

/** The values that a fingerprint leaves out, by where they are: `path.2`, `query.page`, `body.items.*.id`. */
export function valuesOf(message: Pick<Message, 'url' | 'body'>): Map<string, string> {
  const ids = segmentsOf(message.url).map((word, at): [string, string] => [`path.${at}`, word]);
  const values = new Map(ids.filter(([, word]) => looksLikeId(word)));
  for (const { place, path, value } of fieldsOf(message)) {
    const key = [place, ...path.map((part) => withoutId(String(part)))].join('.');
    values.set(key, values.has(key) ? `${values.get(key)},${value}` : value);
  }
  return values;
}
