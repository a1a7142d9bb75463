// navigator.modelContext, which Chromium 152 removed. These run in the page.
import type { Kit } from './kit.ts';

/** Notes which of the two entry points the page asks for, and whether it brings a polyfill. */
export function watchEntryPoints(kit: Kit): void {
  const KEY = 'modelContext';
  let legacyStack: string | undefined;
  let usedNativeApi = false;
  const noteLegacy = (): void => {
    legacyStack ??= new Error().stack ?? '';
  };
  const getterOf = (owner: object): unknown => {
    const found = Object.getOwnPropertyDescriptor(owner, KEY);
    return found?.get ?? found?.value;
  };
  const onRead = (owner: object, note: () => void): unknown => {
    const descriptor = Object.getOwnPropertyDescriptor(owner, KEY);
    kit.wrap(descriptor, 'get', (call) => {
      note();
      return call();
    });
    if (descriptor) Object.defineProperty(owner, KEY, descriptor);
    return descriptor?.get;
  };
  const nativeGetter = onRead(Document.prototype, () => {
    usedNativeApi = true;
  });
  const legacyGetter = onRead(Navigator.prototype, noteLegacy);

  // A look-up of something that navigator lacks ends here, so the old API stays absent and we still see the question.
  const noting =
    (trap: (target: object, key: string | symbol, receiver: unknown) => unknown) =>
    (target: object, key: string | symbol, receiver?: unknown): never => {
      if (key === KEY) noteLegacy();
      return trap(target, key, receiver) as never;
    };
  Object.setPrototypeOf(Navigator.prototype, new Proxy({}, { get: noting(Reflect.get), has: noting(Reflect.has) }));

  kit.facts.push(() => ({
    legacyStack,
    usedNativeApi,
    hasLegacyApi: legacyGetter !== undefined,
    polyfill:
      Object.hasOwn(document, KEY) || (nativeGetter && getterOf(Document.prototype) !== nativeGetter)
        ? 'document'
        : Object.hasOwn(navigator, KEY) || getterOf(Navigator.prototype) !== legacyGetter
          ? 'navigator'
          : undefined,
  }));
}

/** Makes an older browser look like today's. */
export function removeLegacyApi(): void {
  Reflect.deleteProperty(Navigator.prototype, 'modelContext');
}

/** `--legacy-api`: the old API, on top of the native one. */
export function forwardLegacyApi(kit: Kit): void {
  type Tool = { name?: unknown; execute?: unknown };
  type Options = { signal?: AbortSignal };
  const KEY = 'modelContext';
  if (!isSecureContext) return;
  const { defineProperty } = Object;
  const forwarded = new Map<string, { stop: AbortController; signal: AbortSignal }>();
  const native = new Map<string, AbortSignal | undefined>();
  const polyfills = new WeakSet<object>();
  let polyfilled = false;
  let forwards = 0;

  const unregisterTool = (tool: Tool | string): void => {
    forwards++;
    forwarded.get(String(typeof tool === 'object' ? tool?.name : tool))?.stop.abort();
  };
  const clearContext = (): void => {
    forwards++;
    for (const { stop } of forwarded.values()) stop.abort();
  };
  const registerTool = (tool: Tool, options?: Options): unknown => {
    forwards++;
    const name = String(tool.name);
    const stop = new AbortController();
    const handle = { unregister: (): void => stop.abort() };
    // A page may offer a tool on both entry points, for older browsers. The native registration wins.
    if (native.has(name) && !native.get(name)?.aborted) return Object.assign(Promise.resolve(), handle);
    if (polyfilled) unregisterTool(name);
    if (forwarded.get(name)?.signal.aborted === false) {
      const error = new DOMException('Duplicate tool name', 'InvalidStateError');
      kit.report({
        type: 'rejected',
        name,
        errorName: error.name,
        message: error.message,
        stack: new Error().stack ?? '',
      });
      throw error;
    }
    const signal = AbortSignal.any([stop.signal, ...(options?.signal ? [options.signal] : [])]);
    const { execute } = tool;
    const withClient = (input: unknown, given?: Options): unknown => {
      const client = { ...given, requestUserInteraction: async (ask: () => unknown) => ask() };
      return (execute as (input: unknown, client: object) => unknown).call(tool, input, client);
    };
    const read = (_: object, key: keyof Tool): unknown =>
      key === 'execute' && typeof execute === 'function' ? withClient : tool[key];
    const done = Promise.resolve(kit.registerForwarded(new Proxy({}, { get: read }), { ...options, signal }));
    forwarded.set(name, { stop, signal });
    const failed = (error: Error): void => {
      stop.abort();
      // The old API returned nothing to reject, so its callers do not expect to hear of an unregistration.
      if (error.name !== 'AbortError') throw error;
    };
    return Object.assign(done.catch(failed), handle);
  };
  const provideContext = (context?: { tools?: Tool[] }): void => {
    clearContext();
    for (const tool of context?.tools ?? []) registerTool(tool);
  };
  const methods = { registerTool, unregisterTool, provideContext, clearContext };
  kit.facts.push(() => ({ forwarded: true }));
  kit.beforeRegister.push((name, signal) => {
    unregisterTool(name);
    native.set(name, signal);
  });

  /** A polyfill that takes our place keeps its own state and extras, and what it is told is forwarded too. */
  const adopt = (polyfill: unknown): void => {
    if (typeof polyfill !== 'object' || !polyfill || polyfills.has(polyfill)) return;
    polyfills.add(polyfill);
    polyfilled = true;
    for (const [name, forward] of Object.entries(methods) as [string, (...args: unknown[]) => unknown][]) {
      kit.wrap(polyfill, name, (call, args) => {
        const before = forwards;
        const result = call(...args);
        // One that wraps us or the native API has passed it on already.
        if (forwards !== before) return result;
        forward(...args);
        if (name === 'registerTool' && typeof result === 'object') {
          kit.wrap(result ?? undefined, 'unregister', (unregister) => {
            unregisterTool(args[0] as Tool);
            return unregister();
          });
        }
        return result;
      });
    }
  };

  let current: unknown = Object.assign(new EventTarget(), methods);
  polyfills.add(current as object);
  defineProperty(Navigator.prototype, KEY, {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(polyfill: unknown): void {
      adopt(polyfill);
      current = polyfill;
    },
  });
  const afterDefining = (call: (...args: unknown[]) => unknown, args: unknown[]): unknown => {
    const result = call(...args);
    if (args[0] === navigator || args[0] === Navigator.prototype) adopt(Reflect.get(navigator, KEY));
    return result;
  };
  kit.wrap(Object, 'defineProperty', afterDefining);
  kit.wrap(Object, 'defineProperties', afterDefining);
  kit.wrap(Reflect, 'defineProperty', afterDefining);
}
