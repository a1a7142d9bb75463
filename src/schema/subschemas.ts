// The keywords of JSON Schema that hold other schemas, in any draft.
import type { Path } from '../model/path.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';

const BY_NAME = /^(properties|patternProperties|\$defs|definitions|dependentSchemas|dependencies)$/;
const DIRECT =
  /^(items|prefixItems|(additional|unevaluated)(Items|Properties)|contains|propertyNames|(all|any|one)Of|not|if|then|else)$/;

/** A copy with each direct subschema replaced. Values under `default`, `enum` and the like are data, and stay. */
export function mapSubschemas(schema: JsonObject, change: (subschema: JsonObject, path: Path) => Json): JsonObject {
  const visit = (value: Json, ...path: Path): Json => (isObject(value) ? change(value, path) : value);
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (BY_NAME.test(keyword) && isObject(value)) {
      const named = Object.entries(value).map(([name, child]) => [name, visit(child, keyword, name)]);
      return [keyword, Object.fromEntries(named)];
    }
    if (!DIRECT.test(keyword)) return [keyword, value];
    return [
      keyword,
      Array.isArray(value) ? value.map((child, at) => visit(child, keyword, at)) : visit(value, keyword),
    ];
  });
  return Object.fromEntries(entries);
}

export interface SchemaNode {
  schema: JsonObject;
  /** Its place in the whole schema. */
  path: Path;
  /** Set if it is the schema of a property. */
  property?: string;
  /** The keyword that holds it, and that keyword's node. */
  keyword?: string;
  parent?: SchemaNode;
}

/** A node and every node inside it, outer ones first. References are not followed. */
export function nodesUnder(node: SchemaNode, nodes: SchemaNode[] = []): SchemaNode[] {
  nodes.push(node);
  mapSubschemas(node.schema, (schema, path) => {
    const keyword = String(path[0]);
    const property = keyword === 'properties' ? String(path[1]) : undefined;
    nodesUnder({ schema, path: [...node.path, ...path], property, keyword, parent: node }, nodes);
    return schema;
  });
  return nodes;
}
