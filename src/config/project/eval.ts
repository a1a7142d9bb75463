import { z } from 'zod';
import { REASONING_EFFORTS } from '../../model/models.ts';
import { count, oneOrMany, text } from '../fields.ts';

const model = z.union([
  text.transform((name): { model: string; baseUrl?: string } => ({ model: name })),
  z.strictObject({ model: text, baseUrl: text.optional() }),
]);

/** The config's keys for this feature. */
export const evalKeys = {
  eval: z
    .strictObject({
      models: oneOrMany(model).optional().describe('PROVIDER:ID, or { model, baseUrl }; used when none is named'),
      runs: z.int().min(1).max(100_000).optional().describe('Trials for each case and model'),
      minPassRate: z.number().min(0).max(1).optional(),
      maxSteps: z.int().min(1).optional(),
      concurrency: z.int().min(1).max(256).optional(),
      retries: count.optional(),
      temperature: z.number().min(0).max(2).optional(),
      reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
      userModel: text.optional().describe('Plays the user of a userScenario'),
      judgeModel: text.optional().describe('Grades successCriteria'),
    })
    .optional(),
};
