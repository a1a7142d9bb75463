// What the model receives for a call.
import { offeredResult } from '../../agents/offer.ts';
import type { AgentProfile } from '../../agents/profile.ts';
import { type Json, sameJson } from '../../util/json.ts';
import { PENDING_FORM } from './format/results.ts';
import { wasBlocked } from './grading/call-checks.ts';
import type { TrialCall } from './result.ts';

export function toolResultFor(call: TrialCall): Json {
  if (wasBlocked(call)) {
    return { dryRun: true, message: 'This is a dry run, so nothing was sent. Go on as if it had worked.' };
  }
  if (call.status === 'completed') return call.value;
  if (call.status === 'awaiting_user') {
    return { status: PENDING_FORM, message: 'The form is filled in. Only the user can submit it.' };
  }
  if (call.status !== 'refused') return { isError: true, error: call.error ?? call.status };
  return sameJson(call.value, call.output) ? call.value : { isError: true, error: call.value };
}

/** The result as text if the agent truncates it, and otherwise unchanged. */
export function truncatedFor(profile: AgentProfile | undefined, result: Json): Json {
  if (!profile) return result;
  const text = typeof result === 'string' ? result : JSON.stringify(result);
  const offered = offeredResult(profile, text);
  return offered === text ? result : offered;
}
