import type { Protocol } from 'devtools-protocol';
import type { Page as PlaywrightPage } from 'playwright-core';
import type { StorageState } from '../../config/storage-state.ts';
import type { Write } from '../../model/calls.ts';
import { catalogChange } from '../../model/catalog.ts';
import type { CallRecord, Diagnostic, Effect, Tool } from '../../model/records.ts';
import { deferred, ignore, type Signal, TIMED_OUT, taskQueue, within } from '../../util/async.ts';
import { checkError, environmentError, ProofError } from '../../util/errors.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { DEFAULTS, LIMITS } from '../../util/limits.ts';
import { Calls } from '../calls/calls.ts';
import type { Session } from '../cdp/connection.ts';
import { drainPage } from '../effects/drain.ts';
import { thrownText } from '../effects/stack.ts';
import type { Span } from '../effects/timeline.ts';
import type * as api from '../types.ts';
import { emulateClock } from './clock.ts';
import type { Support } from './diagnostics.ts';
import type { DialogHandler } from './dialogs.ts';
import { findTool, listTools } from './lookup.ts';
import { goto, reload, waitForNavigation } from './navigate.ts';
import { Parts } from './parts.ts';
import { readTrialTokens, screencast } from './screencast.ts';
import { clearState, readState, restoreState } from './state.ts';
import { type Host, hasDocuments, type Target } from './target.ts';

export function browserGone(): ProofError {
  return environmentError('browser_crashed', 'The browser crashed or was closed. Run it again.');
}

const NOT_DRAINED = 'A script kept the page busy, so writes that it had left for later were not tested.';

const KINDS: Record<string, Target['kind']> = {
  iframe: 'frame',
  page: 'popup',
  shared_worker: 'shared-worker',
  service_worker: 'service-worker',
};

/** One page in a context of its own, with its frames, pop-ups and workers. */
export class Tab implements api.Page {
  readonly events: Signal<api.PageEvent>;
  readonly #parts: Parts;
  readonly #calls: Calls;
  readonly #targets = new Map<string, Target>();
  readonly #origins = new Set<string>();
  readonly #enqueue = taskQueue();
  readonly #ready = deferred<unknown>();
  #page: Target | undefined;
  #published: Tool[] = [];
  #playwright: Promise<PlaywrightPage> | undefined;
  #drained: Promise<Write[]> | undefined;
  #closing: Promise<void> | undefined;

  constructor(host: Host, options: api.PageOptions, parts: Parts = new Parts(host, options)) {
    this.#parts = parts;
    this.#calls = new Calls(this.#parts);
    const { events, catalog, timeline, frames } = this.#parts;
    this.events = events;
    const stop = host.root.ended.on(() => this.end(browserGone()));
    events.on(({ type }) => type === 'closed' && stop());
    timeline.seen.on(({ effect }) => events.emit({ type: 'effect', effect }));
    frames.events.on((event) => event.type === 'navigated' && this.#origins.add(event.frame.origin));
    let publishing: NodeJS.Immediate | undefined;
    catalog.changed.on(() => {
      clearImmediate(publishing);
      publishing = setImmediate(() => this.#publishCatalog());
    });
  }

  get id(): string {
    return this.#parts.frames.top.id;
  }

  get alive(): boolean {
    return !this.#parts.gone;
  }

  /** Starts watching a new target of this context, and then lets it run. */
  adopt(session: Session, { targetId: id, type }: Protocol.Target.TargetInfo, parent?: Target): void {
    // Playwright's second session on the page.
    if (id === this.#page?.id) return;
    const kind = this.#page ? (KINDS[type] ?? 'worker') : 'page';
    const target: Target = { id, kind, session, inPage: kind === 'page' || (kind === 'frame' && !!parent?.inPage) };
    if (kind === 'popup' && this.#popups().length >= LIMITS.popupsPerPage) {
      // Its opener waits until it runs, so it cannot be closed any sooner.
      setImmediate(() => this.#parts.host.root.attempt('Target.closeTarget', { targetId: id }));
    }
    this.#targets.set(id, target);
    session.ended.on(() => this.#targets.get(id) === target && this.#targets.delete(id));
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) =>
      this.adopt(session.connection.session(sessionId), targetInfo, target),
    );
    if (target.inPage) this.#calls.watch(target);
    const watching = Promise.all([
      this.#parts.watch(target),
      session.attempt('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: 'iframe' }, { type: 'worker' }],
      }),
      kind === 'page' && session.attempt('Emulation.setFocusEmulationEnabled', { enabled: true }),
      session.attempt('Runtime.runIfWaitingForDebugger'),
    ]);
    session.on('Inspector.targetReloadedAfterCrash', () => session.attempt('Runtime.runIfWaitingForDebugger'));
    if (kind === 'frame') session.on('Inspector.targetCrashed', () => session.end());
    if (kind !== 'page') return;
    this.#page = target;
    const lose = (how: string): void =>
      this.end(environmentError('page_crashed', `The page ${how}. Run it again, or open it anew.`));
    session.on('Inspector.targetCrashed', () => lose('crashed'));
    session.ended.on(() => (session.connection.root.open ? lose('was closed') : this.end(browserGone())));
    this.#ready.resolve(watching);
  }

  async open(): Promise<void> {
    await this.#ready.promise;
    await this.#guard(() => restoreState(this.#parts));
  }

  url(): string {
    return this.#parts.frames.top.url;
  }

  status(): number | null {
    return this.#parts.frames.top.status;
  }

  async title(): Promise<string> {
    return String((await this.evaluate('document.title').catch(ignore)) ?? '');
  }

  goto(url: string): Promise<{ status: number | null }> {
    const sameDocument = url.includes('#') && url.split('#')[0] === this.url().split('#')[0];
    if (!sameDocument) this.#calls.interruptAll('The page was sent elsewhere before the tool answered.');
    return this.#guard(() => goto(this.#parts, url));
  }

  reload(): Promise<{ status: number | null }> {
    this.#calls.interruptAll('The page was reloaded before the tool answered.');
    return this.#guard(() => reload(this.#parts));
  }

  waitForNavigation(timeoutMs: number): Promise<boolean> {
    return waitForNavigation(this.#parts, timeoutMs);
  }

  tools(): Tool[] {
    return [...this.#parts.catalog.tools()];
  }

  async listTools({ waitMs }: { waitMs?: number } = {}): Promise<Tool[]> {
    return [...(await listTools(this.#parts, waitMs))];
  }

  findTool(name: string, options: api.FindOptions = {}): Promise<Tool> {
    return findTool(this.#parts, name, options);
  }

  settled(): Promise<void> {
    return this.#parts.settler.afterArrival(DEFAULTS.firstToolMs);
  }

  diagnostics(): Promise<Diagnostic[]> {
    return this.#guard(() => this.#parts.diagnostics.list());
  }

  async support(): Promise<Support> {
    const found = await this.#parts.diagnostics.support();
    this.#parts.assertAlive();
    if (!found) throw checkError('page_unresponsive', 'The page does not answer: a script keeps it busy.');
    return { ...found, api: found.api && this.#parts.catalog.hasDomain };
  }

  usesLegacyApi(): Promise<boolean> {
    return this.#guard(() => this.#parts.diagnostics.usesLegacyApi());
  }

  originTrialTokens(): Promise<api.OriginTrialToken[]> {
    return this.#guard(() => readTrialTokens(this.#parts));
  }

  start(name: string, input: JsonObject, options: api.CallOptions = {}): Promise<api.Call> {
    return this.#calls.start(name, input, options);
  }

  call(name: string, input: JsonObject, options: api.CallOptions = {}): Promise<CallRecord> {
    return this.#enqueue(async () => (await this.start(name, input, options)).result());
  }

  async observe(action: () => Promise<unknown>): Promise<Effect[]> {
    const span = await this.#settledSpan(action);
    span.result = this.#parts.timeline.effectsOf(span);
    return span.result.effects;
  }

  async awaitLateEffects(): Promise<void> {
    await this.#settledSpan();
  }

  async #settledSpan(action?: () => Promise<unknown>): Promise<Span> {
    const { timeline, settler, options } = this.#parts;
    const settle = options.settle ?? 'all';
    if (settle === 'all') await settler.beforeSpan();
    const span = timeline.begin();
    try {
      await action?.();
      await settler.afterSpan(span, settle, true);
    } finally {
      timeline.end(span);
    }
    if (settle === 'all') await timeline.classifyTimerWrites(span);
    this.#parts.assertAlive();
    return span;
  }

  drain(): Promise<Write[]> {
    this.#drained ??= this.#drain();
    return this.#drained;
  }

  async checkpoint(): Promise<void> {
    await within(DEFAULTS.lateWriteMs, this.#parts.lateWrites.checkpoint());
  }

  async sampleWrites(skipMs: number): Promise<api.WriteSample[]> {
    await this.#parts.settler.afterArrival(DEFAULTS.lateWriteMs, 'no-loop');
    await drainPage(this.#parts, Date.now(), skipMs);
    return this.#parts.lateWrites.samples();
  }

  intercept(interceptor: api.Interceptor): Promise<() => void> {
    return this.#guard(() => this.#parts.interception.add(interceptor));
  }

  holdSockets(rule: api.SocketRule): Promise<void> {
    return this.#guard(() => this.#parts.probes.holdSockets(rule));
  }

  holdRequests(filter: api.RequestFilter): Promise<void> {
    return this.#guard(() => this.#parts.interception.hold(filter));
  }

  onDialog(handler: DialogHandler): () => void {
    return this.#parts.dialogs.add(handler);
  }

  async request(request: api.HttpRequest): Promise<api.HttpResponse> {
    return (await import('./request.ts')).requestAsUser(this.#parts, request);
  }

  async evaluate(expression: string): Promise<Json | undefined> {
    const { result, exceptionDetails } = await this.#answer(() =>
      this.#parts.session.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true }),
    );
    if (exceptionDetails) throw new Error(thrownText(exceptionDetails.exception) ?? exceptionDetails.text);
    return result.value as Json | undefined;
  }

  playwright(): Promise<PlaywrightPage> {
    this.#playwright ??= this.#guard(async () => (await import('./playwright-bridge.ts')).playwrightPage(this.#parts));
    return this.#playwright;
  }

  emulateClock(clock: api.Clock): Promise<void> {
    return this.#guard(() => emulateClock(this.#parts, clock));
  }

  async screenshot(): Promise<Buffer> {
    const taken = await this.#answer(() =>
      this.#parts.session.send('Page.captureScreenshot', { format: 'jpeg', quality: 70 }),
    );
    return Buffer.from(taken.data, 'base64');
  }

  screencast(onFrame: (jpeg: Buffer) => void): Promise<() => void> {
    return this.#guard(() => screencast(this.#parts, onFrame));
  }

  storageState(options?: { indexedDB?: boolean }): Promise<StorageState> {
    return this.#answer(() => readState(this.#parts, options));
  }

  reset(): Promise<void> {
    const { host, interception, dialogs, timeline } = this.#parts;
    this.#calls.interruptAll('The page was reset before the tool answered.');
    return this.#guard(async () => {
      await Promise.all(this.#popups().map(({ id }) => host.root.attempt('Target.closeTarget', { targetId: id })));
      const origins = [...this.#origins].filter((origin) => /^(https?|file):/.test(origin));
      await clearState(this.#parts, origins);
      this.#origins.clear();
      interception.clear();
      dialogs.clear();
      await restoreState(this.#parts);
      timeline.forget();
      this.#parts.lateWrites.forget();
      this.#drained = undefined;
    });
  }

  /** While requests are blocked, a page must not write from its unload handlers, when nothing can stop it. */
  async silence(): Promise<void> {
    if (!this.alive || (!this.#parts.interception.active && !this.#parts.probes.holdsSockets)) return;
    const offline = { offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
    const work = [...this.#targets.values()].flatMap((target) => [
      target.session.attempt('Network.emulateNetworkConditions', offline),
      hasDocuments(target) && target.session.attempt('Emulation.setScriptExecutionDisabled', { value: true }),
    ]);
    await within(1_000, Promise.all(work));
  }

  close(): Promise<void> {
    const { root, contextId } = this.#parts.host;
    this.#closing ??= this.silence().then(async () => {
      this.end(environmentError('page_crashed', 'The page was closed.'));
      await within(5_000, root.attempt('Target.disposeBrowserContext', { browserContextId: contextId }));
    });
    return this.#closing;
  }

  async #drain(): Promise<Write[]> {
    const { lateWrites, options } = this.#parts;
    const { since } = lateWrites;
    if (since === undefined) return [];
    if (lateWrites.hasCheckpoint) await this.checkpoint();
    if (this.alive && !(await drainPage(this.#parts, since))) lateWrites.warn(NOT_DRAINED);
    return lateWrites.deliverAll(options.control);
  }

  #popups(): Target[] {
    return [...this.#targets.values()].filter(({ kind }) => kind === 'popup');
  }

  #publishCatalog(): void {
    const tools = this.#parts.catalog.tools();
    const change = catalogChange(this.#published, tools);
    this.#published = tools;
    if (change && this.alive) this.events.emit({ type: 'catalog', change, tools });
  }

  protected end(reason: ProofError): void {
    if (!this.alive) return;
    this.#parts.gone = reason;
    this.#ready.resolve(undefined);
    this.#calls.interruptAll(reason.message.replace(/\..*/, ' before the tool answered.'));
    // A session that is still attached keeps its requests paused, so only a crashed one is given up here.
    if (!this.#closing) for (const { session } of [...this.#targets.values()]) session.end();
    this.events.emit({ type: 'closed', reason: reason.message });
  }

  /** Whatever fails because the tab has gone says so. */
  async #guard<T>(work: () => Promise<T>): Promise<T> {
    this.#parts.assertAlive();
    try {
      return await work();
    } catch (error) {
      throw this.#parts.gone && !(error instanceof ProofError && error.exitCode === 2) ? this.#parts.gone : error;
    }
  }

  /** For what needs the page's own thread, which a script can keep busy for ever. */
  async #answer<T>(work: () => Promise<T>): Promise<T> {
    const ms = Math.max(this.#parts.options.timeoutMs ?? DEFAULTS.timeoutMs, DEFAULTS.waitMs);
    const result = await within(ms, this.#guard(work));
    if (result === TIMED_OUT)
      throw checkError('page_unresponsive', 'The page does not answer: a script keeps it busy.');
    return result;
  }
}
