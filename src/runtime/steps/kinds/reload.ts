import { load } from '../load.ts';
import type { RunStep } from '../types.ts';

export const reload: RunStep<'reload'> = (step, context) =>
  load(() => context.page.reload(), step.expect?.status !== undefined, context);
