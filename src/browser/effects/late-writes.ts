// Gives a write that starts after a record was closed to the call or action that caused it.
import type { Write } from '../../model/calls.ts';
import { changedValues, valuesOf } from '../../semantics/request-fingerprint.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Frames } from '../page/frames.ts';
import type { Probes } from '../probe/probes.ts';
import type { ControlWrites } from '../types.ts';
import { newValues, type WriteSample } from './own-writes.ts';
import { type Origin, suspectsOf } from './suspects.ts';
import { isWrite, type ObservedEffect, type Span, type Timeline } from './timeline.ts';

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
  #origins: Origin[] = [];
  #writes: ObservedEffect[] = [];
  readonly #delivered = new WeakSet<ObservedEffect>();

  constructor(timeline: Timeline, frames: Frames, probes: Probes) {
    this.#timeline = timeline;
    this.#probes = probes;
    const note = (kind: Origin['kind'], span?: Span): void =>
      keep(this.#origins, {
        kind,
        span,
        at: span?.startedAt ?? performance.now(),
        epoch: span?.epoch ?? Date.now(),
        url: frames.top.url,
      });
    timeline.begun.on((span) => note('span', span));
    for (const signal of [timeline.seen, timeline.reclassified])
      signal.on((sighting) => isWrite(sighting) && keep(this.#writes, sighting));
    frames.events.on((event) => event.type === 'navigated' && !event.frame.parentId && note('load'));
    probes.reports.on(({ type }) => {
      const isNew = type === 'input' && this.#origins.at(-1)?.kind !== 'input';
      if (isNew && [...timeline.spans].every(({ waiting }) => waiting)) note('input');
    });
  }

  /** When the first call or action began, if there was one. */
  get since(): number | undefined {
    return this.#origins.find(({ span }) => span?.result)?.epoch;
  }

  /** Every write so far. */
  samples(): WriteSample[] {
    return this.#writes.map(sampleOf);
  }

  forget(): void {
    this.#origins = [];
    this.#writes = [];
    this.#idle = undefined;
  }

  /** Notes which slow timers and leave handlers have work now. One that had none before got it from the steps since. */
  async checkpoint(): Promise<void> {
    const states = await this.#probes.callbackStates();
    const last = this.#idle;
    if (last && [...states].some(([id, isIdle]) => !isIdle && last.states.get(id))) {
      for (const origin of this.#origins) if (origin.at >= last.at) origin.gaveWork = true;
    }
    this.#idle = { at: performance.now(), states };
  }

  get hasCheckpoint(): boolean {
    return this.#idle !== undefined;
  }

  warn(warning: string, origins: Origin[] = this.#origins): void {
    for (const { span } of origins) {
      if (span?.result) span.result.warnings = [...new Set([...(span.result.warnings ?? []), warning])];
    }
  }

  /** Adds to a closed span the writes that its own code has started since. */
  deliverTraced(span: Span): void {
    for (const sighting of this.#writes) {
      const { calls, timer } = sighting.cause;
      const isCertain = calls.includes(span.tag ?? '') && !timer?.repeats && (timer?.delay ?? 0) < LONG_TIMER_MS;
      if (isCertain && this.#isUnclaimed(sighting)) this.#deliver(span, sighting);
    }
  }

  /** For a page that has been drained. Adds each late write to the record of its cause, and returns them all. */
  async deliverAll(control: ControlWrites | undefined): Promise<Write[]> {
    const spans = this.#origins.flatMap(({ span }) => (span?.result ? [span] : []));
    for (const span of spans.toReversed()) this.deliverTraced(span);
    for (const sighting of [...this.#writes]) {
      if (this.#delivered.has(sighting)) continue;
      if (!this.#isUnclaimed(sighting)) await this.#reconsider(sighting, control);
      if (!this.#delivered.has(sighting)) await this.#attribute(sighting, control);
    }
    for (const { result } of spans) delete result?.pending;
    return this.#writes.flatMap((each) => (this.#delivered.has(each) ? [each.effect as Write] : []));
  }

  #isUnclaimed(sighting: ObservedEffect): boolean {
    const { spans } = sighting;
    return !this.#delivered.has(sighting) && spans.every((span) => this.#timeline.isEarlierCalls(sighting, span));
  }

  #deliver(span: Span, sighting: ObservedEffect, changed: string[] = []): void {
    if (!span.result || span.result.effects.length >= MAX_KEPT) return;
    // The first gets the effect itself, since its answer may still come.
    const effect = this.#delivered.has(sighting) ? { ...sighting.effect } : sighting.effect;
    this.#delivered.add(sighting);
    const traced = sighting.cause.calls.includes(span.tag ?? '');
    const stamp = { atMs: Math.round(sighting.at - span.startedAt), late: true, ...(traced && { traced }) };
    span.result.effects.push(Object.assign(effect, stamp, changed.length > 0 && { changed }));
  }

  async #attribute(sighting: ObservedEffect, control: ControlWrites | undefined): Promise<void> {
    const { origins, isGuess } = suspectsOf(sighting, sampleOf(sighting).values, this.#origins);
    const origin = origins.findLast(({ span }) => span);
    if (!origin) return;
    // One that came while a later call ran has been counted there, and only evidence gives it to another as well.
    if (!this.#isUnclaimed(sighting) && (isGuess || origins.some(({ span }) => span && sighting.spans.includes(span))))
      return;
    const previous = this.#previous(sighting);
    const restates = previous && !changedValues(sampleOf(previous).values, sampleOf(sighting).values).length;
    if (restates && (previous.at >= origin.at || this.#timeline.isPoll(sighting))) return;
    const changed = await this.#newValues(sighting, origin, control);
    if (changed?.length !== 0) this.#blame(sighting, origins, changed);
  }

  #blame(sighting: ObservedEffect, origins: Origin[], changed?: string[]): void {
    for (const { span } of origins) if (span) this.#deliver(span, sighting, changed);
    const url = (sighting.effect as Write).url.replace(/\?.*/, '');
    if (origins.length > 1) this.warn(`The late write to ${url} may come from another step. ${TEST_ALONE}`, origins);
  }

  /**
   * Has the control pages judge a write from one of the page's own timers where its span could not: the span did not
   * wait to see the timer repeat, or had no earlier turn to compare the values with.
   */
  async #reconsider(sighting: ObservedEffect, control: ControlWrites | undefined): Promise<void> {
    const {
      cause: { calls, timer },
      turn,
    } = sighting;
    for (const origin of this.#origins) {
      const { span, epoch } = origin;
      const effect = span?.recorded.get(sighting) as Write | undefined;
      if (!effect || !span?.result || calls.includes(span.tag ?? '') || !timer || timer.bornAt >= epoch) continue;
      const { effects, background = [] } = span.result;
      const isUncompared = turn !== undefined && turn.values.size > 0 && !span.turnsBefore.has(turn.key);
      if (effects.includes(effect) && (span.provisional || (isUncompared && effect.held))) {
        const changed = await this.#newValues(sighting, origin, control);
        if (changed?.length) effect.changed ??= changed;
        else if (changed) background.push(...effects.splice(effects.indexOf(effect), 1));
      } else if (background.includes(effect) && isUncompared) {
        const changed = await this.#newValues(sighting, origin, control);
        if (!changed?.length) continue;
        background.splice(background.indexOf(effect), 1);
        this.#blame(sighting, suspectsOf(sighting, turn.values, this.#origins).origins, changed);
      }
    }
  }

  async #newValues(sighting: ObservedEffect, { url }: Origin, control?: ControlWrites): Promise<string[] | undefined> {
    if (!control) return undefined;
    const previous = this.#previous(sighting);
    const against = (samples: WriteSample[]): string[] | undefined =>
      newValues(sampleOf(sighting), samples, previous && sampleOf(previous));
    const changed = against(await control(url));
    // The server's data may have moved on since the control pages were loaded.
    return changed?.length && !previous ? against(await control(url, this)) : changed;
  }

  #previous(sighting: ObservedEffect): ObservedEffect | undefined {
    const { fingerprint } = sighting.effect as Write;
    const earlier = this.#writes.slice(0, this.#writes.indexOf(sighting));
    return earlier.findLast(({ effect }) => (effect as Write).fingerprint === fingerprint);
  }
}
