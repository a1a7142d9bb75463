// What a step kind is made of.
import type { z } from 'zod';
import { milliseconds, text } from '../../config/fields.ts';
import { referenceName, type Step } from '../../config/steps.ts';
import type { Observation, StepContext } from './types.ts';

export interface StepKind<Written = Step> {
  schema: z.ZodType<Written>;
  /** What it saw is then judged against the step's `expect`. */
  run(step: Written, context: StepContext): Promise<Partial<Observation>>;
}

export function defineStep<Written>(schema: z.ZodType<Written>, run: StepKind<Written>['run']): StepKind {
  return { schema, run } as unknown as StepKind;
}

export const timeout = milliseconds.min(1).optional().describe("This step's deadline");
export const as = referenceName.optional().describe('A name for the result, to use in ${…}, await and cancel');
export const selector = text.describe('A Playwright selector');
