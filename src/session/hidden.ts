// Only the process that holds a page knows its cookies, headers and password fields. This carries that to a drafter.

import { Redactor } from '../semantics/redact.ts';
import type { Json } from '../util/json.ts';
import type { History } from './protocol.ts';

export function hiddenIn(
  { startUrl, calls }: History,
  redactor: Redactor,
  others: Json[] = [],
): NonNullable<History['hidden']> {
  const hidden = new Map<string, string>();
  const look = (value: unknown, path: string[]): void => {
    if (typeof value === 'string') {
      const safe = redactor.value(value, path);
      if (safe !== value) hidden.set(value, safe);
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        look(key, []);
        look(item, Array.isArray(value) ? path : [...path, key]);
      }
    }
  };
  const texts = [startUrl, others, ...calls.map(({ url, call }) => [url, call.input, call.value, call.error])];
  redactor.learn(texts);
  look(texts, []);
  return [...hidden];
}

/** Hides what the browser's own redactor would hide in a history that was asked for with `hidden`. */
export class HistoryRedactor extends Redactor {
  readonly #hidden: Map<string, string>;

  constructor({ hidden }: Pick<History, 'hidden'>, listed?: readonly string[]) {
    super(listed);
    this.#hidden = new Map(hidden);
  }

  override text(text: string): string {
    return super.text(this.#hidden.get(text) ?? text);
  }
}
