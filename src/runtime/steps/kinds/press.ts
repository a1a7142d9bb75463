import { z } from 'zod';
import { text } from '../../../config/fields.ts';
import { actionExpect } from '../../../config/steps-expect.ts';
import { resolveText } from '../../../model/references.ts';
import { TIMED_OUT, within } from '../../../util/async.ts';
import { defineStep, selector, timeout } from '../define.ts';
import { interact } from '../elements.ts';

const schema = z.strictObject({
  press: text.describe('A key, like Enter or Control+A'),
  on: selector.optional(),
  timeout,
  expect: actionExpect.optional(),
});

export const press = defineStep(schema, (step, context) => {
  const key = resolveText(step.press, context.scope);
  if (step.on === undefined) {
    return interact('press', key, context, async (page, { timeout }) => {
      // The keyboard has no deadline of its own, and a page that is stuck in a script never gets the key.
      if ((await within(timeout, page.keyboard.press(key))) === TIMED_OUT) throw new Error('the page did not respond');
    });
  }
  const selector = resolveText(step.on, context.scope);
  return interact(`press ${key} on`, selector, context, (page, options) => page.locator(selector).press(key, options));
});
