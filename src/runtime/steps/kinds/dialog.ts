import { z } from 'zod';
import type { Dialog, DialogAnswer, Page } from '../../../browser/types.ts';
import { pattern } from '../../../config/fields.ts';
import { resolveText } from '../../../model/references.ts';
import { defineStep } from '../define.ts';
import { compare } from '../expectations/compare.ts';

const schema = z.strictObject({
  dialog: z.enum(['accept', 'dismiss']).describe('The answer to the next dialog'),
  text: z.string().optional().describe('What to type into a prompt'),
  message: pattern.optional().describe('What the dialog must say'),
});

/** The answers that wait on each page, oldest first. */
const queues = new WeakMap<Page, object[]>();

export const dialog = defineStep(schema, async (step, context) => {
  const { page, scope } = context;
  const answer: DialogAnswer = { accept: step.dialog === 'accept', text: step.text && resolveText(step.text, scope) };
  const queue = queues.get(page) ?? [];
  queues.set(page, queue);
  queue.push(answer);
  let seen: Dialog | undefined;
  const stop = page.onDialog((opened) => {
    if (queue[0] !== answer) return undefined;
    queue.shift();
    seen = opened;
    return answer;
  });
  context.onDispose(() => {
    stop();
    queues.delete(page);
  });
  context.atEnd(async () => {
    await page.events.until(() => seen !== undefined || !page.alive, context.waitMs);
    if (!seen) {
      const message = `No dialog opened to ${step.dialog}. This step must come before the one that opens it.`;
      return [{ at: ['dialog'], code: 'dialog_not_seen', message }];
    }
    return step.message === undefined
      ? []
      : compare('The dialog said', seen.message, step.message, ['message'], context);
  });
  return {};
});
