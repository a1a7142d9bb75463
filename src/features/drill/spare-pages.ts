import type { Page } from '../../browser/types.ts';
import { ignore } from '../../util/async.ts';
import type { DrillOptions } from './types.ts';

/** Makes the next blank page while a scenario runs, since a fresh context is much of a scenario's time. */
export class SparePages {
  /** Whether another page will be needed. */
  keepOne = false;
  readonly #newPage: DrillOptions['newPage'];
  #spare: Promise<Page | undefined> | undefined;

  constructor(newPage: DrillOptions['newPage']) {
    this.#newPage = newPage;
  }

  readonly take: DrillOptions['newPage'] = async (otherAccount) => {
    if (otherAccount) return this.#newPage(otherAccount);
    const spare = await this.#spare;
    const page = spare?.alive ? spare : await this.#newPage();
    this.#spare = this.keepOne ? this.#newPage().catch(ignore) : undefined;
    return page;
  };

  async close(): Promise<void> {
    await (await this.#spare)?.close().catch(ignore);
  }
}
