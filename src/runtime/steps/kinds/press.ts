import { resolveText } from '../../../model/references.ts';
import { TIMED_OUT, within } from '../../../util/async.ts';
import { interact } from '../elements.ts';
import type { RunStep } from '../types.ts';

export const press: RunStep<'press'> = (step, context) => {
  const key = resolveText(step.press, context.scope);
  if (step.on === undefined) {
    return interact('press', key, context, async (page, { timeout }) => {
      // The keyboard has no deadline of its own, and a spinning page never takes the key.
      if ((await within(timeout, page.keyboard.press(key))) === TIMED_OUT) throw new Error('the page did not respond');
    });
  }
  const selector = resolveText(step.on, context.scope);
  return interact(`press ${key} on`, selector, context, (page, options) => page.locator(selector).press(key, options));
};
