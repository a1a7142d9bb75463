// Telemetry and token refreshes are told by their shape, so they are blocked too, and a tool may have awaited one.
import type { CallRecord, Effect, RequestEffect } from '../model/records.ts';
import { outcomeOf } from './outcome.ts';

/** The first blocked request that counts as no write. Nothing can await a beacon. */
export function blockedNonWrite(effects: readonly Effect[]): RequestEffect | undefined {
  return effects
    .filter((effect) => effect.kind === 'request')
    .find(({ held, write, via, late }) => held && !write && !late && via !== 'beacon');
}

/** That request, if the call went wrong in a way that its block explains. An unrelated throw is the tool's own. */
export function blockedDependency(call: CallRecord): RequestEffect | undefined {
  const blocked = blockedNonWrite(call.effects);
  if (!blocked || ['ok', 'needs_confirmation'].includes(outcomeOf(call))) return undefined;
  const isOwnThrow = call.status === 'failed' && !/fetch|network/i.test(call.error ?? '');
  return isOwnThrow && blocked.class !== 'token-refresh' ? undefined : blocked;
}

export const blockedHint = ({ method, url }: RequestEffect): string =>
  `${method} ${url} was blocked. If the page needs it, list it under "reads" in the config.`;
