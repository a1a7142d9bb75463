import type { Path } from '../model/path.ts';
import { isObject, type Json, type JsonObject, own, propertiesOf, sameJson } from '../util/json.ts';
import { normalizePart, resolveRef } from './resolve.ts';
import { listAt } from './walk.ts';

/** Picks one of `count` branches. */
type Choose = (count: number) => number;

/** How many references and branches one schema may open, since they can form a cycle. */
const MAX_PARTS = 64;

function combine(keyword: string, a: Json, b: Json): Json {
  if (typeof a === 'number' && typeof b === 'number' && /^(exclusive)?m(in|ax)/i.test(keyword)) {
    return /min/i.test(keyword) ? Math.max(a, b) : Math.min(a, b);
  }
  if (keyword === 'required') return [...new Set([...listAt(a), ...listAt(b)])];
  if (keyword === 'enum') return listAt(a).filter((one) => listAt(b).some((other) => sameJson(one, other)));
  if (keyword === 'type') return [a, b].includes('integer') ? 'integer' : Array.isArray(a) ? b : a;
  if (!isObject(a) || !isObject(b)) return a;
  if (keyword === 'items') return { allOf: [a, b] };
  if (keyword !== 'properties') return a;
  const both = Object.entries(b).map(([key, child]) => [key, { allOf: [own(a, key) ?? {}, child] }]);
  return { ...a, ...Object.fromEntries(both) };
}

/**
 * One plain schema for a value: references followed, `allOf` merged, and one branch taken of each choice. It is a
 * guide for making values, which are then checked against the real schema.
 */
export function flatten(schema: Json | undefined, root: JsonObject, choose: Choose = () => 0): JsonObject {
  const merged = new Map<string, Json>();
  const parts = [schema];
  for (let at = 0; at < Math.min(parts.length, MAX_PARTS); at++) {
    const part = parts[at];
    if (!isObject(part)) continue;
    const { $ref, $defs, allOf, anyOf, oneOf, ...others } = normalizePart(part, root);
    const { if: condition, then, else: otherwise, ...rest } = others;
    if (typeof $ref === 'string') parts.push(resolveRef($ref, root));
    parts.push(...listAt(allOf));
    for (const branches of [listAt(anyOf), listAt(oneOf)].filter((list) => list.length)) {
      const choices = branches.map((branch) => (isObject(branch) ? branch.const : undefined));
      // Null comes last, as it says the least about a tool.
      const ordered = branches.toSorted((a, b) => Number(isNull(a)) - Number(isNull(b)));
      parts.push(choices.includes(undefined) ? ordered[choose(ordered.length)] : { enum: choices as Json[] });
    }
    if (condition !== undefined) parts.push(...(choose(2) ? [otherwise] : [condition, then]));
    for (const [keyword, value] of Object.entries(rest)) {
      const earlier = merged.get(keyword);
      merged.set(keyword, earlier === undefined ? value : combine(keyword, earlier, value));
    }
  }
  // For a form's time or month field, the browser writes a pattern where the format belongs.
  const format = merged.get('format');
  if (typeof format === 'string' && format.startsWith('^')) {
    merged.delete('format');
    if (!merged.has('pattern')) merged.set('pattern', format);
  }
  return Object.fromEntries(merged);
}

const isNull = (schema: Json): boolean => isObject(schema) && schema.type === 'null';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

/** The type to make for a flat schema, guessed from its other keywords if it names none. */
export function typeOf(schema: JsonObject): string {
  const named = [schema.type].flat().filter((type): type is string => TYPES.includes(type as string));
  if (named.length) return named.find((type) => type !== 'null') ?? 'null';
  if (Object.keys(propertiesOf(schema)).length || Array.isArray(schema.required)) return 'object';
  if (schema.items || schema.prefixItems) return 'array';
  return Object.keys(schema).some((keyword) => /imum$|^multipleOf$/.test(keyword)) ? 'number' : 'string';
}

/** The schema of a list's element at this place. */
export function itemSchema(schema: JsonObject, at: number): Json | undefined {
  return listAt(schema.prefixItems)[at] ?? schema.items;
}

/** The schema of an object's property. */
export function propertySchema(schema: JsonObject, name: string): Json | undefined {
  return own(propertiesOf(schema), name) ?? schema.additionalProperties;
}

/** The flat schema of the value at a path; undefined if the schema declares none there. */
export function schemaAt(root: JsonObject, path: Path): JsonObject | undefined {
  let schema = flatten(root, root);
  for (const key of path) {
    const inner = typeof key === 'number' ? itemSchema(schema, key) : own(propertiesOf(schema), key);
    if (inner === undefined) return undefined;
    schema = flatten(inner, root);
  }
  return schema;
}

/** The names of a tool's parameters. */
export const parametersOf = (root: JsonObject): string[] => Object.keys(propertiesOf(flatten(root, root)));
