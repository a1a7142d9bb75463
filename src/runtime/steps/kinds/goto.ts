import { z } from 'zod';
import { text } from '../../../config/fields.ts';
import { loadExpect } from '../../../config/steps-expect.ts';
import { resolveText } from '../../../model/references.ts';
import { defineStep, timeout } from '../define.ts';
import { linkedUrl, load } from '../load.ts';

const schema = z.strictObject({
  goto: text.describe('A URL, read like a link'),
  timeout,
  expect: loadExpect.optional(),
});

export const goto = defineStep(schema, (step, context) => {
  const url = linkedUrl(resolveText(step.goto, context.scope), context.baseUrl);
  return load(() => context.page.goto(url), step.expect?.status !== undefined, context);
});
