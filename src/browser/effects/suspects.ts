// Which call or action has caused a write that came late.
import { carriesInput, type ObservedEffect, type Span } from './timeline.ts';

/** Something that can make a page write. Without a span, no record answers for it. */
export interface Origin {
  kind: 'span' | 'input' | 'load';
  at: number;
  epoch: number;
  url: string;
  span?: Span;
  /** A timer or a leave handler had nothing to do before it, and something after. */
  gaveWork?: boolean;
}

const LIKELIHOOD = { reads: 0, unknown: 1, writes: 2 };

function likeliest(origins: Origin[]): Origin[] {
  const rankOf = ({ span }: Origin): number => LIKELIHOOD[span?.intent ?? 'unknown'];
  const top = Math.max(...origins.map(rankOf));
  return origins.filter((origin) => rankOf(origin) === top);
}

/** The origins that fit best, oldest first. `isGuess` where nothing but their timing and their intent speaks for them. */
export function suspectsOf(
  sighting: ObservedEffect,
  values: Map<string, string>,
  history: readonly Origin[],
): { origins: Origin[]; isGuess?: true } {
  const { calls, timer } = sighting.cause;
  const before = history.filter(({ at, span }) => at <= sighting.at && (!span || span.result));
  const traced = before.findLast(({ span }) => calls.includes(span?.tag ?? ''));
  if (traced) return { origins: [traced] };
  const setter = timer && !timer.repeats && before.findLast(({ epoch }) => epoch <= timer.bornAt);
  // The last request of a document may be seen after the next document has come.
  if (sighting.orphan && before.at(-1)?.kind === 'load') before.pop();
  const inDocument = before.slice(before.findLastIndex(({ kind }) => kind === 'load') + 1);
  // What was queued before a timer's previous turn has left with that turn.
  const lastTurn = timer?.repeats ? sighting.epoch - timer.delay : 0;
  const recent = inDocument.filter((_, at) => (inDocument[at + 1]?.epoch ?? Number.POSITIVE_INFINITY) >= lastTurn);
  if (setter && setter.kind !== 'load') return { origins: [setter] };
  const gaveWork = recent.filter((origin) => origin.gaveWork);
  const named = recent.filter(({ span }) => span && carriesInput(span, values));
  // An id that a read was given is in the write too, so what is known to have queued something goes first.
  const shown = gaveWork.length ? [...gaveWork, ...named.filter(({ span }) => span?.intent === 'writes')] : named;
  return shown.length ? { origins: likeliest([...new Set(shown)]) } : { origins: likeliest(recent), isGuess: true };
}
