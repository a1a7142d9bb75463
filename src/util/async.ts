export interface Deferred<T> {
  promise: Promise<T>;
  resolve(value: T): void;
  reject(reason: unknown): void;
}

export function deferred<T = void>(): Deferred<T> {
  const parts = {} as Deferred<T>;
  parts.promise = new Promise<T>((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

export const TIMED_OUT: unique symbol = Symbol('timed out');

/** The promise's value, or TIMED_OUT. The work itself goes on, and a late rejection is dropped. */
export function within<T>(ms: number, promise: Promise<T>): Promise<T | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.min(Math.max(0, ms), 2 ** 31 - 1), TIMED_OUT);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** For a `catch` on work whose failure changes nothing, such as cleaning up a closed page. */
export function ignore(): undefined {
  return undefined;
}

/** A list of listeners for one kind of event. */
export class Signal<T = void> {
  readonly #listeners = new Set<(event: T) => void>();

  /** Returns the function that unsubscribes. */
  on(listener: (event: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  get hasListeners(): boolean {
    return this.#listeners.size > 0;
  }

  emit(event: T): void {
    for (const listener of [...this.#listeners]) listener(event);
  }

  /** Waits until `condition` holds, checked now and after each event. False if `ms` ran out first. */
  async until(condition: () => boolean, ms: number): Promise<boolean> {
    if (condition()) return true;
    const done = deferred();
    const off = this.on(() => condition() && done.resolve());
    try {
      return (await within(ms, done.promise)) !== TIMED_OUT;
    } finally {
      off();
    }
  }

  /** Waits for the next event. False if `ms` ran out first. */
  next(ms: number): Promise<boolean> {
    let checks = 0;
    return this.until(() => checks++ > 0, ms);
  }
}

/** Runs `work` over the items, `workers` at a time, in order, and starts no more once `signal` aborts or one throws. */
export async function inParallel<T>(
  items: readonly T[],
  workers: number,
  work: (item: T, worker: number, index: number) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  let next = 0;
  const running = Array.from({ length: Math.min(workers, items.length) }, async (_, worker) => {
    try {
      while (next < items.length && !signal?.aborted) {
        const index = next++;
        await work(items[index] as T, worker, index);
      }
    } catch (error) {
      next = items.length;
      throw error;
    }
  });
  for (const result of await Promise.allSettled(running)) if (result.status === 'rejected') throw result.reason;
}

/** A queue that runs one task at a time, each after the previous one has settled. */
export function taskQueue(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(ignore);
    return result;
  };
}
