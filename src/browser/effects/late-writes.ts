// Gives a write that starts after a record was closed to the call or action that caused it.
import type { Write } from '../../model/calls.ts';
import { changedValues, valuesOf } from '../../semantics/request-fingerprint.ts';
import { TIMED_OUT, within } from '../../util/async.ts';
import { DEFAULTS, LIMITS } from '../../util/limits.ts';
import type { Frames } from '../page/frames.ts';
import type { Probes } from '../probe/probes.ts';
import type { ControlWrites } from '../types.ts';
import { newValues, type WriteSample } from './own-writes.ts';
import { isWrite, type ObservedEffect, type Span } from './span.ts';
import type { Timeline } from './timeline.ts';
import { likelyTriggers, type Trigger } from './triggers.ts';

/** A call may restart a timer of the page, such as an idle timeout, and is then on its stack. */
const LONG_TIMER_MS = 60_000;
const TEST_ALONE = 'Test this call alone to find out.';
const MAX_KEPT = 2 * LIMITS.effectsPerCall;

const sampleOf = ({ effect, message }: ObservedEffect): WriteSample => ({
  fingerprint: (effect as Write).fingerprint ?? '',
  values: message ? valuesOf(message) : new Map(),
});

function keep<T>(list: T[], item: T): void {
  if (list.push(item) > MAX_KEPT) list.shift();
}

export class LateWrites {
  readonly #timeline: Timeline;
  readonly #probes: Probes;
  #idle: { at: number; states: Map<string, boolean> } | undefined;
  #triggers: Trigger[] = [];
  #writes: ObservedEffect[] = [];
  readonly #delivered = new WeakSet<ObservedEffect>();

  constructor(timeline: Timeline, frames: Frames, probes: Probes) {
    this.#timeline = timeline;
    this.#probes = probes;
    const note = (kind: Trigger['kind'], span?: Span): void =>
      keep(this.#triggers, {
        kind,
        span,
        at: span?.startedAt ?? performance.now(),
        epoch: span?.epoch ?? Date.now(),
        url: frames.top.url,
      });
    timeline.begun.on((span) => note('span', span));
    for (const signal of [timeline.seen, timeline.reclassified])
      signal.on((observed) => isWrite(observed) && keep(this.#writes, observed));
    frames.events.on((event) => event.type === 'navigated' && !event.frame.parentId && note('load'));
    probes.reports.on(({ type }) => {
      const isNew = type === 'input' && this.#triggers.at(-1)?.kind !== 'input';
      if (isNew && [...timeline.spans].every(({ waiting }) => waiting)) note('input');
    });
  }

  /** When the first call or action began, if there was one. */
  get since(): number | undefined {
    return this.#triggers.find(({ span }) => span?.result)?.epoch;
  }

  /** Every write so far. */
  samples(): WriteSample[] {
    return this.#writes.map(sampleOf);
  }

  forget(): void {
    this.#triggers = [];
    this.#writes = [];
    this.#idle = undefined;
  }

  /** Notes which slow timers and leave handlers have work now. One that had none before got it from the steps since. */
  async checkpoint(): Promise<void> {
    const states = await within(DEFAULTS.lateWriteMs, this.#probes.callbackStates());
    if (states === TIMED_OUT) return;
    const last = this.#idle;
    if (last && [...states].some(([id, isIdle]) => !isIdle && last.states.get(id))) {
      for (const trigger of this.#triggers) if (trigger.at >= last.at) trigger.queuedWork = true;
    }
    this.#idle = { at: performance.now(), states };
  }

  get hasCheckpoint(): boolean {
    return this.#idle !== undefined;
  }

  warn(warning: string, triggers: Trigger[] = this.#triggers): void {
    for (const { span } of triggers) {
      if (span?.result) span.result.warnings = [...new Set([...(span.result.warnings ?? []), warning])];
    }
  }

  /** Adds to a closed span the writes that its own code has started since. */
  deliverTraced(span: Span): void {
    for (const observed of this.#writes) {
      const { calls, timer } = observed.cause;
      const isCertain = span.isAmong(calls) && !timer?.repeats && (timer?.delay ?? 0) < LONG_TIMER_MS;
      if (isCertain && this.#isUnclaimed(observed)) this.#deliver(span, observed);
    }
  }

  /** For a page that has been drained. Adds each late write to the record of its cause, and returns them all. */
  async deliverAll(control: ControlWrites | undefined): Promise<Write[]> {
    const spans = this.#triggers.flatMap(({ span }) => (span?.result ? [span] : []));
    for (const span of spans.toReversed()) this.deliverTraced(span);
    for (const observed of [...this.#writes]) {
      if (this.#delivered.has(observed)) continue;
      if (!this.#isUnclaimed(observed)) await this.#reconsider(observed, control);
      if (!this.#delivered.has(observed)) await this.#attribute(observed, control);
    }
    for (const { result } of spans) delete result?.pending;
    return this.#writes.flatMap((each) => (this.#delivered.has(each) ? [each.effect as Write] : []));
  }

  #isUnclaimed(observed: ObservedEffect): boolean {
    const { spans } = observed;
    return !this.#delivered.has(observed) && spans.every((span) => this.#timeline.isEarlierCalls(observed, span));
  }

  #deliver(span: Span, observed: ObservedEffect, changed: string[] = []): void {
    if (!span.result || span.result.effects.length >= MAX_KEPT) return;
    // The first gets the effect itself, since its answer may still come.
    const effect = this.#delivered.has(observed) ? { ...observed.effect } : observed.effect;
    this.#delivered.add(observed);
    const traced = span.isAmong(observed.cause.calls);
    const stamp = { atMs: Math.round(observed.at - span.startedAt), late: true, ...(traced && { traced }) };
    span.result.effects.push(Object.assign(effect, stamp, changed.length > 0 && { changed }));
  }

  async #attribute(observed: ObservedEffect, control: ControlWrites | undefined): Promise<void> {
    const { triggers, isGuess } = likelyTriggers(observed, sampleOf(observed).values, this.#triggers);
    const trigger = triggers.findLast(({ span }) => span);
    if (!trigger) return;
    // One that came while a later call ran has been counted there, and only evidence gives it to another as well.
    if (!this.#isUnclaimed(observed) && (isGuess || triggers.some(({ span }) => span && observed.spans.includes(span))))
      return;
    const previous = this.#previous(observed);
    const restates = previous && !changedValues(sampleOf(previous).values, sampleOf(observed).values).length;
    if (restates && (previous.at >= trigger.at || this.#timeline.isPoll(observed))) return;
    const changed = await this.#newValues(observed, trigger, control);
    if (changed?.length !== 0) this.#deliverTo(observed, triggers, changed);
  }

  #deliverTo(observed: ObservedEffect, triggers: Trigger[], changed?: string[]): void {
    for (const { span } of triggers) if (span) this.#deliver(span, observed, changed);
    const url = (observed.effect as Write).url.replace(/\?.*/, '');
    if (triggers.length > 1) this.warn(`The late write to ${url} may come from another step. ${TEST_ALONE}`, triggers);
  }

  /**
   * Has the control pages judge a write from one of the page's own timers where its span could not: the span did not
   * wait to see the timer repeat, or had no earlier turn to compare the values with.
   */
  async #reconsider(observed: ObservedEffect, control: ControlWrites | undefined): Promise<void> {
    const {
      cause: { calls, timer },
      turn,
    } = observed;
    for (const trigger of this.#triggers) {
      const { span, epoch } = trigger;
      const effect = span?.recorded.get(observed) as Write | undefined;
      if (!effect || !span?.result || span.isAmong(calls) || !timer || timer.bornAt >= epoch) continue;
      const { effects, background = [] } = span.result;
      const isUncompared = turn !== undefined && turn.values.size > 0 && !span.turnsBefore.has(turn.key);
      if (effects.includes(effect) && (span.provisional || (isUncompared && effect.held))) {
        const changed = await this.#newValues(observed, trigger, control);
        if (changed?.length) effect.changed ??= changed;
        else if (changed) background.push(...effects.splice(effects.indexOf(effect), 1));
      } else if (background.includes(effect) && isUncompared) {
        const changed = await this.#newValues(observed, trigger, control);
        if (!changed?.length) continue;
        background.splice(background.indexOf(effect), 1);
        this.#deliverTo(observed, likelyTriggers(observed, turn.values, this.#triggers).triggers, changed);
      }
    }
  }

  async #newValues(observed: ObservedEffect, { url }: Trigger, control?: ControlWrites): Promise<string[] | undefined> {
    if (!control) return undefined;
    const previous = this.#previous(observed);
    const against = (samples: WriteSample[]): string[] | undefined =>
      newValues(sampleOf(observed), samples, previous && sampleOf(previous));
    const changed = against(await control(url));
    // The server's data may have moved on since the control pages were loaded.
    return changed?.length && !previous ? against(await control(url, this)) : changed;
  }

  #previous(observed: ObservedEffect): ObservedEffect | undefined {
    const { fingerprint } = observed.effect as Write;
    const earlier = this.#writes.slice(0, this.#writes.indexOf(observed));
    return earlier.findLast(({ effect }) => (effect as Write).fingerprint === fingerprint);
  }
}
