import { resolveText } from '../../../model/references.ts';
import { interact } from '../elements.ts';
import type { RunStep } from '../types.ts';

export const click: RunStep<'click'> = (step, context) => {
  const selector = resolveText(step.click, context.scope);
  return interact('click', selector, context, (page, options) => page.locator(selector).click(options));
};
