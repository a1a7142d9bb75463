import { checkError, usageError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { resolveReferences, resolveText } from '../../core/references.ts';
import { originOf } from '../../core/routes.ts';
import { listOf, show } from '../../core/text.ts';
import { judgeRecorded } from '../judge.ts';
import type { Miss, RunStep, StartedCall, StepContext } from '../types.ts';

/** Frame ids change with every load, so a file names a frame by its origin. */
async function frameOf(name: string, written: string, { page, baseUrl, toolWaitMs }: StepContext): Promise<string> {
  const origin = originOf(URL.canParse(written, baseUrl) ? new URL(written, baseUrl).href : written);
  const offers = (): string[] =>
    page.tools().flatMap((tool) => (tool.name === name && tool.origin === origin ? [tool.frameId] : []));
  await page.events.until(() => offers().length > 0 || !page.alive, toolWaitMs);
  const [frameId, another] = offers();
  if (another) throw checkError('webmcp_ambiguous_tool', `Several frames of ${origin} offer "${name}".`);
  if (frameId) return frameId;
  const origins = (await page.listTools({ waitMs: 0 })).flatMap((tool) => (tool.name === name ? [tool.origin] : []));
  const elsewhere = origins.length ? ` It is offered by ${listOf(origins)}.` : '';
  throw checkError('webmcp_tool_not_found', `No frame of ${origin} offers "${name}".${elsewhere}`);
}

/** A call that no step came back to must still end well. */
async function judgeLeftover(started: StartedCall, context: StepContext): Promise<Miss[]> {
  if (started.judged) return [];
  const call = await started.call.result({ timeoutMs: started.timeoutMs });
  return judgeRecorded({}, { call, defaultStatus: 'completed', subject: call.toolName }, context).map((miss) => ({
    ...miss,
    message: `${miss.message}\nNo step awaits or cancels this call, so it had to complete by the end.`,
  }));
}

export const call: RunStep<'call'> = async (step, context) => {
  const { page, scope, timeoutMs, redactor } = context;
  const name = resolveText(step.call, scope);
  const input = resolveReferences(step.input ?? {}, scope);
  if (!isObject(input)) throw usageError('webmcp_invalid_input', `input must be an object, not ${show(input, 60)}.`);
  redactor.learn(input);
  const frameId = step.frame === undefined ? undefined : await frameOf(name, resolveText(step.frame, scope), context);
  const handle = await page.start(name, input, {
    frameId,
    validate: step.validate,
    timeoutMs,
    waitMs: context.toolWaitMs,
  });
  const started: StartedCall = { call: handle, judged: step.wait !== false, timeoutMs };
  if (step.as) context.started.set(step.as, started);
  if (started.judged) return { call: await handle.result({ timeoutMs }), defaultStatus: 'completed' };
  context.atEnd(() => judgeLeftover(started, context));
  return { call: handle.record() };
};
