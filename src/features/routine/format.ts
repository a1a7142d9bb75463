// A routine: a sequence of tool calls on a site, with what was true of its tools when a person reviewed it.
import { z } from 'zod';
import { toolContractKeys } from '../../config/contract.ts';
import { fileHeader, flag, jsonObject, oneOrMany, pattern, text } from '../../config/fields.ts';
import { referenceName } from '../../config/steps.ts';
import { branch } from '../../config/steps-expect.ts';
import type { ToolContract } from '../../model/contract.ts';
import { isObject } from '../../util/json.ts';

export const ROUTINE_VERSION = 1;
const INPUT_TYPES = ['string', 'number', 'boolean', 'json'] as const;
export const KEY_FORMS = ['uuid', 'hex32', 'hex16', 'number'] as const;
/** What `${…}` can start with besides the names of steps. */
export const RESERVED_NAMES = ['inputs', 'keys', 'account', 'env'];

const shape = z.strictObject({
  route: z
    .string()
    .regex(/^[A-Z]+ (\/|(https?|wss?):\/\/)\S*$/, 'must be like "POST /api/bookings" or "SOCKET /live"')
    .describe("* stands for any path segment, and {name} for that value of the call's input"),
  times: z.int().min(1).optional().describe('How often it may be sent in one call; once by default'),
  fields: z.array(z.string()).optional().describe('The names that its query and body may have'),
  fixed: z.record(z.string(), z.string()).optional().describe('Fields that name the operation, and their values'),
  passes: z.array(text).optional().describe("Fields that must have the value of the call's input of that name"),
});

const reads = z.array(shape).optional().describe('Requests of a read-only tool that only look like writes');

const consent = z.strictObject({
  show: oneOrMany(text).optional().describe('What to show of the reads since the last write, like check_seat.price'),
  varies: oneOrMany(text).optional().describe('Inputs of the write that are new on each read, like a quote id'),
});

const statusQuery = z.strictObject({
  call: text,
  input: jsonObject.default({}),
  reads,
  done: pattern.describe('What the answer looks like if the write happened'),
  refused: pattern.optional().describe('What it looks like if the site said no for good'),
});

const callStep = z.strictObject({
  call: text.describe('The name of a tool'),
  input: jsonObject.optional(),
  as: referenceName.optional().describe("A name for the result; the tool's by default"),
  reads,
  writes: z.array(shape).optional().describe('The writes that may be sent once a person has agreed'),
  confirm: z
    .union([z.literal(true), consent])
    .optional()
    .describe('Ask first. A step with writes always does'),
  status: statusQuery.optional().describe('How to learn an outcome that is unknown'),
});

const pickStep = z.strictObject({
  pick: text.describe('A list in an earlier result, like search.items'),
  where: pattern.optional().describe('What an element must match to qualify'),
  as: referenceName,
});

const gotoStep = z.strictObject({ goto: text.describe('A URL, read like a link on the start page') });

const has = (key: string) => (value: unknown) => isObject(value) && key in value;
const step = z.union([
  branch((value) => !has('pick')(value) && !has('goto')(value), callStep),
  branch(has('pick'), pickStep),
  branch((value) => has('goto')(value) && !has('pick')(value), gotoStep),
]) as z.ZodType<RoutineStep>;

const routineTool = z.strictObject({
  ...toolContractKeys,
  atStart: flag.optional().describe('It was on the start page, so it is compared before any step'),
  steps: z.array(text).optional().describe('The steps that met this version, where the tool has several'),
});

export const routineSchema = z.strictObject({
  ...fileHeader(ROUTINE_VERSION),
  description: z.string().optional(),
  notes: z.array(z.string()).optional().describe('What the draft was unsure of. They have no effect'),
  url: text.describe('The start page: absolute, or a path under the base URL'),
  inputs: z.record(referenceName, z.enum(INPUT_TYPES)).default({}),
  keys: z.record(referenceName, z.enum(KEY_FORMS)).default({}).describe('Idempotency keys, new for each run'),
  account: z
    .strictObject({ tool: text, path: z.string(), salt: text, fingerprint: text, reads })
    .optional()
    .describe('The tool that tells who is signed in, and a salted hash of its answer'),
  tokenSeconds: z.int().min(1).max(86_400).optional().describe('How long a token lasts; 900 by default'),
  onLoad: z.array(shape).optional().describe('Writes that the start page makes by itself while it loads'),
  incidental: z.array(shape).optional().describe("Token refreshes and the site's own analytics, sent at any time"),
  steps: z.array(step).min(1),
  tools: z.array(routineTool),
});

export type WriteShape = z.output<typeof shape>;
export type CallStep = z.output<typeof callStep>;
export type PickStep = z.output<typeof pickStep>;
export type RoutineStep = CallStep | PickStep | z.output<typeof gotoStep>;
export type RoutineTool = ToolContract & Pick<z.output<typeof routineTool>, 'atStart' | 'steps'>;
export type Routine = Omit<z.output<typeof routineSchema>, '$schema' | 'formatVersion' | 'tools'> & {
  tools: RoutineTool[];
};
export type InputType = (typeof INPUT_TYPES)[number];
export type KeyForm = (typeof KEY_FORMS)[number];

/** The name of a step's result. A dot in a tool's name would read as a path. */
export function nameOf(step: CallStep | PickStep): string {
  return 'pick' in step ? step.as : (step.as ?? step.call.replaceAll('.', '_'));
}

/** The reviewed contract of a tool, as the named step met it. */
export function contractOf({ tools }: Routine, tool: string, stepName = ''): RoutineTool | undefined {
  const versions = tools.filter(({ name }) => name === tool);
  return versions.find(({ steps }) => steps?.includes(stepName)) ?? versions.find(({ steps }) => !steps);
}

/** The contract of a step's tool, in a routine that has been checked. */
export const toolOf = (routine: Routine, step: CallStep): RoutineTool =>
  contractOf(routine, step.call, nameOf(step)) as RoutineTool;

/** Whether a person is asked before the step. No edit of the file lets a write leave without that. */
export function isCheckpoint(routine: Routine, step: RoutineStep): step is CallStep & { readonly asks?: true } {
  if (!('call' in step)) return false;
  const { consequential } = contractOf(routine, step.call, nameOf(step))?.annotations ?? {};
  return Boolean(step.writes?.length || step.confirm || consequential);
}

/** The steps with a name between the last checkpoint and the step at `index`. */
export function readsBefore(routine: Routine, index: number): (CallStep | PickStep)[] {
  const earlier = routine.steps.slice(0, index);
  const from = earlier.findLastIndex((each) => isCheckpoint(routine, each)) + 1;
  return earlier.slice(from).filter((each) => 'call' in each || 'pick' in each);
}

/** The paths of the facts that a person sees at a checkpoint: those it lists, or the read before it. */
export function shownAt(routine: Routine, index: number): string[] {
  const { confirm } = routine.steps[index] as CallStep;
  const last = readsBefore(routine, index).findLast((each) => 'call' in each);
  return (confirm !== true && confirm?.show) || (last ? [nameOf(last)] : []);
}
