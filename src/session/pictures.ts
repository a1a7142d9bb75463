import type { Page } from '../browser/types.ts';
import { Signal, takingTurns } from '../util/async.ts';

/** A page has one screencast, so its watchers share it. It runs only while someone looks. */
export class Pictures {
  readonly #frames = new Signal<string>();
  readonly #inTurn = takingTurns();
  #page: Page | undefined;
  #running: { page: Page; stop(): void } | undefined;
  #latest: string | undefined;

  show(page: Page): Promise<void> {
    this.#page = page;
    return this.#adjust();
  }

  /** Sends each JPEG in base64, until the returned function is called. */
  async watch(listener: (jpeg: string) => void): Promise<() => void> {
    // A still page sends no further picture.
    if (this.#latest) listener(this.#latest);
    const stop = this.#frames.on(listener);
    await this.#adjust();
    return () => {
      stop();
      this.#adjust().catch(() => {});
    };
  }

  #adjust(): Promise<void> {
    return this.#inTurn(async () => {
      const page = this.#frames.heard && this.#page?.alive ? this.#page : undefined;
      if (page === this.#running?.page) return;
      this.#running?.stop();
      this.#running = this.#latest = undefined;
      if (!page) return;
      const stop = await page.screencast((jpeg) => {
        this.#latest = jpeg.toString('base64');
        this.#frames.emit(this.#latest);
      });
      this.#running = { page, stop };
    });
  }
}
