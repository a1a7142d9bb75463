import { z } from 'zod';
import { milliseconds, route } from '../../../config/fields.ts';
import { FAULTS } from '../../../config/steps.ts';
import { resolveText } from '../../../model/references.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { plural } from '../../../util/text.ts';
import { defineStep } from '../define.ts';
import { armFault } from '../faults.ts';

const schema = z.strictObject({
  fault: z.enum(FAULTS),
  route: route.optional().describe('The next write by default'),
  times: z.int().min(1).optional().describe('How many requests to break; 1 by default'),
  delay: milliseconds.optional().describe('How long slow-response delays the response; 2000 by default'),
});

export const fault = defineStep(schema, async (step, context) => {
  const { times = 1 } = step;
  const route = step.route && resolveText(step.route, context.scope);
  const armed = await armFault(context.page, step.fault, { route, times, delayMs: step.delay });
  context.onDispose(armed.disarm);
  context.atEnd(async () => {
    if (await armed.events.until(() => armed.hits.length >= times, DEFAULTS.lateWriteMs)) return [];
    const [seen, wanted] = [armed.hits.length, route ? `request to ${route}` : 'write'];
    const message = seen
      ? `The fault ${step.fault} fired ${plural(seen, 'time')}, expected ${times}.`
      : `The fault ${step.fault} never fired: no ${wanted} came after it, so nothing was tested.`;
    return [{ at: ['fault'], code: 'fault_not_fired', message, expected: String(times), actual: seen }];
  });
  return {};
});
