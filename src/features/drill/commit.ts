// Tells the request that commits from one that the server only rejects, as it does before a token refresh.
import type { FaultName } from '../../config/steps.ts';
import { type ArmedFault, armFault, type FaultOptions, isRetryable } from '../../runtime/steps/faults.ts';
import { isFailure, outcomeOfReport } from '../../semantics/outcome.ts';
import { isSameRoute } from '../../semantics/request-fingerprint.ts';
import { isObject, tryParseJson } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { resembles } from './answer.ts';
import type { Reply } from './request-recorder.ts';
import type { ScenarioContext } from './scenario-context.ts';

/** Neither its status nor its body says no. */
export function isAccepted({ status, text }: Reply): boolean {
  const body = tryParseJson(text);
  return status < 400 && !isRetryable(status) && !(isObject(body) && isFailure(outcomeOfReport(body)));
}

/** Whether a response is like the one with which the baseline's write was committed. */
export function resemblesCommit(context: ScenarioContext, reply: Reply | undefined): boolean {
  const { reply: known, identityPaths = [] } = context.drill.baseline ?? {};
  if (!reply || !isAccepted(reply)) return false;
  if (identityPaths.length) return context.identitiesIn(reply).length > 0;
  // A form post redirects to its receipt, and a rejected one back to the form or to the log-in.
  if (known?.location && reply.location)
    return isSameRoute({ method: 'GET', url: known.location }, { method: 'GET', url: reply.location });
  const success = tryParseJson(known?.text ?? '');
  if (known && Math.floor(known.status / 100) !== Math.floor(reply.status / 100)) return false;
  return !isObject(success) || resembles(tryParseJson(reply.text) ?? reply.text, success);
}

/** Asked while the page still waits for this response. The count decides where the response leaves doubt. */
async function isCommit(context: ScenarioContext, reply: Reply): Promise<boolean> {
  const { baseline, settings } = context.drill;
  const alike = resemblesCommit(context, reply);
  // A count tool may wait for the same page, and waiting for a queued commit would hide what a retry does meanwhile.
  if (!settings.countUrl || (alike && (baseline?.identityPaths.length || baseline?.lagMs))) return alike;
  return (await context.awaitRise(alike ? DEFAULTS.lateWriteMs : 0)) > 0;
}

/** A fault on a response waits for the one that commits. */
export function armOnCommit(context: ScenarioContext, fault: FaultName, options?: FaultOptions): Promise<ArmedFault> {
  let committed = false;
  const commits: FaultOptions['commits'] = async ({ status, text, headers }) => {
    committed ||= await isCommit(context, { status, text: await text(), location: headers.location });
    return committed;
  };
  return armFault(context.recorder, fault, { route: () => true, commits, ...options });
}

/** Picks the write that commits before it is sent, by passing over as many as preceded it in the baseline. */
export function commitByPosition({ drill }: ScenarioContext): () => boolean {
  let seen = 0;
  return () => seen++ >= (drill.baseline?.writesBefore ?? 0);
}

/** Whether the fault hits while an attempt is unanswered, or just after its answer. */
export function firesDuring(armed: ArmedFault, answer: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  return Promise.race([armed.fired(timeoutMs), answer.then(() => armed.fired(DEFAULTS.lateWriteMs))]);
}
