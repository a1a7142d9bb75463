// Gives a write that starts after a record was closed to the call or action that caused it.
import type { Write } from '../../model/calls.ts';
import { changedValues, valuesOf } from '../../semantics/request-fingerprint.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Frames } from '../page/frames.ts';
import type { Probes } from '../probe/probes.ts';
import type { ControlWrites } from '../types.ts';
import { newValues, type WriteSample } from './own-writes.ts';
import { carriesInput, isWrite, type ObservedEffect, type Span, type Timeline } from './timeline.ts';

/** Something that can make a page write. Without a span, no record answers for it. */
interface Origin {
  kind: 'span' | 'input' | 'load';
  epoch: number;
  url: string;
  span?: Span;
}

/** A call may restart a timer of the page, such as an idle timeout, and is then on its stack. */
const LONG_TIMER_MS = 60_000;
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
  #origins: Origin[] = [];
  #writes: ObservedEffect[] = [];
  readonly #delivered = new WeakSet<ObservedEffect>();

  constructor(timeline: Timeline, frames: Frames, probes: Probes) {
    this.#timeline = timeline;
    const note = (kind: Origin['kind'], span?: Span): void =>
      keep(this.#origins, { kind, span, epoch: span?.epoch ?? Date.now(), url: frames.top.url });
    timeline.begun.on((span) => note('span', span));
    timeline.seen.on((sighting) => isWrite(sighting) && keep(this.#writes, sighting));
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
      if (this.#isUnclaimed(sighting)) await this.#attribute(sighting, control);
      else await this.#reconsider(sighting, control);
    }
    for (const { result } of spans) delete result?.pending;
    return spans.flatMap(({ result }) => result?.effects.filter((each): each is Write => 'late' in each) ?? []);
  }

  #isUnclaimed(sighting: ObservedEffect): boolean {
    const { spans } = sighting;
    return !this.#delivered.has(sighting) && spans.every((span) => this.#timeline.isEarlierCalls(sighting, span));
  }

  #deliver(span: Span, sighting: ObservedEffect, changed: string[] = []): void {
    if (!span.result || span.result.effects.length >= MAX_KEPT) return;
    this.#delivered.add(sighting);
    const traced = sighting.cause.calls.includes(span.tag ?? '');
    const stamp = { atMs: Math.round(sighting.at - span.startedAt), late: true, ...(traced && { traced }) };
    // The effect itself and no copy, since its answer may still come.
    span.result.effects.push(Object.assign(sighting.effect, stamp, changed.length > 0 && { changed }));
  }

  async #attribute(sighting: ObservedEffect, control: ControlWrites | undefined): Promise<void> {
    const suspects = this.#suspectsOf(sighting);
    const origin = suspects.findLast(({ span }) => !span?.readOnly) ?? suspects.at(-1);
    if (!origin?.span) return;
    const previous = this.#previous(sighting);
    const restates = previous && !changedValues(sampleOf(previous).values, sampleOf(sighting).values).length;
    if (restates && (previous.epoch >= origin.epoch || this.#timeline.isPoll(sighting))) return;
    const changed = await this.#newValues(sighting, origin, control);
    if (changed?.length === 0) return;
    this.#deliver(origin.span, sighting, changed);
    const { kind, url } = sighting.effect as Write;
    const doubt = `A late ${kind === 'socket' ? 'message' : 'write'} to ${url.replace(/\?.*/, '')} may come from this call or from another on its page. Test each call alone to find out.`;
    if (suspects.length > 1) this.warn(doubt, suspects);
  }

  /** A span that did not wait to see the page's timers repeat has counted their writes as its own. */
  async #reconsider(sighting: ObservedEffect, control: ControlWrites | undefined): Promise<void> {
    const { calls, timer } = sighting.cause;
    for (const origin of this.#origins) {
      const { span, epoch } = origin;
      const effect = span?.provisional && span.counted.get(sighting);
      if (!effect || !span.result || calls.includes(span.tag ?? '') || !timer || timer.bornAt >= epoch) continue;
      if ((await this.#newValues(sighting, origin, control))?.length !== 0) continue;
      const { effects, background } = span.result;
      if (effects.includes(effect)) background?.push(...effects.splice(effects.indexOf(effect), 1));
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

  /** What may have caused a write, oldest first. */
  #suspectsOf(sighting: ObservedEffect): Origin[] {
    const { calls, timer } = sighting.cause;
    const before = this.#origins.filter(({ epoch, span }) => epoch <= sighting.epoch && (!span || span.result));
    const traced = before.findLast(({ span }) => calls.includes(span?.tag ?? ''));
    if (traced) return [traced];
    const setter = timer && !timer.repeats && before.findLast(({ epoch }) => epoch <= timer.bornAt);
    // A document that is being replaced reports nothing, and its last request may be seen after the new one has come.
    if (sighting.orphan && before.at(-1)?.kind === 'load') before.pop();
    const inDocument = before.slice(before.findLastIndex(({ kind }) => kind === 'load') + 1);
    const named = inDocument.findLast(({ span }) => span && carriesInput(span, sampleOf(sighting).values));
    if (named) return [named];
    if (setter && setter.kind !== 'load') return [setter];
    // What was queued before a timer's previous turn has left with that turn.
    const lastTurn = timer ? sighting.epoch - timer.delay : 0;
    return inDocument.filter((_, at) => (inDocument[at + 1]?.epoch ?? Number.POSITIVE_INFINITY) >= lastTurn);
  }
}
