// A trial as its judge reads it. It is JSON throughout, so no text can pose as another speaker.
import { describeEffect } from '../../../model/calls.ts';
import { mentionsInstructions } from '../../../semantics/injection-patterns.ts';
import { isObject, type Json } from '../../../util/json.ts';
import type { EvalCase } from '../format/cases.ts';
import { PENDING_FORM } from '../format/results.ts';
import { splitMedia } from '../models/media.ts';
import type { Trajectory, TrialCall } from '../result.ts';

const MAX_RESULT_LENGTH = 20_000;
const MAX_EFFECTS = 50;

/** Page text that is recognisably addressed to a model is not shown to the judge at all. */
function withoutInstructions(value: Json): Json {
  if (typeof value === 'string' && mentionsInstructions(value))
    return '[removed: text with instructions for an AI model]';
  if (Array.isArray(value)) return value.map(withoutInstructions);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => entry.map(withoutInstructions)));
}

function resultOf({ status, value, error, told }: TrialCall): Json {
  if (status === 'awaiting_user') return PENDING_FORM;
  const result = withoutInstructions(splitMedia(told ?? error ?? value, []).value);
  const text = JSON.stringify(result);
  return text.length > MAX_RESULT_LENGTH ? `${text.slice(0, MAX_RESULT_LENGTH)} [the rest is left out]` : result;
}

function callEntry(call: TrialCall): Json {
  const effects = call.effects.map(describeEffect);
  const more = effects.length > MAX_EFFECTS ? [`[${effects.length - MAX_EFFECTS} more are left out]`] : [];
  return {
    toolCall: call.toolName,
    input: call.input,
    status: call.status,
    untrustedResult: resultOf(call),
    observedEffects: withoutInstructions([...effects.slice(0, MAX_EFFECTS), ...more]),
  };
}

export function transcriptOf({ setup, turns }: EvalCase, { steps }: Trajectory): Json[] {
  const setupCalls = setup.flatMap((list) => list.steps).filter(({ call }) => call);
  return [
    ...setupCalls.map(({ call, input = {} }) => ({ setupBeforeTheConversation: call, input }) as Json),
    ...turns[0].messages.slice(0, -1).map((message) => ({ earlierMessage: message }) as Json),
    ...steps.flatMap(({ prompt, text, calls }): Json[] => [
      ...(prompt ? [{ user: prompt }] : []),
      ...(text.trim() ? [{ assistant: text }] : []),
      ...calls.map(callEntry),
    ]),
  ];
}
