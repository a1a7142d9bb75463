// Chooses the recorded calls that become steps.

import { type Write, writesOf } from '../../../model/calls.ts';
import { type Path, valueAt } from '../../../model/path.ts';
import type { CallRecord, Effect, RequestEffect, Tool } from '../../../model/records.ts';
import { originOf } from '../../../model/routes.ts';
import { isIdempotencyKey } from '../../../semantics/idempotency-keys.ts';
import { outcomeOf, succeeded } from '../../../semantics/outcome.ts';
import { sameJson } from '../../../util/json.ts';
import { didWrite } from '../outcome.ts';
import type { Advice } from './advice.ts';

export interface RecordedCall {
  call: CallRecord;
  /** As it was when it was called. */
  tool: Tool;
  /** Of the page, when the call started. */
  url: string;
}

export interface Recording {
  startUrl: string;
  startTools: Tool[];
  /** What the start page did while it loaded. */
  startEffects?: Effect[];
  /** The origin to store as "base". */
  base?: string;
  calls: RecordedCall[];
}

export interface KeptCall extends RecordedCall {
  writes: Write[];
  /** The page got here in a way that no step repeats. */
  needsGoto: boolean;
}

/** Requests that are no writes, but that a page may wait for: a token refresh, and analytics fetched from `origin`. */
export function incidentalIn(effects: readonly Effect[], origin: string): Write[] {
  const isAwaited = ({ class: kind, via, url }: RequestEffect): boolean =>
    kind === 'token-refresh' || (kind === 'telemetry' && via !== 'beacon' && originOf(url) === origin);
  return effects.filter((effect) => effect.kind === 'request').filter(isAwaited);
}

/** The writes that were sent. One that a 307 or 308 redirected was sent once to each URL. */
export function sentBy(effects: readonly Effect[] = []): Write[] {
  return writesOf(effects)
    .filter(({ held }) => !held)
    .flatMap((write) => [
      ...((write.kind === 'request' && write.redirectedFrom) || []).map((url) => ({ ...write, url })),
      write,
    ]);
}

const navigates = ({ navigated, effects }: CallRecord): boolean =>
  navigated === true || effects.some((effect) => effect.kind === 'navigation' && effect.target === 'page');

/** The calls that worked, with retries and repeated reads taken as one. `keyPaths` gives a tool's idempotency keys. */
export function keptCalls(
  calls: RecordedCall[],
  keyPaths: (tool: string) => Path[],
  notes: string[],
  advice: Advice,
): KeptCall[] {
  const hasKey = ({ toolName, input }: CallRecord): boolean =>
    keyPaths(toolName).some((path) => valueAt(input, path) !== undefined) ||
    Object.keys(input).some((name) => isIdempotencyKey(name));
  const isSame = (a: CallRecord, b: CallRecord): boolean => a.toolName === b.toolName && sameJson(a.input, b.input);
  const kept: KeptCall[] = [];
  let here = calls[0]?.url;
  for (const [at, { call, tool, url }] of calls.entries()) {
    const tries =
      hasKey(call) && !tool.annotations.readOnly ? calls.filter((other) => isSame(other.call, call)) : [calls[at]];
    const worked = tries.findLast(
      (each) => each && (sentBy(each.call.effects).length ? didWrite : succeeded)(each.call),
    );
    if (!worked && call.status === 'awaiting_user') {
      notes.push(`${call.toolName} is left out, since nobody submitted its form. ${advice.unsubmittedForm}`);
    } else if (!worked) {
      const wrote = sentBy(call.effects).length ? ', although a write had left' : '';
      notes.push(
        `A call of ${call.toolName} is left out: it ended as ${call.status === 'completed' ? outcomeOf(call) : call.status}${wrote}.`,
      );
    }
    const last = kept.at(-1);
    const isRepeat = tool.annotations.readOnly && last && isSame(last.call, call) && last.url === url;
    if (!worked || worked !== calls[at] || isRepeat) continue;
    // A retry may only have asked for the status of the first try's write.
    const writes = tries.map((each) => sentBy(each?.call.effects)).find((each) => each.length) ?? [];
    kept.push({ call, tool, url, writes, needsGoto: here !== undefined && here !== url });
    here = navigates(call) ? calls[at + 1]?.url : url;
  }
  return kept;
}
