import { Signal, within } from '../../util/async.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Frames } from '../page/frames.ts';
import type { TimerChoice } from '../probe/kit.ts';
import type { Probes } from '../probe/probes.ts';
import type { Settle } from '../types.ts';
import type { Exchange, Network } from './network.ts';
import type { Span, Timeline } from './timeline.ts';

/** How much longer than asked a page may take to tell us that it is idle. */
const BUSY_PAGE_MS = 3_000;
/** How long a write that has left is given for its answer, so that the next step finds it done. */
const WRITE_ANSWER_MS = 5_000;
const POPUP_MS = 500;

/** Waits for late effects, but only while something is pending that could cause one. */
export class Settler {
  readonly #frames: Frames;
  readonly #probes: Probes;
  readonly #network: Network;
  readonly #timeline: Timeline;
  readonly #activity = new Signal();
  #activityCount = 0;
  #popupUntil = 0;
  #arrived = false;

  constructor(frames: Frames, probes: Probes, network: Network, timeline: Timeline) {
    this.#frames = frames;
    this.#probes = probes;
    this.#network = network;
    this.#timeline = timeline;
    const onActivity = (): void => {
      this.#activityCount++;
      this.#activity.emit();
    };
    for (const signal of [frames.events, probes.changed, network.changed]) signal.on(onActivity);
    frames.events.on((event) => {
      this.#arrived ||= event.type === 'navigated';
    });
    timeline.seen.on(({ effect }) => {
      if (effect.kind === 'navigation' && effect.target === 'popup') this.#popupUntil = performance.now() + POPUP_MS;
    });
  }

  /** Lets a new document finish what it set out to do within `ms` of its arrival. */
  async afterArrival(ms: number, from: number = this.#frames.arrivedAt): Promise<void> {
    if (from + ms > performance.now()) await this.#quiet(from + ms, 'first', () => true);
  }

  /** What a page does as it loads must not pass for the work of its first call. */
  async beforeSpan(): Promise<void> {
    await this.#timeline.awaitPolls();
    if (!this.#arrived) return;
    this.#arrived = false;
    await this.afterArrival(DEFAULTS.lateWriteMs);
  }

  /** `patient` also waits for the answers to the span's writes. */
  async afterSpan(span: Span, settle: Settle, patient: boolean): Promise<void> {
    const isOwn = ({ sighting }: Exchange): boolean => sighting.at >= span.startedAt;
    const deadline = performance.now() + DEFAULTS.lateWriteMs;
    await (settle === 'all' ? this.#quiet(deadline, 'all', () => true) : this.#quiet(deadline, span.epoch, isOwn));
    const unanswered = (exchange: Exchange): boolean =>
      isOwn(exchange) && exchange.effect.write && !exchange.paused && !exchange.sighting.cause.timer?.repeats;
    if (patient) await this.#activity.until(() => !this.#network.open().some(unanswered), WRITE_ANSWER_MS);
  }

  async #quiet(deadline: number, timers: TimerChoice, counts: (exchange: Exchange) => boolean): Promise<void> {
    const left = (): number => deadline - performance.now();
    const busy = (): boolean => this.#frames.isLoading() || this.#network.open().some(counts);
    let count: number;
    // An answer can set a timer and a timer can send a request, so only a round in which nothing happens ends it.
    do {
      count = this.#activityCount;
      await within(left() + BUSY_PAGE_MS, this.#probes.idle(Math.max(0, left()), timers));
      const popupMs = Math.min(left(), this.#popupUntil - performance.now());
      if (popupMs > 0 && count === this.#activityCount) await this.#activity.next(popupMs);
      await this.#activity.until(() => !busy(), left());
    } while (count !== this.#activityCount && left() > 0);
  }
}
