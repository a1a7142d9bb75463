import type { DrillEvent } from '../../model/drill-result.ts';
import type { CallRecord } from '../../model/records.ts';

/** A page that retries without end must not fill the run file. */
const MAX_EVENTS = 100;

/** What happened in one scenario, on all of its pages. */
export class Timeline {
  readonly events: DrillEvent[] = [];
  readonly calls: CallRecord[] = [];
  #startedAt: number | undefined;

  add(kind: DrillEvent['kind'], text: string): void {
    this.#startedAt ??= performance.now();
    if (this.events.length >= MAX_EVENTS && kind !== 'count') return;
    this.events.push({ atMs: Math.round(performance.now() - this.#startedAt), kind, text });
  }
}
