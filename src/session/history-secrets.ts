// Only the process that owns a page knows its secrets. This lets another process redact that page's history.

import { Redactor } from '../semantics/redact.ts';
import type { Json } from '../util/json.ts';
import type { History } from './protocol.ts';

export function secretsIn(
  { startUrl, calls }: History,
  redactor: Redactor,
  others: Json[] = [],
): NonNullable<History['hidden']> {
  const hidden = new Map<string, string>();
  const visit = (value: unknown, path: string[]): void => {
    if (typeof value === 'string') {
      const safe = redactor.value(value, path);
      if (safe !== value) hidden.set(value, safe);
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        visit(key, []);
        visit(item, Array.isArray(value) ? path : [...path, key]);
      }
    }
  };
  const texts = [startUrl, others, ...calls.map(({ url, call }) => [url, call.input, call.value, call.error])];
  redactor.learn(texts);
  visit(texts, []);
  return [...hidden];
}

/** Redacts a history that was requested with `hidden` as the page's own redactor would. */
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
