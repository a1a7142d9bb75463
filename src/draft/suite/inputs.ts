// The inputs that make a test tell: for a read, values at which each filter has an effect; for an action, values
// that are neither defaults nor equal to each other.
import type { Subject } from '../../explore/audit.ts';
import { interleave } from '../../explore/inputs/probes.ts';
import type { RecipeStep } from '../../explore/recipe.ts';
import { flatten, parametersOf, schemaAt, typeOf } from '../../schema/flatten.ts';
import { slotsOf, withValue } from '../../schema/sample/slots.ts';
import { checkAgainstSchema } from '../../schema/validate.ts';
import { requiredOf } from '../../schema/walk.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { groupBy } from '../../util/group.ts';
import { type Json, type JsonObject, sameJson, stableJson } from '../../util/json.ts';
import { maskedContent } from '../content/pattern.ts';
import { ISO_DATE, isIdName, isVolatileText } from '../content/volatile.ts';
import { areRelated, fieldOf, looksPersonal, partsOf } from '../values.ts';
import { aroundThresholds } from './thresholds.ts';

/** What the explorer sends where it knows nothing better. */
const PLAIN_TEXT = 'test';
const MOST = { parameters: 8, tried: 6, kept: 3, filters: 12, parts: 2_000 };

export const isValid = (input: JsonObject, { tool }: RecipeStep): boolean =>
  checkAgainstSchema(input, tool.inputSchema).kind !== 'invalid';
const optionsOf = (schema: JsonObject): Json[] => (Array.isArray(schema.enum) ? schema.enum : []);
const sizeOf = (value: Json): number => JSON.stringify(value).length;

/** The same date, or date and time, some days later. */
const later = (text: string, days: number): string =>
  text.replace(ISO_DATE, (date) => new Date((Date.parse(date) || 0) + days * 86_400_000).toISOString().slice(0, 10));

/** The recipe's input with every optional parameter too. */
export function fullInput({ observations }: Subject, step: RecipeStep): JsonObject {
  const everything = observations.find(({ probe }) => probe.kind === 'everything')?.probe.input;
  return { ...everything, ...step.input };
}

function otherValues(name: string, value: Json, schema: JsonObject, used: ReadonlySet<Json>): Json[] {
  if (optionsOf(schema).length) return optionsOf(schema).toReversed();
  if (typeof value === 'number') return [2, 3, 4, 5, -2].map((more) => value + more);
  if (typeof value === 'boolean') return [schema.default !== true];
  // Capitals, a space and an ampersand show whether a text is encoded and left as it is.
  return typeof value === 'string' && !schema.format && (value === PLAIN_TEXT || used.has(value))
    ? [`Café & ${name}`]
    : [];
}

/** One parameter at a time, with a value that a default or a mixed-up field would not give. */
export function distinctValues(subject: Subject, step: RecipeStep): [string, Json][] {
  let input = fullInput(subject, step);
  const used = new Set<Json>();
  for (const { path, name, value, schema } of slotsOf(input, step.tool.inputSchema)) {
    if (step.bindings.some(({ at }) => sameJson(at, path)) || isIdempotencyKey(name) || isIdName(name)) continue;
    const options = otherValues(name, value, schema, used);
    const isUsable = (option: Json): boolean =>
      (typeof option === 'boolean' || (option !== value && option !== schema.default && !used.has(option))) &&
      isValid(withValue(input, path, option), step);
    const chosen = options.find(isUsable) ?? value;
    used.add(chosen);
    input = withValue(input, path, chosen);
  }
  return Object.entries(input).filter(([name, value]) => !sameJson(value, step.input[name]));
}

/** For each field of an answer that holds texts, a word that only that field has, and that few elements share. */
function searchWords(answer: Json): string[] {
  const texts = partsOf(answer)
    .slice(0, MOST.parts)
    .filter(({ value }) => typeof value === 'string' && value.includes(' '));
  const fields = groupBy(texts, ({ path }) => fieldOf(path)).map(([, parts]) =>
    parts.map(({ value }) => value).join(' '),
  );
  return fields.flatMap((text) => {
    const elsewhere = fields
      .filter((other) => other !== text)
      .join(' ')
      .toLowerCase();
    const words: string[] = text.match(/\p{L}{4,}|\p{Lo}{2,}/gu) ?? [];
    return words.find((word) => !elsewhere.includes(word.toLowerCase())) ?? [];
  });
}

/** Values for one parameter of a read, the likeliest to have an effect first. `answer` is the fullest that was seen. */
function candidatesFor(
  name: string,
  schema: JsonObject,
  usual: Json | undefined,
  answer: Json,
  root: JsonObject,
): Json[] {
  if (optionsOf(schema).length) return optionsOf(schema);
  const type = typeOf(schema);
  if (type === 'boolean') return [true, false];
  if (type === 'array') {
    const item = flatten(schema.items, root);
    return typeOf(item) === 'array' ? [] : candidatesFor(name, item, undefined, answer, root).map((each) => [each]);
  }
  const related = partsOf(answer)
    .slice(0, MOST.parts)
    .filter(({ path }) => areRelated(name, fieldOf(path)));
  const values = [...new Set(related.map(({ value }) => value))];
  if (type === 'number' || type === 'integer') {
    const numbers = values.filter((value) => typeof value === 'number').sort((a, b) => a - b);
    const middle = numbers.slice(numbers.length >> 1).slice(0, 1);
    return [...middle, ...(typeof usual === 'number' && usual > 3 ? [usual + 2] : []), 2, 3];
  }
  if (type !== 'string') return [];
  if (typeof usual === 'string' && usual.match(ISO_DATE)) return [later(usual, 3), later(usual, 9)];
  const texts = values.filter((value) => typeof value === 'string' && value.length <= 60);
  return [...texts.slice(0, 2), ...searchWords(answer).slice(0, 3)];
}

/** New values for parameters. Undefined leaves one out. */
export type Changes = Record<string, Json | undefined>;

export const changed = (input: JsonObject, changes: Changes): JsonObject =>
  Object.fromEntries(Object.entries({ ...input, ...changes }).filter(([, value]) => value !== undefined)) as JsonObject;

/** The parameters that a test may give values of its own. */
export const variedNames = (root: JsonObject, { redactor }: FilterSearch): string[] =>
  parametersOf(root)
    .filter((name) => !isIdName(name) && !isIdempotencyKey(name) && !redactor.isSecretName(name))
    .slice(0, MOST.parameters);

export interface FilterSearch {
  /** The answer to the recipe's input with these changes, or undefined if it is no real answer. */
  ask(changes: Changes): Promise<Json | undefined>;
  ids: ReadonlySet<string>;
  redactor: Redactor;
  isLive: boolean;
}

/** Changes to a read's input, each of which gives another answer than those before it. The widest comes first. */
export async function findFilters(subject: Subject, step: RecipeStep, search: FilterSearch): Promise<JsonObject[]> {
  const { ask, ids, redactor, isLive } = search;
  const root = step.tool.inputSchema;
  const full = fullInput(subject, step);
  const names = variedNames(root, search);
  const isBound = (name: string): boolean =>
    step.bindings.some(({ at, source }) => at[0] === name && source.kind === 'answer');
  const tryChanges = async (changes: JsonObject): Promise<Json | undefined> =>
    isValid({ ...step.input, ...changes }, step) ? ask(changes) : undefined;

  const usual = names.length ? await ask({}) : undefined;
  if (usual === undefined) return [];
  // A filter shows its effect only against an answer that a required search term or date range has not narrowed.
  let [base, widest]: [JsonObject, Json] = [{}, usual];
  for (const name of requiredOf(flatten(root, root)).filter((each) => names.includes(each))) {
    const value = step.input[name];
    if (typeof value !== 'string' || schemaAt(root, [name])?.enum) continue;
    for (const wider of value.match(ISO_DATE) ? [later(value, 6)] : ['e', '']) {
      const answer = await tryChanges({ ...base, [name]: wider });
      if (answer !== undefined && sizeOf(answer) > sizeOf(widest) + 20)
        [base, widest] = [{ ...base, [name]: wider }, answer];
    }
  }

  const lists: JsonObject[][] = [];
  const edges: JsonObject[] = [];
  for (const name of names) {
    const filters: JsonObject[] = [];
    const candidates = candidatesFor(name, schemaAt(root, [name]) ?? {}, base[name] ?? full[name], widest, root).filter(
      (value) =>
        typeof value !== 'string' ||
        schemaAt(root, [name])?.enum ||
        value.match(ISO_DATE) ||
        (!isVolatileText(value, ids) && redactor.text(value) === value && !(isLive && looksPersonal('', value))),
    );
    const seen = new Set([maskedContent(widest, ids)]);
    const distinct = [...new Map(candidates.map((value) => [stableJson(value), value])).values()];
    for (const value of distinct.slice(0, MOST.tried)) {
      const answer =
        seen.size > (isBound(name) ? 2 : MOST.kept) ? undefined : await tryChanges({ ...base, [name]: value });
      if (answer === undefined || seen.has(maskedContent(answer, ids))) continue;
      seen.add(maskedContent(answer, ids));
      filters.push({ ...base, [name]: value });
    }
    lists.push(filters);
    if (isLive || isBound(name)) continue;
    const askFor = (value: number): Promise<Json | undefined> => tryChanges({ ...base, [name]: value });
    const numbers = await aroundThresholds(name, schemaAt(root, [name]) ?? {}, askFor, ids);
    edges.push(...numbers.map((value) => ({ ...base, [name]: value })));
  }
  // The limit must not cut out the last parameters.
  const kept = new Set(interleave(lists).slice(0, MOST.filters));
  const all = [base, ...lists.flat().filter((each) => kept.has(each)), ...edges.slice(0, MOST.filters)];
  return [...new Map(all.map((each) => [stableJson(each), each])).values()].filter((each) => Object.keys(each).length);
}
