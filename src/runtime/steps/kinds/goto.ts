import { resolveText } from '../../../model/references.ts';
import { linkedUrl, load } from '../load.ts';
import type { RunStep } from '../types.ts';

export const goto: RunStep<'goto'> = (step, context) => {
  const url = linkedUrl(resolveText(step.goto, context.scope), context.baseUrl);
  return load(() => context.page.goto(url), step.expect?.status !== undefined, context);
};
