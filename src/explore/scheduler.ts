import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Limits how many pages are worked on at once, and how often one is loaded. */
export class Scheduler {
  readonly #workers: number;
  readonly #loadIntervalMs: number;
  readonly #queue: { weight: number; start(): void }[] = [];
  readonly #inTask = new AsyncLocalStorage<true>();
  #busy = 0;
  #nextLoadAt = 0;

  constructor(workers: number, loadIntervalMs = 0) {
    this.#workers = workers;
    this.#loadIntervalMs = loadIntervalMs;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    return this.#run(1, work);
  }

  /** Runs `work` while nothing else does, so that the load of our own pages cannot decide its result. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    return this.#run(this.#workers, work);
  }

  async pace(): Promise<void> {
    const waitMs = Math.max(0, this.#nextLoadAt - performance.now());
    this.#nextLoadAt = performance.now() + waitMs + this.#loadIntervalMs;
    if (waitMs) await sleep(waitMs);
  }

  async #run<T>(weight: number, work: () => Promise<T>): Promise<T> {
    // A task that waits for a turn of its own subtask could wait for ever.
    if (this.#inTask.getStore()) return work();
    await new Promise<void>((start) => {
      this.#queue.push({ weight, start });
      this.#startNext();
    });
    try {
      return await this.#inTask.run(true, work);
    } finally {
      this.#busy -= weight;
      this.#startNext();
    }
  }

  #startNext(): void {
    for (let [next] = this.#queue; next && this.#busy + next.weight <= this.#workers; [next] = this.#queue) {
      this.#queue.shift();
      this.#busy += next.weight;
      next.start();
    }
  }
}

/** `Promise.all`, but a failure is thrown only once all have ended, so that no page is left open. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
