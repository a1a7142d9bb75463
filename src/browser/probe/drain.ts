import type { DrainStep, Kit, Pending } from './kit.ts';

/** Makes a page that is about to be thrown away do now what it has left for later. Its writes are blocked by then. */
export function drainOnRequest(kit: Kit): void {
  const { now } = Date;
  const later = kit.nativeTimeout;
  /** How long work that cannot be run early is awaited. */
  const WAIT_MS = 1_000;
  const MAX_FIRINGS = 300;
  const LEAVE_EVENTS = ['beforeunload', 'visibilitychange', 'pagehide', 'unload', 'freeze', 'blur'];
  let firings = 0;
  let left = false;

  // A debounce reads the clock when its timer fires, and some libraries keep Date.now from the start.
  kit.wrap(Date, 'now', (call) => (call() as number) + kit.skew);
  const takeOverClock = (): void => {
    kit.wrap(kit.prototypeOf('Performance'), 'now', (call) => (call() as number) + kit.skew);
    globalThis.Date = new Proxy(Date, {
      construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [Date.now()], subclass),
    });
  };

  const fire = (entry: Pending): void => {
    firings++;
    entry.early = (entry.early ?? 0) + 1;
    kit.skew = Math.max(kit.skew, entry.dueAt - now());
    const mark = entry.calls.length ? `__proofCall_${entry.calls[0]}` : 'early';
    try {
      kit.within(mark, { calls: entry.calls }, () => entry.run?.());
    } catch {
      // The page's error, which it would have thrown later.
    }
  };

  const leave = (): void => {
    if (left || typeof document === 'undefined') return;
    left = true;
    Object.defineProperties(document, { visibilityState: { value: 'hidden' }, hidden: { value: true } });
    for (const type of LEAVE_EVENTS) {
      const onDocument = type === 'visibilitychange' || type === 'freeze';
      const event = type === 'pagehide' ? new PageTransitionEvent(type) : new Event(type, { bubbles: true });
      (onDocument ? document : globalThis).dispatchEvent(event);
    }
  };

  const scopes = [globalThis, globalThis.document ?? {}] as Record<string, unknown>[];
  const listeners = new Set<unknown>();
  for (const change of ['add', 'delete'] as const) {
    const name = change === 'add' ? 'addEventListener' : 'removeEventListener';
    kit.wrap(kit.prototypeOf('EventTarget'), name, (call, args, self = globalThis) => {
      if (scopes.includes(self as never) && LEAVE_EVENTS.includes(args[0] as string)) listeners[change](args[1]);
      return call(...args);
    });
  }
  const handlers = (): unknown[] => scopes.flatMap((scope) => LEAVE_EVENTS.flatMap((type) => scope[`on${type}`] ?? []));

  kit.api.hasLaterWork = (): boolean => {
    kit.lookForWork();
    return kit.pending.size > 0 || handlers().length > 0 || LEAVE_EVENTS.some((type) => kit.heard.has(type));
  };

  const callbacks: unknown[] = [];
  kit.api.laterCallbacks = (): number[] => {
    const slow = [...kit.pending.values()].flatMap(({ callback, delay }) => (delay > WAIT_MS ? [callback] : []));
    const found = [...slow, ...listeners, ...handlers()].filter((each) => typeof each === 'function').slice(0, 20);
    return found.map((each) => (callbacks.includes(each) ? callbacks.indexOf(each) : callbacks.push(each) - 1));
  };
  kit.api.tryCallback = (id: number): void => void (callbacks[id] as (event: object) => unknown)({});

  kit.api.drain = async ({ action, since, skipMs = 0 }: DrainStep): Promise<boolean> => {
    if (!kit.draining) takeOverClock();
    kit.draining = action === 'end' ? 'ended' : 'running';
    if (action === 'begin' || action === 'end') return false;
    const deadline = now() + 2 * WAIT_MS;
    let acted = false;

    const isAwaited = ({ run, setAt, delay, bornAt, frames }: Pending): boolean =>
      !run &&
      setAt >= since &&
      delay <= WAIT_MS &&
      now() < setAt + delay + WAIT_MS &&
      frames < (bornAt < since ? 3 : 30);
    const awaitOtherWork = async (): Promise<void> => {
      for (;;) {
        await kit.nextTask();
        kit.lookForWork();
        if (now() > deadline || ![...kit.pending.values()].some(isAwaited)) return;
        acted = true;
        await Promise.race([kit.nextChange(), new Promise((resolve) => later(resolve, 100))]);
      }
    };
    const timers = (fits: (entry: Pending) => boolean): Pending[] =>
      [...kit.pending.values()].filter((entry) => entry.run && fits(entry)).sort((a, b) => a.dueAt - b.dueAt);
    const isNew = ({ bornAt, followsTurn }: Pending): boolean => bornAt >= since || followsTurn;
    // A countdown gets to its end, while a poll is not repeated for ever.
    const isLeftBehind = (entry: Pending): boolean =>
      isNew(entry) && (entry.early ?? 0) < (entry.calls.length ? 60 : 10) && entry.requests < 4;
    const runLeftBehind = async (): Promise<void> => {
      for (;;) {
        await awaitOtherWork();
        const [next] = timers(isLeftBehind);
        if (!next || firings >= MAX_FIRINGS) return;
        acted = true;
        fire(next);
      }
    };

    await runLeftBehind();
    if (action === 'turn') {
      kit.skew += skipMs;
      // A timeout of the page's own that is minutes away is more likely to log out than to save.
      for (const entry of timers((each) => each.repeats || (!isNew(each) && each.delay <= 60_000))) {
        if (![...kit.pending.values()].includes(entry)) continue;
        acted = true;
        fire(entry);
        await awaitOtherWork();
      }
    } else if (action === 'leave') {
      acted = true;
      leave();
    }
    if (action !== 'settle') await runLeftBehind();
    return acted;
  };
}
