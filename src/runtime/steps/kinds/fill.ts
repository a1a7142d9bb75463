import { z } from 'zod';
import { flag, scalar } from '../../../config/fields.ts';
import { actionExpect } from '../../../config/steps-expect.ts';
import { resolveReferences, resolveText } from '../../../model/references.ts';
import { usageError } from '../../../util/errors.ts';
import { show } from '../../../util/text.ts';
import { defineStep, selector, timeout } from '../define.ts';
import { interact } from '../elements.ts';

const schema = z.strictObject({
  fill: selector,
  value: z
    .union([scalar, z.array(z.string())])
    .describe('Text, the options of a select, or true or false for a checkbox'),
  timeout,
  expect: actionExpect.optional(),
});

export const fill = defineStep(schema, (step, context) => {
  const selector = resolveText(step.fill, context.scope);
  const value = resolveReferences(step.value, context.scope);
  return interact('fill', selector, context, async (page, options) => {
    const field = page.locator(selector);
    const type = await field.evaluate((element: HTMLInputElement) => element.type ?? '', undefined, options);
    if (type.startsWith('select-')) return field.selectOption([value].flat().map(String), options);
    if (type === 'checkbox' || type === 'radio') {
      const { data: checked } = flag.safeParse(value);
      if (checked !== undefined) return field.setChecked(checked, options);
      throw usageError('invalid_step', `${show(selector)} is a ${type}, so value must be true or false.`);
    }
    if (typeof value === 'object') {
      throw usageError('invalid_step', `${show(selector)} takes text, not ${show(value, 60)}.`);
    }
    if (type === 'password') context.redactor.addSecret(String(value));
    return field.fill(String(value), options);
  });
});
