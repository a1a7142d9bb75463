import { compareText, type Json, type JsonObject, sortKeys, stableJson } from '../../util/json.ts';
import { mapSubschemas } from '../subschemas.ts';

const UNIONS = ['anyOf', 'oneOf', 'allOf'];
const SETS = ['enum', 'required', 'type'];

function sorted(values: Json[]): Json[] {
  return values
    .map((value) => ({ value, text: stableJson(value) }))
    .sort((a, b) =>
      typeof a.value === 'number' && typeof b.value === 'number' ? a.value - b.value : compareText(a.text, b.text),
    )
    .map(({ value }) => value);
}

/** The same schema with everything in order whose order means nothing: keys, options, required names and branches. */
export function canonicalSchema(root: JsonObject): JsonObject {
  // A $ref that counts branches would point at another one.
  const branchesAreCounted = /"\$ref":"[^"]*\/(any|one|all)Of\//.test(JSON.stringify(root));
  const visit = (written: JsonObject): JsonObject => {
    const schema = mapSubschemas(written, visit);
    for (const keyword of branchesAreCounted ? SETS : [...SETS, ...UNIONS]) {
      if (Array.isArray(schema[keyword])) schema[keyword] = sorted(schema[keyword]);
    }
    return schema;
  };
  return sortKeys(visit(root));
}
