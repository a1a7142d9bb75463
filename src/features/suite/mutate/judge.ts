// Judges a passed test again with each of its call records changed, without a browser.

import type { Step } from '../../../config/steps.ts';
import type { CallRecord, Tool } from '../../../model/records.ts';
import { resolveReferences, type Scope } from '../../../model/references.ts';
import { judgeRecorded } from '../../../runtime/steps/judge.ts';
import { expectOf } from '../../../runtime/steps/plan.ts';
import { bindResult, type TracedStep } from '../../../runtime/steps/runner.ts';
import type { JudgeContext } from '../../../runtime/steps/types.ts';
import { checkAgainstSchema } from '../../../schema/validate.ts';
import { classifyOutcome, isDeclaredRefusal } from '../../../semantics/outcome.ts';
import { ProofError } from '../../../util/errors.ts';
import { type Json, sameJson } from '../../../util/json.ts';
import { LIMITS } from '../../../util/limits.ts';
import type { Mutations } from '../result.ts';
import { changesOf } from './changes.ts';

interface MutateOptions extends JudgeContext {
  tools: ReadonlyMap<string, Tool>;
  refusals?: Json[];
}

/** The changed record with the verdicts that a real call would have got from its answer. */
function withStatus(call: CallRecord, original: CallRecord, { tools, refusals = [] }: MutateOptions): CallRecord {
  if (call.value === original.value) return call;
  if (isDeclaredRefusal(call.output, call.value, refusals)) {
    // A refusal's `error` is made of its value.
    return { ...call, status: 'refused', error: original.error === original.value ? String(call.value) : call.error };
  }
  const schema = tools.get(call.toolName)?.outputSchema;
  const verdict = schema && checkAgainstSchema(call.value, schema);
  return { ...call, status: 'completed', outputErrors: verdict?.kind === 'invalid' ? verdict.errors : undefined };
}

function asRecorded(changed: CallRecord, original: CallRecord, options: MutateOptions): CallRecord {
  const call = withStatus(changed, original, options);
  return { ...call, outcome: classifyOutcome(call, options.tools.get(call.toolName)?.annotations.readOnly) };
}

/** Whether the site would have met other values. Throws if a reference has lost its value. */
function differs(part: object, original: Scope, changed: Scope): boolean {
  // Selectors stand in keys, so the part is searched as entries.
  const flat = (value: unknown): Json =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).map(([key, item]) => [key, flat(item)])
      : ((value ?? null) as Json);
  return !sameJson(resolveReferences(flat(part), original), resolveReferences(flat(part), changed));
}

function verdictOf(
  trace: readonly TracedStep[],
  target: TracedStep,
  call: CallRecord,
  { scope, redactor }: JudgeContext,
): 'noticed' | 'unnoticed' | 'passedOn' {
  let [original, changed] = [scope, scope];
  let [reached, open] = [false, false];
  for (const traced of trace) {
    const { expect: _, ...action } = traced.step as Step & { expect?: unknown };
    const expect = expectOf(traced.step);
    const seen = traced === target ? { ...traced.seen, call } : traced.seen;
    try {
      // From here on the site would have answered otherwise, so the records that follow prove nothing.
      if (reached && traced.result.phase !== 'teardown' && differs(action, original, changed)) return 'passedOn';
      reached ||= traced === target;
      [original, changed] = [bindResult(original, traced.step, traced.seen), bindResult(changed, traced.step, seen)];
      if (!reached) continue;
      if (judgeRecorded(expect, seen, { scope: changed, redactor }).length) return 'noticed';
      open ||= differs([expect.tools, expect.page], original, changed);
    } catch (error) {
      if (error instanceof ProofError) return 'noticed';
      throw error;
    }
  }
  return open ? 'passedOn' : 'unnoticed';
}

export function mutate(trace: readonly TracedStep[], options: MutateOptions): Mutations {
  const found: Mutations = { noticed: 0, unnoticed: [], passedOn: 0, notTried: 0 };
  for (const target of trace) {
    const { call } = target.seen;
    if (!call || call.status === 'pending' || target.result.phase) continue;
    let tried = 0;
    for (const change of changesOf(call, options.redactor)) {
      const verdict =
        ++tried > LIMITS.mutationsPerCall
          ? 'notTried'
          : verdictOf(trace, target, asRecorded(change.apply(), call, options), options);
      if (verdict !== 'unnoticed') found[verdict]++;
      else found.unnoticed.push({ tool: call.toolName, line: target.result.line, change: change.describe() });
    }
  }
  return found;
}
