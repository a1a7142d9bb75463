// A schema with $ref, allOf and unions multiplied out into shapes: a value fits the schema if it fits one shape.
import { isObject, type Json, type JsonObject, type JsonType, jsonType, own, stableJson } from '../../util/json.ts';
import { compilePattern, testRegex } from '../../util/regex.ts';
import type { SchemaDocument } from './document.ts';

const TYPES = ['null', 'boolean', 'number', 'string', 'array', 'object'] as const;

export interface Shape {
  document: SchemaDocument;
  type: JsonType;
  /** Schemas that all hold. Their $ref, allOf and unions are already accounted for. */
  parts: JsonObject[];
  /** The only values that it takes, by their stable JSON, if `enum`, `const` or the type limits them. */
  values?: Map<string, Json>;
}

/** Stands in `parts` for a `oneOf` whose branches may overlap, which then says more than `anyOf` would. */
export const EXCLUSIVE = 'oneOf with overlapping branches';

const MAX_BRANCHES = 5_000;
const MAX_DEPTH = 60;

export class TooComplex extends Error {}

/** The values of one keyword in all parts. */
export function keyword({ parts }: Pick<Shape, 'parts'>, name: string): Json[] {
  return parts.map((part) => own(part, name)).filter((value) => value !== undefined);
}

function allows({ type: written }: JsonObject, type: JsonType): boolean {
  if (written === undefined) return true;
  return [written].flat().some((name) => name === type || (name === 'integer' && type === 'number'));
}

function combine(all: JsonObject[][][]): JsonObject[][] {
  return all.reduce(
    (combined, next) => {
      if (combined.length * next.length > MAX_BRANCHES) throw new TooComplex();
      return combined.flatMap((left) => next.map((right) => [...left, ...right]));
    },
    [[]],
  );
}

function branchesOf(schema: Json, document: SchemaDocument, depth: number): JsonObject[][] {
  if (!isObject(schema)) return schema === false ? [] : [[]];
  if (depth > MAX_DEPTH) throw new TooComplex();
  const inner = (each: Json): JsonObject[][] => branchesOf(each, document, depth + 1);
  const { $ref, allOf, anyOf, oneOf } = schema;
  const all = [[[schema]]];
  if (typeof $ref === 'string') all.push(inner(document.resolve($ref) ?? true));
  if (Array.isArray(allOf)) all.push(...allOf.map(inner));
  if (Array.isArray(anyOf)) all.push(anyOf.flatMap(inner));
  if (Array.isArray(oneOf)) {
    const choices = oneOf.map(inner);
    const shapes = choices.map((choice) => choice.flatMap((parts) => split([schema, ...parts], document)));
    const isApart = (one: Shape[], other: Shape[]): boolean =>
      one.every((a) => other.every((b) => areDisjoint(a, b, depth + 10)));
    const overlap = depth > 25 || shapes.some((one, at) => shapes.slice(at + 1).some((other) => !isApart(one, other)));
    all.push(choices.flat(), overlap ? [[{ [EXCLUSIVE]: oneOf }]] : [[]]);
  }
  return combine(all);
}

function split(parts: JsonObject[], document: SchemaDocument): Shape[] {
  const lists = [...keyword({ parts }, 'const').map((only) => [only]), ...keyword({ parts }, 'enum')];
  const [first, ...more] = lists.filter((list) => Array.isArray(list));
  const others = more.map((list) => new Set(list.map(stableJson)));
  const options = first?.filter((value) => others.every((other) => other.has(stableJson(value))));
  return TYPES.filter((type) => parts.every((part) => allows(part, type))).flatMap((type): Shape[] => {
    const all = type === 'null' ? [null] : type === 'boolean' ? [false, true] : undefined;
    const values = options?.filter((value) => jsonType(value) === type) ?? all;
    if (!values) return [{ document, type, parts }];
    const keyed = new Map(values.map((value) => [stableJson(value), value]));
    return values.length ? [{ document, type, parts, values: keyed }] : [];
  });
}

/** The shapes of the values that fit all of `schemas`. Throws TooComplex. */
export function shapesOf(schemas: Json[], document: SchemaDocument, depth = 0): Shape[] {
  const branches = combine(schemas.map((schema) => branchesOf(schema, document, depth)));
  return branches.flatMap((parts) => split(parts, document));
}

export function requiredOf(shape: Shape): Set<string> {
  return new Set(keyword(shape, 'required').flatMap((names) => (Array.isArray(names) ? names.map(String) : [])));
}

export function declaredOf(shape: Shape): Set<string> {
  const listed = keyword(shape, 'properties').filter(isObject).flatMap(Object.keys);
  return new Set([...listed, ...requiredOf(shape)]);
}

function fitsPattern(pattern: string, name: string): boolean {
  try {
    return testRegex(compilePattern(`(?u)${pattern}`), name);
  } catch {
    throw new TooComplex();
  }
}

/** The schemas that hold for one field of an object. */
export function fieldOf({ parts }: Shape, name: string): Json[] {
  return parts.flatMap(({ properties, patternProperties, additionalProperties }) => {
    const named = isObject(properties) ? own(properties, name) : undefined;
    const patterns = Object.entries(isObject(patternProperties) ? patternProperties : {});
    const found = patterns.filter(([pattern]) => fitsPattern(pattern, name)).map(([, schema]) => schema);
    if (named !== undefined) found.push(named);
    return found.length || additionalProperties === undefined ? found : [additionalProperties];
  });
}

/** True only if no value can fit both: by type, by options, or by a field that tells two objects apart. */
export function areDisjoint(a: Shape, b: Shape, depth = 0): boolean {
  if (a.type !== b.type) return true;
  if (a.values && b.values) return ![...a.values.keys()].some((key) => b.values?.has(key));
  if (a.type !== 'object' || depth > 20) return false;
  return [...new Set([...requiredOf(a), ...requiredOf(b)])].some((name) => {
    const [left = [], right = []] = [a, b].map((shape) => shapesOf(fieldOf(shape, name), shape.document, depth + 10));
    return left.every((one) => right.every((other) => areDisjoint(one, other, depth + 10)));
  });
}
