import { z } from 'zod';
import { text } from '../../../config/fields.ts';
import { callExpect } from '../../../config/steps-expect.ts';
import { ProofError } from '../../../util/errors.ts';
import { defineStep, timeout } from '../define.ts';
import { takeStarted } from './await.ts';

const schema = z.strictObject({ cancel: text, timeout, expect: callExpect.optional() });

export const cancel = defineStep(schema, async (step, context) => {
  const { call } = takeStarted(step.cancel, context);
  try {
    await call.cancel();
  } catch (error) {
    // It has ended already; its status says how, and is judged like any other.
    if (!(error instanceof ProofError) || error.code !== 'webmcp_invocation_not_active') throw error;
  }
  // A tool that ignores its signal may still write.
  return { call: await call.result({ timeoutMs: context.timeoutMs }), defaultStatus: 'canceled' };
});
