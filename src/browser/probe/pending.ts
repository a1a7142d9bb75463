import type { Cause, IdleReport, Kit, Pending, TimerChoice } from './kit.ts';

/** Knows what the page has left for later, so that we wait for a late write only when one can come. */
export function watchPending(kit: Kit): void {
  const { now } = Date;
  const later = setTimeout.bind(globalThis);
  const cancelLater = clearTimeout.bind(globalThis);
  const { pending } = kit;
  kit.nativeTimeout = later;
  const sleepers = new Set<() => void>();

  const add = (key: unknown, delay: number, repeats = false): Pending => {
    const { calls } = kit.cause;
    const setter = kit.cause.timer as Pending | undefined;
    const parent = calls.length ? undefined : setter;
    const entry: Pending = {
      calls,
      delay,
      repeats,
      bornAt: parent?.bornAt ?? now(),
      setAt: now(),
      dueAt: now() + kit.skew + delay,
      turns: parent ? parent.turns + 1 : 0,
      frames: 0,
      requests: setter?.requests ?? 0,
      early: setter?.early,
      followsTurn: Boolean(setter?.repeats || setter?.followsTurn),
    };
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
  kit.nextChange = (): Promise<void> => new Promise((resolve) => sleepers.add(resolve));
  kit.begin = (delay = 0, runEarly?: () => void): (() => void) => {
    const key = {};
    const entry = add(key, delay);
    if (runEarly) {
      entry.run = (): void => {
        remove(key);
        const cause = { calls: entry.calls, timer: entry };
        marked(cause, runEarly);
        linger(cause);
      };
    }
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
  const request = (send: () => unknown): unknown => {
    const { cause } = kit;
    if (kit.draining && cause.timer) (cause.timer as Pending).requests++;
    // A tab that is used again fires the real leave events when its block may be over.
    if (kit.draining === 'ended') return new Promise(() => {});
    // An early timer has no async stack to lead back to its call.
    const [tag] = kit.draining ? cause.calls : [];
    return marked(cause, tag ? () => kit.within(`__proofCall_${tag}`, cause, send) : send);
  };
  // A drain waits for requests, so that it does not run their timeouts early.
  kit.wrap(globalThis, 'fetch', (call, args) => {
    const response = request(() => call(...args));
    return kit.carry(response, kit.draining && kit.begin());
  });
  kit.wrap(kit.prototypeOf('XMLHttpRequest'), 'send', (call, args, self) => {
    if (kit.draining) (self as EventTarget).addEventListener('loadend', kit.begin());
    return request(() => call(...args));
  });
  kit.wrap(kit.prototypeOf('Navigator'), 'sendBeacon', (call, args) => request(() => call(...args)));

  const timers = [
    ['setTimeout', 'clearTimeout', 'timer'],
    ['setInterval', 'clearInterval', 'timer'],
    ['requestAnimationFrame', 'cancelAnimationFrame', 'frame'],
    ['requestIdleCallback', 'cancelIdleCallback', 'idle'],
  ] as const;
  for (const [set, clear, family] of timers) {
    const cancel = (globalThis[clear] as ((id: unknown) => void) | undefined)?.bind(globalThis);
    kit.wrap(globalThis, set, (call, args) => {
      const [callback, ...rest] = args;
      const delay = family === 'timer' ? Math.max(0, Number(rest[0]) | 0) : 16;
      if (typeof callback !== 'function') {
        later(kit.begin(delay), delay);
        return call(...args);
      }
      function fire(this: unknown, ...given: unknown[]): unknown {
        const cause = { calls: entry.calls, timer: entry };
        try {
          return marked(cause, () => Reflect.apply(callback as () => unknown, this, given));
        } finally {
          const dueAt = now() + kit.skew + delay;
          if (entry.repeats) Object.assign(entry, { dueAt, turns: Number.POSITIVE_INFINITY });
          else pending.delete(family + id);
          linger(cause);
          wake();
        }
      }
      const id = call(fire, ...rest);
      const setter = kit.cause.timer as Pending | undefined;
      const entry: Pending = add(family + id, delay, set === 'setInterval');
      entry.callback = callback;
      entry.loops = entry.repeats || setter?.callback === callback;
      if (family !== 'timer') entry.frames = (setter?.frames ?? 0) + 1;
      else {
        entry.run = (): void => {
          if (!entry.repeats) cancel?.(id);
          fire.apply(globalThis, rest.slice(1));
        };
      }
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
  kit.nextTask = nextTask;

  kit.leftovers = (tag: string): (() => void) => {
    const startedAt = now();
    return () =>
      void nextTask().then(() => {
        for (const task of kit.afterCall) task();
        kit.lookForWork();
        const due = [...pending.values()].filter(({ dueAt }) => dueAt <= now() + 1_100);
        const own = [...pending.values()].some(({ bornAt }) => bornAt >= startedAt);
        kit.report({ type: 'left', tag, work: own ? 'own' : due.length ? 'others' : 'none' });
      });
  };

  kit.api.idle = async (ms: number, choice: TimerChoice): Promise<IdleReport> => {
    // The margin keeps a timer of exactly one second inside.
    const horizon = now() + ms + 100;
    const counts = ({ dueAt, bornAt, turns, loops, delay }: Pending): boolean => {
      if (dueAt > horizon) return false;
      if (typeof choice === 'number') return bornAt >= choice;
      // A timeout of a second or more is the usual way to write a clock or a poll without an interval.
      return choice === 'all' || (turns < 3 && (choice === 'first' || (!loops && delay < 1_000)));
    };
    const busy = (): boolean => {
      kit.lookForWork();
      return [...pending.values()].some(counts);
    };
    let over = false;
    let waited = false;
    // Set last, so that on a busy machine it still fires after every timer that was due.
    const guard = later(() => {
      over = true;
      wake();
    }, ms + 150);
    await nextTask();
    // A script that we terminated has left its cause behind.
    kit.cause = nothing;
    while (!over && busy()) {
      waited = true;
      await kit.nextChange();
      await nextTask();
    }
    cancelLater(guard);
    for (const task of kit.afterCall) task();
    const runnable = [...pending.values()].filter(({ run }) => run).slice(-20);
    return {
      waited,
      pending: runnable.map(({ repeats, callback, dueAt, bornAt }) => ({
        kind: repeats ? 'interval' : callback ? 'timeout' : 'deferred',
        dueInMs: Math.max(0, dueAt - now()),
        bornAt,
      })),
    };
  };
}
