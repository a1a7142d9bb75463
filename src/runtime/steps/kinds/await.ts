import { matches } from '../../../model/match.ts';
import { usageError } from '../../../util/errors.ts';
import type { RunStep, StartedCall, StepContext } from '../types.ts';

/** The call of that name, which the asking step goes on to judge. */
export function takeStarted(name: string, { started }: StepContext): StartedCall {
  const found = started.get(name);
  if (!found) throw usageError('unknown_reference', `No call is named "${name}". Name one with "as: ${name}".`);
  found.judged = true;
  return found;
}

export const awaitCall: RunStep<'await'> = async (step, context) => {
  const { call, timeoutMs } = takeStarted(step.await, context);
  const status = step.expect?.status ?? (step.expect?.outcome === 'needs_confirmation' ? 'awaiting_user' : 'completed');
  // A form that has just been submitted still looks as if it waited for its person.
  const throughUser = !matches('awaiting_user', status) || matches('completed', status);
  return { call: await call.result({ timeoutMs: step.timeout ?? timeoutMs, throughUser }), defaultStatus: 'completed' };
};
