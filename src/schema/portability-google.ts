// Gemini takes a schema in one of two fields: `parameters`, a small subset of OpenAPI, or `parametersJsonSchema`.
import type { Path } from '../model/path.ts';
import { isObject, type Json, type JsonObject, own, propertiesOf } from '../util/json.ts';
import { mapSubschemas, nodesUnder } from './subschemas.ts';
import { listAt, requiredOf } from './walk.ts';

const NEEDS_JSON_SCHEMA = ['$ref', 'allOf', 'oneOf', 'prefixItems', 'patternProperties'];
const PARAMETER_NAME = /^[A-Za-z_]\w{0,63}$/;
const isNull = (schema: Json): boolean => isObject(schema) && schema.type === 'null';

/** Whether `parameters` can express the schema: one type for every value, no maps, tuples, unions or references. */
export function fitsOpenApiSubset(schema: Json | undefined, isRoot = true): boolean {
  if (!isObject(schema) || NEEDS_JSON_SCHEMA.some((keyword) => keyword in schema)) return false;
  if (schema.anyOf) {
    const [only, ...others] = listAt(schema.anyOf).filter((branch) => !isNull(branch));
    return listAt(schema.anyOf).some(isNull) && !others.length && !schema.type && fitsOpenApiSubset(only, false);
  }
  const [type, ...others] = [schema.type].flat().filter((each) => each !== 'null');
  if (!type || others.length) return false;
  if (type === 'array') return fitsOpenApiSubset(schema.items, false);
  if (type !== 'object') return !schema.items && !schema.properties && !schema.required;
  const properties = propertiesOf(schema);
  const names = Object.keys(properties);
  return (
    !isObject(schema.additionalProperties) &&
    (isRoot ? names.every((name) => PARAMETER_NAME.test(name)) : names.length > 0) &&
    Object.values(properties).every((property) => fitsOpenApiSubset(property, false))
  );
}

/** Whether a value can end at this subschema: it is an optional property, or the items of a list that may be empty. */
function canEndAt(parent: JsonObject, [keyword, name]: Path): boolean {
  if (keyword === 'properties') return !requiredOf(parent).includes(String(name));
  return keyword === 'items' && parent.type === 'array' && !parent.minItems;
}

/** Gemini refuses a reference cycle that passes no such place. Each is cut where it closes. */
export function cutRequiredCycles(root: JsonObject, onCut: (path: Path) => void): JsonObject {
  if (!isObject(root.$defs) || !nodesUnder({ schema: root, path: [] }).some(({ schema }) => schema.$ref)) return root;
  const written = root.$defs;
  const done = new Map<string, Json>();
  const open = new Set<string>();
  const visit = (schema: JsonObject, path: Path): JsonObject => {
    const name = typeof schema.$ref === 'string' ? schema.$ref.replace('#/$defs/', '') : undefined;
    if (name !== undefined && open.has(name)) {
      onCut(path);
      return { description: schema.description ?? 'A nested value of the same shape' };
    }
    if (name !== undefined) enter(name);
    return mapSubschemas(schema, (child, at) => (canEndAt(schema, at) ? child : visit(child, [...path, ...at])));
  };
  const enter = (name: string): void => {
    const definition = own(written, name);
    if (done.has(name) || !isObject(definition)) return;
    open.add(name);
    done.set(name, visit(definition, ['$defs', name]));
    open.delete(name);
  };
  for (const name of Object.keys(written)) enter(name);
  return { ...root, $defs: { ...written, ...Object.fromEntries(done) } };
}
