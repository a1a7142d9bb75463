// Stands between a routine's page and the network: no write leaves unless the running step was reviewed with it.

import type { Call, OutgoingRequest, Page, SocketPass } from '../../browser/types.ts';
import { type Write, writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { applyWritePolicy } from '../../runtime/write-policy.ts';
import type { Message } from '../../semantics/request-body.ts';
import { ignore, within } from '../../util/async.ts';
import type { JsonObject } from '../../util/json.ts';
import { plural } from '../../util/text.ts';
import type { WriteShape } from './format.ts';
import {
  differenceFrom,
  fitsRoute,
  MUTATION,
  messageOfWrite,
  otherOperation,
  partsOf,
  type Site,
  SOCKET,
} from './shapes.ts';

/** What one call, or one page load, may send. */
export interface Pass {
  input: JsonObject;
  /** Each as often as it says. */
  writes: readonly WriteShape[];
  /** Requests as often as the page likes. */
  reads: readonly WriteShape[];
  /** A form leaves no mark on the stacks of its writes. */
  isForm?: boolean;
}

/** What became of the writes of one call. */
export interface Traffic {
  /** The writes that left, of those that need consent. */
  sent: string[];
  /** A sentence for each write that the review did not cover. */
  breaches: string[];
}

interface Window extends Pass, Traffic {
  used: Map<WriteShape, number>;
  /** Why each write was held back, whoever made it. */
  objections: Map<string, string>;
  /** Absent while a page loads: what is held then is no step's doing. */
  call?: Promise<Call>;
}

const messageOf = ({ method, url, body }: OutgoingRequest): Message => ({ method, url, body: body?.toString() });

function fits(shape: WriteShape, message: Message, site: Site, input: JsonObject): boolean {
  return fitsRoute(shape, message, site, input) && !differenceFrom(shape, message, input);
}

const MOST_BREACHES = 10;
const BARRIER_MS = 1_000;
const NOTHING: Pass = { input: {}, writes: [], reads: [] };

/** Picks the writes that the page made while loading when the routine was saved. */
export function isLoadWrite(onLoad: readonly WriteShape[], site: Site): (request: OutgoingRequest) => boolean {
  return (request) => onLoad.some((shape) => fits(shape, messageOf(request), site, {}));
}

export class Guard {
  /** Every write that was held back. */
  readonly held: string[];
  readonly #page: Page;
  readonly #site: Site;
  readonly #onLoad: readonly WriteShape[];
  readonly #guarded: readonly WriteShape[];
  /** The fingerprints of what the page also writes while no call runs, such as a heartbeat's. */
  readonly #background = new Set<string | undefined>();
  #window: Window | undefined;
  #stray: string | undefined;

  /** `guarded` are the writes of all steps. `held` is filled from here on. */
  constructor(page: Page, site: Site, shapes: { onLoad: WriteShape[]; guarded: WriteShape[] }, held: string[]) {
    this.#page = page;
    this.#site = site;
    this.#onLoad = shapes.onLoad;
    this.#guarded = shapes.guarded;
    this.held = held;
  }

  /** Call it before the first page load. It stays on until the page is closed. */
  install(): Promise<void> {
    return applyWritePolicy(this.#page, 'block', { except: (request) => this.#mayLeave(request) });
  }

  /** Set once the page has tried a step's write while that step was not running. It could take the real one's place. */
  get stray(): string | undefined {
    return this.#stray;
  }

  /** Lets the page make the writes that it made while loading when the routine was saved. */
  async whileLoading<T>(load: () => Promise<T>): Promise<T> {
    const counts = { sent: [], breaches: [], used: new Map(), objections: new Map() };
    return this.#within({ ...NOTHING, reads: this.#onLoad, ...counts }, load);
  }

  /** Runs one call. `traffic` is filled as it goes, so that it tells the truth even if the call throws. */
  async during(
    pass: Pass,
    traffic: Traffic,
    start: () => Promise<Call>,
    finish: (call: Call) => Promise<CallRecord>,
  ): Promise<CallRecord> {
    const window: Window = { ...pass, ...traffic, used: new Map(), objections: new Map() };
    const record = await this.#within(window, async () => {
      window.call = start();
      return finish(await window.call);
    });
    this.#blame(
      window,
      writesOf(record.effects).filter((write) => write.traced || !this.#isBackground(write)),
    );
    for (const write of writesOf(record.effects).filter(({ kind }) => kind === 'socket')) {
      const message = messageOfWrite(write);
      const label = this.#label(message);
      const objection = this.#objection(window, message);
      if (write.held) this.#noteHeld(label);
      else if (objection || window.writes.some((shape) => this.#fits(shape, message, window))) window.sent.push(label);
      if (!write.held && !objection) continue;
      window.breaches.push(`${label} ${write.held ? 'was held back' : 'has left'}: it ${objection ?? 'has changed'}`);
    }
    return record;
  }

  async #within<T>(window: Window, work: () => Promise<T>): Promise<T> {
    const sockets = [...window.writes, ...window.reads].flatMap((shape) => this.#socketRule(shape, window) ?? []);
    if (sockets.length) await this.#page.holdSockets({ except: sockets });
    this.#window = window;
    try {
      return await work();
    } finally {
      this.#window = undefined;
      if (sockets.length && this.#page.alive) await this.#page.holdSockets({});
    }
  }

  #socketRule(shape: WriteShape, { input }: Window): SocketPass | undefined {
    const { method, origin, segments } = partsOf(shape, this.#site);
    if (method !== SOCKET) return undefined;
    const filled = (_: string, name: string): string => encodeURIComponent(String(input[name]));
    const path = segments.map((segment) => segment.replace(/^\{(.+)\}$/, filled)).join('/');
    const { [MUTATION]: mutation, ...named } = shape.fixed ?? {};
    // In quotes, so that "book" does not let "book_team" pass. The longest name says the most.
    const [longest] = Object.values(named).sort((a, b) => b.length - a.length);
    const contains = mutation?.split(',')[0] ?? (longest && JSON.stringify(longest.split(',')[0]));
    const url = origin.replace(/^http/, 'ws') + path;
    return { url: url.replace(/\/\/[^/]*:\*/, '//*'), times: shape.times ?? 1, ...(contains ? { contains } : {}) };
  }

  #label({ method, url }: Message): string {
    const { origin, pathname } = new URL(url.replace(/^ws/, 'http'));
    return `${method} ${origin === this.#site.origin ? '' : origin}${pathname}`;
  }

  #fits(shape: WriteShape, message: Message, { input }: Pass): boolean {
    return fits(shape, message, this.#site, input);
  }

  /** Why a write may not leave, in words that go on from "it". If it may, it is counted. */
  #objection(window: Window, message: Message): string | undefined {
    if (window.reads.some((shape) => this.#fits(shape, message, window))) return undefined;
    const fitting = window.writes.filter((shape) => this.#fits(shape, message, window));
    const open = fitting.find((shape) => (window.used.get(shape) ?? 0) < (shape.times ?? 1));
    if (open) return void window.used.set(open, (window.used.get(open) ?? 0) + 1);
    if (fitting[0]) return `was reviewed to leave ${plural(fitting[0].times ?? 1, 'time')} only`;
    const near = [...window.writes, ...window.reads].find((shape) => fitsRoute(shape, message, this.#site));
    if (!near) return 'is a new write';
    return differenceFrom(near, message, window.input) ?? 'is about something other than the input';
  }

  #noteHeld(label: string): void {
    if (this.held.length < 100 && !this.held.includes(label)) this.held.push(label);
  }

  #isBackground(write: Write): boolean {
    const message = messageOfWrite(write);
    const isOnLoad = this.#onLoad.some((shape) => this.#fits(shape, message, NOTHING));
    return !write.changed && (isOnLoad || this.#background.has(write.fingerprint));
  }

  #breach({ breaches, objections }: Window, label: string): void {
    const breach = `${label} was held back: it ${objections.get(label) ?? 'is a new write'}`;
    if (breaches.length < MOST_BREACHES && !breaches.includes(breach)) breaches.push(breach);
  }

  #blame(window: Window, writes: Write[]): void {
    for (const write of writes) if (write.kind === 'request' && write.held) this.#breach(window, this.#label(write));
  }

  /** Looks whether what was held back so far is the call's doing or a heartbeat's. The call's record knows the stack. */
  async #blameSoFar(window: Window): Promise<void> {
    // The page's answer comes after its word of every request that it has started.
    await within(BARRIER_MS, this.#page.evaluate('0').catch(ignore));
    const effects = (await window.call?.catch(ignore))?.record().effects ?? [];
    const isOwn = (write: Write): boolean => write.traced || (window.isForm === true && !this.#isBackground(write));
    this.#blame(window, writesOf(effects).filter(isOwn));
  }

  async #mayLeave(request: OutgoingRequest): Promise<boolean> {
    // A routine really runs, and a route that the config ignores was never recorded for review.
    if (request.class === 'ignored') return true;
    const message = messageOf(request);
    const window = this.#window;
    const reviewed = window ? [...window.writes, ...window.reads] : [];
    // What looks like telemetry is no breach, but it leaves only if it was reviewed.
    if (!request.write && !reviewed.some((shape) => this.#fits(shape, message, window ?? NOTHING))) {
      this.#noteHeld(this.#label(message));
      return false;
    }
    if (window?.objections.size && window.writes.some((shape) => this.#fits(shape, message, window))) {
      await this.#blameSoFar(window);
    }
    return this.#admit(request, window === this.#window ? window : undefined);
  }

  #admit(request: OutgoingRequest, window: Window | undefined): boolean {
    const message = messageOf(request);
    const label = this.#label(message);
    // After one surprise, the rest of the call is not what was reviewed either.
    const isShut = !window || window.breaches.length > 0;
    const objection = isShut ? 'came after another that was held back' : this.#objection(window, message);
    if (window && !objection) {
      if (!window.reads.some((shape) => this.#fits(shape, message, window))) window.sent.push(label);
      return true;
    }
    this.#noteHeld(label);
    const isGuarded = this.#guarded.some(
      (shape) => fitsRoute(shape, message, this.#site) && !otherOperation(shape, message),
    );
    if (window?.call) {
      if (objection && !window.objections.has(label)) window.objections.set(label, objection);
      if (isGuarded) this.#breach(window, label);
    } else {
      this.#background.add(request.fingerprint);
      if (isGuarded) this.#stray ??= label;
    }
    return false;
  }
}
