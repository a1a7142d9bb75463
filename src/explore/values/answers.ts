// The values in a tool's answer that another call may need.
import type { Path } from '../../model/path.ts';
import { valueAt } from '../../model/path.ts';
import { looksLikeId } from '../../semantics/request-fingerprint.ts';
import { secretKindOf } from '../../semantics/sensitive.ts';
import { isObject, type Json } from '../../util/json.ts';
import { termsOf } from '../../util/words.ts';

export interface FoundValue {
  value: string | number;
  /** The words of its name. */
  key: string[];
  /** The words of the names around it. */
  context: string[];
  /** Where it can be read again. Absent for a key of an object and for a phrase in a text. */
  place?: { path: Path; word?: number };
}

const MOST = { parts: 400, items: 4, keys: 40, perText: 24, textChars: 4_000, valueChars: 100 };
const WORD = /[\p{L}\p{N}]+(?:(?:[_.@-]|(?<=\d):(?=\d))[\p{L}\p{N}]+)*/gu;

/** The words that `word` of a binding counts. */
const wordsIn = (text: string): RegExpExecArray[] => [...text.slice(0, MOST.textChars).matchAll(WORD)];

export function readAnswer(
  answer: Json | undefined,
  { path, word }: NonNullable<FoundValue['place']>,
): Json | undefined {
  const found = valueAt(answer, path);
  if (word === undefined) return found;
  return typeof found === 'string' ? wordsIn(found)[word]?.[0] : undefined;
}

/** What a text quotes or lists, as in `Choose one of: Paris, New York`. */
export function phrasesIn(text: string, context: string[]): FoundValue[] {
  const start = text.slice(0, MOST.textChars);
  const quoted = [...start.matchAll(/(?<!\w)["'`“„«‘]([^"'`”“»’\n]{1,60})["'`”“»’](?!\w)/g)].map(([, inner]) => inner);
  const listed = start
    .split(/[,;|\n()[\]、，：]|:\s|\s[-–—]\s|\.(?:\s|$)/)
    .map((part) => part.replace(/^[\s*•-]+/, '').trim());
  const phrases = [...quoted, ...(listed.length > 2 ? listed.filter((part) => part.split(' ').length <= 3) : [])];
  return [...new Set(phrases)].flatMap((value) => (value ? [{ value, key: [], context }] : [])).slice(0, MOST.perText);
}

/** The words of a text that look like ids, or that a label precedes, as in `id: fern`. */
function idsIn(text: string, path: Path, context: string[]): FoundValue[] {
  const words = wordsIn(text);
  const found = words.flatMap(({ 0: value, index }, word): FoundValue[] => {
    const before = text.slice(Math.max(0, index - 3), index);
    const isMarked = /[#([]$/.test(before);
    if (!looksLikeId(value) && !isMarked && !/\w[_-]\w/.test(value) && !/[:=] ?["']?$/.test(before)) return [];
    const label = termsOf(words[word - 1]?.[0] ?? '');
    return [{ value, key: isMarked ? ['id'] : label, context: [...context, ...label], place: { path, word } }];
  });
  return found.slice(0, MOST.perText);
}

/** Outer values first. Of a list, only the first few items are read. */
export function valuesIn(answer: Json, around: string[]): FoundValue[] {
  const found: FoundValue[] = [];
  const queue = [{ value: answer, path: [] as Path, key: [] as string[], context: around }];
  for (const { value, path, key, context } of queue) {
    if (typeof value === 'number' || (typeof value === 'string' && value && value.length <= MOST.valueChars)) {
      found.push({ value, key, context, place: { path } });
    }
    if (typeof value === 'string' && /[\s/]/.test(value)) {
      found.push(...idsIn(value, path, [...context, ...key]), ...(path.length < 2 ? phrasesIn(value, context) : []));
    }
    if (typeof value !== 'object' || value === null || queue.length > MOST.parts) continue;
    if (Array.isArray(value)) {
      queue.push(...value.slice(0, MOST.items).map((item, at) => ({ value: item, path: [...path, at], key, context })));
      continue;
    }
    const entries = Object.entries(value).filter(([name]) => !secretKindOf(name));
    // An object whose members are all records is a table, and its keys are data.
    const isTable = entries.length > 1 && entries.every(([, item]) => isObject(item));
    const inner = [...context, ...key];
    for (const [at, [name, item]] of entries.slice(0, MOST.keys).entries()) {
      const isData = looksLikeId(name);
      if ((isTable || isData) && at < MOST.items) found.push({ value: name, key: ['id'], context: inner });
      if (isData && at >= MOST.items) continue;
      queue.push({ value: item, path: [...path, name], key: isData ? key : termsOf(name), context: inner });
    }
  }
  return found;
}
