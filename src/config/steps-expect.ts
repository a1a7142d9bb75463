// What may stand under a step's `expect`. Each kind of step allows only the keys that it can observe.
import { z } from 'zod';
import { hasFields, isConstraint } from '../model/match.ts';
import { CALL_OUTCOMES, CALL_STATUSES } from '../model/records.ts';
import { WHOLE_REFERENCE } from '../model/references.ts';
import type { Json } from '../util/json.ts';
import { flag, oneOrMany, pattern, route, text } from './fields.ts';

const hasKeys = (value: object): boolean => Object.keys(value).length > 0;
const CHECKS_NOTHING = 'checks nothing. Say what must hold, or remove it';

/** An object of checks, which must hold at least one. */
function checks<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape).refine(hasKeys, CHECKS_NOTHING);
}

function byName<T extends z.ZodType>(item: T): z.ZodType<Record<string, z.output<T>>> {
  return z.record(z.string(), item).refine(hasKeys, CHECKS_NOTHING);
}

const names = oneOrMany(text).refine((list) => list.length > 0, CHECKS_NOTHING);

const counted = pattern.refine(
  (value) =>
    (Number.isInteger(value) && Number(value) >= 0) ||
    isConstraint(value) ||
    (typeof value === 'string' && WHOLE_REFERENCE.test(value)),
  'must be a whole number, or bounds like { $lte: 2 }',
);

/** One of some words, or `$oneOf` or `$not` of them. */
function choiceOf(words: readonly [string, ...string[]]): z.ZodType<Json> {
  const [word, several] = [z.enum(words), z.strictObject({ $oneOf: z.array(z.enum(words)).min(1) })];
  return z.union([word, several, z.strictObject({ $not: z.union([word, several]) })]);
}

const requestChecks = checks({ count: counted.optional(), status: counted.optional(), body: pattern.optional() });
export type RequestChecks = z.output<typeof requestChecks>;

/** Lets a union tell its branches apart by `fits`, so that an error comes from the branch that was meant. */
export function branch<T extends z.ZodType>(fits: (value: Json) => boolean, schema: T): z.ZodType<z.output<T>> {
  return z.preprocess((input, context) => {
    if (!fits(input as Json)) context.issues.push({ code: 'invalid_type', expected: 'object', input });
    return input;
  }, schema);
}

/** A pattern for the whole, or an object that takes it apart. */
function wholeOr<T extends z.ZodType>(whole: z.ZodType<Json>, parts: T): z.ZodType<Json | z.output<T>> {
  return z.union([branch((value) => !hasFields(value), whole), branch(hasFields, parts)]);
}

const byRoute = byName(wholeOr(counted, requestChecks)).superRefine((routes, context) => {
  for (const key of Object.keys(routes)) {
    for (const { message } of route.safeParse(key).error?.issues ?? [])
      context.addIssue({ code: 'custom', path: [key], message });
  }
});

/** Text as a page shows it is never a number, so `3` could only fail. */
const NOT_TEXT = 'is compared with text, so it must be text or operators. Put it in quotes';
const shownOrEmpty = pattern.refine((value) => typeof value !== 'number' && value !== null, NOT_TEXT);
const shown = shownOrEmpty.refine((value) => typeof value !== 'boolean' && value !== '', NOT_TEXT);

const tools = checks({
  present: names.optional(),
  absent: names.optional(),
  exactly: z.array(text).optional().describe('These tools and no others'),
  schema: byName(pattern).optional().describe("A pattern for each named tool's inputSchema"),
  annotations: byName(pattern).optional(),
});

const page = checks({
  url: shown.optional().describe('From the path on if it starts with /, else the whole URL'),
  title: shown.optional(),
  text: wholeOr(shown, byName(shownOrEmpty))
    .optional()
    .describe('Text that the page contains, or a selector to its text'),
  value: byName(shownOrEmpty).optional().describe("A field's selector to its value; true or false for a checkbox"),
  visible: names.optional(),
  hidden: names.optional(),
  focused: text.optional(),
});

const live = { tools: tools.optional(), page: page.optional() };

const stored = byName(pattern).optional();
const storageAreas = checks({ local: stored, session: stored, cookie: stored, indexeddb: stored });

const effects = {
  writes: counted.optional().describe('How many writes left the page'),
  requests: wholeOr(counted, byRoute).optional().describe('How many requests in all, or a route to its count'),
  storage: wholeOr(counted, storageAreas)
    .optional()
    .describe('How many storage keys changed, or by area and key the value that the step wrote'),
  effects: pattern.optional().describe('A pattern for the list of effects'),
};

const answer = {
  status: choiceOf(CALL_STATUSES).optional().describe('completed by default'),
  outcome: choiceOf(CALL_OUTCOMES).optional().describe('What the answer means; neither refused nor failed by default'),
  output: pattern.optional().describe('What the browser gave'),
  value: pattern.optional().describe('The output with an MCP-style wrapper taken off'),
  error: pattern.optional(),
  durationMs: counted.optional(),
  outcomeUnknown: flag.optional(),
};

const httpStatus = counted.optional().describe('The HTTP status; below 400 by default');

export const liveExpect = checks(live);
export const actionExpect = checks({ ...effects, ...live });
export const loadExpect = checks({ status: httpStatus, ...effects, ...live });
export const callExpect = checks({ ...answer, ...effects, ...live });
export const requestExpect = checks({
  status: httpStatus,
  body: pattern.optional().describe('The body, parsed if it is JSON'),
  headers: byName(pattern).optional(),
  ...live,
});

export type ToolsExpect = z.output<typeof tools>;
export type PageExpect = z.output<typeof page>;
/** Every key that any step's `expect` can have. */
export type Expect = Omit<z.output<typeof callExpect> & z.output<typeof requestExpect>, 'status'> & { status?: Json };
