// A routine's exceptions to the write policy: no write leaves unless the running step was reviewed with it.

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
export interface Allowance {
  input: JsonObject;
  /** Each as often as it says. */
  writes: readonly WriteShape[];
  /** Requests as often as the page likes. */
  reads: readonly WriteShape[];
  /** The writes of a form have no stack trace that leads to the call. */
  isForm?: boolean;
}

/** What happened to the writes of one call. */
export interface Traffic {
  /** The writes that left, of those that need consent. */
  sent: string[];
  /** A sentence for each write that the review did not cover. */
  violations: string[];
}

interface ActiveAllowance extends Allowance, Traffic {
  used: Map<WriteShape, number>;
  /** Why each write was blocked, whoever made it. */
  blockReasons: Map<string, string>;
  /** Absent while a page loads: no step is to blame for what is blocked then. */
  call?: Promise<Call>;
}

const messageOf = ({ method, url, body }: OutgoingRequest): Message => ({ method, url, body: body?.toString() });

function fits(shape: WriteShape, message: Message, site: Site, input: JsonObject): boolean {
  return fitsRoute(shape, message, site, input) && !differenceFrom(shape, message, input);
}

const MAX_VIOLATIONS = 10;
const BARRIER_MS = 1_000;
const NOTHING: Allowance = { input: {}, writes: [], reads: [] };

/** Picks the writes that the page made while loading when the routine was saved. */
export function isLoadWrite(onLoad: readonly WriteShape[], site: Site): (request: OutgoingRequest) => boolean {
  return (request) => onLoad.some((shape) => fits(shape, messageOf(request), site, {}));
}

export class Guard {
  /** Every write that was blocked. */
  readonly held: string[];
  readonly #page: Page;
  readonly #site: Site;
  readonly #onLoad: readonly WriteShape[];
  readonly #incidental: readonly WriteShape[];
  readonly #guarded: readonly WriteShape[];
  /** The fingerprints of what the page also writes while no call runs, such as a heartbeat's. */
  readonly #background = new Set<string | undefined>();
  #window: ActiveAllowance | undefined;
  #stray: string | undefined;

  /** `guarded` are the writes of all steps. `held` is filled from here on. */
  constructor(
    page: Page,
    site: Site,
    shapes: Record<'onLoad' | 'incidental' | 'guarded', WriteShape[]>,
    held: string[],
  ) {
    this.#page = page;
    this.#site = site;
    this.#onLoad = shapes.onLoad;
    this.#incidental = shapes.incidental;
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
    const counts = { sent: [], violations: [], used: new Map(), blockReasons: new Map() };
    return this.#within({ ...NOTHING, reads: this.#onLoad, ...counts }, load);
  }

  /** Runs one call. `traffic` is filled as it goes, so that it is accurate even if the call throws. */
  async during(
    pass: Allowance,
    traffic: Traffic,
    start: () => Promise<Call>,
    finish: (call: Call) => Promise<CallRecord>,
  ): Promise<CallRecord> {
    const window: ActiveAllowance = { ...pass, ...traffic, used: new Map(), blockReasons: new Map() };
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
      const blockReason = this.#blockReason(window, message);
      if (write.held) this.#noteBlocked(label);
      else if (blockReason || window.writes.some((shape) => this.#fits(shape, message, window)))
        window.sent.push(label);
      if (!write.held && !blockReason) continue;
      window.violations.push(`${label} ${write.held ? 'was blocked' : 'has left'}: it ${blockReason ?? 'has changed'}`);
    }
    return record;
  }

  /** For a page that is done with: a sentence for each write that a step left for later, other than its `reads`. */
  async lateViolations(reads: readonly WriteShape[]): Promise<string[]> {
    const isRead = (message: Message): boolean =>
      reads.some((shape) => fitsRoute(shape, message, this.#site) && !otherOperation(shape, message));
    const late = (await this.#page.drain()).filter((write) => write.held && (write.traced || !this.#isOnLoad(write)));
    const labels = late.map(messageOfWrite).flatMap((message) => (isRead(message) ? [] : [this.#label(message)]));
    for (const label of labels) this.#noteBlocked(label);
    return [...new Set(labels)].slice(0, MAX_VIOLATIONS).map((label) => `${label} was blocked: it came after its step`);
  }

  async #within<T>(window: ActiveAllowance, work: () => Promise<T>): Promise<T> {
    const sockets = [...window.writes, ...window.reads].flatMap((shape) => this.#socketRule(shape, window) ?? []);
    if (sockets.length) await this.#page.blockSockets({ except: sockets });
    this.#window = window;
    try {
      return await work();
    } finally {
      this.#window = undefined;
      if (sockets.length && this.#page.alive) await this.#page.blockSockets({});
    }
  }

  #socketRule(shape: WriteShape, { input }: ActiveAllowance): SocketPass | undefined {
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

  #fits(shape: WriteShape, message: Message, { input }: Allowance): boolean {
    return fits(shape, message, this.#site, input);
  }

  /** Why a write may not leave, as a phrase that follows "it". If it may, it is counted. */
  #blockReason(window: ActiveAllowance, message: Message): string | undefined {
    if (window.reads.some((shape) => this.#fits(shape, message, window))) return undefined;
    const fitting = window.writes.filter((shape) => this.#fits(shape, message, window));
    const open = fitting.find((shape) => (window.used.get(shape) ?? 0) < (shape.times ?? 1));
    if (open) return void window.used.set(open, (window.used.get(open) ?? 0) + 1);
    if (fitting[0]) return `was reviewed to leave ${plural(fitting[0].times ?? 1, 'time')} only`;
    const near = [...window.writes, ...window.reads].find((shape) => fitsRoute(shape, message, this.#site));
    if (!near) return 'is a new write';
    return differenceFrom(near, message, window.input) ?? 'is about something other than the input';
  }

  #noteBlocked(label: string): void {
    if (this.held.length < 100 && !this.held.includes(label)) this.held.push(label);
  }

  #isOnLoad(write: Write): boolean {
    return this.#onLoad.some((shape) => this.#fits(shape, messageOfWrite(write), NOTHING));
  }

  #isBackground(write: Write): boolean {
    return !write.changed && (this.#isOnLoad(write) || this.#background.has(write.fingerprint));
  }

  #violation({ violations, blockReasons }: ActiveAllowance, label: string): void {
    const violation = `${label} was blocked: it ${blockReasons.get(label) ?? 'is a new write'}`;
    if (violations.length < MAX_VIOLATIONS && !violations.includes(violation)) violations.push(violation);
  }

  #blame(window: ActiveAllowance, writes: Write[]): void {
    for (const write of writes) if (write.kind === 'request' && write.held) this.#violation(window, this.#label(write));
  }

  /** Finds out whether the call or a heartbeat made the requests blocked so far. The call's record knows the stack. */
  async #blameSoFar(window: ActiveAllowance): Promise<void> {
    // The page's reply arrives after the events of every request that it has started.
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
    // What looks like telemetry is no violation, but it leaves only if it was reviewed.
    if (!request.write && this.#incidental.some((shape) => this.#fits(shape, message, NOTHING))) return true;
    if (!request.write && !reviewed.some((shape) => this.#fits(shape, message, window ?? NOTHING))) {
      this.#noteBlocked(this.#label(message));
      return false;
    }
    if (window?.blockReasons.size && window.writes.some((shape) => this.#fits(shape, message, window))) {
      await this.#blameSoFar(window);
    }
    return this.#admit(request, window === this.#window ? window : undefined);
  }

  #admit(request: OutgoingRequest, window: ActiveAllowance | undefined): boolean {
    const message = messageOf(request);
    const label = this.#label(message);
    // After one violation, the rest of the call is not what was reviewed either.
    const isClosed = !window || window.violations.length > 0;
    const blockReason = isClosed ? 'came after another that was blocked' : this.#blockReason(window, message);
    if (window && !blockReason) {
      if (!window.reads.some((shape) => this.#fits(shape, message, window))) window.sent.push(label);
      return true;
    }
    this.#noteBlocked(label);
    const isGuarded = this.#guarded.some(
      (shape) => fitsRoute(shape, message, this.#site) && !otherOperation(shape, message),
    );
    if (window?.call) {
      if (blockReason && !window.blockReasons.has(label)) window.blockReasons.set(label, blockReason);
      if (isGuarded) this.#violation(window, label);
    } else {
      this.#background.add(request.fingerprint);
      if (isGuarded) this.#stray ??= label;
    }
    return false;
  }
}
