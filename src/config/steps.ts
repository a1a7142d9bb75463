// Steps, as suites, drills, evals, contracts and the config hold them.
import { z } from 'zod';
import type { Path } from '../model/path.ts';
import { isObject, type Json } from '../util/json.ts';
import type { SourceLocation } from '../util/source.ts';
import { didYouMean } from '../util/suggest.ts';
import type { Document } from './document.ts';
import { flag, json, jsonObject, milliseconds, pattern, text } from './fields.ts';
import {
  actionExpect,
  branch,
  callExpect,
  liveExpect,
  loadExpect,
  NO_ROUTE,
  ROUTE,
  requestExpect,
} from './steps-expect.ts';

export const FAULTS = ['lost-response', 'lost-request', 'gateway-error', 'slow-response'] as const;
export type FaultName = (typeof FAULTS)[number];

/** A name that `${…}` can start with. */
export const referenceName = z
  .string()
  .regex(/^[\p{L}_][\p{L}\d_-]*$/u, 'must be one word of letters, digits, - and _')
  .refine((name) => name !== 'env' && name !== '__proto__', 'is a reserved name. Choose another');

const timeout = milliseconds.min(1).optional().describe("This step's deadline");
const as = referenceName.optional().describe('A name for the result, to use in ${…}, await and cancel');
const selector = text.describe('A Playwright selector');
const scalar = z.union([z.string(), z.number(), z.boolean()]);

const KINDS = {
  call: z.strictObject({
    call: text.describe('The name of a tool'),
    input: z
      .union([jsonObject, z.string().regex(/^\$\{[^{}]*\}$/, 'must be an object, like { name: value }')])
      .optional(),
    as,
    frame: text.optional().describe('Where several frames offer this name: top, or the origin of a frame'),
    wait: flag.optional().describe('false starts the call and goes on'),
    validate: flag.optional().describe("false sends input that breaks the tool's schema"),
    timeout,
    expect: callExpect.optional(),
  }),
  await: z.strictObject({ await: text, as, timeout, expect: callExpect.optional() }),
  cancel: z.strictObject({ cancel: text, timeout, expect: callExpect.optional() }),
  goto: z.strictObject({ goto: text.describe('A URL, read like a link'), timeout, expect: loadExpect.optional() }),
  reload: z.strictObject({ reload: z.literal([true, null]), timeout, expect: loadExpect.optional() }),
  click: z.strictObject({ click: selector, timeout, expect: actionExpect.optional() }),
  fill: z.strictObject({
    fill: selector,
    value: z
      .union([scalar, z.array(z.string())])
      .describe('Text, the options of a select, or true or false for a checkbox'),
    timeout,
    expect: actionExpect.optional(),
  }),
  press: z.strictObject({
    press: text.describe('A key, like Enter or Control+A'),
    on: selector.optional(),
    timeout,
    expect: actionExpect.optional(),
  }),
  dialog: z.strictObject({
    dialog: z.enum(['accept', 'dismiss']).describe('The answer to the next dialog'),
    text: z.string().optional().describe('What to type into a prompt'),
    message: pattern.optional().describe('What the dialog must say'),
  }),
  request: z
    .strictObject({
      request: text.describe('A URL, with the method before it unless that is GET'),
      headers: z.record(z.string(), scalar).optional(),
      body: json.optional().describe('Text is sent as it is, anything else as JSON'),
      form: z.record(z.string(), scalar).optional().describe('Fields to send as a form'),
      as,
      timeout,
      expect: requestExpect.optional(),
    })
    .refine(({ body, form }) => body === undefined || !form, 'A request has a body or a form, not both. Remove one.'),
  fault: z.strictObject({
    fault: z.enum(FAULTS),
    route: z.string().regex(ROUTE, NO_ROUTE).optional().describe('The next write by default'),
    times: z.int().min(1).optional().describe('How many requests to break; 1 by default'),
    delay: milliseconds.optional().describe('How long slow-response holds the answer back; 2000 by default'),
  }),
  expect: z.strictObject({ expect: liveExpect, timeout }),
};

export type StepKind = keyof typeof KINDS;
export type StepOf<Kind extends StepKind> = z.output<(typeof KINDS)[Kind]>;
export type Step = StepOf<StepKind>;

const NAMES = Object.keys(KINDS) as StepKind[];

/** `expect` is the last in the list, so it names the kind only where it stands alone. */
export function kindOf(step: Step): StepKind {
  return NAMES.find((name) => name in step) as StepKind;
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

export const step = z.preprocess(
  (value, context) => {
    const problem = kindProblem(value as Json);
    if (problem) context.addIssue({ code: 'custom', ...problem });
    return value;
  },
  z.union(NAMES.map((name) => branch((value) => kindOf(value as Step) === name, KINDS[name]))),
) as z.ZodType<Step>;

/** A list of steps, for use inside any format. */
export const steps: z.ZodType<Step[]> = z.array(step);

/** Steps that know their place in a file. */
export interface StepList {
  steps: readonly Step[];
  /** `path` starts with a step's index. */
  locate(path: Path): SourceLocation;
}

/** The steps that stand at `path` in a document. */
export function stepsAt(document: Pick<Document, 'locate'>, path: Path, list: readonly Step[] = []): StepList {
  return { steps: list, locate: (inner) => document.locate([...path, ...inner]) };
}
