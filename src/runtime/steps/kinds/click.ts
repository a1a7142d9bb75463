import { z } from 'zod';
import { actionExpect } from '../../../config/steps-expect.ts';
import { resolveText } from '../../../model/references.ts';
import { defineStep, selector, timeout } from '../define.ts';
import { interact } from '../elements.ts';

const schema = z.strictObject({ click: selector, timeout, expect: actionExpect.optional() });

export const click = defineStep(schema, (step, context) => {
  const selector = resolveText(step.click, context.scope);
  return interact('click', selector, context, (page, options) => page.locator(selector).click(options));
});
