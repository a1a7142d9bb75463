// Records as the page shows them: effects in words, and no value so large that it would slow the page.

import type { Json } from '../util/json.ts';
import { formatLocation } from '../util/source.ts';
import { plural, spoken, truncate } from '../util/text.ts';
import { describeEffect, writesOf } from './calls.ts';
import type { DrillResult } from './drill-result.ts';
import type { CallRecord, Effect } from './records.ts';
import { tallyOf } from './run-verdict.ts';
import type { Item, ShownCall, ShownEffect, ShownScenario, ShownStep } from './section.ts';
import type { StepResult } from './step-result.ts';
import type { ReportCase } from './view.ts';

const MOST_CHARS = 20_000;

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

export function shownCall(call: CallRecord, moreNotes: string[] = []): ShownCall {
  const { toolName, status, durationMs, value } = call;
  const notes = [
    ...moreNotes,
    call.outcomeUnknown && 'A write left the page, and its outcome is unknown.',
    call.effectsOmitted && `${plural(call.effectsOmitted, 'more effect')} not recorded.`,
    ...(call.outputErrors ?? []).map((error) => `The output breaks its schema: ${error}`),
    ...(call.warnings ?? []),
  ];
  return {
    toolName,
    ending: status === 'completed' ? undefined : spoken(status),
    durationMs,
    input: clipped(call.input),
    value: value !== null || status === 'completed' ? clipped(value) : undefined,
    error: clipped(call.error) ?? undefined,
    effects: call.effects.map(shownEffect),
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
  return { ...scenario, calls: scenario.calls.map((call) => shownCall(call)) };
}

export function plainItem(reported: ReportCase): Item {
  const { name, status, group, durationMs, message, details, location, finding } = reported;
  const item = { name, status, durationMs, message, place: location ? formatLocation(location) : group };
  if (!finding) return { ...item, body: details ? { kind: 'text', text: details } : undefined };
  const tally = tallyOf(reported);
  return {
    ...item,
    name: name.replace(` (${finding.severity})`, ''),
    place: finding.source ?? item.place,
    tally,
    label: finding.severity,
    look: tally === 'warning' ? 'error' : tally === 'info' ? 'skipped' : status,
    body: { kind: 'finding', ...finding },
  };
}
