// Patterns that no valid value can match. A trial that fails on one says nothing about the model.
import { isConstraint, matches } from '../../../model/match.ts';
import { formatPath, type Path } from '../../../model/path.ts';
import { referencesIn } from '../../../model/references.ts';
import { flatten } from '../../../schema/flatten.ts';
import { inlineRef } from '../../../schema/resolve.ts';
import { listAt } from '../../../schema/walk.ts';
import { isObject, type Json, type JsonObject, own, propertiesOf } from '../../../util/json.ts';
import { didYouMean } from '../../../util/suggest.ts';
import { listOf, show } from '../../../util/text.ts';

export interface ImpossiblePattern {
  /** Where in the pattern. */
  path: Path;
  message: string;
}

const OPERAND_TYPES: Record<string, string[]> = {
  $contains: ['string'],
  $pattern: ['string'],
  $gt: ['number'],
  $gte: ['number'],
  $lt: ['number'],
  $lte: ['number'],
  $some: ['array'],
  $every: ['array'],
  $length: ['string', 'array'],
};
const NOUNS: Record<string, string> = { string: 'text', array: 'a list', object: 'an object', null: 'null' };

const typeName = (type: Json): string => (type === 'integer' ? 'number' : String(type));
const typeOfValue = (value: Json): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

/** The schema's branches, each flat. Undefined where they nest, which is left undecided. */
function branchesOf(schema: Json | undefined, root: JsonObject): JsonObject[] | undefined {
  if (!isObject(schema)) return undefined;
  const { anyOf, oneOf } = inlineRef(schema, root);
  let nested = false;
  const branches = Array.from({ length: listAt(anyOf ?? oneOf).length || 1 }, (_, at) => {
    let choices = (anyOf ?? oneOf) ? 0 : 1;
    return flatten(schema, root, (count) => {
      nested ||= choices++ > 0;
      return at % count;
    });
  });
  return nested ? undefined : branches;
}

function operatorProblem(pattern: JsonObject, types: string[]): [operator: string, advice: string] | undefined {
  for (const [operator, operand] of Object.entries(pattern)) {
    const needed = operator === '$type' ? [typeName(operand)] : own(OPERAND_TYPES, operator);
    if (!needed || listAt(needed).some((type) => types.includes(String(type)))) continue;
    const example = show({ $some: operator === '$contains' ? operand : { [operator]: operand } });
    return [operator, types.includes('array') ? `To match an element, write ${example}.` : 'Change the pattern.'];
  }
  return undefined;
}

/**
 * The first part of a pattern that contradicts the schema. With `operatorsOnly`, plain values are left alone: on a
 * live page they may be right and the schema wrong.
 */
export function impossiblePattern(
  pattern: Json,
  root: JsonObject,
  subject: string,
  { operatorsOnly = false } = {},
): ImpossiblePattern | undefined {
  const visit = (part: Json, schema: Json | undefined, path: Path): ImpossiblePattern | undefined => {
    const branches = branchesOf(schema, root);
    if (!branches?.every(({ type }) => type)) return undefined;
    const types = [...new Set(branches.flatMap(({ type }) => [type as Json].flat().map(typeName)))];
    const name = path.length ? `${formatPath(path)} of ${subject}` : subject;
    const isOfType = `${name} is ${types.map((type) => NOUNS[type] ?? `a ${type}`).join(' or ')}`;
    const never = (why: string, at: Path = path): ImpossiblePattern => ({
      path: at,
      message: `This can never match: ${why}`,
    });

    if (isConstraint(part)) {
      const [operator, advice] = operatorProblem(part, types) ?? [];
      return operator
        ? never(`${isOfType}, which ${operator} does not fit. ${advice}`, [...path, operator])
        : undefined;
    }
    const [only, ...others] = branches.filter(({ type }) => type !== 'null');
    const isLiteral = !operatorsOnly && !(typeof part === 'string' && referencesIn(part).length);
    if (isLiteral && !types.includes(typeOfValue(part))) return never(`${isOfType}, not ${show(part, 60)}.`);
    if (!only || others.length || part === null) return undefined;
    if (typeof part !== 'object') {
      const choices = listAt(only.enum);
      if (!isLiteral || !choices.length || choices.some((choice) => matches(choice, part))) return undefined;
      return never(`${name} is one of ${listOf(choices.map((choice) => show(choice)))}, not ${show(part, 60)}.`);
    }
    if (Array.isArray(part)) {
      return only.prefixItems
        ? undefined
        : part.map((item, at) => visit(item, only.items, [...path, at])).find(Boolean);
    }
    const properties = propertiesOf(only);
    for (const [key, item] of Object.entries<Json>(part)) {
      if (matches(undefined, item)) continue;
      const isClosed = only.additionalProperties === false && !only.patternProperties;
      if (!operatorsOnly && isClosed && !Object.hasOwn(properties, key)) {
        return never(`${name} has no property "${key}".${didYouMean(key, Object.keys(properties))}`, [...path, key]);
      }
      const found = visit(item, own(properties, key), [...path, key]);
      if (found) return found;
    }
    return undefined;
  };
  return visit(pattern, root, []);
}
