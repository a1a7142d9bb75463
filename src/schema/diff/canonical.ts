import { compareText, isObject, type Json, type JsonObject, sortKeys, stableJson } from '../../util/json.ts';

const MAPS_OF_SCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas']);
const UNIONS = new Set(['anyOf', 'oneOf', 'allOf']);
const SETS = new Set(['enum', 'required', 'type']);
const SCHEMAS = new Set([
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames', 'not', 'if', 'then', 'else'],
]);

function sorted(values: Json[]): Json[] {
  return values
    .map((value) => ({ value, text: stableJson(value) }))
    .sort((a, b) =>
      typeof a.value === 'number' && typeof b.value === 'number' ? a.value - b.value : compareText(a.text, b.text),
    )
    .map(({ value }) => value);
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** The same schema with everything in order whose order means nothing: keys, options, required names and branches. */
export function canonicalSchema(root: JsonObject): JsonObject {
  // A $ref that counts branches would point at another one.
  const branchesAreCounted = /"\$ref":"[^"]*\/(any|one|all)Of\//.test(JSON.stringify(root));
  const visit = (schema: Json): Json => {
    if (Array.isArray(schema)) return schema.map(visit);
    if (!isObject(schema)) return schema;
    return mapValues(schema, (value, key) => {
      if (SCHEMAS.has(key)) return visit(value);
      if (MAPS_OF_SCHEMAS.has(key) && isObject(value)) return mapValues(value, visit);
      if (!Array.isArray(value)) return value;
      if (UNIONS.has(key)) return branchesAreCounted ? value.map(visit) : sorted(value.map(visit));
      return SETS.has(key) ? sorted(value) : value;
    });
  };
  return sortKeys(visit(root) as JsonObject);
}
