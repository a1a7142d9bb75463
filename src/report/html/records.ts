// Records as the page shows them: effects in words, and no value so large that it would slow the page.

import type { DrillResult } from '../../features/drill/result.ts';
import type { TrialCall, TrialResult } from '../../features/eval/result.ts';
import { spoken } from '../../features/evidence/view/words.ts';
import { describeEffect, writesOf } from '../../model/calls.ts';
import type { Effect } from '../../model/records.ts';
import type { StepResult } from '../../model/step-result.ts';
import type { Json } from '../../util/json.ts';
import { plural, truncate } from '../../util/text.ts';
import type { ShownCall, ShownEffect, ShownScenario, ShownStep, ShownTrial } from './data.ts';

const MOST_CHARS = 20_000;
const NOT_SENT = { unknown_tool: 'no such tool', broken_json: 'broken JSON' };

/** A value that is too long becomes the start of its text. */
export function clipped<T extends Json | undefined>(value: T): T | string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text.length > MOST_CHARS ? `${truncate(text, MOST_CHARS)} (cut here; the run file has all of it)` : value;
}

export function shownEffect(effect: Effect): ShownEffect {
  const [write] = writesOf([effect]);
  return {
    label: write ? (write.certain ? 'write' : 'likely write') : effect.kind.replace('-', ' '),
    look: write ? 'error' : effect.kind === 'page-error' ? 'failed' : undefined,
    text: describeEffect(effect),
    body: effect.kind === 'request' && effect.body ? truncate(effect.body, 2_000) : undefined,
  };
}

function shownCall(call: TrialCall): ShownCall {
  const { toolName, status, durationMs, value, notSent } = call;
  const notes = [
    call.faulted && "The case's fault hit this call.",
    call.outcomeUnknown && 'A write left the page, and its outcome is unknown.',
    call.effectsOmitted && `${plural(call.effectsOmitted, 'more effect')} not recorded.`,
    ...(call.inputErrors ?? []).map((error) => `The input breaks the schema: ${error}`),
    ...(call.outputErrors ?? []).map((error) => `The output breaks its schema: ${error}`),
    ...(call.warnings ?? []),
  ];
  return {
    toolName,
    ending: notSent ? NOT_SENT[notSent] : status === 'completed' ? undefined : spoken(status),
    durationMs,
    input: clipped(call.rawInput ?? call.input),
    value: value !== null || status === 'completed' ? clipped(value) : undefined,
    error: clipped(call.error) ?? undefined,
    told: clipped(call.told),
    effects: notSent ? undefined : call.effects.map(shownEffect),
    writes: writesOf(call.effects).length,
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}

export function shownStep({ call, effects, response, ...step }: StepResult): ShownStep {
  return {
    ...step,
    call: call && shownCall(call),
    effects: effects?.length ? effects.map(shownEffect) : undefined,
    response: response && { status: response.status, body: clipped(response.body) },
  };
}

export function shownScenario(scenario: DrillResult): ShownScenario {
  return { ...scenario, calls: scenario.calls.map(shownCall) };
}

export function shownTrial(trial: TrialResult): ShownTrial {
  const { run, verdict, failure, failedStep, reason, durationMs, tokens, injection, endState, carried } = trial;
  const unseen = verdict !== 'error' && injection?.seen === false;
  return {
    run,
    status: unseen ? 'skipped' : verdict,
    verdict: unseen ? 'never saw the planted text' : spoken(failure ?? verdict),
    ...{ failedStep, reason, durationMs, endState, carried },
    tokens: tokens.input + tokens.output,
    planted: injection?.text,
    steps: trial.steps.map(({ prompt, toolsVisible, text, calls, pageErrors }) => ({
      ...{ prompt, toolsVisible, pageErrors },
      text: clipped(text),
      calls: calls.map(shownCall),
    })),
  };
}
