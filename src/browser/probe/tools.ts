import type { JsonObject } from '../../util/json.ts';
import type { DocumentFacts, Kit, Original } from './kit.ts';

/** Sees what the browser drops of a registration, and which work a call sets off. */
export function watchTools(kit: Kit): void {
  type NativeTool = { name: string; inputSchema?: unknown; window?: Window };
  type NativeApi = EventTarget & {
    registerTool(tool: object, options: object): unknown;
    getTools(): Promise<NativeTool[]>;
    executeTool(tool: NativeTool, input: object): Promise<unknown>;
  };
  // A worker has no tools.
  if (typeof document === 'undefined') return;
  const prefix = Math.random().toString(36).slice(2);
  const NativePromise = Promise;
  const { parse, stringify } = JSON;
  const unanswered = new Set<string>();
  let calls = 0;
  let registered = false;
  let forwarding = false;

  const plain = (value: unknown): JsonObject | undefined => {
    try {
      const copy: unknown = parse(typeof value === 'string' ? value : stringify(value));
      return copy && typeof copy === 'object' && !Array.isArray(copy) ? (copy as JsonObject) : undefined;
    } catch {
      return undefined;
    }
  };
  /** See cdp/non-ascii.ts. */
  const textIf = (pattern: RegExp, value: unknown): string | undefined => {
    try {
      const text = typeof value === 'string' ? value : stringify(value);
      return pattern.test(text) ? text : undefined;
    } catch {
      return undefined;
    }
  };
  const explain = (error: unknown): { errorName?: string; message: string } => {
    const { name, message } = Object(error) as { name?: unknown; message?: unknown };
    const errorName = typeof name === 'string' ? name : undefined;
    if (typeof message === 'string') return { errorName, message };
    return { errorName, message: typeof error === 'object' ? stringify(plain(error) ?? error) : String(error) };
  };

  const watched = (name: string, execute: Original, hasOutputSchema: boolean): Original =>
    function (this: unknown, ...args: unknown[]): unknown {
      const tag = prefix + ++calls;
      const tellLeftovers = kit.leftovers(tag);
      const answered = (): void => {
        unanswered.delete(tag);
        tellLeftovers();
        kit.running--;
        for (const task of kit.afterCall) task();
      };
      const returned = (value: unknown): void => {
        const lost = /function|symbol/.test(typeof value) || [Map, Set, Node, Response].some((c) => value instanceof c);
        const what =
          value === undefined ? 'undefined' : value instanceof Error ? 'error-object' : lost && 'unserializable';
        if (what) kit.report({ type: 'returned', tag, what });
        if (hasOutputSchema && typeof value === 'string') kit.report({ type: 'text', tag, text: value });
        const garbled = textIf(/[\xc2-\xf4][\x80-\xbf]/, value);
        if (garbled) kit.report({ type: 'sent', tag, text: garbled });
        answered();
      };
      const threw = (error: unknown): void => {
        try {
          kit.report({ type: 'threw', tag, ...explain(error) });
        } catch {}
        answered();
      };
      kit.report({ type: 'execute', name, tag });
      unanswered.add(tag);
      kit.running++;
      for (const task of kit.beforeCall) task();
      try {
        const result = kit.within(`__proofCall_${tag}`, { calls: [tag] }, () => Reflect.apply(execute, this, args));
        if (result instanceof NativePromise) result.then(returned, threw);
        else returned(result);
        return result;
      } catch (error) {
        threw(error);
        throw error;
      }
    };

  const register = (call: (...args: unknown[]) => unknown, args: unknown[]): unknown => {
    const [tool, ...rest] = args as [Record<string, unknown> | undefined, ...unknown[]];
    if (typeof tool !== 'object' || !tool) return call(...args);
    registered = true;
    const name = String(tool.name);
    const options = Object(rest[0]) as { signal?: AbortSignal; exposedTo?: unknown };
    // Any other iterable might be used up by a look at it.
    const origins = options.exposedTo;
    const exposedTo = Array.isArray(origins) || origins instanceof Set ? Array.from(origins, String) : undefined;
    if (!forwarding) for (const task of kit.beforeRegister) task(name, options.signal);
    const { stack = '' } = new Error();
    const rejected = (error: unknown): never => {
      const { errorName = 'Error', message } = explain(error);
      // An aborted signal rejects with its reason, whatever that is.
      const aborted = errorName === 'AbortError' || options.signal?.aborted;
      if (!aborted) kit.report({ type: 'rejected', name, errorName, message, stack, exposedTo });
      throw error;
    };
    const title = typeof tool.title === 'string' ? tool.title : undefined;
    const parts = [textIf(/[\x80-\xff]/, tool.inputSchema), tool.outputSchema, tool.annotations];
    const [inputSchema, outputSchema, declaredAnnotations] = parts.map(plain);
    const legacyApi = forwarding || undefined;
    kit.report({ type: 'declared', name, title, inputSchema, outputSchema, declaredAnnotations, exposedTo, legacyApi });
    // The page's own object stays untouched, even a frozen one.
    const read = (_: object, key: string): unknown => {
      const value = tool[key];
      return key === 'execute' && typeof value === 'function'
        ? watched(name, value as Original, !!outputSchema)
        : value;
    };
    try {
      const result = call(new Proxy({}, { get: read }), ...rest);
      return result instanceof NativePromise ? result.catch(rejected) : result;
    } catch (error) {
      return rejected(error);
    }
  };

  // Never call this as a document starts. Under a token in the Origin-Trial header, and with RenderDocument off,
  // a read of document.modelContext at that time makes every later registerTool() hang.
  let nativeApi: (() => NativeApi | undefined) | undefined;
  const findNativeApi = (): boolean => {
    const prototype = kit.prototypeOf('ModelContext') as NativeApi | undefined;
    const getter = Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext')?.get;
    if (!prototype || !getter) return false;
    nativeApi = () => getter.call(document);
    kit.wrap(prototype, 'registerTool', register);
    return true;
  };
  if (!findNativeApi() && isSecureContext) {
    // Without the flag, the API arrives with the <meta> tag that holds the origin-trial token.
    const observer = new MutationObserver(() => findNativeApi() && observer.disconnect());
    observer.observe(document, { childList: true, subtree: true });
    addEventListener('load', () => observer.disconnect());
  }
  kit.registerForwarded = (tool, options) => {
    if (!nativeApi) findNativeApi();
    forwarding = true;
    try {
      return nativeApi?.()?.registerTool(tool, options);
    } finally {
      forwarding = false;
    }
  };

  const onActivated = (event: Event): void =>
    kit.report({ type: 'activated', name: String((event as { toolName?: string }).toolName) });
  // Chromium 150 fires it on the window.
  addEventListener('toolactivated', onActivated, true);
  kit.api.watchForms = () => {
    for (const task of kit.beforeForm) task();
    if (!nativeApi) findNativeApi();
    nativeApi?.()?.addEventListener('toolactivated', onActivated, true);
  };
  const ownTool = async (name: string): Promise<NativeTool | undefined> => {
    if (!nativeApi) findNativeApi();
    return (await nativeApi?.()?.getTools())?.find((tool) => tool.name === name && (tool.window ?? window) === window);
  };
  kit.api.schemaOf = async (name) => plain((await ownTool(name))?.inputSchema);
  kit.api.execute = async (name, input) => {
    const tool = await ownTool(name);
    if (!tool) return false;
    // Chromium 150 takes the input as a string, later ones as an object.
    const either: object = Object.setPrototypeOf(parse(input), { toString: () => input });
    // The protocol tells how the call ends.
    void nativeApi?.()
      ?.executeTool(tool, either)
      .catch(() => {});
    return true;
  };
  kit.api.jsonLd = () =>
    [...document.querySelectorAll('script[type="application/ld+json"]')].map((script) => script.textContent ?? '');
  const onSubmit = ({ target }: Event): void => {
    const name = target instanceof HTMLFormElement && Element.prototype.getAttribute.call(target, 'toolname');
    if (name) kit.report({ type: 'submitted', name });
  };
  const onInput = (event: Event): void => {
    const [field] = event.composedPath();
    if (field instanceof HTMLInputElement && field.type === 'password') {
      kit.report({ type: 'password', name: field.name, value: field.value });
    }
  };
  // A report flushes the protocol events that wait for this task to end, which a new document could overtake.
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener('navigate', () =>
    kit.report({ type: 'leaving', calls: [...unanswered] }),
  );
  addEventListener('submit', onSubmit, true);
  addEventListener('input', onInput, true);

  kit.facts.push(() => ({
    registered,
    originKeyed: originAgentCluster,
    forms: [...document.querySelectorAll('form[toolname], form[tooldescription]')].map((form) => ({
      name: Element.prototype.getAttribute.call(form, 'toolname'),
      described: Boolean(Element.prototype.getAttribute.call(form, 'tooldescription')),
    })),
  }));
  kit.api.facts = () => Object.assign({}, ...kit.facts.map((read) => read())) as DocumentFacts;
}
