import type { JsonObject } from '../../util/json.ts';
import type { DocumentFacts, Kit, Original } from './kit.ts';

/** Sees what the browser drops of a registration, and which work a call sets off. */
export function watchTools(kit: Kit): void {
  const page = document as Document & {
    modelContext?: EventTarget;
    featurePolicy?: { features(): string[]; allowsFeature(name: string): boolean };
  };
  const prefix = Math.random().toString(36).slice(2);
  const NativePromise = Promise;
  let calls = 0;
  let registered = false;
  let usedLegacyApi = false;

  const plain = (value: unknown): JsonObject | undefined => {
    try {
      const copy: unknown = JSON.parse(typeof value === 'string' ? value : JSON.stringify(value));
      return copy && typeof copy === 'object' && !Array.isArray(copy) ? (copy as JsonObject) : undefined;
    } catch {
      return undefined;
    }
  };
  const explain = (error: unknown): { errorName?: string; message: string } => {
    const { name, message } = Object(error) as { name?: unknown; message?: unknown };
    const errorName = typeof name === 'string' ? name : undefined;
    if (typeof message === 'string') return { errorName, message };
    return { errorName, message: typeof error === 'object' ? JSON.stringify(plain(error) ?? error) : String(error) };
  };

  const watched = (name: string, execute: Original, hasOutputSchema: boolean): Original =>
    function (this: unknown, ...args: unknown[]): unknown {
      const tag = prefix + ++calls;
      const tellLeftovers = kit.leftovers(tag);
      const answered = (): void => {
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
        answered();
      };
      const threw = (error: unknown): void => {
        try {
          kit.report({ type: 'threw', tag, ...explain(error) });
        } catch {}
        answered();
      };
      kit.report({ type: 'execute', name, tag });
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

  kit.wrap(kit.prototypeOf('ModelContext'), 'registerTool', (call, args) => {
    const [tool, ...rest] = args as [Record<string, unknown> | undefined, ...unknown[]];
    if (typeof tool !== 'object' || !tool) return call(...args);
    registered = true;
    const name = String(tool.name);
    const { stack = '' } = new Error();
    const rejected = (error: unknown): never => {
      const { errorName = 'Error', message } = explain(error);
      if (errorName !== 'AbortError') kit.report({ type: 'rejected', name, errorName, message, stack });
      throw error;
    };
    const title = typeof tool.title === 'string' ? tool.title : undefined;
    const [outputSchema, declaredAnnotations] = [tool.outputSchema, tool.annotations].map(plain);
    kit.report({ type: 'declared', name, title, outputSchema, declaredAnnotations });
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
  });

  const native = page.modelContext;
  native?.addEventListener('toolactivated', (event) =>
    kit.report({ type: 'activated', name: String((event as { toolName?: string }).toolName) }),
  );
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
    kit.report({ type: 'leaving' }),
  );
  addEventListener('submit', onSubmit, true);
  addEventListener('input', onInput, true);

  // A look-up of something that navigator lacks ends here, so the old API stays absent and we still see the question.
  const noting =
    (trap: (target: object, key: string | symbol, receiver: unknown) => unknown) =>
    (target: object, key: string | symbol, receiver?: unknown): never => {
      usedLegacyApi ||= key === 'modelContext';
      return trap(target, key, receiver) as never;
    };
  Object.setPrototypeOf(Navigator.prototype, new Proxy({}, { get: noting(Reflect.get), has: noting(Reflect.has) }));

  kit.api.facts = (): DocumentFacts => ({
    registered,
    usedLegacyApi,
    polyfilled:
      [navigator, Navigator.prototype].some((owner) => Object.hasOwn(owner, 'modelContext')) ||
      page.modelContext !== native,
    allowed: !page.featurePolicy?.features().includes('tools') || page.featurePolicy.allowsFeature('tools'),
    forms: [...page.querySelectorAll('form[toolname], form[tooldescription]')].map((form) => ({
      name: form.getAttribute('toolname'),
      described: Boolean(form.getAttribute('tooldescription')),
    })),
  });
}
