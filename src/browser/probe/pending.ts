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
  kit.begin = (delay = 0): (() => void) => {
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
  kit.carry = (promise: unknown, end?: () => void): Promise<unknown> => {
    const { cause } = kit;
    return (promise as Promise<unknown>).finally(() => {
      end?.();
      linger(cause);
    });
  };
  kit.wrap(globalThis, 'fetch', (call, args) => kit.carry(marked(kit.cause, () => call(...args))));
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
        later(kit.begin(delay), delay);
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

  const channel = new MessageChannel();
  const post = channel.port2.postMessage.bind(channel.port2);
  const turns: (() => void)[] = [];
  channel.port1.onmessage = (): void => turns.shift()?.();
  const nextTask = (): Promise<void> => new Promise((resolve) => post(turns.push(resolve)));

  kit.leftovers = (tag: string): (() => void) => {
    const startedAt = now();
    return () =>
      void nextTask().then(() => {
        for (const task of kit.afterCall) task();
        kit.lookForWork();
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
    const busy = (): boolean => {
      kit.lookForWork();
      return [...pending.values()].some(counts);
    };
    let over = false;
    // Set last, so that on a busy machine it still fires after every timer that was due.
    const guard = later(() => {
      over = true;
      wake();
    }, ms + 150);
    await nextTask();
    // A script that we terminated has left its cause behind.
    kit.cause = nothing;
    while (!over && busy()) {
      await new Promise<void>((resolve) => sleepers.add(resolve));
      await nextTask();
    }
    cancelLater(guard);
    for (const task of kit.afterCall) task();
  };
}
