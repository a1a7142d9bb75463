import type { Effect, Tool } from '../../model/records.ts';
import { listOf } from '../../util/text.ts';
import type { Observation } from '../audit.ts';
import type { Plan } from '../inputs/plans.ts';
import type { CompletedCall } from '../recipe.ts';
import type { PageValue } from '../values/page-values.ts';
import type { Background } from './background.ts';
import { crashOf } from './crashes.ts';
import type { Secrets } from './secrets.ts';
import type { Stage } from './stage.ts';
import { describeWrite } from './writes.ts';

/** A probe's call as it happened, before anything is concluded. */
export interface Attempt extends Plan, CompletedCall {
  /** The catalog after the call, and what is new or changed in it. */
  catalog: Tool[];
  appeared: Tool[];
  /** What the page showed afterwards, if the call changed that. */
  pageValues?: PageValue[];
  /** Nothing was seen to change, but the same input got another answer the second time. */
  changedMemory?: true;
  stage: Stage;
  /** Whether other calls came before it on its page, and whether one of them had a write blocked. */
  history: 'none' | 'calls' | 'blocked-write';
  markup?: string;
  /** While it gave no answer, a dialog or a button came up; or its description says that it asks. */
  askedPerson?: boolean;
  /** How many buttons came up that may answer the question. */
  choices?: number;
  /** It failed, but not when it was sent again on a fresh page. */
  passesAlone?: true;
}

/** A socket message is blocked even if it only reads, as a GraphQL query does. */
export const isBlockedMessage = (effect: Effect): boolean =>
  effect.kind === 'socket' && effect.held === true && effect.class !== 'heartbeat';

const ASKS_PERSON =
  'It seems to wait for a person to confirm, so it gave no result. Click through the prompt in a suite.';

/** Why a crash or a silence is no fault of the tool. */
function inconclusiveReason({ call, stage, history, askedPerson }: Attempt, seen: Observation): string | undefined {
  if (seen.writes.length) return 'Its write was blocked, so its handling of the response was not tested.';
  if (call.effects.some(isBlockedMessage)) return 'It needs a WebSocket message, and those are blocked.';
  const blocked = [...call.effects, ...(call.background ?? [])].find(
    (effect) =>
      effect.kind === 'request' &&
      effect.held &&
      effect.via !== 'beacon' &&
      (effect.traced || effect.class === 'token-refresh'),
  );
  // A tool that waits for its own telemetry or token refresh fails when that is blocked.
  if (
    blocked?.kind === 'request' &&
    (!seen.crash || /fetch|network/i.test(seen.crash.message) || blocked.class === 'token-refresh')
  ) {
    return `It may need ${describeWrite(blocked, call)}, which was blocked. If that changes nothing, list it under "reads" in the config.`;
  }
  if (askedPerson) return ASKS_PERSON;
  if (history === 'blocked-write') return 'It failed only after an earlier write had been blocked.';
  const lost = call.effects.find(
    (effect) =>
      effect.kind === 'request' &&
      effect.failure &&
      !effect.write &&
      effect.via !== 'resource' &&
      !/ABORTED/.test(effect.failure),
  );
  if (lost?.kind === 'request' && call.status !== 'timed_out')
    return `It needs ${lost.url}, which could not be reached.`;
  const scripts = stage.missingScripts();
  const startedBadly = stage.idle.some(({ kind }) => kind === 'page-error');
  if (scripts.length && (startedBadly || /is not defined/.test(seen.crash?.message ?? ''))) {
    return `It failed on a page that could not load ${listOf(scripts, 3)}.`;
  }
  return undefined;
}

/** Concludes what an attempt shows, by what is known so far of the page's background traffic and secrets. */
export function interpret(attempt: Attempt, background: Background, secrets: Secrets): Observation {
  const { probe, call, markup, stage, history, setup, bindings, submitted, confirmed, passesAlone } = attempt;
  const seen: Observation = {
    probe,
    call,
    setup,
    bindings,
    submitted,
    confirmed,
    markup,
    writes: background.ownWrites(call),
    crash: crashOf(call, background.errors()),
    leaks: secrets.leaksIn(call),
  };
  if (!seen.crash && call.status !== 'timed_out' && call.status !== 'canceled') return seen;
  const needed = background.neededAtLoad(stage);
  return {
    ...seen,
    inconclusive: inconclusiveReason(attempt, seen),
    caveat: needed && `The page's own ${describeWrite(needed, call)} was blocked as it loaded, which may be the cause`,
    ...(history === 'calls' && { earlierCalls: passesAlone ? 'needed' : 'present' }),
  };
}
