import { z } from 'zod';
import { flag, milliseconds, oneOrMany, text } from '../fields.ts';
import type { Step } from '../steps.ts';

export const isolation = z
  .enum(['context', 'storage'])
  .describe('context gives each test a fresh browser context; storage reuses the page and clears its state');

export type StepsSchema = z.ZodType<Step[]>;

/** The config's keys for this feature. */
export const suiteKeys = (steps: StepsSchema) => ({
  login: steps
    .refine((list) => list.length > 0, 'does nothing. Add a step, or remove it')
    .optional()
    .describe('Steps that log in, once for each worker. ${worker} is its number, from 1'),
  loginCheck: steps
    .refine((list) => list.length > 0, 'checks nothing. Add a step, or remove it')
    .optional()
    .describe('Steps that pass only for a logged-in user; their failure is an environment failure'),
  states: z
    .record(
      text,
      z.strictObject({
        url: text.optional().describe("Absolute, relative to the base URL, or a path from the config's folder"),
        setup: steps.optional().describe('Steps that bring the page into this state'),
      }),
    )
    .optional()
    .describe('Starting points that suites, drills, evals and contracts name with "state"'),
  test: z
    .strictObject({
      files: oneOrMany(text)
        .refine((list) => list.length > 0, 'must not be empty')
        .optional()
        .describe('The suites to run when none are named'),
      workers: z.int().min(1).max(256).optional(),
      isolation: isolation.optional(),
      wait: milliseconds.optional().describe('How long a tool, an element or a page expectation is awaited'),
      screenshots: flag.optional().describe('false takes no screenshot when a test fails'),
    })
    .optional(),
});
