import type { CallRecord, Effect, PendingWork, Tool } from '../../model/records.ts';
import type { Message } from '../../semantics/request-body.ts';
import { type Json, leavesOf } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Cause } from '../probe/kit.ts';
import { DocumentChangeLog } from './document-changes.ts';
import type { Turn } from './polls.ts';

/** An effect as it was seen. A request's goes on changing until the request ends. */
export interface ObservedEffect {
  effect: Effect;
  at: number;
  epoch: number;
  cause: Cause;
  message?: Omit<Message, 'method'>;
  /** The spans that were given it. */
  spans: Span[];
  /** Only the browser saw it, as its document was going away. */
  orphan?: boolean;
  /** Set for the kinds of effect that a page can repeat by itself. */
  turn?: Turn;
}

export const isWrite = ({ effect }: ObservedEffect): boolean => 'write' in effect && effect.write;

type Values = Turn['values'];

const contains = (values: Values | undefined, text: string): boolean =>
  [...(values?.values() ?? [])].some((value) => value.includes(text));

/** Whether some text of the span's input is in `values`, and was not in those `before`. */
export const carriesInput = ({ input }: Span, values: Values, before?: Values): boolean =>
  leavesOf(input).some(
    ([text]) => typeof text === 'string' && text.length >= 3 && contains(values, text) && !contains(before, text),
  );

/** The time during which effects are collected for one call or one action. */
export class Span {
  readonly startedAt: number = performance.now();
  readonly epoch: number = Date.now();
  readonly observedEffects: ObservedEffect[] = [];
  readonly ignored: ObservedEffect[] = [];
  readonly document: DocumentChangeLog = new DocumentChangeLog();
  readonly toolsBefore: readonly Tool[];
  /** The last turn of each poll before the span. */
  readonly turnsBefore: ReadonlyMap<string, Turn>;
  readonly input: Json;
  /** The probe's mark on this call's stacks. Forms and actions have none. */
  tag: string | undefined;
  /** A call that we made keeps what it caused to itself; one that the page made may be part of another. */
  exclusive = false;
  /** Its form waits for a person, so the page is as good as idle. */
  waiting = false;
  /** What its tool or its test leads us to expect. It decides only where a late write has several possible triggers. */
  intent: 'reads' | 'unknown' | 'writes' = 'unknown';
  /** It did not wait to see which of the page's timers repeat their writes. */
  provisional = false;
  pending: PendingWork[] = [];
  /** What was last handed out for it, and gets its late writes. */
  result: Pick<CallRecord, 'effects' | 'background' | 'pending' | 'warnings'> | undefined;
  /** The effect in `result` that stands for each observed one. */
  readonly recorded: WeakMap<ObservedEffect, Effect> = new WeakMap();
  omitted = 0;
  dialogs = 0;
  popups = 0;
  toolsAfter: readonly Tool[] | undefined;
  #writes = 0;

  constructor(toolsBefore: readonly Tool[], turnsBefore: ReadonlyMap<string, Turn>, input: Json) {
    this.turnsBefore = turnsBefore;
    this.toolsBefore = toolsBefore;
    this.input = input;
  }

  /** Whether its call is one of those on a stack. */
  isAmong(calls: string[]): boolean {
    return this.tag !== undefined && calls.includes(this.tag);
  }

  add(observed: ObservedEffect): void {
    observed.spans.push(this);
    // Writes have room of their own, so that a flood of reads cannot push one out.
    const count = isWrite(observed) ? this.#writes : this.observedEffects.length - this.#writes;
    if (count >= LIMITS.effectsPerCall) this.omitted++;
    else {
      this.observedEffects.push(observed);
      if (isWrite(observed)) this.#writes++;
    }
  }
}

/** Which of the open spans get something that has these calls on its stack. */
export function spansFor(calls: string[], open: Span[]): Span[] {
  const owners = open.filter((span) => span.isAmong(calls));
  return owners.some(({ exclusive }) => exclusive) ? owners : open;
}
