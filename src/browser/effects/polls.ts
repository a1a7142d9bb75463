// Learns what a page repeats by itself, and which of its values change by themselves.
import { changedValues } from '../../semantics/request-fingerprint.ts';

/** One occurrence of a request, a message or another effect that can repeat. */
export interface Turn {
  /** Equal for the turns of one poll. */
  key: string;
  at: number;
  values: Map<string, string>;
  /** The delay of the timer that it came from. */
  period?: number;
  write: boolean;
}

interface IdleHistory {
  /** It fired from an interval before the first call, or twice with no call between. */
  isPoll: boolean;
  last: Turn;
  /** How many calls had begun by the last turn. */
  gap: number;
  /** Pairs of turns with no call between, and in how many of them each value changed. */
  pairs: number;
  changes: Map<string, number>;
}

const MAX_KEYS = 1_000;

export class Polls {
  /** The last turn of everything that no running call is known to have caused. */
  readonly latest: Map<string, Turn> = new Map();
  readonly #idle = new Map<string, IdleHistory>();

  note(turn: Turn): void {
    if (this.latest.size < MAX_KEYS || this.latest.has(turn.key)) this.latest.set(turn.key, turn);
  }

  /** For a turn while no call runs. `gap` counts the calls so far. */
  noteIdle(turn: Turn, gap: number, fromInterval: boolean): void {
    const known = this.#idle.get(turn.key);
    if (!known && this.#idle.size >= MAX_KEYS) return;
    const history = known ?? { isPoll: gap === 0 && fromInterval, last: turn, gap, pairs: 0, changes: new Map() };
    if (known?.gap === gap) {
      known.isPoll = true;
      known.pairs++;
      for (const name of changedValues(known.last.values, turn.values))
        known.changes.set(name, (known.changes.get(name) ?? 0) + 1);
    }
    this.#idle.set(turn.key, { ...history, last: turn, gap });
  }

  isPoll({ key }: Turn): boolean {
    return this.#idle.get(key)?.isPoll === true;
  }

  /** How many pairs of idle turns have shown which values change by themselves. */
  pairs({ key }: Turn): number {
    return this.#idle.get(key)?.pairs ?? 0;
  }

  /** The values that differ between two turns, apart from counters and the like, which also change while idle. */
  changes(before: Turn, turn: Turn): string[] {
    const { pairs = 0, changes } = this.#idle.get(turn.key) ?? {};
    // One change among many idle turns may be the late result of a call.
    return changedValues(before.values, turn.values).filter((name) => (changes?.get(name) ?? 0) < (pairs > 1 ? 2 : 1));
  }
}
