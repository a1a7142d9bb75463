import type { ObservedDocument } from '../../agents/verdict.ts';
import type { Page } from '../../browser/types.ts';
import { catalogChange } from '../../model/catalog.ts';

/** The tools that an agent would have listed during a test: as each call starts, and after each step. */
export class Journey {
  readonly documents: ObservedDocument[] = [];
  readonly #unsubscribe: () => void;
  readonly #page: Page;
  #stopped = false;
  #current: ObservedDocument | undefined;

  constructor(page: Page) {
    this.#page = page;
    this.#unsubscribe = page.events.on((event) => {
      if (event.type === 'call' && event.call.status === 'pending') this.list();
      if (event.type !== 'effect' || event.effect.kind !== 'navigation') return;
      if (event.effect.target === 'page' && !event.effect.sameDocument) this.#current = undefined;
    });
  }

  /** Lists once more. What follows, such as a teardown, is no part of the user's journey. */
  stop(): void {
    this.list();
    this.#stopped = true;
    this.#unsubscribe();
  }

  list(): void {
    if (this.#stopped) return;
    const tools = this.#page.tools();
    if (!catalogChange(this.#current?.listings.at(-1) ?? [], tools)) return;
    if (!this.#current) {
      this.#current = { url: this.#page.url(), listings: [] };
      this.documents.push(this.#current);
    }
    this.#current.listings.push(tools);
  }
}
