// What stays the same when a page repeats a request, and the values that may differ.
import { createHash } from 'node:crypto';
import { originOf } from '../model/routes.ts';
import type { Json } from '../util/json.ts';
import { type Body, fieldsOf, type Message, queryOf } from './request-body.ts';

const HOUR_MS = 3_600_000;

/** Has a digit, and is neither a version nor a word with a number at its end, like oauth2. */
export const looksLikeId = (word: string): boolean =>
  (/\d/.test(word) && !/^(v\d+([.a-z]\w*)?|[a-z]{4,}\d)$/.test(word)) || /@/.test(word) || /^[A-Za-z]{20,}$/.test(word);

const withoutId = (word: string): string => (looksLikeId(word) ? '*' : word);
/** A path, or a sentence with paths, with a star for each id in a segment or a query. */
export const withoutPathIds = (text: string): string => text.replace(/(?<=[/=])[^\s/?&#=]+/g, withoutId);
const segmentsOf = (url: string): string[] => (URL.parse(url)?.pathname ?? url).split('/');

type Place = Pick<Message, 'method' | 'url'>;
const serverOf = ({ method, url }: Place): string => `${method} ${originOf(url)}`;

/** Whether two requests differ in their URLs only by ids and the query. A random id may happen to have no digit. */
export function isSameRoute(a: Place, b: Place): boolean {
  const [one, other] = [segmentsOf(a.url), segmentsOf(b.url)];
  const isSame = (word: string, at: number): boolean => word === other[at] || [word, other[at] ?? ''].some(looksLikeId);
  return serverOf(a) === serverOf(b) && one.length === other.length && one.every(isSame);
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
  const path = segmentsOf(message.url).map(withoutId).join('/');
  const parts = [serverOf(message), path, operation, outline(queryOf(message.url)), shape];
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

function isCurrentTime(value = ''): boolean {
  const ms = /^\d{4}-\d\d-\d\dT/.test(value) ? Date.parse(value) : Number(value);
  return [ms, ms * 1_000].some((time) => Math.abs(Date.now() - time) < HOUR_MS);
}

/** Where two results of `valuesOf` differ, timestamps apart. */
export function changedValues(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => before.get(name) !== after.get(name) && ![before.get(name), after.get(name)].every(isCurrentTime),
  );
}
