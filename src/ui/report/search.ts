import type { Item } from '../../model/section.ts';

/** Words of our own that occur in nearly every record. */
const UNSEARCHED = new Set(['jpeg', 'look', 'kind', 'toolsVisible', 'repeat', 'excerpt']);
const texts = new WeakMap<object, string>();

function collect(value: unknown, into: string[], ofPage: boolean): string[] {
  if (typeof value === 'string' || (ofPage && typeof value === 'number')) into.push(String(value));
  else if (typeof value === 'object' && value) {
    for (const [key, child] of Object.entries(value)) {
      if (ofPage && !Array.isArray(value)) into.push(key);
      if (ofPage || !UNSEARCHED.has(key)) collect(child, into, ofPage || key === 'input' || key === 'value');
    }
  }
  return into;
}

export const wordsOf = (query: string): string[] => query.toLowerCase().split(/\s+/).filter(Boolean);

/** Whether every word occurs somewhere in a record: its name, a message, an input, an output, what a model said. */
export function holdsAll(record: Item | object, words: string[]): boolean {
  if (!words.length) return true;
  const text = texts.get(record) ?? collect(record, [], false).join('\n').toLowerCase();
  texts.set(record, text);
  return words.every((word) => text.includes(word));
}
