import { formatPath, type Path } from '../model/path.ts';
import { isObject, type Json, type JsonObject, nestsDeeperThan } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';

export interface SchemaNode {
  schema: JsonObject;
  /** Where it stands in the whole schema. */
  path: Path;
  /** Set if it is the schema of a property. */
  property?: string;
  /** The keyword that it stands under, and the node that holds it. */
  keyword?: string;
  parent?: SchemaNode;
}

const MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas', 'dependencies'];
const CHILDREN = 'items prefixItems additionalProperties contains allOf anyOf oneOf not if then else'.split(' ');

export const listAt = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const requiredOf = (schema: JsonObject): string[] =>
  listAt(schema.required).filter((name) => typeof name === 'string');
export const numberAt = (value: Json | undefined): number | undefined =>
  typeof value === 'number' ? value : undefined;
export const textAt = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

function* walk(node: SchemaNode): Generator<SchemaNode> {
  yield node;
  for (const [keyword, value] of Object.entries(node.schema)) {
    let children: [Path, Json][] = [];
    if (MAPS.includes(keyword) && isObject(value)) children = Object.entries(value).map(([key, item]) => [[key], item]);
    else if (CHILDREN.includes(keyword)) {
      children = Array.isArray(value) ? value.map((item, at) => [[at], item]) : [[[], value]];
    }
    for (const [keys, schema] of children) {
      const property = keyword === 'properties' ? String(keys[0]) : undefined;
      const path = [...node.path, keyword, ...keys];
      if (isObject(schema)) yield* walk({ schema, path, property, keyword, parent: node });
    }
  }
}

/** A schema and every schema inside it. Values under `default`, `enum` and the like are data, and are left out. */
export function schemaNodes(root: JsonObject): SchemaNode[] {
  return nestsDeeperThan(root, LIMITS.nesting) ? [] : [...walk({ schema: root, path: [] })];
}

/** A node as a person would name it: `address.city`, `tags[]` or `the input`. */
export function nameOf(node: SchemaNode): string {
  if (!node.parent) return 'the input';
  const outer = nameOf(node.parent).replace(/^the input$/, '');
  if (node.property !== undefined) return [outer, formatPath([node.property])].filter(Boolean).join('.');
  if (node.keyword === 'items' || node.keyword === 'prefixItems') return `${outer}[]`;
  return node.keyword === '$defs' || node.keyword === 'definitions' ? formatPath(node.path) : nameOf(node.parent);
}
