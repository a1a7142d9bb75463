import { z } from 'zod';
import { flag, jsonObject, text } from '../../../config/fields.ts';
import { callExpect } from '../../../config/steps-expect.ts';
import type { Tool } from '../../../model/records.ts';
import { resolveReferences, resolveText, WHOLE_REFERENCE } from '../../../model/references.ts';
import { originOf } from '../../../model/routes.ts';
import { checkError, ProofError, usageError } from '../../../util/errors.ts';
import { isObject } from '../../../util/json.ts';
import { listOf, show } from '../../../util/text.ts';
import { as, defineStep, timeout } from '../define.ts';
import { judgeRecorded } from '../judge.ts';
import type { FailedCheck, StartedCall, StepContext } from '../types.ts';

const schema = z.strictObject({
  call: text.describe('The name of a tool'),
  input: z.union([jsonObject, z.string().regex(WHOLE_REFERENCE, 'must be an object, like { name: value }')]).optional(),
  as,
  frame: text.optional().describe('Where several frames offer this name: top, or the origin of a frame'),
  wait: flag.optional().describe('false starts the call and goes on'),
  validate: flag.optional().describe("false sends input that breaks the tool's schema"),
  timeout,
  expect: callExpect.optional(),
});

/** Frame ids change with every load, so a file says `top` for the page itself, and names a frame in it by its origin. */
async function frameOf(name: string, written: string, { page, baseUrl, toolWaitMs }: StepContext): Promise<string> {
  if (written === 'top') return page.id;
  const origin = originOf(URL.canParse(written, baseUrl) ? new URL(written, baseUrl).href : written);
  const placeOf = (tool: Tool): string => (tool.frameId === page.id ? 'top' : tool.origin);
  const offers = (): Tool[] => page.tools().filter((tool) => tool.name === name && placeOf(tool) === origin);
  await page.awaitTools(() => offers().length > 0, toolWaitMs);
  const [offer, another] = offers();
  if (another) throw checkError('webmcp_ambiguous_tool', `Several frames of ${origin} offer "${name}".`);
  if (offer) return offer.frameId;
  const places = (await page.listTools({ waitMs: 0 })).filter((tool) => tool.name === name).map(placeOf);
  const elsewhere = places.length ? ` It is offered by: ${listOf(places)}.` : '';
  throw checkError('webmcp_tool_not_found', `No frame of ${origin} offers "${name}".${elsewhere}`);
}

/** The browser's own message names frame ids and a flag, and a file can use neither. */
function explainAmbiguity(error: unknown, name: string): never {
  if (!(error instanceof ProofError) || error.code !== 'webmcp_ambiguous_tool') throw error;
  const advice = 'Choose with "frame: top" for the page itself, or "frame: ORIGIN" for a frame in it.';
  throw checkError(error.code, `${show(name)} is offered in several frames. ${advice}`);
}

/** A call that no step awaited must still complete. */
async function judgeUnawaited(started: StartedCall, context: StepContext): Promise<FailedCheck[]> {
  if (started.judged) return [];
  const call = await started.call.result({ timeoutMs: started.timeoutMs });
  const seen = context.observation({ call, defaultStatus: 'completed', subject: call.toolName });
  return judgeRecorded({}, seen, context).map((failed) => ({
    ...failed,
    message: `${failed.message}\nNo step awaits or cancels this call, so it had to complete by the end.`,
  }));
}

export const call = defineStep(schema, async (step, context) => {
  const { page, scope, timeoutMs, redactor } = context;
  const name = resolveText(step.call, scope);
  const input = resolveReferences(step.input ?? {}, scope);
  if (!isObject(input)) throw usageError('webmcp_invalid_input', `input must be an object, not ${show(input, 60)}.`);
  redactor.learn(input);
  const frameId = step.frame === undefined ? undefined : await frameOf(name, resolveText(step.frame, scope), context);
  const options = {
    frameId,
    validate: step.validate,
    timeoutMs,
    waitMs: context.toolWaitMs,
    settle: context.settle,
    expectsWrites: context.expectsWrites,
  };
  const handle = await page.start(name, input, options).catch((error) => explainAmbiguity(error, name));
  const started: StartedCall = { call: handle, judged: step.wait !== false, timeoutMs };
  if (step.as) context.started.set(step.as, started);
  if (started.judged) return { call: await handle.result({ timeoutMs }), defaultStatus: 'completed' };
  context.atEnd(() => judgeUnawaited(started, context));
  return { call: handle.record() };
});
