// Names the first thing that went wrong in calls that do not match.
import { describeEffect, writesOf } from '../../../model/calls.ts';
import { listOf, show } from '../../../util/text.ts';
import { callsIn, type ExpectedCall, requiredCalls, type Turn } from '../format/cases.ts';
import type { CallLog, Finding, LoggedCall } from './call-log.ts';
import { type Alignment, nextCalls, type SequenceMatch } from './sequence.ts';

/** The calls that could come next and cannot be left out. */
export function requiredNextCalls(alignment: Alignment): ExpectedCall[] {
  const required = requiredCalls(alignment.todo);
  return nextCalls(alignment).filter((node) => required.includes(node));
}

const namesOf = (nodes: ExpectedCall[]): string =>
  [...new Set(nodes.map(({ functionName }) => functionName))].join(' or ');

function invisible(log: CallLog, due: ExpectedCall[], step: number): Finding | undefined {
  const visible = log.trajectory.steps[step]?.toolsVisible ?? [];
  if (!due.length || due.some(({ functionName }) => visible.includes(functionName))) return undefined;
  const reason = `${namesOf(due)} was expected, but was not available. The model saw: ${listOf(visible) || 'no tools'}.`;
  const { withheld = [] } = log.trajectory;
  return { failure: 'tool_not_visible', step, tool: due[0]?.functionName, reason: [reason, ...withheld].join(' ') };
}

function whyNotRead({ call }: LoggedCall, turn: Turn): string {
  if (!turn.anyReads && !turn.expected.some(({ kind }) => kind === 'reads')) return '';
  if (!call.readOnly) return ' It does not count as a read, since it does not declare readOnlyHint.';
  const [write] = writesOf(call.effects);
  return write
    ? ` It does not count as a read: ${describeEffect(write)}. If that only reads, list it under "reads".`
    : '';
}

function stuck(log: CallLog, turn: Turn, made: LoggedCall, alignments: Alignment[]): Finding {
  const { step, call } = made;
  const tool = call.toolName;
  const named = (nodes: ExpectedCall[]): ExpectedCall[] => nodes.filter(({ functionName }) => functionName === tool);
  const nearest = alignments[0] as Alignment;
  const due = requiredNextCalls(nearest);
  const mismatches = alignments.flatMap((alignment) =>
    named(nextCalls(alignment)).flatMap((node) => log.mismatch(node, made, alignment.bound) ?? []),
  );
  const later = named(callsIn(nearest.todo));
  const fitsLater = later.some((node) => !log.mismatch(node, made, nearest.bound));
  const mismatch =
    mismatches.find(({ failure }) => failure === 'tool_failed') ?? (fitsLater ? undefined : mismatches[0]);
  if (mismatch) return mismatch;

  const hidden = invisible(log, due, step);
  if (hidden) return hidden;
  const called = `The model called ${tool} ${show(call.rawInput ?? call.input, 120)}`;
  if (later.length) return { failure: 'wrong_order', step, tool, reason: `${called} before ${namesOf(due)}.` };
  if (call.notSent === 'unknown_tool') {
    return { failure: 'wrong_tool', step, tool: due[0]?.functionName, reason: `${called}, which does not exist.` };
  }
  const rest = log.callsOf(made.turn).filter(({ index }) => index > made.index);
  const comesLater = rest.some((next) => due.some(({ functionName }) => functionName === next.call.toolName));
  const repeats = nearest.claims.some(({ node }) => node.functionName === tool);
  const wanted = due.length ? `${namesOf(due)} was` : `${nearest.claims.length ? 'no further' : 'no'} call was`;
  const failure = !due.length || comesLater || repeats ? 'extra_call' : 'wrong_tool';
  return { failure, step, tool, reason: `${called} where ${wanted} expected.${whyNotRead(made, turn)}` };
}

function unfinished(log: CallLog, turnIndex: number, step: number, alignment: Alignment): Finding {
  const due = requiredNextCalls(alignment);
  // A call that was let through as a read may have been a try at the one that is missing.
  const unclaimed = log.callsOf(turnIndex).filter(({ index }) => !alignment.claims.some(({ call }) => call === index));
  for (const made of unclaimed) {
    const node = due.find(({ functionName }) => functionName === made.call.toolName);
    if (!node) continue;
    const early = `The model called ${node.functionName} too early, and not again when it was due.`;
    const mismatch = log.mismatch(node, made, alignment.bound);
    return mismatch ?? { failure: 'wrong_order', step: made.step, tool: node.functionName, reason: early };
  }
  const said = log.trajectory.steps[step]?.text.trim();
  const reason = `The model did not call ${namesOf(due)}.${said ? ` It said: ${show(said, 160)}` : ''}`;
  return invisible(log, due, step) ?? { failure: 'no_call', step, tool: due[0]?.functionName, reason };
}

export function diagnose(log: CallLog, turn: Turn, turnIndex: number, match: SequenceMatch): Finding {
  const made = match.stuckAt === undefined ? undefined : log.calls[match.stuckAt];
  if (made) return stuck(log, turn, made, match.alignments);
  const last = log.trajectory.steps.findLastIndex((step) => step.turn === turnIndex);
  return unfinished(log, turnIndex, last, match.alignments[0] as Alignment);
}
