import { isObject, type Json, type JsonObject, own, propertiesOf, stableJson } from '../../util/json.ts';
import { phraseOf } from '../../util/words.ts';
import { flatten, itemSchema, propertySchema, typeOf } from '../flatten.ts';
import { checkAgainstSchema } from '../validate.ts';
import { listAt, numberAt, requiredOf } from '../walk.ts';
import { numberNear, rangeOf } from './numbers.ts';
import type { Random } from './random.ts';
import { describedExamples, fitLength, textsFor } from './texts.ts';

export interface SampleContext {
  root: JsonObject;
  random: Random;
  today: Date;
  /** Which optional properties to fill in. */
  optional: 'none' | 'all' | 'some';
  /** Takes random branches and choices, after the first ones gave nothing valid. */
  shuffle: boolean;
  /** How many more values may be made, since a schema can refer to itself. */
  budget: { left: number };
}

export const MAX_ITEMS = 50;
/** Below this depth only what is required is made. */
const FULL_DEPTH = 5;
const MAX_DEPTH = 20;

export const fits = (value: Json, schema: JsonObject): boolean => checkAgainstSchema(value, schema).kind !== 'invalid';

function* scalarsFor(name: string, schema: JsonObject, context: SampleContext): Generator<Json> {
  const type = typeOf(schema);
  const choices = listAt(schema.enum);
  if (choices.length) {
    // A form's select often starts with an empty "please choose".
    yield* choices.filter((choice) => choice !== '' && choice !== null);
    yield* choices;
    return;
  }
  yield* listAt(schema.examples);
  if (type === 'boolean') yield* [true, false];
  if (type === 'null') yield null;
  if (schema.default) yield schema.default;
  if (type === 'string') {
    yield* textsFor(name, schema, context.today, context.random);
    for (let n = 2; n <= MAX_ITEMS; n++) yield fitLength(`${n}test`, schema);
  } else if (type === 'number' || type === 'integer') {
    yield* describedExamples(schema).map(Number).filter(Number.isFinite);
    const phrase = phraseOf(name);
    const wanted = /\byear$/.test(phrase) ? context.today.getUTCFullYear() : /\bindex$/.test(phrase) ? 0 : 1;
    const [first, { step }] = [numberNear(wanted, schema), rangeOf(schema)];
    for (let n = 0; n < MAX_ITEMS; n++) yield* [first + n * step, first - n * step].map((v) => numberNear(v, schema));
  }
}

/** The `skip`th of the different values that fit, or the last that did. */
function makeScalar(name: string, schema: JsonObject, context: SampleContext, skip: number): Json {
  const { description, title, default: _, examples, ...rules } = schema;
  const seen = new Set<string>();
  const good: Json[] = [];
  let first: Json | undefined;
  for (const value of scalarsFor(name, schema, context)) {
    first ??= value;
    if (seen.has(stableJson(value))) continue;
    seen.add(stableJson(value));
    const startedAt = performance.now();
    if (fits(value, rules) && good.push(value) > skip) break;
    // A pattern that backtracks takes its whole deadline for each value.
    if (performance.now() - startedAt > 900) context.budget.left = 0;
    if (context.budget.left <= 0) break;
  }
  return good.length ? (good.at(-1) as Json) : (first ?? null);
}

export function makeList(name: string, schema: JsonObject, context: SampleContext, length: number, depth = 0): Json[] {
  return Array.from({ length: Math.min(length, 20 * MAX_ITEMS) }, (_, at) => {
    const item = { allOf: [itemSchema(schema, at) ?? {}, (at === 0 && schema.contains) || {}] };
    return makeValue(name, item, context, depth + 1, schema.uniqueItems ? at : 0);
  });
}

function makeObject(schema: JsonObject, context: SampleContext, depth: number, skip: number): JsonObject {
  const properties = propertiesOf(schema);
  const names = new Set(requiredOf(schema));
  for (const name of Object.keys(properties).filter((each) => properties[each] !== false)) {
    const wanted = context.optional === 'all' || (context.optional === 'some' && context.random(0, 1) === 1);
    const needed = names.size < (numberAt(schema.minProperties) ?? 0);
    const room = names.size < (numberAt(schema.maxProperties) ?? Infinity);
    if (needed || (wanted && room && depth < FULL_DEPTH)) names.add(name);
  }
  const dependent = schema.dependentRequired ?? schema.dependencies;
  for (const name of names) {
    for (const other of listAt(isObject(dependent) ? own(dependent, name) : undefined)) names.add(String(other));
  }
  for (let n = 1; names.size < Math.min(numberAt(schema.minProperties) ?? 0, MAX_ITEMS); n++) names.add(`key${n}`);
  return Object.fromEntries(
    [...names].map((name) => [name, makeValue(name, propertySchema(schema, name), context, depth + 1, skip)]),
  );
}

/** A value that is meant to fit a schema. The caller checks the whole input against the real one. */
export function makeValue(name: string, written: Json | undefined, context: SampleContext, depth = 0, skip = 0): Json {
  if (depth > MAX_DEPTH || context.budget.left-- <= 0) return null;
  const schema = flatten(written, context.root, (count) => (context.shuffle ? context.random(0, count - 1) : 0));
  if (schema.const !== undefined) return schema.const;
  const type = depth === 0 ? 'object' : schema.enum ? 'choice' : typeOf(schema);
  if (type === 'object') return makeObject(schema, context, depth, skip);
  if (type !== 'array') return makeScalar(name, schema, context, skip || (context.shuffle ? context.random(0, 2) : 0));
  const usual = Math.max(depth < FULL_DEPTH ? 1 : 0, listAt(schema.prefixItems).length);
  const length = Math.max(numberAt(schema.minItems) ?? 0, Math.min(usual, numberAt(schema.maxItems) ?? usual));
  return makeList(name, schema, context, length, depth);
}
