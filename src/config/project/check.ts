import { z } from 'zod';
import { SEVERITIES } from '../../model/view.ts';
import type { Document } from '../document.ts';
import { count, flag, jsonObject, oneOrMany, text } from '../fields.ts';
import { validate } from '../validate.ts';

const level = z.enum([...SEVERITIES, 'off']).optional();
type Levels = Record<string, z.output<typeof level>>;

/**
 * The config's keys for `check`. Only that feature knows the rules, so without `ruleNames` any name is valid.
 * `plugins` allows other names too, for editors, which do not know the user's rules.
 */
export function checkKeys(ruleNames?: readonly string[], { plugins = false } = {}) {
  const known = ruleNames && z.strictObject(Object.fromEntries(ruleNames.map((name) => [name, level])));
  const levels: z.ZodType<Levels> = (plugins ? known?.catchall(level) : known) ?? z.record(z.string(), level);
  const rules = levels.describe('A severity for each rule that you want to change, or off');
  const tool = z.strictObject({
    skip: flag.optional().describe('Read its declaration, but never call it'),
    inputs: oneOrMany(jsonObject).optional().describe('Input that the tool accepts; probes are made from it'),
    rules: rules.optional(),
  });

  return {
    check: z
      .strictObject({
        urls: oneOrMany(text).optional().describe('The pages to check when none are named'),
        crawl: flag.optional().describe("Also check the site's other pages, as --crawl does"),
        maxPages: count.min(1).optional().describe('The most pages that a crawl visits'),
        minCoverage: z.number().min(0).max(1).optional().describe('Fail if a smaller share of the tools is exercised'),
        failOn: z.enum(['error', 'warning']).optional(),
        maxOutputChars: count.min(1).optional().describe('Longer output is too large for a model; 100000 by default'),
        plugins: oneOrMany(text).optional().describe('Files that export rules of your own'),
        rules: rules.optional(),
        tools: z.record(z.string(), tool).optional().describe('Settings for single tools, by name'),
      })
      .optional(),
  };
}

export function checkRuleNames(config: Document, ruleNames: readonly string[]): void {
  validate(config, z.looseObject(checkKeys(ruleNames)));
}
