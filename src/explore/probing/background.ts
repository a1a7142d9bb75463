import { type Write, writesOf } from '../../model/calls.ts';
import type { CallRecord, Effect } from '../../model/records.ts';
import { changedValues, valuesOf } from '../../semantics/request-fingerprint.ts';
import type { Stage } from './stage.ts';
import { payloadOf } from './writes.ts';

const repeatsOf = ({ fingerprint }: Write, idle: Effect[]): Write[] =>
  idle.filter((effect): effect is Write => 'write' in effect && effect.fingerprint === fingerprint);
const valuesIn = (write: Write): Map<string, string> => valuesOf({ url: write.url, body: payloadOf(write) });

/**
 * What the page does by itself, as seen on a control page on which nothing is ever called. That page opens first
 * and closes last, so it also knows the polls that are too slow for a probed page to have shown.
 */
export class Background {
  readonly #control: () => Effect[];

  /** `control` gives the effects of that page so far. */
  constructor(control: () => Effect[]) {
    this.#control = control;
  }

  errors(): Set<string> {
    return new Set(this.#control().flatMap((effect) => (effect.kind === 'page-error' ? [effect.message] : [])));
  }

  /** A blocked request that a page may have needed in order to start. A poll is none. */
  neededAtLoad(stage?: Stage): Write | undefined {
    const isAwaited = (effect: Effect): effect is Write =>
      (effect.kind === 'socket' ||
        (effect.kind === 'request' && effect.method === 'POST' && effect.via !== 'beacon')) &&
      (effect.write || effect.class === 'token-refresh');
    return (stage?.idle ?? this.#control())
      .filter(isAwaited)
      .find((write) => write.held && repeatsOf(write, this.#control()).length < 2);
  }

  /** The writes that a call caused. */
  ownWrites({ effects }: Pick<CallRecord, 'effects'>): Write[] {
    return writesOf(effects).filter(
      (write) => write.traced || write.changed || !repeatsOf(write, this.#control()).length,
    );
  }

  /** Stamps a periodic write with the values that are new since its page was idle, and steady on the control page. */
  withChanges(write: Write, stage: Stage): Write {
    const usual = repeatsOf(write, this.#control()).slice(-3).map(valuesIn);
    const idle = repeatsOf(write, stage.idle).at(-1);
    const before = idle ? valuesIn(idle) : usual[0];
    if (!before) return write;
    const isSteady = (name: string): boolean => usual.every((values) => values.get(name) === usual[0]?.get(name));
    const changed = changedValues(before, valuesIn(write)).filter(isSteady);
    return changed.length ? { ...write, changed } : write;
  }
}
