import { writesOf } from '../model/calls.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { shownEffect } from '../model/shown.ts';
import type { Json } from '../util/json.ts';
import { plural, truncate } from '../util/text.ts';
import type { LoggedCall } from './messages.ts';

const MAX_CHARS = 100_000;

function clipped(value: Json): Json {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > MAX_CHARS
    ? `${truncate(text, MAX_CHARS)} (truncated; ${plural(text.length, 'character')} in total)`
    : value;
}

/** `call` is already redacted. */
export function loggedCall(call: CallRecord, kind: Tool['kind']): LoggedCall {
  const { toolName, frameId, input, status, outcome, durationMs, errorSource: source, effects } = call;
  const answered = status === 'completed' || status === 'refused';
  const notes = [
    status === 'awaiting_user' && 'The form is filled and waits for a person. Submit it in the live view.',
    call.outcomeUnknown && 'A write was sent and its outcome is unknown. Check before you run it again.',
    effects.some((each) => each.kind === 'dialog' && !each.accepted) &&
      'A dialog was dismissed. To accept it, check "Accept dialogs" and run the tool again.',
    source && `Thrown at ${source.url}:${source.line}:${source.column}`,
    answered &&
      call.returned &&
      `The tool returned ${call.returned === 'undefined' ? 'nothing' : 'a value that is not JSON'}; this is how the browser serialized it.`,
    answered && call.navigated && "The tool navigated to a new page; its output is that page's JSON-LD.",
    call.effectsOmitted && `${plural(call.effectsOmitted, 'more effect')} not recorded.`,
    ...(call.warnings ?? []),
  ];
  return {
    ...{ toolName, frameId, input, status, outcome, durationMs, kind },
    value: answered ? clipped(call.value) : undefined,
    error: call.error === null ? undefined : truncate(call.error, MAX_CHARS),
    schemaErrors: call.outputErrors ?? [],
    notes: notes.filter((note) => typeof note === 'string'),
    effects: effects.map(shownEffect),
    writes: writesOf(effects).length,
  };
}
