import { type Write, writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import type { Stage } from './stage.ts';
import { isTelemetry, signatureOf } from './writes.ts';

/**
 * What the page does by itself, as seen on a control page on which nothing is ever called. That page opens first
 * and closes last, so it has met every poll and autosave that a probed page can meet.
 */
export class Background {
  readonly #control: Stage;

  constructor(control: Stage) {
    this.#control = control;
  }

  errors(): Set<string> {
    return new Set(this.#control.idle.flatMap((effect) => (effect.kind === 'page-error' ? [effect.message] : [])));
  }

  /** A write that a page may have needed in order to start, and that we held back. A poll is none. */
  neededAtLoad(stage: Stage = this.#control): Write | undefined {
    const usual = writesOf(this.#control.idle).map(signatureOf);
    const isSingle = (write: Write): boolean =>
      usual.indexOf(signatureOf(write)) === usual.lastIndexOf(signatureOf(write));
    const awaited = (write: Write): boolean =>
      write.kind === 'socket' || (write.method === 'POST' && write.via !== 'beacon');
    return writesOf(stage.idle).find((write) => write.held && awaited(write) && !isTelemetry(write) && isSingle(write));
  }

  /** The writes that a call caused. */
  ownWrites({ effects }: Pick<CallRecord, 'effects'>): Write[] {
    const writes = writesOf(effects).filter((write) => !isTelemetry(write));
    const usual = new Set(writes.length ? writesOf(this.#control.idle).map(signatureOf) : []);
    return writes.filter((write) => write.traced || !usual.has(signatureOf(write)));
  }
}
