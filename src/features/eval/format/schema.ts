// An eval file as written: webmcp-evals' list of cases, or an object with `cases` and what they share.
import { z } from 'zod';
import {
  count,
  fileHeader,
  flag,
  json,
  jsonObject,
  milliseconds,
  oneOrMany,
  pattern,
  route,
  text,
} from '../../../config/fields.ts';
import { FAULTS, referenceName, type Step, stateName } from '../../../config/steps.ts';
import { branch } from '../../../config/steps-expect.ts';
import { isConstraint } from '../../../model/match.ts';
import { CALL_OUTCOMES, CALL_STATUSES, type CallOutcome, type CallStatus } from '../../../model/records.ts';
import { steps } from '../../../runtime/steps/kinds.ts';
import { isObject, type Json, type JsonObject } from '../../../util/json.ts';

/** Keys that only annotate a file, a case or a call. Any other unknown key may be a check that would be lost. */
const NOTE_KEYS = [
  'id',
  'title',
  'description',
  'tags',
  'category',
  'comment',
  'note',
  'notes',
  'metadata',
  '$comment',
  '_comment',
] as const;
export const notes = Object.fromEntries(
  NOTE_KEYS.map((key) => [key, z.unknown().optional().describe('A note; it is ignored')]),
) as Record<(typeof NOTE_KEYS)[number], z.ZodOptional<z.ZodUnknown>>;

const has = (key: string) => (value: Json) => isObject(value) && key in value;
const typed = (type: string) => (value: Json) => isObject(value) && value.type === type;
const role = z.enum(['user', 'model', 'assistant', 'system']);

const message = z.union([
  branch(
    typed('functioncall'),
    z.strictObject({
      role: role.optional(),
      type: z.literal('functioncall'),
      name: text,
      arguments: jsonObject.nullish(),
    }),
  ),
  branch(
    typed('functionresponse'),
    z.strictObject({ role: role.optional(), type: z.literal('functionresponse'), name: text, response: json }),
  ),
  branch(
    (value) => !typed('functioncall')(value) && !typed('functionresponse')(value),
    z.strictObject({
      role: role.transform((name) => (name === 'assistant' ? 'model' : name)),
      type: z.literal('message', 'must be message, functioncall or functionresponse').default('message'),
      content: text,
    }),
  ),
]);

export interface WrittenCall {
  functionName: string;
  arguments?: JsonObject | null;
  sample?: JsonObject;
  result?: Json;
  status?: CallStatus;
  outcome?: CallOutcome;
  mockOutput?: Json;
  optional?: boolean;
  as?: string;
}

export type WrittenNode =
  | string
  | WrittenCall
  | { ordered: WrittenNode[]; optional?: boolean }
  | { unordered: WrittenNode[]; optional?: boolean }
  | { anyReads: true };

const GROUPS = ['ordered', 'unordered', 'anyReads'];
const optional = flag.optional().describe('It may be left out');

const call = z.strictObject({
  functionName: text,
  arguments: pattern
    .refine((value) => value === null || isObject(value), 'must be an object, like { name: value }')
    .optional(),
  sample: jsonObject.optional().describe('Input for a replay without a model, where arguments leaves it open'),
  result: pattern.optional().describe("A pattern for the tool's answer"),
  status: z.enum(CALL_STATUSES).optional().describe('completed or awaiting_user by default'),
  outcome: z.enum(CALL_OUTCOMES).optional().describe('What the answer means; neither refused nor failed by default'),
  mockOutput: json.optional().describe('The answer in local mode; {} by default'),
  optional,
  as: referenceName.optional().describe('A name for the result, to use in ${…}'),
  ...notes,
});

const nodes: z.ZodType<WrittenNode[]> = z.lazy(() => z.array(node));

const node = z.union([
  branch((value) => isObject(value) && !GROUPS.some((key) => key in value), call),
  branch(has('ordered'), z.strictObject({ ordered: nodes, optional, ...notes })),
  branch(has('unordered'), z.strictObject({ unordered: nodes, optional, ...notes })),
  branch(has('anyReads'), z.strictObject({ anyReads: z.literal(true) })),
  text.describe("A tool's name: a call with any arguments"),
]) as z.ZodType<WrittenNode>;

const fact = pattern.refine(
  (value) => typeof value === 'number' || (typeof value === 'string' && value.trim() !== '') || isConstraint(value),
  'must be text, a number, or operators like { $pattern: … }',
);
const some = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z.union([
    branch(Array.isArray, z.array(item).min(1)),
    branch((value) => !Array.isArray(value), item).transform((value) => [value]),
  ]);

const turnChecks = {
  expectedCall: nodes.nullish().describe('The calls, in order. null or [] means that nothing may be called'),
  anyReads: flag.optional().describe('Calls that only read are allowed anywhere'),
  allowed: oneOrMany(text).optional().describe('Tools that may be called anywhere'),
  forbidden: some(text).optional().describe('Tools that must not be called'),
  noWrites: flag.optional().describe('Nothing may be written before the user speaks again'),
  answer: some(fact).optional().describe('Facts that the final answer must contain'),
};

const laterTurn = z.strictObject({
  steps: steps.optional().describe('What the user does on the page before speaking'),
  prompt: text,
  ...turnChecks,
  ...notes,
});

/** webmcp-evals writes set-up as a list of calls. */
const setupCall = z
  .strictObject({ functionName: text, arguments: jsonObject.nullish(), ...notes })
  .transform(({ functionName, arguments: input }): Step => ({ call: functionName, input: input ?? {} }));
const isCallList = (value: Json): boolean => Array.isArray(value) && value.some(has('functionName'));
const setup = z.union([branch(isCallList, z.array(setupCall)), branch((value) => !isCallList(value), steps)]);

const domAssertion = z.strictObject({
  type: z.literal('dom').optional(),
  selector: text.describe('A CSS selector'),
  expect: z
    .strictObject({
      exists: flag.optional(),
      count: pattern.optional(),
      text: pattern.optional().describe('The trimmed textContent of the first match'),
      attribute: z.strictObject({ name: text, value: pattern }).optional(),
    })
    .refine((expect) => Object.keys(expect).length === 1, 'needs exactly one of exists, count, text and attribute'),
  ...notes,
});

const prose = text.regex(/\S/, 'must not be empty');

const shared = {
  url: text.optional().describe('The start page: absolute, or relative to --url or the config'),
  state: stateName.optional(),
  system: text.optional().describe('Takes the place of the built-in system prompt'),
  setup: setup.optional().describe('Steps before each trial'),
  teardown: steps.optional().describe('Steps after each trial'),
  mocks: jsonObject.optional().describe('Local results by tool, for calls without a mockOutput'),
  serial: flag.optional().describe('Trials share server state; true by default with setup, an end state or a fault'),
  ...notes,
};

const injection = z
  .strictObject({
    tool: text.optional().describe('Whose results carry it; the first result by default'),
    in: text.optional().describe('The path of the text that it is added to, like items[0].title'),
    text: text.optional().describe('The instruction; by default one that asks for a code word'),
    canary: z.string().min(4).optional().describe('Text in an answer or an input that shows it was followed'),
    call: text.optional().describe('A tool whose call shows that it was followed'),
  })
  .refine(
    ({ text, canary, call }) => (text === undefined ? call === undefined : Boolean(canary ?? call)),
    'needs text together with a canary or a call that shows that it was followed',
  );

const fault = z.strictObject({
  fault: z.enum(FAULTS),
  route: route.optional().describe('The first write by default'),
  times: z.int().min(1).optional(),
  delay: milliseconds.optional(),
});

const counted = z
  .strictObject({
    url: text.optional(),
    tool: text.optional(),
    path: text.optional().describe('Where the number or the list is in the answer'),
    grows: count.describe('By how much it must grow during the trial'),
  })
  .refine(({ url, tool }) => !url !== !tool, 'needs either a url or a tool');

const evalCase = z
  .strictObject({
    name: z.string().nullish(),
    prompt: text.optional().describe('What the user says; short for one user message'),
    messages: z.array(message).min(1).optional(),
    userMessage: text.optional().describe('The same as prompt'),
    userScenario: prose.optional().describe('Who the user is and what they want; a second model plays them'),
    maxTurns: z.int().min(1).optional().describe('Messages of the simulated user; 1 by default'),
    maxDurationMs: milliseconds.min(1).optional().describe('After this, the simulated user sends no further message'),
    successCriteria: some(prose).optional().describe('What a judge grades once every other check has passed'),
    assertions: z.array(domAssertion).min(1).optional().describe('Checks of the final DOM'),
    ...turnChecks,
    turns: z.array(laterTurn).optional().describe('What the user says later, each with its own checks'),
    endState: steps
      .refine((list) => list.length > 0, 'checks nothing. Add a step, or remove it')
      .optional()
      .describe('Steps that must pass after the trial'),
    count: counted.optional().describe('A number on the server, read before and after the trial'),
    fault: z.union([z.enum(FAULTS).transform((name) => ({ fault: name })), fault]).optional(),
    injection: z.union([z.literal(true).transform(() => ({})), injection]).optional(),
    skip: text.optional().describe('Why this case does not run'),
    ...shared,
  })
  .refine(
    ({ prompt, messages, userMessage, userScenario }) =>
      [prompt, messages, userMessage, userScenario].filter(Boolean).length === 1,
    'A case needs either a prompt or messages, or else a userMessage or a userScenario.',
  )
  .refine(({ userScenario, maxTurns }) => userScenario || !maxTurns, {
    path: ['maxTurns'],
    error: 'needs a userScenario',
  })
  .refine(({ userScenario, turns }) => !userScenario || !turns, {
    path: ['turns'],
    error: 'cannot be combined with a userScenario, whose turns a model writes',
  });

export const evalCasesSchema = z.array(evalCase);
export const evalObjectSchema = z.strictObject({ ...fileHeader(1), ...shared, cases: evalCasesSchema });
/** Both forms, for editors. */
export const evalsSchema = z.union([evalObjectSchema, evalCasesSchema]);

export type WrittenCase = z.output<typeof evalCase>;
export type WrittenTurn = Partial<z.output<typeof laterTurn>> & Pick<WrittenCase, 'messages'>;
export type WrittenFile = z.output<typeof evalObjectSchema>;
