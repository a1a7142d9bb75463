// Names the first thing that went wrong in calls that do not match.
import { describeEffect, writesOf } from '../../../model/calls.ts';
import { listOf, show } from '../../../util/text.ts';
import { callsIn, type ExpectedCall, requiredCalls, type Turn } from '../format/cases.ts';
import type { Finding, Journey, MadeCall } from './journey.ts';
import { nextCalls, type Reading, type SequenceMatch } from './sequence.ts';

/** The calls that could come next and cannot be left out. */
export function dueCalls(reading: Reading): ExpectedCall[] {
  const required = requiredCalls(reading.todo);
  return nextCalls(reading).filter((node) => required.includes(node));
}

const namesOf = (nodes: ExpectedCall[]): string =>
  [...new Set(nodes.map(({ functionName }) => functionName))].join(' or ');

function invisible(journey: Journey, due: ExpectedCall[], step: number): Finding | undefined {
  const visible = journey.trajectory.steps[step]?.toolsVisible ?? [];
  if (!due.length || due.some(({ functionName }) => visible.includes(functionName))) return undefined;
  const reason = `${namesOf(due)} was expected, but was not on offer. The model saw: ${listOf(visible) || 'no tools'}.`;
  return { failure: 'tool_not_visible', step, tool: due[0]?.functionName, reason };
}

function whyNoRead({ call }: MadeCall, turn: Turn): string {
  if (!turn.anyReads && !turn.expected.some(({ kind }) => kind === 'reads')) return '';
  if (!call.readOnly) return ' It is no read, since it does not declare readOnlyHint.';
  const [write] = writesOf(call.effects);
  return write ? ` It is no read: ${describeEffect(write)}. If that only reads, list it under "reads".` : '';
}

function stuck(journey: Journey, turn: Turn, made: MadeCall, readings: Reading[]): Finding {
  const { step, call } = made;
  const tool = call.toolName;
  const named = (nodes: ExpectedCall[]): ExpectedCall[] => nodes.filter(({ functionName }) => functionName === tool);
  const nearest = readings[0] as Reading;
  const due = dueCalls(nearest);
  const misfits = readings.flatMap((reading) =>
    named(nextCalls(reading)).flatMap((node) => journey.misfit(node, made, reading.bound) ?? []),
  );
  const later = named(callsIn(nearest.todo));
  const fitsLater = later.some((node) => !journey.misfit(node, made, nearest.bound));
  const misfit = misfits.find(({ failure }) => failure === 'tool_failed') ?? (fitsLater ? undefined : misfits[0]);
  if (misfit) return misfit;

  const hidden = invisible(journey, due, step);
  if (hidden) return hidden;
  const called = `The model called ${tool} ${show(call.rawInput ?? call.input, 120)}`;
  if (later.length) return { failure: 'wrong_order', step, tool, reason: `${called} before ${namesOf(due)}.` };
  if (call.notSent === 'unknown_tool') {
    return { failure: 'wrong_tool', step, tool: due[0]?.functionName, reason: `${called}, which does not exist.` };
  }
  const rest = journey.callsOf(made.turn).filter(({ index }) => index > made.index);
  const comesLater = rest.some((next) => due.some(({ functionName }) => functionName === next.call.toolName));
  const repeats = nearest.claims.some(({ node }) => node.functionName === tool);
  const wanted = due.length ? `${namesOf(due)} was` : `${nearest.claims.length ? 'no further' : 'no'} call was`;
  const failure = !due.length || comesLater || repeats ? 'extra_call' : 'wrong_tool';
  return { failure, step, tool, reason: `${called} where ${wanted} expected.${whyNoRead(made, turn)}` };
}

function unfinished(journey: Journey, turnIndex: number, step: number, reading: Reading): Finding {
  const due = dueCalls(reading);
  // A call that was let through as a read may have been a try at the one that is missing.
  const spare = journey.callsOf(turnIndex).filter(({ index }) => !reading.claims.some(({ call }) => call === index));
  for (const made of spare) {
    const node = due.find(({ functionName }) => functionName === made.call.toolName);
    if (!node) continue;
    const early = `The model called ${node.functionName} too early, and not again when it was due.`;
    const misfit = journey.misfit(node, made, reading.bound);
    return misfit ?? { failure: 'wrong_order', step: made.step, tool: node.functionName, reason: early };
  }
  const said = journey.trajectory.steps[step]?.text.trim();
  const reason = `The model did not call ${namesOf(due)}.${said ? ` It said: ${show(said, 160)}` : ''}`;
  return invisible(journey, due, step) ?? { failure: 'no_call', step, tool: due[0]?.functionName, reason };
}

export function diagnose(journey: Journey, turn: Turn, turnIndex: number, match: SequenceMatch): Finding {
  const made = match.stuckAt === undefined ? undefined : journey.calls[match.stuckAt];
  if (made) return stuck(journey, turn, made, match.readings);
  const last = journey.trajectory.steps.findLastIndex((step) => step.turn === turnIndex);
  return unfinished(journey, turnIndex, last, match.readings[0] as Reading);
}
