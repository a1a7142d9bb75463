import { Signal } from '../../util/async.ts';
import { isObject, type Json, type JsonObject, tryParseJson } from '../../util/json.ts';
import type { Session } from '../cdp/connection.ts';
import { hasDocuments, type Target } from '../page/target.ts';
import type { SocketRule } from '../types.ts';
import { watchDeferredRequests } from './deferred-requests.ts';
import { muteEndlessDialogs } from './dialogs.ts';
import { watchDocument } from './document.ts';
import { drainOnRequest } from './drain.ts';
import {
  type DocumentFacts,
  type DrainStep,
  type IdleReport,
  installProbe,
  type Report,
  type TimerChoice,
} from './kit.ts';
import { forwardLegacyApi, removeLegacyApi, watchEntryPoints } from './legacy.ts';
import { watchPending } from './pending.ts';
import { watchSockets } from './sockets.ts';
import { watchStorage } from './storage.ts';
import { watchTools } from './tools.ts';
import { watchWaits } from './waits.ts';

/** Where the probe's own lines seem to come from, so that stacks can leave them out. */
export const PROBE_URL = 'webmcp-proof://probe';
const BINDING = '__webmcpProof';
const STACK_DEPTH = 32;
const API = `globalThis[Symbol.for('${BINDING}')]`;
/** A starting worker that paused in a script of ours would run its own meanwhile, before the probe is complete. */
const UNPAUSED = { disableBreaks: true };
/** A new or reset tab has no tools, and no page can reach it, so it is spared the probe's cost. */
const IS_IDLE_TAB = "globalThis.document?.URL === 'about:blank' && !isSecureContext && self === top && !opener";
const PARTS = [
  watchSockets,
  muteEndlessDialogs,
  watchPending,
  watchWaits,
  watchDeferredRequests,
  drainOnRequest,
  watchStorage,
  watchDocument,
  watchTools,
];

function sourceOf(legacyApi: boolean | undefined): string {
  const legacy = legacyApi === undefined ? [] : [legacyApi ? forwardLegacyApi : removeLegacyApi];
  const parts = [...PARTS, ...legacy, watchEntryPoints];
  return `${IS_IDLE_TAB} || (${installProbe})('${BINDING}', [${parts.join(',')}]);\n//# sourceURL=${PROBE_URL}`;
}

const drainScript = (step: DrainStep): string => `${API}?.drain?.(${JSON.stringify(step)})`;

/** A document's or a worker's own JavaScript world. */
interface World {
  session: Session;
  contextId: number;
  frameId: string | undefined;
}

export type ProbeReport = Report & { session: Session; frameId: string | undefined };

/** Our end of the probes in one tab. */
export class Probes {
  readonly reports: Signal<ProbeReport> = new Signal();
  /** A document or a worker has come or gone. */
  readonly changed: Signal = new Signal();
  readonly #worlds = new Map<Target, Map<number, World>>();
  #socketRule: SocketRule = null;
  #draining = false;

  watch(target: Target, legacyApi?: boolean): Promise<unknown> {
    const { session } = target;
    const worlds = new Map<number, World>();
    this.#worlds.set(target, worlds);
    session.ended.on(() => this.#worlds.delete(target));
    session.on('Runtime.executionContextCreated', ({ context }) => {
      const { isDefault = true, frameId } = (context.auxData ?? {}) as { isDefault?: boolean; frameId?: string };
      if (!isDefault) return;
      const world = { session, contextId: context.id, frameId };
      worlds.set(context.id, world);
      if (this.#draining) void this.#ask(world, drainScript({ action: 'begin', since: 0 }));
      this.changed.emit();
    });
    session.on('Runtime.executionContextDestroyed', ({ executionContextId }) => worlds.delete(executionContextId));
    session.on('Runtime.executionContextsCleared', () => worlds.clear());
    session.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      const report = name === BINDING ? tryParseJson(payload) : undefined;
      if (!isObject(report)) return;
      this.reports.emit({
        ...(report as unknown as Report),
        session,
        frameId: worlds.get(executionContextId)?.frameId,
      });
    });
    const install = (): Promise<unknown> =>
      Promise.all([
        this.#install(target, sourceOf(legacyApi)),
        this.#socketRule && this.#install(target, this.#ruleScript()),
        !hasDocuments(target) && this.#pauseAtStart(session),
      ]);
    if (!hasDocuments(target)) session.on('Debugger.paused', () => void this.#completeIn(session));
    // A service worker that was stopped starts again in the same session.
    if (target.kind === 'service-worker') session.on('Inspector.targetReloadedAfterCrash', () => void install());
    return Promise.all([
      session.attempt('Runtime.enable'),
      session.attempt('Runtime.setAsyncCallStackDepth', { maxDepth: STACK_DEPTH }),
      session.attempt('Runtime.addBinding', { name: BINDING }),
      install(),
    ]);
  }

  /** Before its first statement, a worker has its timers and has not yet used them. */
  #pauseAtStart(session: Session): void {
    void session.attempt('Debugger.enable', {});
    void session.attempt('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' });
  }

  async #completeIn(session: Session): Promise<void> {
    const begin = this.#draining ? drainScript({ action: 'begin', since: 0 }) : 0;
    const expression = `${API}?.complete() && (${begin}, true)`;
    const isComplete = (await session.attempt('Runtime.evaluate', { expression }))?.result.value !== false;
    if (!isComplete) return void session.attempt('Debugger.resume', {});
    void session.attempt('Debugger.disable');
    void session.attempt('Runtime.setAsyncCallStackDepth', { maxDepth: STACK_DEPTH });
    this.changed.emit();
  }

  /** Resolves once no probe knows of work that is due within `ms`. */
  async idle(ms: number, choice: TimerChoice): Promise<IdleReport> {
    const expression = `${API}?.idle?.(${Math.round(ms)}, ${JSON.stringify(choice)})`;
    const reports = (await this.#askAll(expression)) as (IdleReport | undefined)[];
    return { waited: reports.some((each) => each?.waited), pending: reports.flatMap((each) => each?.pending ?? []) };
  }

  async hasLaterWork(): Promise<boolean> {
    return (await this.#askAll(`${API}?.hasLaterWork?.()`)).includes(true);
  }

  /** Whether each slow timer and leave handler would do nothing if it ran now. V8 stops it before any side effect. */
  async callbackStates(): Promise<Map<string, boolean>> {
    const states = new Map<string, boolean>();
    const inWorld = async (world: World): Promise<void> => {
      const { session, contextId } = world;
      const ids = ((await this.#ask(world, `${API}?.laterCallbacks?.()`)) ?? []) as number[];
      // Symbol.for counts as a side effect, so the probe is looked up first.
      const api = ids.length ? await session.attempt('Runtime.evaluate', { expression: API, contextId }) : undefined;
      const tries = ids.map(async (id) => {
        const answer = await session.attempt('Runtime.callFunctionOn', {
          objectId: api?.result.objectId,
          functionDeclaration: `function () { this.tryCallback(${id}); }`,
          silent: true,
          throwOnSideEffect: true,
        });
        states.set(`${session.id} ${contextId} ${id}`, answer !== undefined && !answer.exceptionDetails);
      });
      await Promise.all(tries);
    };
    await Promise.all(this.#all().map(inWorld));
    return states;
  }

  /** Resolves to whether anything ran. */
  async drain(step: DrainStep): Promise<boolean> {
    this.#draining = step.action !== 'end';
    return (await this.#askAll(drainScript(step))).includes(true);
  }

  async facts(): Promise<Map<string, DocumentFacts>> {
    const found = new Map<string, DocumentFacts>();
    for (const world of this.#all()) {
      const facts = world.frameId && (await this.#ask(world, `${API}?.facts?.()`));
      if (facts) found.set(world.frameId as string, facts as DocumentFacts);
    }
    return found;
  }

  /** The page handles this before any later command, so nobody need wait for it. */
  watchForms(frameId: string): void {
    void this.#askFrame(frameId, `${API}?.watchForms?.()`);
  }

  async schemaOf(frameId: string, name: string): Promise<JsonObject | undefined> {
    const schema = await this.#askFrame(frameId, `${API}?.schemaOf?.(${JSON.stringify(name)})`);
    return isObject(schema) ? schema : undefined;
  }

  /** False if the tool is not there. A call that navigates may leave no answer at all. */
  async execute(frameId: string, name: string, input: JsonObject): Promise<boolean> {
    const args = JSON.stringify([name, JSON.stringify(input)]);
    return (await this.#askFrame(frameId, `${API}?.execute?.(...${args})`)) !== false;
  }

  /** The valid JSON-LD blocks of a frame's document. */
  async jsonLd(frameId: string): Promise<Json[]> {
    const blocks = ((await this.#askFrame(frameId, `${API}?.jsonLd?.()`)) ?? []) as string[];
    return blocks.map(tryParseJson).filter((block) => block !== undefined);
  }

  /** The page is one document, without frames or workers. */
  get alone(): boolean {
    return this.#all().length === 1;
  }

  get blocksSockets(): boolean {
    return this.#socketRule !== null;
  }

  async blockSockets(rule: SocketRule): Promise<void> {
    if (rule === null && this.#socketRule === null) return;
    this.#socketRule = rule;
    await Promise.all([...this.#worlds.keys()].map((target) => this.#install(target, this.#ruleScript())));
  }

  #ruleScript(): string {
    return `${API}?.blockSockets(${JSON.stringify(this.#socketRule)})`;
  }

  /** Runs a script now, and in every later document. */
  #install(target: Target, source: string): Promise<unknown> {
    return hasDocuments(target)
      ? target.session.attempt('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true })
      : target.session.attempt('Runtime.evaluate', { expression: source, ...UNPAUSED });
  }

  #askAll(expression: string): Promise<unknown[]> {
    return Promise.all(this.#all().map((world) => this.#ask(world, expression)));
  }

  async #askFrame(frameId: string, expression: string): Promise<unknown> {
    const world = this.#all().findLast((each) => each.frameId === frameId);
    return world && this.#ask(world, expression);
  }

  #all(): World[] {
    return [...this.#worlds.values()].flatMap((worlds) => [...worlds.values()]);
  }

  async #ask({ session, contextId }: World, expression: string): Promise<unknown> {
    const options = { expression, contextId, awaitPromise: true, returnByValue: true, silent: true, ...UNPAUSED };
    return (await session.attempt('Runtime.evaluate', options))?.result.value;
  }
}
