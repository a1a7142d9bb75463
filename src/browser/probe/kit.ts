// The probe runs inside pages and workers, and sees what the protocol does not. It watches and changes nothing,
// except that it can block socket messages and drain a page. Its functions travel as text, so they import types only.

import type { CallRecord, PageChanges, PendingWork, StorageEffect } from '../../model/records.ts';
import type { StoredEntry } from '../../model/storage-changes.ts';
import type { JsonObject } from '../../util/json.ts';
import type { SocketRule } from '../types.ts';

export interface TimerCause {
  /** When the first timer of its chain was set, in epoch milliseconds. */
  bornAt: number;
  delay: number;
  repeats: boolean;
}

/** Something that the page has left for later. */
export interface Pending extends TimerCause {
  calls: string[];
  setAt: number;
  /** On the page's clock, which a drain sets forward. */
  dueAt: number;
  /** How many timers of its chain, or turns of its interval, came before. */
  turns: number;
  /** How many animation frames in a row led to it. */
  frames: number;
  /** How many requests its chain has started. */
  requests: number;
  /** How often a drain has run its chain early. */
  early?: number;
  /** An interval set it. */
  followsTurn: boolean;
  callback?: unknown;
  /** Its callback sets it again and again. */
  loops?: boolean;
  /** Does the work now, if that can be done. */
  run?(): void;
}

/** `turn` runs each of the page's own timers once. Every step also runs what was set from `since` on. */
export interface DrainStep {
  action: 'begin' | 'settle' | 'turn' | 'leave' | 'end';
  since: number;
  skipMs?: number;
}

export interface IdleReport {
  waited: boolean;
  /** What can still run, with the time at which its chain began. */
  pending: (PendingWork & { bornAt: number })[];
}

/** What led to an effect: the calls and the timer on its stack. */
export interface Cause {
  calls: string[];
  timer?: TimerCause;
}

export interface Declared {
  title?: string;
  /** Only one that the protocol would misread. */
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  declaredAnnotations?: JsonObject;
  exposedTo?: string[];
  legacyApi?: true;
}

export type Report =
  | ({ type: 'declared'; name: string } & Declared)
  | { type: 'rejected'; name: string; errorName: string; message: string; stack: string; exposedTo?: string[] }
  | { type: 'execute'; name: string; tag: string }
  | { type: 'threw'; tag: string; errorName?: string; message: string }
  | { type: 'returned'; tag: string; what: NonNullable<CallRecord['returned']> }
  | { type: 'text'; tag: string; text: string }
  /** An answer that the protocol would misread, as the browser sends it to an agent. */
  | { type: 'sent'; tag: string; text: string }
  /** `calls` are those that had not answered when the navigation began. */
  | { type: 'leaving'; calls: string[] }
  /** Comes a task after a call's answer: whose work is still pending in its document. */
  | { type: 'left'; tag: string; work: 'none' | 'others' | 'own' }
  | { type: 'activated' | 'submitted'; name: string }
  /** A person or a test has used the page. */
  | { type: 'input' }
  /** One that the protocol does not show. */
  | { type: 'request'; method: string; url: string; cause: Cause }
  | { type: 'password'; name: string; value: string }
  | ({ type: 'storage'; cause: Cause; entries: StoredEntry[] } & Pick<StorageEffect, 'area' | 'action' | 'key'>)
  | ({ type: 'document'; calls: string[] } & PageChanges)
  | { type: 'socket'; url: string; data: string; held: boolean; peer: boolean; cause: Cause };

/** `all` timers, those before their `first` turns, those of them that are no `loop`, or those set since a time. */
export type TimerChoice = 'all' | 'first' | 'no-loop' | number;

export interface DocumentFacts {
  registered: boolean;
  /** Where the page first asked for `navigator.modelContext`, if it did. */
  legacyStack?: string;
  /** It has read `document.modelContext`. */
  usedNativeApi: boolean;
  /** `navigator.modelContext` was there before the page ran. */
  hasLegacyApi: boolean;
  /** Whose `modelContext` the page has replaced. */
  polyfill?: 'document' | 'navigator';
  /** `--legacy-api` is in force. */
  forwarded?: true;
  originKeyed: boolean;
  forms: { name: string | null; described: boolean }[];
}

/** What we can ask of a probe. */
export interface ProbeApi {
  /** Installs the parts that had to wait. False if it is still too early. */
  complete(): boolean;
  /** Resolves once nothing that is due within `ms` is pending. */
  idle(ms: number, choice: TimerChoice): Promise<IdleReport>;
  /** Whether a drain could make anything happen. */
  hasLaterWork(): boolean;
  /** The ids of the slow timers and the leave handlers, for `tryCallback`. */
  laterCallbacks(): number[];
  tryCallback(id: number): void;
  /** Resolves to whether anything ran. */
  drain(step: DrainStep): Promise<boolean>;
  blockSockets(rule: SocketRule): void;
  facts(): DocumentFacts;
  /** From now on, reports when a form has been filled. */
  watchForms(): void;
  /** The input schema that an agent gets for this document's tool. */
  schemaOf(name: string): Promise<JsonObject | undefined>;
  /** Starts a call through the page's own API, with JSON for its input. False if there is no such tool. */
  execute(name: string, input: string): Promise<boolean>;
  jsonLd(): string[];
}

export type Original = (...args: never[]) => unknown;

/** What the probe's parts share. */
export interface Kit {
  api: Partial<ProbeApi>;
  /** What runs at this moment. */
  cause: Cause;
  /** Calls that have not answered yet. */
  running: number;
  /** Run as a call starts, and as it answers or the page goes idle. */
  beforeCall: (() => void)[];
  afterCall: (() => void)[];
  /** Run as the browser is about to fill a form. */
  beforeForm: (() => void)[];
  /** Run as the page registers a tool on `document.modelContext`. */
  beforeRegister: ((name: string, signal: AbortSignal | undefined) => void)[];
  /** Each gives its share of `api.facts`. */
  facts: (() => Partial<DocumentFacts>)[];
  /** Registers a tool of the old API on the native one. */
  registerForwarded(tool: object, options: object): unknown;
  report(report: Report): void;
  /** Notes something that ends by itself, at the earliest after `delay`; the returned function says when. */
  begin(delay?: number, runEarly?: () => void): () => void;
  pending: Map<unknown, Pending>;
  /** The types of event that the page listens for. */
  heard: Set<unknown>;
  draining?: 'running' | 'ended';
  /** How far a drain has set the page's clock forward. */
  skew: number;
  nativeTimeout(callback: (value?: unknown) => void, ms: number): unknown;
  nextTask(): Promise<void>;
  /** Resolves when pending work ends. */
  nextChange(): Promise<void>;
  /** Whether writes to this URL are blocked. */
  isBlocked(url: string): boolean;
  /** The same promise, whose continuation has the present cause. */
  carry(promise: unknown, end?: () => void): unknown;
  /** Notes the pending work that no wrapped function has reported. */
  lookForWork(): void;
  /** Says what is pending once a call has answered. The function is made as the call starts. */
  leftovers(tag: string): () => void;
  /** Puts `around` in a method's place. A proxy keeps the method's name, length and native look. */
  wrap(
    owner: object | undefined,
    name: string,
    around: (call: (...args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown,
  ): void;
  /** Runs `work` inside a function of this name, which then shows on every async stack that starts there. */
  within<T>(name: string, cause: Cause, work: () => T): T;
  prototypeOf(className: string): object | undefined;
}

/** A worker that has not started has no timers yet. It gets the first part at once, and the others from `complete`. */
export function installProbe(binding: string, parts: ((kit: Kit) => void)[]): void {
  const scope = globalThis as unknown as Record<string | symbol, unknown>;
  const key = Symbol.for(binding);
  if (scope[key]) return;
  const { stringify } = JSON;
  const { apply } = Reflect;
  let send: ((text: string) => void) | undefined;
  const takeBinding = (): void => {
    send ??= scope[binding] as typeof send;
    delete scope[binding];
  };
  takeBinding();

  const kit: Kit = {
    api: {},
    cause: { calls: [] },
    running: 0,
    beforeCall: [],
    afterCall: [],
    beforeForm: [],
    beforeRegister: [],
    facts: [],
    registerForwarded: () => {},
    begin: () => () => {},
    pending: new Map(),
    heard: new Set(),
    skew: 0,
    nativeTimeout: () => {},
    nextTask: async () => {},
    nextChange: async () => {},
    isBlocked: () => false,
    carry: (promise) => promise,
    lookForWork: () => {},
    leftovers: () => () => {},
    report(report: Report): void {
      if (!send) takeBinding();
      try {
        send?.(stringify(report));
      } catch {}
    },
    wrap(owner, name, around): void {
      const methods = owner as Record<string, Original> | undefined;
      if (typeof methods?.[name] !== 'function') return;
      methods[name] = new Proxy(methods[name], {
        apply: (original, self, args) => around((...given) => apply(original, self, given), args, self),
      });
    },
    within<T>(name: string, cause: Cause, work: () => T): T {
      const outer = kit.cause;
      kit.cause = cause;
      try {
        return ({ [name]: (): T => work() }[name] as () => T)();
      } finally {
        kit.cause = outer;
      }
    },
    prototypeOf: (className) => (scope[className] as { prototype: object } | undefined)?.prototype,
  };
  Object.defineProperty(scope, key, { value: kit.api });
  const install = (count: number): void => {
    for (const part of parts.splice(0, count)) {
      try {
        part(kit);
      } catch {
        // A worker or a sandboxed frame lacks some of what a part watches.
      }
    }
  };
  kit.api.complete = (): boolean => {
    if (scope.setTimeout) install(parts.length);
    return !parts.length;
  };
  install(1);
  kit.api.complete();
}
