// Which call or action has caused a write that came late.
import { carriesInput, type ObservedEffect, type Span } from './span.ts';

/** Something that can make a page write. Without a span, it has no record. */
export interface Trigger {
  kind: 'span' | 'input' | 'load';
  at: number;
  epoch: number;
  url: string;
  span?: Span;
  /** A timer or a leave handler had nothing to do before it, and something after. */
  queuedWork?: boolean;
}

const LIKELIHOOD = { reads: 0, unknown: 1, writes: 2 };

function likeliest(triggers: Trigger[]): Trigger[] {
  const rankOf = ({ span }: Trigger): number => LIKELIHOOD[span?.intent ?? 'unknown'];
  const top = Math.max(...triggers.map(rankOf));
  return triggers.filter((trigger) => rankOf(trigger) === top);
}

/** The triggers that fit best, oldest first. `isGuess` where nothing but their timing and intent points to them. */
export function likelyTriggers(
  observed: ObservedEffect,
  values: Map<string, string>,
  history: readonly Trigger[],
): { triggers: Trigger[]; isGuess?: true } {
  const { calls, timer } = observed.cause;
  const before = history.filter(({ at, span }) => at <= observed.at && (!span || span.result));
  const traced = before.findLast(({ span }) => span?.isAmong(calls));
  if (traced) return { triggers: [traced] };
  const setter = timer && !timer.repeats && before.findLast(({ epoch }) => epoch <= timer.bornAt);
  // The last request of a document may be seen after the next document has come.
  if (observed.orphan && before.at(-1)?.kind === 'load') before.pop();
  const inDocument = before.slice(before.findLastIndex(({ kind }) => kind === 'load') + 1);
  // What was queued before a timer's previous turn has left with that turn.
  const lastTurn = timer?.repeats ? observed.epoch - timer.delay : 0;
  const recent = inDocument.filter((_, at) => (inDocument[at + 1]?.epoch ?? Number.POSITIVE_INFINITY) >= lastTurn);
  if (setter && setter.kind !== 'load') return { triggers: [setter] };
  const queuedWork = recent.filter((trigger) => trigger.queuedWork);
  const named = recent.filter(({ span }) => span && carriesInput(span, values));
  // An id that a read was given is in the write too, so what is known to have queued something goes first.
  const shown = queuedWork.length ? [...queuedWork, ...named.filter(({ span }) => span?.intent === 'writes')] : named;
  return shown.length ? { triggers: likeliest([...new Set(shown)]) } : { triggers: likeliest(recent), isGuess: true };
}
