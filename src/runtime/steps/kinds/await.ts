import { z } from 'zod';
import { text } from '../../../config/fields.ts';
import { callExpect } from '../../../config/steps-expect.ts';
import { matches } from '../../../model/match.ts';
import { usageError } from '../../../util/errors.ts';
import { as, defineStep, timeout } from '../define.ts';
import type { StartedCall, StepContext } from '../types.ts';

const schema = z.strictObject({ await: text, as, timeout, expect: callExpect.optional() });

/** The call of that name, which the calling step then judges. */
export function takeStarted(name: string, { started }: StepContext): StartedCall {
  const found = started.get(name);
  if (!found) throw usageError('unknown_reference', `No call is named "${name}". Name one with "as: ${name}".`);
  found.judged = true;
  return found;
}

export const awaitCall = defineStep(schema, async (step, context) => {
  const { call, timeoutMs } = takeStarted(step.await, context);
  const status = step.expect?.status ?? (step.expect?.outcome === 'needs_confirmation' ? 'awaiting_user' : 'completed');
  // A form that has just been submitted still looks as if it waited for the user.
  const throughUser = !matches('awaiting_user', status) || matches('completed', status);
  return { call: await call.result({ timeoutMs: step.timeout ?? timeoutMs, throughUser }), defaultStatus: 'completed' };
});
