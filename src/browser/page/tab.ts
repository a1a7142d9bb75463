import type { Protocol } from 'devtools-protocol';
import type { Page as PlaywrightPage } from 'playwright-core';
import type { StorageState } from '../../config/storage-state.ts';
import type { Write } from '../../model/calls.ts';
import { catalogChange } from '../../model/catalog.ts';
import type { CallRecord, Diagnostic, Effect, Tool } from '../../model/records.ts';
import { ignore, type Signal, TIMED_OUT, taskQueue, within } from '../../util/async.ts';
import { checkError, environmentError, ProofError } from '../../util/errors.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { Calls } from '../calls/calls.ts';
import type { Session } from '../cdp/connection.ts';
import { drainLateWrites, sampleWrites } from '../effects/drain.ts';
import { thrownText } from '../effects/stack.ts';
import type * as api from '../types.ts';
import { emulateClock } from './clock.ts';
import type { Support } from './diagnostics.ts';
import type { DialogHandler } from './dialogs.ts';
import { awaitTools, findTool, listTools } from './lookup.ts';
import { goto, reload, waitForNavigation } from './navigate.ts';
import { readTrialTokens } from './origin-trials.ts';
import { Parts } from './parts.ts';
import { screencast } from './screencast.ts';
import { clearState, readState, restoreState } from './state.ts';
import type { Host, Target } from './target.ts';
import { browserGone, Targets } from './targets.ts';

const unresponsive = (): ProofError =>
  checkError('page_unresponsive', 'The page does not answer: a script keeps it busy.');

/** One page in a context of its own, with its frames, pop-ups and workers. */
export class Tab implements api.Page {
  readonly events: Signal<api.PageEvent>;
  readonly #parts: Parts;
  readonly #calls: Calls;
  readonly #targets: Targets;
  readonly #origins = new Set<string>();
  readonly #enqueue = taskQueue();
  #published: Tool[] = [];
  #playwright: Promise<PlaywrightPage> | undefined;
  #drained: Promise<Write[]> | undefined;
  #closing: Promise<void> | undefined;

  constructor(host: Host, options: api.PageOptions, parts: Parts = new Parts(host, options)) {
    this.#parts = parts;
    this.#calls = new Calls(parts);
    this.#targets = new Targets(parts, this.#calls, (...child) => this.adopt(...child));
    this.#targets.lost.on((reason) => this.end(reason));
    const { events, catalog, timeline, frames } = parts;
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

  /** Takes in a new target of this context. */
  adopt(session: Session, info: Protocol.Target.TargetInfo, parent?: Target): void {
    this.#targets.watch(session, info, parent);
  }

  async open(): Promise<void> {
    await this.#targets.ready;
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

  awaitTools(holds: () => boolean, waitMs: number): Promise<void> {
    return awaitTools(this.#parts, holds, waitMs);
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
    if (!found) throw unresponsive();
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
    const { settler, timeline, options } = this.#parts;
    const span = await settler.observe(options.settle ?? 'all', action);
    this.#parts.assertAlive();
    span.result = timeline.effectsOf(span);
    return span.result.effects;
  }

  async awaitLateEffects(): Promise<void> {
    await this.#parts.settler.observe(this.#parts.options.settle ?? 'all');
    this.#parts.assertAlive();
  }

  drain(): Promise<Write[]> {
    this.#drained ??= drainLateWrites(this.#parts);
    return this.#drained;
  }

  checkpoint(): Promise<void> {
    return this.#parts.lateWrites.checkpoint();
  }

  sampleWrites(skipMs: number): Promise<api.WriteSample[]> {
    return sampleWrites(this.#parts, skipMs);
  }

  intercept(interceptor: api.Interceptor): Promise<() => void> {
    return this.#guard(() => this.#parts.interception.add(interceptor));
  }

  blockSockets(rule: api.SocketRule): Promise<void> {
    return this.#guard(() => this.#parts.probes.blockSockets(rule));
  }

  blockRequests(filter: api.RequestFilter): Promise<void> {
    return this.#guard(() => this.#parts.interception.block(filter));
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
    const { interception, dialogs, timeline } = this.#parts;
    this.#calls.interruptAll('The page was reset before the tool answered.');
    return this.#guard(async () => {
      await this.#targets.closePopups();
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
    const { interception, probes } = this.#parts;
    if (this.alive && (interception.active || probes.blocksSockets)) await this.#targets.silence();
  }

  close(): Promise<void> {
    const { root, contextId } = this.#parts.host;
    this.#closing ??= this.silence().then(async () => {
      this.end(environmentError('page_crashed', 'The page was closed.'));
      await within(5_000, root.attempt('Target.disposeBrowserContext', { browserContextId: contextId }));
    });
    return this.#closing;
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
    this.#calls.interruptAll(reason.message.replace(/\..*/, ' before the tool answered.'));
    // A session that is still attached keeps its requests paused, so only a crashed one is given up here.
    if (!this.#closing) this.#targets.detach();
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
    if (result === TIMED_OUT) throw unresponsive();
    return result;
  }
}
