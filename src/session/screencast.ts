import type { Page } from '../browser/types.ts';
import { Signal, taskQueue } from '../util/async.ts';

/** A page has one screencast, so its subscribers share it. It runs only while there is one. */
export class SharedScreencast {
  readonly #frames = new Signal<string>();
  readonly #enqueue = taskQueue();
  #page: Page | undefined;
  #running: { page: Page; stop(): void } | undefined;
  #latest: string | undefined;

  attach(page: Page): Promise<void> {
    this.#page = page;
    return this.#sync();
  }

  /** Sends each JPEG in base64, until the returned function is called. */
  async watch(listener: (jpeg: string) => void): Promise<() => void> {
    // A static page sends no new frame.
    if (this.#latest) listener(this.#latest);
    const stop = this.#frames.on(listener);
    await this.#sync();
    return () => {
      stop();
      this.#sync().catch(() => {});
    };
  }

  #sync(): Promise<void> {
    return this.#enqueue(async () => {
      const page = this.#frames.hasListeners && this.#page?.alive ? this.#page : undefined;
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
