import { writesOf } from '../../../model/calls.ts';
import type { Scope } from '../../../model/references.ts';
import type { ExpectedCall, Turn } from '../format/cases.ts';
import type { EvalPlan, Failure, Trajectory, TrialCall } from '../result.ts';
import { inputProblem, outcomeProblem } from './call-checks.ts';
import { type Bindings, matchSequence, type SequenceMatch } from './sequence.ts';

/** One thing that went wrong. */
export interface Finding {
  failure: Failure;
  step: number;
  reason: string;
  tool?: string;
  /** No earlier blocked request can explain it. */
  certain?: true;
}

export interface LoggedCall {
  /** Counted through the whole trial. */
  index: number;
  step: number;
  turn: number;
  call: TrialCall;
}

/** A trajectory's calls in one row, and how they fit a case's nodes. */
export class CallLog {
  readonly trajectory: Trajectory;
  readonly mode: EvalPlan['mode'];
  readonly calls: LoggedCall[];

  constructor(trajectory: Trajectory, mode: EvalPlan['mode']) {
    this.trajectory = trajectory;
    this.mode = mode;
    this.calls = trajectory.steps
      .flatMap(({ calls, turn }, step) => calls.map((call) => ({ step, turn, call })))
      .map((made, index) => ({ ...made, index }));
  }

  callsOf(turn: number): LoggedCall[] {
    return this.calls.filter((made) => made.turn === turn);
  }

  scope(bound: Bindings = {}): Scope {
    const results = Object.entries(bound).map(([name, index]) => [name, this.calls[index]?.call.value]);
    return { ...this.trajectory.named, ...Object.fromEntries(results) };
  }

  /** Why a call with the node's name is not the one that it asks for. */
  mismatch(node: ExpectedCall, { call, step }: LoggedCall, bound: Bindings): Finding | undefined {
    const [scope, tool] = [this.scope(bound), call.toolName];
    if (call.notSent === 'unknown_tool') {
      return { failure: 'tool_not_visible', step, tool, reason: `${tool} was not available when the model called it.` };
    }
    const input = inputProblem(node, call, scope);
    if (input) return { failure: 'wrong_arguments', step, tool, reason: input };
    const outcome = this.mode === 'browser' ? outcomeProblem(node, call, scope) : undefined;
    return outcome ? { failure: 'tool_failed', step, tool, reason: outcome } : undefined;
  }

  match(turn: Turn, calls: readonly LoggedCall[], starts?: readonly Bindings[]): SequenceMatch {
    const at = (index: number): LoggedCall => this.calls[index] as LoggedCall;
    const isRead = (index: number): boolean => !!at(index).call.readOnly && !writesOf(at(index).call.effects).length;
    return matchSequence(
      turn.expected,
      calls.map(({ index }) => index),
      {
        fits: (node, index, bound) =>
          node.functionName === at(index).call.toolName && !this.mismatch(node, at(index), bound),
        isRead,
        isFree: (index) =>
          turn.anyCalls || turn.allowed.includes(at(index).call.toolName) || (turn.anyReads && isRead(index)),
      },
      starts,
    );
  }

  /** The match of the last of these turns, with what the earlier ones named. Undefined if one of those failed. */
  follow(turns: readonly Turn[]): SequenceMatch | undefined {
    let match: SequenceMatch | undefined;
    for (const [index, turn] of turns.entries()) {
      if (match && !match.matched) return undefined;
      match = this.match(
        turn,
        this.callsOf(index),
        match?.alignments.map(({ bound }) => bound),
      );
    }
    return match;
  }
}
