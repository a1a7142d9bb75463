import { checkError, type ProofError, personError } from '../util/errors.ts';
import { isObject, type Json, tryParseJson } from '../util/json.ts';
import { duration, listOf, show, truncate } from '../util/text.ts';
import type { BrowserInfo, CallRecord, Effect, PendingWork, RequestEffect, SocketEffect } from './records.ts';
import { STORAGE_NAMES } from './storage-changes.ts';

/** Takes off an MCP-style wrapper: `structuredContent`, or a single `content` text, parsed if it is JSON. */
export function unwrapOutput(output: Json): Json {
  if (!isObject(output)) return output;
  if (output.structuredContent !== undefined) return output.structuredContent;
  const [only, ...more] = Array.isArray(output.content) ? output.content : [];
  if (more.length || !isObject(only) || typeof only.text !== 'string' || (only.type ?? 'text') !== 'text')
    return output;
  const parsed = tryParseJson(only.text);
  return parsed === undefined ? only.text : parsed;
}

/** The text of the first block in an MCP-style wrapper. */
export function firstText(output: Json): string | undefined {
  const [first] = isObject(output) && Array.isArray(output.content) ? output.content : [];
  return isObject(first) && typeof first.text === 'string' ? first.text : undefined;
}

export type Write = RequestEffect | SocketEffect;

/** The writes among some effects, blocked ones included. */
export function writesOf(effects: readonly Effect[]): Write[] {
  return effects.filter((effect): effect is Write => 'write' in effect && effect.write);
}

/** Why a call does not pass as it stands, or undefined. */
export function callProblem(call: CallRecord): ProofError | undefined {
  const unknown = call.outcomeUnknown ? ' A write left the page, so it may have happened: check before you retry.' : '';
  const reason = (call.error ?? show(call.value)).replace(/[.\s]*$/, '.');
  const fail = (code: string, what: string): ProofError => checkError(code, `${call.toolName} ${what}${unknown}`);
  switch (call.status) {
    case 'pending':
      return undefined;
    case 'completed':
      return (
        call.outputErrors &&
        fail('webmcp_invalid_output', `broke its own outputSchema: ${call.outputErrors.join('; ')}.`)
      );
    case 'awaiting_user':
      return personError(
        'webmcp_awaiting_user',
        `${call.toolName} filled its form and waits for a person to submit it.`,
      );
    case 'refused':
      return fail('webmcp_refused', `refused: ${reason}`);
    case 'failed':
      return fail('webmcp_failed', `failed: ${reason}`);
    case 'canceled':
      return fail('webmcp_canceled', `was canceled: ${reason}`);
    case 'timed_out':
      return fail('webmcp_timed_out', `timed out: ${reason}`);
    case 'interrupted':
      return fail('webmcp_interrupted', `was interrupted: ${reason}`);
  }
}

/** One effect in a line of plain words. It holds page text, so a terminal needs `oneLine` around it. */
export function describeEffect(effect: Effect): string {
  switch (effect.kind) {
    case 'request': {
      const ending = effect.held ? 'blocked' : [effect.status, effect.failure].filter(Boolean).join(', ');
      const operation = effect.operation ? ` (${truncate(effect.operation, 60)})` : '';
      const changed = effect.changed ? `; periodic, with a new ${truncate(effect.changed.join(', '), 80)}` : '';
      return `${effect.method} ${truncate(effect.url, 200)}${operation} → ${ending || 'no answer'}${effect.late ? '; after the answer' : ''}${changed}`;
    }
    case 'socket':
      return `message to ${effect.url}${effect.held ? ' → blocked' : ''}: ${truncate(effect.data, 80)}`;
    case 'storage':
      return `${STORAGE_NAMES[effect.area]} ${effect.action} ${effect.key}`.trim();
    case 'navigation':
      return `${effect.target} ${effect.target === 'popup' ? 'opened' : 'went to'} ${truncate(effect.url, 200)}`;
    case 'dialog':
      return `${effect.type} ${show(effect.message, 80)} → ${effect.accepted ? 'accepted' : 'dismissed'}`;
    case 'page-error':
      return `uncaught ${effect.message}`;
    case 'catalog':
      return (['added', 'removed', 'changed'] as const)
        .filter((change) => effect[change].length)
        .map((change) => `${change} ${truncate(effect[change].join(', '), 200)}`)
        .join('; ');
  }
}

/** Like `a timeout in 3 s, an interval in 20 s`. */
export function describePending(pending: readonly PendingWork[]): string {
  const names = { timeout: 'a timeout', interval: 'an interval', deferred: 'a deferred request or task' };
  return listOf(
    pending.map(({ kind, dueInMs }) => `${names[kind]} in ${duration(dueInMs)}`),
    5,
  );
}

export function describeBrowser({ name, version, webmcp, legacyApi }: BrowserInfo): string {
  const how = { flag: 'WebMCP on by flag', default: 'no WebMCP flag', attached: 'attached, WebMCP as it was launched' };
  return `${name} ${version}, ${how[webmcp]}${legacyApi ? ', navigator.modelContext forwarded by --legacy-api' : ''}`;
}
