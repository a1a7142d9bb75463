import { z } from 'zod';
import type { Step } from '../../config/steps.ts';
import { branch, callExpect, liveExpect } from '../../config/steps-expect.ts';
import type { Path } from '../../model/path.ts';
import { isObject, type Json } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { StepKind } from './define.ts';
import { awaitCall } from './kinds/await.ts';
import { call } from './kinds/call.ts';
import { cancel } from './kinds/cancel.ts';
import { click } from './kinds/click.ts';
import { dialog } from './kinds/dialog.ts';
import { expect } from './kinds/expect.ts';
import { extract } from './kinds/extract.ts';
import { fault } from './kinds/fault.ts';
import { fill } from './kinds/fill.ts';
import { goto } from './kinds/goto.ts';
import { press } from './kinds/press.ts';
import { read } from './kinds/read.ts';
import { reload } from './kinds/reload.ts';
import { request } from './kinds/request.ts';

/** Each kind by the key that names it in a step. */
export const STEP_KINDS = {
  call,
  await: awaitCall,
  cancel,
  goto,
  reload,
  click,
  fill,
  press,
  dialog,
  read,
  extract,
  request,
  fault,
  expect,
} satisfies Record<string, StepKind>;

type KindName = keyof typeof STEP_KINDS;
const NAMES = Object.keys(STEP_KINDS) as KindName[];

/** `expect` is the last in the list, so it names the kind only where it is the only key. */
export function kindOf(step: Step): KindName {
  return NAMES.find((name) => name in step) as KindName;
}

function kindProblem(value: Json): { path: Path; message: string } | undefined {
  const known = `Known: ${NAMES.join(', ')}.`;
  if (!isObject(value)) return { path: [], message: `A step is an object, like "call: search". ${known}` };
  const [first, second] = NAMES.filter((name) => name !== 'expect' && name in value);
  if (second)
    return { path: [second], message: `One step cannot both ${first} and ${second}. Start a new one with "- ".` };
  if (first) return undefined;
  const key = Object.keys(value).find((name) => name !== 'expect' && name !== 'timeout');
  if (key !== undefined) return { path: [key], message: `Unknown step "${key}".${didYouMean(key, NAMES)} ${known}` };
  if (!('expect' in value)) return { path: [], message: `This step does nothing. ${known}` };
  const stray = Object.keys(isObject(value.expect) ? value.expect : {}).find(
    (name) => name in callExpect.shape && !(name in liveExpect.shape),
  );
  const message = `is about one step. Put this expect into that step, without a "- " before it.`;
  return stray === undefined ? undefined : { path: ['expect', stray], message };
}

const step = z.preprocess(
  (value, context) => {
    const problem = kindProblem(value as Json);
    if (problem) context.addIssue({ code: 'custom', ...problem });
    return value;
  },
  z.union(NAMES.map((name) => branch((value) => kindOf(value as Step) === name, STEP_KINDS[name].schema))),
) as z.ZodType<Step>;

/** A list of steps, for use inside any format. */
export const steps: z.ZodType<Step[]> = z.array(step);
