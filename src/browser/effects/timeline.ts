import { catalogChange } from '../../model/catalog.ts';
import type { Effect, Tool } from '../../model/records.ts';
import { Signal } from '../../util/async.ts';
import type { Json } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Cause } from '../probe/kit.ts';

/** An effect as it was seen. A request's goes on changing until the request ends. */
export interface ObservedEffect {
  effect: Effect;
  at: number;
  cause: Cause;
  /** Tells repeats of one request or message from others. */
  signature?: string;
}

interface IdleHistory {
  /** It fired from an interval before the first call, or twice with no call between. */
  polls: boolean;
  lastSpan: number;
  text: string;
}

const MOST_ROUTES = 1_000;
const SLOWEST_POLL_MS = 5_000;

export const isWrite = ({ effect }: ObservedEffect): boolean => 'write' in effect && effect.write;

function textOf({ effect }: ObservedEffect): string {
  return effect.kind === 'request' ? `${effect.url} ${effect.body}` : effect.kind === 'socket' ? effect.data : '';
}

function wordsOf(value: Json): string[] {
  if (typeof value === 'string') return value.length >= 3 ? [value] : [];
  return typeof value === 'object' && value ? Object.values(value).flatMap(wordsOf) : [];
}

/** The time during which effects are collected for one call or one action. */
export class Span {
  readonly startedAt: number = performance.now();
  readonly epoch: number = Date.now();
  readonly sightings: ObservedEffect[] = [];
  readonly toolsBefore: readonly Tool[];
  readonly input: Json;
  /** The probe's mark on this call's stacks. Forms and actions have none. */
  tag: string | undefined;
  /** A call that we made keeps what it caused to itself; one that the page made may be part of another. */
  exclusive = false;
  /** Its form waits for a person, so the page is as good as idle. */
  waiting = false;
  omitted = 0;
  dialogs = 0;
  popups = 0;
  toolsAfter: readonly Tool[] | undefined;
  #writes = 0;

  constructor(toolsBefore: readonly Tool[], input: Json) {
    this.toolsBefore = toolsBefore;
    this.input = input;
  }

  add(sighting: ObservedEffect): void {
    // Writes have room of their own, so that a flood of reads cannot push one out.
    const held = isWrite(sighting) ? this.#writes : this.sightings.length - this.#writes;
    if (held >= LIMITS.effectsPerCall) this.omitted++;
    else {
      this.sightings.push(sighting);
      if (isWrite(sighting)) this.#writes++;
    }
  }
}

/** Gives each effect to the calls that may have caused it, and learns what the page does by itself. */
export class Timeline {
  readonly seen: Signal<ObservedEffect> = new Signal();
  readonly spans: Set<Span> = new Set();
  readonly #tools: () => readonly Tool[];
  readonly #idle = new Map<string, IdleHistory>();
  #spansBegun = 0;

  constructor(tools: () => readonly Tool[]) {
    this.#tools = tools;
  }

  begin(input: Json = null): Span {
    const span = new Span(this.#tools(), input);
    this.spans.add(span);
    this.#spansBegun++;
    return span;
  }

  end(span: Span): void {
    if (this.spans.delete(span)) span.toolsAfter = this.#tools();
  }

  /** For a tab that is used again. */
  forget(): void {
    this.#idle.clear();
    this.#spansBegun = 0;
  }

  add(effect: Effect, cause: Cause = { calls: [] }, signature?: string): ObservedEffect {
    const sighting = { effect, at: performance.now(), cause, signature };
    const open = [...this.spans];
    const owners = open.filter(({ tag }) => tag && cause.calls.includes(tag));
    for (const span of owners.some(({ exclusive }) => exclusive) ? owners : open) span.add(sighting);
    if (!open.length || (cause.timer && open.every(({ waiting }) => waiting))) this.#noteIdle(sighting);
    this.seen.emit(sighting);
    return sighting;
  }

  /** The span's effects, without the page's own polling. */
  effectsOf(span: Span): Effect[] {
    const stored = new Set<string>();
    const isRepeat = ({ effect }: ObservedEffect): boolean =>
      effect.kind === 'storage' && stored.size === stored.add(`${effect.area} ${effect.action} ${effect.key}`).size;
    const effects = span.sightings
      .filter((sighting) => !this.#isPolling(sighting, span) && !isRepeat(sighting))
      .map(({ effect, at, cause }): Effect => {
        const traced = 'write' in effect && span.tag !== undefined && cause.calls.includes(span.tag);
        return { ...effect, atMs: Math.round(at - span.startedAt), ...(traced && { traced }) };
      });
    const change = catalogChange(span.toolsBefore, span.toolsAfter ?? this.#tools());
    if (change) effects.push({ kind: 'catalog', atMs: Math.round(performance.now() - span.startedAt), ...change });
    return effects;
  }

  /**
   * A write from one of the page's own timers is a poll or a queue that the tool has filled. Only a poll goes on
   * while no call runs, so this watches two more of its turns.
   */
  async resolveDoubts(span: Span): Promise<void> {
    const doubtful = (): ObservedEffect[] =>
      span.sightings.filter(
        (sighting) =>
          isWrite(sighting) &&
          this.#isForeign(sighting, span) &&
          (sighting.cause.timer?.delay ?? Number.POSITIVE_INFINITY) <= SLOWEST_POLL_MS &&
          !this.#idle.get(this.#keyOf(sighting))?.polls,
      );
    const delays = doubtful().map(({ cause }) => cause.timer?.delay ?? 0);
    if (delays.length) await this.seen.until(() => !doubtful().length, 2 * Math.max(...delays) + 500);
  }

  #keyOf({ signature, cause }: ObservedEffect): string {
    return `${cause.timer ? 'timer' : 'other'} ${signature}`;
  }

  #noteIdle(sighting: ObservedEffect): void {
    if (!sighting.signature) return;
    const key = this.#keyOf(sighting);
    const known = this.#idle.get(key);
    if (!known && this.#idle.size >= MOST_ROUTES) return;
    const early = this.#spansBegun === 0 && sighting.cause.timer?.repeats === true;
    const polls = early || Boolean(known?.polls) || known?.lastSpan === this.#spansBegun;
    this.#idle.set(key, { polls, lastSpan: this.#spansBegun, text: known?.text ?? textOf(sighting) });
  }

  /** A form or a click leaves no mark on stacks, so there only a timer from before the span is surely not theirs. */
  #isForeign({ cause: { calls, timer } }: ObservedEffect, span: Span): boolean {
    if (span.tag) return !calls.includes(span.tag);
    return timer !== undefined && (timer.repeats || timer.bornAt < span.epoch);
  }

  #isPolling(sighting: ObservedEffect, span: Span): boolean {
    const history = this.#idle.get(this.#keyOf(sighting));
    if (!history?.polls || !this.#isForeign(sighting, span)) return false;
    const text = textOf(sighting);
    return !wordsOf(span.input).some((word) => text.includes(word) && !history.text.includes(word));
  }
}
