import { formatPath } from '../model/path.ts';
import type { Json, JsonObject } from '../util/json.ts';
import type { SchemaNode } from './subschemas.ts';

export { schemaNodes } from './resolve.ts';
export type { SchemaNode };

export const listAt = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const requiredOf = (schema: JsonObject): string[] =>
  listAt(schema.required).filter((name) => typeof name === 'string');
export const numberAt = (value: Json | undefined): number | undefined =>
  typeof value === 'number' ? value : undefined;
export const textAt = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

/** A node as a person would name it: `address.city`, `tags[]` or `the input`. */
export function nameOf(node: SchemaNode): string {
  if (!node.parent) return 'the input';
  const outer = nameOf(node.parent).replace(/^the input$/, '');
  if (node.property !== undefined) return [outer, formatPath([node.property])].filter(Boolean).join('.');
  if (node.keyword === 'items' || node.keyword === 'prefixItems') return `${outer}[]`;
  return node.keyword === '$defs' || node.keyword === 'definitions' ? formatPath(node.path) : nameOf(node.parent);
}
