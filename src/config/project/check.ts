import { z } from 'zod';
import { SEVERITIES } from '../../model/view.ts';
import { count, flag, jsonObject, oneOrMany, text } from '../fields.ts';

const level = z.enum([...SEVERITIES, 'off']).optional();

const rules = z.record(z.string(), level)
  .describe('A severity for each rule that you want to change, or off');

const tool = z.strictObject({
  skip: flag.optional().describe('Read its declaration, but never call it'),
  inputs: oneOrMany(jsonObject).optional().describe('Input that the tool accepts; probes are made from it'),
  rules: rules.optional(),
});

/** The config's keys for this feature. */
export const checkKeys = {
  check: z
    .strictObject({
      urls: oneOrMany(text).optional().describe('The pages to check when none are named'),
      failOn: z.enum(['error', 'warning']).optional(),
      maxOutputChars: count.min(1).optional().describe('Longer output is too large for a model; 100000 by default'),
      rules: rules.optional(),
      tools: z.record(z.string(), tool).optional().describe('Settings for single tools, by name'),
    })
    .optional(),
};
