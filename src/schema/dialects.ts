import type { JsonObject } from '../util/json.ts';

/** Keywords that can reject null whatever `type` says. */
const REJECTS_NULL = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'enum', 'const'];
const ANNOTATION = /^(title|description|default|examples)$/;

/** One schema's own keywords from draft 4, draft 7 or OpenAPI 3.0, as draft 2020-12 writes them. */
export function toDraft2020({ nullable, ...schema }: JsonObject): JsonObject {
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[exclusive] === true && schema[bound] !== undefined) {
      schema[exclusive] = schema[bound];
      delete schema[bound];
    } else if (typeof schema[exclusive] === 'boolean') delete schema[exclusive];
  }
  if (Array.isArray(schema.items)) {
    // An empty `prefixItems` is invalid.
    if (schema.items.length) schema.prefixItems = schema.items;
    if (schema.additionalItems === undefined) delete schema.items;
    else schema.items = schema.additionalItems;
  }
  delete schema.additionalItems;
  if (nullable !== true) return schema;
  if (!REJECTS_NULL.some((keyword) => keyword in schema)) {
    return schema.type === undefined ? schema : { ...schema, type: [...new Set([schema.type, 'null'].flat())] };
  }
  const entries = Object.entries(schema);
  const rules = Object.fromEntries(entries.filter(([keyword]) => !ANNOTATION.test(keyword)));
  return {
    ...Object.fromEntries(entries.filter(([keyword]) => ANNOTATION.test(keyword))),
    anyOf: [rules, { type: 'null' }],
  };
}
