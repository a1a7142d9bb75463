import { Signal, TIMED_OUT, within } from '../../util/async.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Frames } from '../page/frames.ts';
import type { IdleReport, TimerChoice } from '../probe/kit.ts';
import type { Probes } from '../probe/probes.ts';
import type { Settle } from '../types.ts';
import type { Exchange, Network } from './network.ts';
import type { Span } from './span.ts';
import type { Timeline } from './timeline.ts';

/** How much longer than asked a page may take to tell us that it is idle. */
const BUSY_PAGE_MS = 3_000;
/** How long a write that has left is given for its answer, so that the next step finds it done. */
const WRITE_ANSWER_MS = 5_000;
const POPUP_MS = 500;
/** A document in another process runs its leave handlers after we hear that it has gone. */
const LEAVING_MS = 250;

/** Waits for late effects, but only while something is pending that could cause one. */
export class Settler {
  readonly #frames: Frames;
  readonly #probes: Probes;
  readonly #network: Network;
  readonly #timeline: Timeline;
  readonly #activity = new Signal();
  #activityCount = 0;
  #popupUntil = 0;
  #leavingUntil = 0;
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

  /** A frame or a pop-up with a process or a session of its own has gone. */
  noteLeaving(): void {
    this.#leavingUntil = performance.now() + LEAVING_MS;
  }

  /** Waits for the requests begun from `since` on, and for documents that come or go. True if there were any. */
  async afterDrainStep(since: number): Promise<boolean> {
    const isAwaited = ({ observed }: Exchange): boolean =>
      observed.epoch >= since && performance.now() - observed.at < DEFAULTS.lateWriteMs;
    const busy = (): boolean => this.#network.unannounced > 0 || this.#network.open().some(isAwaited);
    const waits = busy() || this.#transitMs() > 0;
    if (this.#transitMs() > 0) await this.#activity.until(() => this.#transitMs() <= 0, this.#transitMs());
    await this.#activity.until(() => !busy(), DEFAULTS.lateWriteMs);
    return waits;
  }

  #transitMs(): number {
    return Math.max(this.#popupUntil, this.#leavingUntil) - performance.now();
  }

  /** Lets a new document finish what it set out to do within `ms` of its arrival, or of `from`. */
  async afterArrival(
    ms: number,
    { from = this.#frames.arrivedAt, timers = 'first' }: { from?: number; timers?: TimerChoice } = {},
  ): Promise<void> {
    const deadline = from + ms;
    if (deadline > performance.now()) await this.#quiet(deadline, timers, () => true);
  }

  /** What a page does as it loads must not pass for the work of its first call. */
  async beforeSpan(settle: Settle = 'all'): Promise<void> {
    await this.#timeline.awaitPolls();
    if (!this.#arrived) return;
    this.#arrived = false;
    await this.afterArrival(DEFAULTS.lateWriteMs, { timers: settle === 'deferred' ? 'no-loop' : 'first' });
  }

  /** Collects the effects of something other than a call. */
  async observe(settle: Settle, action?: () => Promise<unknown>): Promise<Span> {
    if (settle === 'all') await this.beforeSpan();
    const span = this.#timeline.begin();
    try {
      await action?.();
      await this.afterSpan(span, settle, true);
    } finally {
      this.#timeline.end(span);
    }
    if (settle === 'all') await this.#timeline.classifyTimerWrites(span);
    return span;
  }

  /** `awaitResponses` also waits for the responses to the span's writes. */
  async afterSpan(span: Span, settle: Settle, awaitResponses: boolean): Promise<void> {
    const isOwn = ({ observed }: Exchange): boolean => observed.at >= span.startedAt;
    const deadline = performance.now() + DEFAULTS.lateWriteMs;
    const pending = await (settle === 'all'
      ? this.#quiet(deadline, 'all', () => true)
      : this.#quiet(deadline, span.epoch, isOwn));
    span.pending = pending.flatMap(({ bornAt, ...work }) => (bornAt >= span.epoch ? [work] : []));
    const unanswered = (exchange: Exchange): boolean =>
      isOwn(exchange) && exchange.effect.write && !exchange.paused && !exchange.observed.cause.timer?.repeats;
    if (awaitResponses) await this.#activity.until(() => !this.#network.open().some(unanswered), WRITE_ANSWER_MS);
  }

  async #quiet(
    deadline: number,
    timers: TimerChoice,
    counts: (exchange: Exchange) => boolean,
  ): Promise<IdleReport['pending']> {
    const left = (): number => deadline - performance.now();
    const busy = (): boolean =>
      this.#frames.isLoading() || this.#network.unannounced > 0 || this.#network.open().some(counts);
    let count: number;
    let report: IdleReport;
    // An answer can set a timer and a timer can send a request, so only a round in which nothing happens ends it.
    do {
      count = this.#activityCount;
      const answer = await within(left() + BUSY_PAGE_MS, this.#probes.idle(Math.max(0, left()), timers));
      report = answer === TIMED_OUT ? { waited: false, pending: [] } : answer;
      // While one document or worker was busy, it may have given work to another that had answered already.
      if (report.waited && !this.#probes.alone) this.#activityCount++;
      const transitMs = Math.min(left(), this.#transitMs());
      if (transitMs > 0 && count === this.#activityCount) await this.#activity.next(transitMs);
      await this.#activity.until(() => !busy(), left());
    } while (count !== this.#activityCount && left() > 0);
    return report.pending;
  }
}
