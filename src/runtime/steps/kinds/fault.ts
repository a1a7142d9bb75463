import { resolveText } from '../../../model/references.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { plural } from '../../../util/text.ts';
import { armFault } from '../faults.ts';
import type { RunStep } from '../types.ts';

export const fault: RunStep<'fault'> = async (step, context) => {
  const { times = 1 } = step;
  const route = step.route && resolveText(step.route, context.scope);
  const armed = await armFault(context.page, step.fault, { route, times, delayMs: step.delay });
  context.onDispose(armed.disarm);
  context.atEnd(async () => {
    if (await armed.events.until(() => armed.hits.length >= times, DEFAULTS.lateWriteMs)) return [];
    const [seen, wanted] = [armed.hits.length, route ? `request to ${route}` : 'write'];
    const message = seen
      ? `The fault ${step.fault} fired ${plural(seen, 'time')}, expected ${times}.`
      : `The fault ${step.fault} never fired: no ${wanted} came after it, so nothing was proved.`;
    return [{ at: ['fault'], code: 'fault_not_fired', message, expected: String(times), actual: seen }];
  });
  return {};
};
