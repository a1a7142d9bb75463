// Looks at recorded values and their names.

import { type Path, valueAt } from '../model/path.ts';
import type { Json } from '../util/json.ts';
import { termsOf } from '../util/words.ts';

export interface Part {
  path: Path;
  value: Json;
}

/** A value and everything inside it, outer parts first. */
export function partsOf(value: Json, path: Path = []): Part[] {
  if (typeof value !== 'object' || value === null) return [{ path, value }];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return [{ path, value }, ...children.flatMap(([key, child]) => partsOf(child, [...path, key]))];
}

/** The same field of the next element, or else of the one before, in the innermost list on a path. */
export function nextInList(whole: Json, path: Path): Part | undefined {
  const at = path.findLastIndex((key) => typeof key === 'number');
  const paths = at < 0 ? [] : [1, -1].map((step) => path.with(at, Number(path[at]) + step));
  return paths
    .map((each) => ({ path: each, value: valueAt(whole, each) as Json }))
    .find(({ value }) => value !== undefined && value !== valueAt(whole, path));
}

export const fieldOf = (path: Path): string => String(path.findLast((key) => typeof key === 'string') ?? '');

/** How a value is compared: the number 7 and the text "7" are the same. */
export const textOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** Whether two names share a word, like `expectedPrice` and `price`. */
export function areRelated(a: string, b: string): boolean {
  const words = termsOf(a);
  return termsOf(b).some((word) => words.includes(word));
}

/** A value that turns up in many places by chance, such as 1 or true. */
export function isCommon(value: Json): boolean {
  return /^(-?\d|1[0-2]|true|false|null|.?|\[\]|\{\})$/s.test(textOf(value));
}

/** `wanted`, or the first of `wanted_2`, `wanted_3`, … that is free. It is then taken. */
export function takeName(wanted: string, taken: Set<string>): string {
  const word = wanted.replace(/[^\p{L}\d_-]/gu, '_').replace(/^(?![\p{L}_])/u, '_');
  let name = word;
  for (let count = 2; taken.has(name); count++) name = `${word}_${count}`;
  taken.add(name);
  return name;
}

const PERSONAL_NAME =
  /\b(e?mail|phone|mobile|tel|address|street|zip|postcode|postal|birth\w*|dob|iban|passport|ssn|surname|(first|last|full|guest|customer|user|passenger|attendee|contact) ?name|(user|account|customer|member) ?id)\b|^name$/;
const PERSONAL_VALUE =
  /[^\s@]+@[^\s@]+\.\w{2,}|^\+\d[\d ()./-]{6,}$|^\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}$|^(\d[ -]?){13,19}$|^[A-Z]{2}\d{2}[A-Z\d ]{11,32}$/;

export function looksPersonal(name: string, value: Json): boolean {
  if (isCommon(value)) return false;
  return (
    PERSONAL_NAME.test(termsOf(name).join(' ')) ||
    (typeof value === 'string' && PERSONAL_VALUE.test(value.slice(0, 500)))
  );
}
