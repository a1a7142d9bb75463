// Stands between a routine's page and the network: no write leaves unless the running step was reviewed with it.
import type { OutgoingRequest, Page, SocketPass } from '../browser/types.ts';
import { writesOf } from '../core/calls.ts';
import type { JsonObject } from '../core/json.ts';
import type { CallRecord } from '../core/records.ts';
import { plural } from '../core/text.ts';
import type { WriteShape } from '../formats/routine.ts';
import { type Message, MUTATION } from './payload.ts';
import {
  differenceFrom,
  fitsRoute,
  messageOfWrite,
  otherOperation,
  partsOf,
  routeOf,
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
  /** A person has agreed to this call. */
  isAgreed?: boolean;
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
  /** False while a page loads: what is held then is no step's doing. */
  isCall: boolean;
}

const NOTHING: Pass = { input: {}, writes: [], reads: [] };

export class Guard {
  /** Every write that was held back. */
  readonly held: string[];
  readonly #page: Page;
  readonly #site: Site;
  readonly #onLoad: readonly WriteShape[];
  readonly #guarded: readonly WriteShape[];
  /** Routes that the page also writes to while no call runs, such as a heartbeat's. */
  readonly #background = new Set<string>();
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
  async install(): Promise<void> {
    await this.#page.intercept((request) => (this.#mayLeave(request) ? 'send' : 'hold'));
    await this.#page.holdSockets({});
  }

  /** Set once the page has tried a step's write while that step was not running. It could take the real one's place. */
  get stray(): string | undefined {
    return this.#stray;
  }

  /** Lets the page make the writes that it made while loading when the routine was saved. */
  async whileLoading<T>(load: () => Promise<T>): Promise<T> {
    return this.#within({ ...NOTHING, reads: this.#onLoad, ...fresh(), isCall: false }, load);
  }

  /** Runs one call. `traffic` is filled as it goes, so that it tells the truth even if the call throws. */
  async during(pass: Pass, traffic: Traffic, call: () => Promise<CallRecord>): Promise<CallRecord> {
    const window: Window = { ...pass, ...fresh(), ...traffic, isCall: true };
    const record = await this.#within(window, call);
    for (const write of writesOf(record.effects)) {
      const message = messageOfWrite(write);
      const label = this.#label(message);
      if (write.kind === 'request') {
        // The record knows from the stack whether a write on a background route was the call's after all.
        const isTold = window.breaches.some((breach) => breach.startsWith(label));
        if (write.held && !isTold) window.breaches.push(`${label} was held back: it is a new write`);
        continue;
      }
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
    return fitsRoute(shape, message, this.#site, input) && !differenceFrom(shape, message, input);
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

  #mayLeave({ method, url, body, write, certain }: OutgoingRequest): boolean {
    const message = { method, url, body: body?.toString() };
    if (write) return this.#admit(message);
    // That a POST is telemetry is only a guess, so it leaves only along with a write that was agreed to.
    if (certain || method !== 'POST' || (this.#window?.isAgreed && !this.#window.breaches.length)) return true;
    this.#noteHeld(this.#label(message));
    return false;
  }

  #noteHeld(label: string): void {
    if (this.held.length < 100 && !this.held.includes(label)) this.held.push(label);
  }

  #admit(message: Message): boolean {
    const window = this.#window;
    const label = this.#label(message);
    const route = routeOf(message, this.#site.origin);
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
    if (!window?.isCall) {
      this.#background.add(route);
      if (isGuarded) this.#stray ??= label;
      return false;
    }
    const isBackground =
      this.#background.has(route) || this.#onLoad.some((shape) => this.#fits(shape, message, NOTHING));
    if ((isGuarded || !isBackground) && window.breaches.length < 10) {
      window.breaches.push(`${label} was held back: it ${objection}`);
    }
    return false;
  }
}

function fresh(): Traffic & Pick<Window, 'used'> {
  return { sent: [], breaches: [], used: new Map() };
}
