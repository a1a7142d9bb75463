import type { Cause, Kit, TimerCause, TimerChoice } from './kit.ts';

interface Pending extends TimerCause {
  dueAt: number;
  /** How many timers of its chain, or turns of its interval, came before. */
  turns: number;
}

/** Knows what the page has left for later, so that we wait for a late write only when one can come. */
export function watchPending(kit: Kit): void {
  const { now } = Date;
  const later = setTimeout.bind(globalThis);
  const cancelLater = clearTimeout.bind(globalThis);
  const pending = new Map<unknown, Pending>();
  const sleepers = new Set<() => void>();

  const add = (key: unknown, delay: number, repeats = false): Pending => {
    const parent = kit.cause.calls.length ? undefined : (kit.cause.timer as Pending | undefined);
    const turns = parent ? parent.turns + 1 : 0;
    const entry = { bornAt: parent?.bornAt ?? now(), delay, repeats, dueAt: now() + delay, turns };
    pending.set(key, entry);
    return entry;
  };
  const wake = (): void => {
    for (const sleeper of sleepers) sleeper();
    sleepers.clear();
  };
  const remove = (key: unknown): void => {
    if (pending.delete(key)) wake();
  };
  /** Something that ends by itself; the returned function says when. */
  const begin = (delay = 0): (() => void) => {
    const key = {};
    add(key, delay);
    return () => remove(key);
  };

  const nothing: Cause = { calls: [] };
  const soon = queueMicrotask.bind(globalThis);
  /** Keeps a cause for the microtasks that follow, so that code after an `await` still knows its timer. */
  const linger = (cause: Cause, hops = 20): void => {
    if (hops === 20) kit.cause = cause;
    if (hops) soon(() => linger(cause, hops - 1));
    else if (kit.cause === cause) kit.cause = nothing;
  };
  const marked = <T>(cause: Cause, work: () => T): T => {
    const { timer } = cause;
    return timer ? kit.within(`__proofTimer_${timer.bornAt}_${timer.delay}_${+timer.repeats}`, cause, work) : work();
  };
  /** The same promise, whose continuation has the present cause. */
  const carrying = (promise: unknown, end?: () => void): Promise<unknown> => {
    const { cause } = kit;
    return (promise as Promise<unknown>).finally(() => {
      end?.();
      linger(cause);
    });
  };
  kit.wrap(globalThis, 'fetch', (call, args) => carrying(marked(kit.cause, () => call(...args))));
  kit.wrap(kit.prototypeOf('XMLHttpRequest'), 'send', (call, args) => marked(kit.cause, () => call(...args)));
  kit.wrap(kit.prototypeOf('Navigator'), 'sendBeacon', (call, args) => marked(kit.cause, () => call(...args)));

  const timers = [
    ['setTimeout', 'clearTimeout', 'timer'],
    ['setInterval', 'clearInterval', 'timer'],
    ['requestAnimationFrame', 'cancelAnimationFrame', 'frame'],
    ['requestIdleCallback', 'cancelIdleCallback', 'idle'],
  ] as const;
  for (const [set, clear, family] of timers) {
    kit.wrap(globalThis, set, (call, args) => {
      const [callback, ...rest] = args;
      const delay = family === 'timer' ? Math.max(0, Number(rest[0]) | 0) : 16;
      if (typeof callback !== 'function') {
        later(begin(delay), delay);
        return call(...args);
      }
      const { calls } = kit.cause;
      const id = call(
        function (this: unknown, ...given: unknown[]): unknown {
          const cause = { calls, timer: entry };
          try {
            return marked(cause, () => Reflect.apply(callback, this, given));
          } finally {
            if (entry.repeats) Object.assign(entry, { dueAt: now() + delay, turns: Number.POSITIVE_INFINITY });
            else pending.delete(family + id);
            linger(cause);
            wake();
          }
        },
        ...rest,
      );
      const entry: Pending = add(family + id, delay, set === 'setInterval');
      return id;
    });
    kit.wrap(globalThis, clear, (call, args) => {
      remove(family + args[0]);
      return call(...args);
    });
  }

  const promising = {
    Response: 'json text blob bytes arrayBuffer formData',
    Blob: 'text bytes arrayBuffer',
    SubtleCrypto: 'digest sign verify encrypt decrypt generateKey importKey exportKey deriveKey deriveBits',
    CacheStorage: 'open match',
    Cache: 'match put add',
    CookieStore: 'get getAll',
    LockManager: 'request',
    ServiceWorkerContainer: 'register',
    Scheduler: 'postTask yield',
  };
  for (const [className, names] of Object.entries(promising)) {
    for (const name of names.split(' ')) {
      kit.wrap(kit.prototypeOf(className), name, (call, args) => {
        const delay = name === 'postTask' ? Number((args[1] as { delay?: number } | undefined)?.delay) || 0 : 0;
        return carrying(call(...args), begin(delay));
      });
    }
  }
  const ending = [
    ['IDBFactory', 'open', 'success error blocked'],
    ['IDBDatabase', 'transaction', 'complete abort'],
    ['Element', 'animate', 'finish cancel'],
  ] as const;
  for (const [className, name, events] of ending) {
    kit.wrap(kit.prototypeOf(className), name, (call, args) => {
      const work = call(...args) as EventTarget & Partial<Animation>;
      const end = begin(Number(work.effect?.getComputedTiming().endTime ?? 0));
      for (const event of events.split(' ')) work.addEventListener(event, end);
      return work;
    });
  }

  const channel = new MessageChannel();
  const post = channel.port2.postMessage.bind(channel.port2);
  const turns: (() => void)[] = [];
  channel.port1.onmessage = (): void => turns.shift()?.();
  const nextTask = (): Promise<void> => new Promise((resolve) => post(turns.push(resolve)));

  // Nobody tells us when the other side has read a message, so it gets a moment, and longer if it may have to start.
  const hops = { MessagePort: 10, BroadcastChannel: 50, Worker: 250, ServiceWorker: 250 };
  for (const [className, ms] of Object.entries(hops)) {
    kit.wrap(kit.prototypeOf(className), 'postMessage', (call, args) => {
      later(begin(ms), ms);
      return call(...args);
    });
  }

  const scope = globalThis as unknown as Record<string, (new (url: string) => object) | undefined>;
  for (const className of ['Worker', 'SharedWorker']) {
    const Original = scope[className];
    if (!Original) continue;
    scope[className] = new Proxy(Original, {
      construct(target, args: unknown[], subclass): object {
        later(begin(1_000), 1_000);
        return Reflect.construct(target, args, subclass);
      },
    });
  }

  kit.leftovers = (tag: string): (() => void) => {
    const startedAt = now();
    return () =>
      void nextTask().then(() => {
        const due = [...pending.values()].filter(({ dueAt }) => dueAt <= now() + 1_100);
        const own = due.some(({ bornAt }) => bornAt >= startedAt);
        kit.report({ type: 'left', tag, work: own ? 'own' : due.length ? 'others' : 'none' });
      });
  };

  kit.api.idle = async (ms: number, choice: TimerChoice): Promise<void> => {
    // The margin keeps a timer of exactly one second inside.
    const horizon = now() + ms + 100;
    const counts = ({ dueAt, bornAt, turns }: Pending): boolean =>
      dueAt <= horizon && (choice === 'all' || (choice === 'first' ? turns < 3 : bornAt >= choice));
    const busy = (): boolean => [...pending.values()].some(counts);
    let over = false;
    // Set last, so that on a busy machine it still fires after every timer that was due.
    const guard = later(() => {
      over = true;
      wake();
    }, ms + 150);
    await nextTask();
    while (!over && busy()) {
      await new Promise<void>((resolve) => sleepers.add(resolve));
      await nextTask();
    }
    cancelLater(guard);
    for (const task of kit.afterCall) task();
  };
}
