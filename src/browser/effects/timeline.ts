import { catalogChange } from '../../model/catalog.ts';
import type { Effect, Tool } from '../../model/records.ts';
import { carryStoredValues } from '../../model/storage-changes.ts';
import type { Message } from '../../semantics/request-body.ts';
import { valuesOf } from '../../semantics/request-fingerprint.ts';
import { Signal } from '../../util/async.ts';
import type { Json } from '../../util/json.ts';
import { DEFAULTS, LIMITS } from '../../util/limits.ts';
import type { Cause } from '../probe/kit.ts';
import { Polls, type Turn } from './polls.ts';
import { carriesInput, isWrite, type ObservedEffect, Span, spansFor } from './span.ts';

const SLOWEST_POLL_MS = 5_000;

/** A heartbeat is known by its path alone, so one that a call sends, other than from a timer that keeps time, is a write. */
function reclassifyHeartbeat({ effect, cause: { calls, timer } }: ObservedEffect): boolean {
  if (effect.kind !== 'request' || effect.class !== 'heartbeat' || !calls.length) return false;
  if (timer && (timer.repeats || timer.delay > SLOWEST_POLL_MS)) return false;
  Object.assign(effect, { class: 'write', write: true });
  return true;
}

/** Gives each effect to the calls that may have caused it, and learns what the page does by itself. */
export class Timeline {
  readonly seen: Signal<ObservedEffect> = new Signal();
  /** An effect that was `seen` has turned out to be a write. */
  readonly reclassified: Signal<ObservedEffect> = new Signal();
  readonly begun: Signal<Span> = new Signal();
  readonly spans: Set<Span> = new Set();
  /** Nothing that happens now is part of a span, or says what the page does when idle. */
  draining = false;
  readonly #tools: () => readonly Tool[];
  /** Notes an effect's turn again, should it prove to come from a timer. */
  readonly #untraced = new WeakMap<ObservedEffect, () => void>();
  #polls = new Polls();
  #spansBegun = 0;
  #lastBegunAt = 0;

  constructor(tools: () => readonly Tool[]) {
    this.#tools = tools;
  }

  begin(input: Json = null): Span {
    const span = new Span(this.#tools(), new Map(this.#polls.latest), input);
    this.#lastBegunAt = span.startedAt;
    this.spans.add(span);
    this.#spansBegun++;
    this.begun.emit(span);
    return span;
  }

  end(span: Span): void {
    if (this.spans.delete(span)) span.toolsAfter = this.#tools();
  }

  /** For a tab that is used again. */
  forget(): void {
    this.#polls = new Polls();
    this.#spansBegun = 0;
    this.draining = false;
  }

  /** Effects with the same `key` are repeats of each other. `message` holds the values that may differ among them. */
  add(effect: Effect, cause: Cause = { calls: [] }, key?: string, message?: Omit<Message, 'method'>): ObservedEffect {
    const observed: ObservedEffect = { effect, at: performance.now(), epoch: Date.now(), cause, message, spans: [] };
    reclassifyHeartbeat(observed);
    const open = this.draining ? [] : [...this.spans];
    if ('class' in effect && effect.class === 'ignored') {
      for (const { ignored } of open) if (ignored.length < LIMITS.effectsPerCall) ignored.push(observed);
      return observed;
    }
    for (const span of spansFor(cause.calls, open)) span.add(observed);
    if (key && !open.some((span) => span.isAmong(cause.calls))) {
      const gap = this.#spansBegun;
      const { draining } = this;
      const isWaiting = open.every(({ waiting }) => waiting);
      const noteTurn = (): void => {
        const { timer } = observed.cause;
        const values = message ? valuesOf(message) : new Map();
        const turn = {
          key: `${Boolean(timer)} ${key}`,
          at: observed.at,
          values,
          period: timer?.delay,
          write: isWrite(observed),
        };
        observed.turn = turn;
        this.#polls.note(turn);
        const isIdle = !open.length || (timer && isWaiting);
        if (isIdle && !draining) this.#polls.noteIdle(turn, gap, timer?.repeats === true);
      };
      noteTurn();
      if (!cause.timer) this.#untraced.set(observed, noteTurn);
    }
    this.seen.emit(observed);
    return observed;
  }

  /** For a request that the browser paused before its page had reported the stack. */
  trace(observed: ObservedEffect, cause: Cause): void {
    observed.cause = cause;
    if (reclassifyHeartbeat(observed)) this.reclassified.emit(observed);
    if (observed.spans.some((span) => span.isAmong(cause.calls))) observed.turn = undefined;
    else if (cause.timer) this.#untraced.get(observed)?.();
    this.#untraced.delete(observed);
  }

  /** Everything that was seen during a span: what it caused, and what the page did by itself. */
  effectsOf(span: Span): { effects: Effect[]; background: Effect[] } {
    const stamped = ({ effect, at, cause }: ObservedEffect, changed: string[] = []): Effect => {
      const traced = 'write' in effect && span.isAmong(cause.calls);
      const atMs = Math.round(at - span.startedAt);
      return { ...effect, atMs, ...(traced && { traced }), ...(changed.length > 0 && { changed }) };
    };
    const effects: Effect[] = [];
    const background = span.ignored.map((observed) => stamped(observed));
    const stored = new Map<string, Effect>();
    const counted: Turn[] = [];
    for (const observed of span.observedEffects) {
      if (this.isEarlierCalls(observed, span)) continue;
      const { effect, turn } = observed;
      const changed = this.#changedBy(span, observed);
      const isOwn = turn && changed.length ? !this.#restates(turn, counted) : !this.#isPolling(observed, span);
      if (turn && changed.length) counted.push(turn);
      if (effect.kind === 'storage') {
        const change = `${isOwn} ${effect.area} ${effect.action} ${effect.key}`;
        const first = stored.get(change) ?? stamped(observed);
        if (!stored.has(change)) (isOwn ? effects : background).push(first);
        stored.set(change, carryStoredValues(effect, first));
        continue;
      }
      const copy = stamped(observed, isOwn ? changed : []);
      (isOwn ? effects : background).push(copy);
      if (!span.result) span.recorded.set(observed, copy);
    }
    const change = catalogChange(span.toolsBefore, span.toolsAfter ?? this.#tools());
    if (change) effects.push({ kind: 'catalog', atMs: Math.round(performance.now() - span.startedAt), ...change });
    return { effects, background: background.sort((a, b) => a.atMs - b.atMs) };
  }

  /** A write from a timeout that an earlier call set. A loop of timeouts is not one: it may serve later calls too. */
  isEarlierCalls(observed: ObservedEffect, span: Span): boolean {
    const { calls, timer } = observed.cause;
    if (!isWrite(observed) || !calls.length || span.isAmong(calls) || !timer || timer.repeats) return false;
    const isOneTimeout = timer.bornAt < span.epoch && observed.epoch < timer.bornAt + 2 * timer.delay;
    return isOneTimeout && !(observed.turn && carriesInput(span, observed.turn.values));
  }

  isPoll({ turn }: ObservedEffect): boolean {
    return turn !== undefined && this.#polls.isPoll(turn);
  }

  /** Lets a quick poll send what the previous call changed, so that it is not attributed to the next call. */
  async awaitPolls(): Promise<void> {
    const due = (): number[] =>
      [...this.#polls.latest.values()]
        .filter((turn) => turn.write && turn.values.size > 0 && turn.at < this.#lastBegunAt && this.#polls.isPoll(turn))
        .flatMap(({ at, period }) =>
          period && period <= DEFAULTS.lateWriteMs ? [at + 2 * period - performance.now()] : [],
        );
    const ms = Math.max(0, ...due());
    if (ms > 0) await this.seen.until(() => !due().length, ms);
  }

  /**
   * A write from one of the page's own timers is a poll, or a queue that the tool has filled; a new value in it is a
   * counter, or the tool's change. Only polls and counters go on while no call runs, so this watches two more turns.
   */
  async classifyTimerWrites(span: Span): Promise<void> {
    const turns = span.observedEffects.flatMap((observed) => {
      const { turn } = observed;
      const isQuick = turn?.write && (turn.period ?? Number.POSITIVE_INFINITY) <= SLOWEST_POLL_MS;
      return isQuick && this.#isForeign(observed, span) ? [{ observed, turn, pairs: this.#polls.pairs(turn) }] : [];
    });
    const periods = (): number[] =>
      turns
        .filter(
          ({ observed, turn, pairs }) =>
            !this.#polls.isPoll(turn) ||
            (this.#polls.pairs(turn) === pairs && this.#changedBy(span, observed).length > 0),
        )
        .map(({ turn }) => turn.period ?? 0);
    if (periods().length) await this.seen.until(() => !periods().length, 2 * Math.max(...periods()) + 500);
  }

  /** A form or a click leaves no mark on stacks, so there only a timer from before the span is surely not theirs. */
  #isForeign({ cause: { calls, timer } }: ObservedEffect, span: Span): boolean {
    if (span.tag) return !span.isAmong(calls);
    return timer !== undefined && (timer.repeats || timer.bornAt < span.epoch);
  }

  /** The values of a periodic write that are not what they were before the span. */
  #changedBy(span: Span, observed: ObservedEffect): string[] {
    const { turn } = observed;
    const before = turn?.write && this.#polls.isPoll(turn) && span.turnsBefore.get(turn.key);
    return before && this.#isForeign(observed, span) ? this.#polls.changes(before, turn) : [];
  }

  /** A poll that goes on sending the new state has written it once. A queue that sends an item twice, twice. */
  #restates(turn: Turn, counted: Turn[]): boolean {
    const isSame = (other?: Turn): boolean => other?.key === turn.key && !this.#polls.changes(other, turn).length;
    return counted.some(isSame) && isSame(this.#polls.latest.get(turn.key));
  }

  #isPolling(observed: ObservedEffect, span: Span): boolean {
    const { effect, turn, cause } = observed;
    if (!turn || !this.#polls.isPoll(turn) || !this.#isForeign(observed, span)) return false;
    const before = span.turnsBefore.get(turn.key);
    // An outbox repeats a write that failed, as a poll would. But its interval was running before, and sent nothing.
    const failed =
      effect.kind === 'request' && effect.write && (effect.held || effect.failure || (effect.status ?? 0) >= 500);
    if (failed && !before && cause.timer?.repeats && cause.timer.bornAt + 2 * cause.timer.delay < span.epoch)
      return false;
    return !carriesInput(span, turn.values, before?.values);
  }
}
