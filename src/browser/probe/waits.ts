import type { Kit } from './kit.ts';

/** Tells `watchPending` of all but timers and requests that a page can wait for, and write after. */
export function watchWaits(kit: Kit): void {
  const nothing = (): void => {};
  // It is watched already, so a frame that does nothing keeps us waiting.
  const { requestAnimationFrame: frame } = globalThis;
  const allow = (ms: number): unknown => kit.nativeTimeout(kit.begin(ms), ms);
  const until = (work: EventTarget, events: string, delay = 0): void => {
    const end = kit.begin(delay);
    for (const event of events.split(' ')) work.addEventListener(event, end);
  };
  /** Runs `then` after each call of these methods. */
  const after = <Result>(
    owner: object | undefined,
    names: string,
    then: (result: Result, args: unknown[], self: EventTarget) => unknown,
  ): void => {
    for (const name of names.split(' ')) {
      kit.wrap(owner, name, (call, args, self) => {
        const result = call(...args);
        then(result as Result, args, self as EventTarget);
        return result;
      });
    }
  };

  const promising = {
    Response: 'json text blob bytes arrayBuffer formData',
    Blob: 'text bytes arrayBuffer',
    ReadableStream: 'pipeTo',
    ReadableStreamDefaultReader: 'read',
    SubtleCrypto: 'digest sign verify encrypt decrypt generateKey importKey exportKey deriveKey deriveBits',
    CacheStorage: 'open match',
    Cache: 'match put add',
    CookieStore: 'get getAll',
    StorageManager: 'estimate persist getDirectory',
    LockManager: 'request',
    Permissions: 'query',
    Clipboard: 'read readText write writeText',
    HTMLImageElement: 'decode',
    OffscreenCanvas: 'convertToBlob',
    ServiceWorkerContainer: 'register getRegistration getRegistrations',
    SyncManager: 'register',
    Scheduler: 'yield',
  };
  for (const [className, names] of Object.entries(promising)) {
    for (const name of names.split(' ')) {
      kit.wrap(kit.prototypeOf(className), name, (call, args) => kit.carry(call(...args), kit.begin()));
    }
  }

  for (const [className, name] of [
    ['HTMLCanvasElement', 'toBlob'],
    ['Geolocation', 'getCurrentPosition'],
  ] as const) {
    kit.wrap(kit.prototypeOf(className), name, (call, args) => {
      const end = kit.begin();
      const ending = (callback: unknown): unknown =>
        typeof callback === 'function'
          ? (...given: unknown[]): unknown => {
              end();
              return callback(...given);
            }
          : callback;
      // A position that is refused calls the second callback, which the page may have left out.
      const given = name === 'toBlob' ? args : [args[0], args[1] ?? nothing, args[2]];
      try {
        return call(...given.map(ending));
      } catch (error) {
        end();
        throw error;
      }
    });
  }

  after(kit.prototypeOf('IDBFactory'), 'open', (request: EventTarget) => until(request, 'success error blocked'));
  after(kit.prototypeOf('IDBDatabase'), 'transaction', (work: EventTarget) => until(work, 'complete abort'));
  after(kit.prototypeOf('FileReader'), 'readAsText readAsDataURL readAsArrayBuffer', (_, __, reader) =>
    until(reader, 'loadend'),
  );
  after(globalThis.AbortSignal, 'timeout', (signal: AbortSignal, [ms]) => {
    signal.addEventListener(
      'abort',
      kit.begin(Number(ms), () => signal.dispatchEvent(new Event('abort'))),
    );
  });
  kit.wrap(kit.prototypeOf('Scheduler'), 'postTask', (call, [task, ...rest]) => {
    if (typeof task !== 'function') return call(task, ...rest);
    let ran: { value: unknown } | undefined;
    const once = (): unknown => {
      ran ??= { value: task() };
      return ran.value;
    };
    const scheduled = call(once, ...rest) as Promise<unknown>;
    return kit.carry(
      new Promise((resolve, reject) => {
        const end = kit.begin(Number(Object(rest[0]).delay) || 0, () => resolve(once()));
        scheduled.then(resolve, reject).finally(end);
      }),
    );
  });
  // The browser starts the service worker for it.
  after(kit.prototypeOf('SyncManager'), 'register', (done: Promise<void>) => done.then(() => allow(250), nothing));
  // An observer first reports after the next frame.
  for (const className of ['IntersectionObserver', 'ResizeObserver']) {
    after(kit.prototypeOf(className), 'observe', () => frame(() => frame(nothing)));
  }

  const known = new WeakSet<Animation>();
  const follow = (animation: Animation): void => {
    const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
    if (known.has(animation) || animation.playState !== 'running' || !Number.isFinite(left)) return;
    known.add(animation);
    until(animation, 'finish cancel', left);
  };
  after(kit.prototypeOf('Element'), 'animate', follow);
  // Nothing is called to start an animation of CSS, so we look for it. Most are decoration, to which nobody listens.
  const { heard } = kit;
  // What a person or a test does can start a write too, which is then no call's.
  for (const type of ['pointerdown', 'keydown', 'input']) {
    const isPages = (): boolean => kit.cause.calls.length > 0 || kit.cause.timer !== undefined;
    addEventListener(type, () => isPages() || kit.report({ type: 'input' }), true);
  }
  after(kit.prototypeOf('EventTarget'), 'addEventListener', (_, [type]) => heard.add(type));
  const isHeard = (animation: Animation): boolean => {
    const type = 'transitionProperty' in animation ? 'transitionend' : 'animationend';
    let node: Node | null = (animation.effect as KeyframeEffect | null)?.target ?? null;
    while (node && !(node as Element & GlobalEventHandlers)[`on${type}`]) node = node.parentNode;
    return heard.has(type) || node !== null || Boolean(globalThis[`on${type}`]);
  };
  const animations = globalThis.document?.getAnimations.bind(document);
  if (animations) kit.lookForWork = (): void => animations().filter(isHeard).forEach(follow);
  for (const className of ['Document', 'Element']) {
    after(kit.prototypeOf(className), 'getAnimations', (found: Animation[]) => found.forEach(follow));
  }
  after(kit.prototypeOf('Document'), 'startViewTransition', ({ finished }: ViewTransition) => {
    const end = kit.begin();
    finished.then(end, end);
  });

  // Nobody tells us when the other side has read a message, so it gets a moment, and longer if it may have to start.
  const hops = { MessagePort: 10, BroadcastChannel: 50, Worker: 250, ServiceWorker: 250 };
  for (const [className, ms] of Object.entries(hops)) after(kit.prototypeOf(className), 'postMessage', () => allow(ms));

  const starting: Record<string, (made: EventTarget) => unknown> = {
    Worker: () => allow(1_000),
    SharedWorker: () => allow(1_000),
    // A connection that a tool opens is likely to bring it a message; the page's own are not waited on.
    WebSocket: (socket) => (kit.running ? allow(1_000) : until(socket, 'open close')),
    EventSource: () => kit.running && allow(1_000),
  };
  const scope = globalThis as unknown as Record<string, (new (url: string) => object) | undefined>;
  for (const [className, then] of Object.entries(starting)) {
    const Original = scope[className];
    if (!Original) continue;
    const Watched = new Proxy(Original, {
      construct(target, args: unknown[], subclass): object {
        const made: EventTarget = Reflect.construct(target, args, subclass);
        then(made);
        return made;
      },
    });
    scope[className] = Watched;
    Original.prototype.constructor = Watched;
  }
}
