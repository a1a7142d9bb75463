import { z } from 'zod';
import { flag, text } from '../../../config/fields.ts';
import { referenceName } from '../../../config/steps.ts';
import { resolveText } from '../../../model/references.ts';
import { checkError } from '../../../util/errors.ts';
import { compilePattern, testRegex } from '../../../util/regex.ts';
import { show } from '../../../util/text.ts';
import { defineStep } from '../define.ts';

const schema = z.strictObject({
  extract: text.describe('A regular expression. Its first group is the value, or else its whole match'),
  from: text.describe('The text to search, like ${booked.message}'),
  number: flag.optional().describe('true gives the value as a number'),
  as: referenceName.describe('A name for the value, to use in ${…}'),
});

export const extract = defineStep(schema, async (step, { scope, redactor }) => {
  const [regex, source] = [compilePattern(step.extract), resolveText(step.from, scope)];
  // Only the test has a timeout, so it goes first.
  const match = testRegex(regex, source) ? source.match(new RegExp(regex.source, regex.flags.replace('g', ''))) : null;
  const found = match?.[1] ?? match?.[0];
  if (!found || (step.number && !Number.isFinite(Number(found)))) {
    const fact = `/${step.extract}/ finds no ${step.number ? 'number' : 'text'} in ${show(redactor.text(source))}.`;
    throw checkError('step_failed', fact);
  }
  redactor.learn({ [step.as]: found });
  return { value: step.number ? Number(found) : found };
});
