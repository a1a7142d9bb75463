// A routine's exceptions to the write policy: no write leaves unless the running step was reviewed with it.
import type { Call, OutgoingRequest, Page } from '../../browser/types.ts';
import { type Write, writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import type { RoutineResult } from '../../model/routine-run.ts';
import type { Message } from '../../semantics/request-body.ts';
import { ignore, within } from '../../util/async.ts';
import type { JsonObject } from '../../util/json.ts';
import { plural } from '../../util/text.ts';
import type { Routine, WriteShape } from './format.ts';
import {
  differenceFrom,
  fitsRoute,
  isSameOperation,
  matching,
  messageOfWrite,
  type Site,
  socketRule,
} from './shapes.ts';
import { violationStop } from './stop.ts';

const MAX_VIOLATIONS = 10;
const MAX_BLOCKED = 100;
const BARRIER_MS = 1_000;

export interface GuardOptions {
  routine: Routine;
  site: Site;
  /** Filled as the run goes. `held` gets every write that is blocked. */
  log: Pick<RoutineResult, 'steps' | 'sent' | 'held'>;
}

/** What one call, or one page load, may send, and what it has sent so far. */
export class Allowance {
  readonly input: JsonObject;
  /** Each as often as it says. */
  readonly writes: WriteShape[];
  /** Requests as often as the page likes. */
  readonly reads: WriteShape[];
  /** The writes that left, of those that need consent. */
  readonly sent: string[] = [];
  /** A sentence for each write that the review did not cover. */
  readonly violations: string[] = [];
  readonly used = new Map<WriteShape, number>();
  /** Why each write was blocked, whoever made it. */
  readonly blockReasons = new Map<string, string>();
  /** Absent while a page loads: no step is to blame for what is blocked then. */
  call?: Promise<Call>;
  /** The writes of a form have no stack trace that leads to the call. */
  isForm = false;

  constructor({ reads = [], writes = [] }: { reads?: WriteShape[]; writes?: WriteShape[] }, input: JsonObject = {}) {
    this.reads = reads;
    this.writes = writes;
    this.input = input;
  }

  addViolation(label: string): void {
    const violation = `${label} was blocked: it ${this.blockReasons.get(label) ?? 'is a new write'}`;
    if (this.violations.length < MAX_VIOLATIONS && !this.violations.includes(violation))
      this.violations.push(violation);
  }
}

export const messageOfRequest = ({ method, url, body }: OutgoingRequest): Message => ({
  method,
  url,
  body: body?.toString(),
});

export class Guard {
  readonly #page: Page;
  readonly #options: GuardOptions;
  /** The fingerprints of what the page also writes while no call runs, such as a heartbeat's. */
  readonly #background = new Set<string | undefined>();
  #active: Allowance | undefined;
  /** A step's write that the page has tried while that step was not running. It could take the real one's place. */
  #stray: string | undefined;

  constructor(page: Page, options: GuardOptions) {
    this.#page = page;
    this.#options = options;
  }

  /** Lets the page send what `allowance` names while `work` runs. */
  async allowing<T>(allowance: Allowance, work: () => Promise<T>): Promise<T> {
    const { writes, reads, input } = allowance;
    const sockets = [...writes, ...reads].flatMap((shape) => socketRule(shape, this.#options.site, input) ?? []);
    if (sockets.length) await this.#page.blockSockets({ except: sockets });
    this.#active = allowance;
    try {
      return await work();
    } finally {
      this.#active = undefined;
      if (sockets.length && this.#page.alive) await this.#page.blockSockets({});
    }
  }

  /** Completes an allowance from the record of its call, which alone shows socket messages and who sent what. */
  settle(allowance: Allowance, { effects }: CallRecord): void {
    this.#blame(
      allowance,
      writesOf(effects).filter((write) => write.traced || !this.#isBackground(write)),
    );
    for (const write of writesOf(effects).filter(({ kind }) => kind === 'socket')) {
      const message = messageOfWrite(write);
      const label = this.#label(message);
      const reason = this.#blockReason(allowance, message);
      if (write.held) this.#noteBlocked(label);
      else if (reason || this.#allows(allowance.writes, message, allowance.input)) allowance.sent.push(label);
      if (!write.held && !reason) continue;
      allowance.violations.push(`${label} ${write.held ? 'was blocked' : 'has left'}: it ${reason ?? 'has changed'}`);
    }
  }

  requireNoStrayWrite(): void {
    if (this.#stray) throw violationStop('The page', [`${this.#stray} was blocked: its step was not running`]);
  }

  /** Stops the run if a step has left a write for later, which would be lost with the page. It ends the page's use. */
  async requireNoLateWrite(): Promise<void> {
    const late = (await this.#page.drain()).filter((write) => write.held && (write.traced || !this.#isOnLoad(write)));
    const writes = late.map(messageOfWrite).filter((message) => !this.#isOfStep('reads', message));
    const labels = [...new Set(writes.map((message) => this.#label(message)))];
    for (const label of labels) this.#noteBlocked(label);
    const violations = labels.slice(0, MAX_VIOLATIONS).map((label) => `${label} was blocked: it came after its step`);
    if (violations.length) throw violationStop('The page', violations);
  }

  /** The `except` of the page's write policy. */
  async mayLeave(request: OutgoingRequest): Promise<boolean> {
    // A routine really runs, and a route that the config ignores was never recorded for review.
    if (request.class === 'ignored') return true;
    const message = messageOfRequest(request);
    const active = this.#active;
    const isStepWrite = this.#allows(active?.writes, message, active?.input);
    // What looks like telemetry is no violation, but it leaves only if it was reviewed.
    if (!request.write && this.#allows(this.#options.routine.incidental, message)) return true;
    if (!request.write && !isStepWrite && !this.#allows(active?.reads, message, active?.input)) {
      this.#noteBlocked(this.#label(message));
      return false;
    }
    if (active?.blockReasons.size && isStepWrite) await this.#blameSoFar(active);
    return this.#admit(request, active === this.#active ? active : undefined);
  }

  #admit(request: OutgoingRequest, active: Allowance | undefined): boolean {
    const message = messageOfRequest(request);
    const label = this.#label(message);
    // After one violation, the rest of the call is not what was reviewed either.
    const isClosed = !active || active.violations.length > 0;
    const reason = isClosed ? 'came after another that was blocked' : this.#blockReason(active, message);
    if (!reason) {
      if (!this.#allows(active?.reads, message, active?.input)) active?.sent.push(label);
      return true;
    }
    this.#noteBlocked(label);
    if (active?.call) {
      if (!active.blockReasons.has(label)) active.blockReasons.set(label, reason);
      if (this.#isOfStep('writes', message)) active.addViolation(label);
    } else {
      this.#background.add(request.fingerprint);
      if (this.#isOfStep('writes', message)) this.#stray ??= label;
    }
    return false;
  }

  /** Why a write may not leave, as a phrase that follows "it". If it may, it is counted. */
  #blockReason({ reads, writes, input, used }: Allowance, message: Message): string | undefined {
    const { site } = this.#options;
    if (this.#allows(reads, message, input)) return undefined;
    const fitting = matching(writes, message, site, input);
    const open = fitting.find((shape) => (used.get(shape) ?? 0) < (shape.times ?? 1));
    if (open) return void used.set(open, (used.get(open) ?? 0) + 1);
    if (fitting[0]) return `was reviewed to leave ${plural(fitting[0].times ?? 1, 'time')} only`;
    const near = [...writes, ...reads].find((shape) => fitsRoute(shape, message, site));
    if (!near) return 'is a new write';
    return differenceFrom(near, message, input) ?? 'is about something other than the input';
  }

  #blame(allowance: Allowance, writes: Write[]): void {
    for (const write of writes) if (write.kind === 'request' && write.held) allowance.addViolation(this.#label(write));
  }

  /** Finds out whether the call or a heartbeat made the requests blocked so far. The call's record knows the stack. */
  async #blameSoFar(allowance: Allowance): Promise<void> {
    // The page's reply arrives after the events of every request that it has started.
    await within(BARRIER_MS, this.#page.evaluate('0').catch(ignore));
    const effects = (await allowance.call?.catch(ignore))?.record().effects ?? [];
    const isOwn = (write: Write): boolean => write.traced || (allowance.isForm && !this.#isBackground(write));
    this.#blame(allowance, writesOf(effects).filter(isOwn));
  }

  #allows(shapes: WriteShape[] | undefined, message: Message, input?: JsonObject): boolean {
    return matching(shapes, message, this.#options.site, input).length > 0;
  }

  /** Whether it is like one of the reads, or of the writes, of any step. */
  #isOfStep(kind: 'reads' | 'writes', message: Message): boolean {
    const { routine, site } = this.#options;
    return routine.steps.some((step) => 'call' in step && isSameOperation(step[kind] ?? [], message, site));
  }

  #isOnLoad(write: Write): boolean {
    return this.#allows(this.#options.routine.onLoad, messageOfWrite(write));
  }

  #isBackground(write: Write): boolean {
    return !write.changed && (this.#isOnLoad(write) || this.#background.has(write.fingerprint));
  }

  #label({ method, url }: Message): string {
    const { origin, pathname } = new URL(url.replace(/^ws/, 'http'));
    return `${method} ${origin === this.#options.site.origin ? '' : origin}${pathname}`;
  }

  #noteBlocked(label: string): void {
    const { held } = this.#options.log;
    if (held.length < MAX_BLOCKED && !held.includes(label)) held.push(label);
  }
}
