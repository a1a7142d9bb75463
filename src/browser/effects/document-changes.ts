import type { AttributeChange, PageChanges } from '../../model/records.ts';
import { LIMITS } from '../../util/limits.ts';

/** What is kept while a call runs, so that an animation cannot fill the memory. */
const MOST_TRACKED = 20_000;

/** Adds up a probe's reports. Rendering the same content again adds what it removes, and so changes nothing. */
export class DocumentChangeLog {
  readonly #counts = new Map<string, number>();
  readonly #attributes: AttributeChange[] = [];
  #truncated = false;

  add({ added, removed, attributes, truncated }: PageChanges): void {
    const isFull = this.#counts.size + this.#attributes.length > MOST_TRACKED;
    this.#truncated ||= truncated === true || isFull;
    if (isFull) return;
    for (const item of added) this.#counts.set(item, (this.#counts.get(item) ?? 0) + 1);
    for (const item of removed) this.#counts.set(item, (this.#counts.get(item) ?? 0) - 1);
    for (const change of attributes) {
      const earlier = this.#attributes.findLast(
        ({ element, name, after }) => element === change.element && name === change.name && after === change.before,
      );
      if (earlier) earlier.after = change.after;
      else this.#attributes.push(change);
    }
  }

  /** Undefined where the document is as it was. */
  net(): PageChanges | undefined {
    const items = [...this.#counts].filter(([item, count]) => item && count);
    const isElement = (item: string): boolean => /^<[\w-]+>$/.test(item);
    const side = (sign: number): string[] =>
      items
        .flatMap(([item, count]) => (count * sign > 0 ? [item] : []))
        .sort((a, b) => Number(isElement(a)) - Number(isElement(b)));
    const [added, removed] = [side(1), side(-1)];
    const attributes = this.#attributes.filter(({ before, after }) => before !== after);
    const longest = Math.max(added.length, removed.length, attributes.length);
    if (!longest) return undefined;
    const most = LIMITS.pageChangesPerCall;
    return {
      added: added.slice(0, most),
      removed: removed.slice(0, most),
      attributes: attributes.slice(0, most).map((change) => ({ ...change })),
      ...((this.#truncated || longest > most) && { truncated: true }),
    };
  }
}
