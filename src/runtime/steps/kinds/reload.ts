import { z } from 'zod';
import { loadExpect } from '../../../config/steps-expect.ts';
import { defineStep, timeout } from '../define.ts';
import { load } from '../load.ts';

const schema = z.strictObject({ reload: z.literal([true, null]), timeout, expect: loadExpect.optional() });

export const reload = defineStep(schema, (step, context) =>
  load(() => context.page.reload(), step.expect?.status !== undefined, context),
);
