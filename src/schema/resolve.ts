// The one place that knows how a `$ref` finds its target. Everything else reads the normalized schema.

import { type Path, valueAt } from '../model/path.ts';
import { isObject, type Json, type JsonObject, nestsDeeperThan, own } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { decodeComponent } from '../util/text.ts';
import { toDraft2020 } from './dialects.ts';
import { mapSubschemas, nodesUnder, type SchemaNode } from './subschemas.ts';

/** The base URI of a schema without an `$id`. Nothing is ever fetched. */
const DEFAULT_BASE = 'https://schema.invalid/tool';
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
/** Of no use once references are resolved. Ajv would answer with a promise for `$async`, which reads as "valid". */
const DROPPED = /^(\$(schema|id|anchor|dynamicAnchor|recursiveAnchor|async|defs)|id|definitions|components)$/;

/** A reference as the URI of a schema resource and a decoded fragment. */
function split(reference: string, base: string): [resource: string, fragment: string] {
  const [, address = '', fragment = ''] = /^([^#]*)#?(.*)$/s.exec(reference) ?? [];
  const resource = address && URL.canParse(address, base) ? new URL(address, base).href : address || base;
  return [resource, decodeComponent(fragment)];
}

/** The path of a JSON pointer. Digits count as an index only in a list. */
export function pointerPath(pointer: string, root: Json): Path {
  const path: Path = [];
  for (const key of pointer.split('/').slice(1)) {
    const isIndex = /^\d+$/.test(key) && Array.isArray(valueAt(root, path));
    path.push(isIndex ? Number(key) : key.replaceAll('~1', '/').replaceAll('~0', '~'));
  }
  return path;
}

class Resolver {
  /** As written, including those that only a reference leads to, such as `#/components/schemas/Pet`. */
  readonly nodes: SchemaNode[] = [];
  /** The normalized form of each of them. */
  readonly normalized = new Map<Json | undefined, JsonObject>();
  readonly #root: JsonObject;
  readonly #bases = new Map<JsonObject | undefined, string>();
  /** Resources and anchors, by `URI#anchor`. */
  readonly #identified = new Map<string, SchemaNode>();
  readonly #references = new Map<JsonObject, { keyword: string; path?: Path }>();
  /** The names in the new `$defs`, by target. */
  readonly #names = new Map<Json, string>();
  readonly #taken = new Set<string>();

  constructor(root: JsonObject) {
    this.#root = root;
    this.#index({ schema: root, path: [] });
    for (const { schema } of this.nodes) this.#follow(schema);
    const normalized = this.#normalize(root);
    const $defs: [string, Json][] = [];
    for (const [target, name] of this.#names) $defs.push([name, isObject(target) ? this.#normalize(target) : target]);
    if ($defs.length) this.normalized.set(root, { ...normalized, $defs: Object.fromEntries($defs) });
  }

  #index(top: SchemaNode): void {
    const isDraft4 = typeof this.#root.$schema === 'string' && this.#root.$schema.includes('draft-04');
    for (const node of nodesUnder(top)) {
      const { $id, id, $anchor, $dynamicAnchor } = node.schema;
      const written = $id ?? (isDraft4 ? id : undefined);
      const outer = this.#bases.get(node.parent?.schema) ?? DEFAULT_BASE;
      const [base, fragment] = split(typeof written === 'string' ? written : '', outer);
      // The first node with a base URI is that resource. Generators repeat an `$id` with each inline copy.
      for (const anchor of ['', fragment, $anchor, $dynamicAnchor].filter((each) => typeof each === 'string')) {
        if (!this.#identified.has(`${base}#${anchor}`)) this.#identified.set(`${base}#${anchor}`, node);
      }
      this.#bases.set(node.schema, base);
      this.nodes.push(node);
    }
  }

  #follow(schema: JsonObject): void {
    const keyword = REFERENCES.find((each) => typeof schema[each] === 'string');
    if (!keyword) return;
    const reference = String(schema[keyword]);
    const find = (from: JsonObject): Path | undefined => this.#find(reference, this.#bases.get(from) ?? DEFAULT_BASE);
    // Some generators write a pointer from the root although a nested `$id` has changed the base.
    const nearest = find(schema) ?? find(this.#root);
    const path = nearest && keyword !== '$ref' ? this.#dynamicTarget(keyword, reference, nearest) : nearest;
    this.#references.set(schema, { keyword, path });
    // No target may get the name that a dangling reference uses.
    if (!path) return void this.#taken.add(reference.replace('#/$defs/', ''));
    const target = valueAt(this.#root, path);
    if (isObject(target) && !this.#bases.has(target)) {
      this.#index({ schema: target, path, keyword: '$defs', parent: this.nodes[0] });
    }
  }

  /** The outermost anchor wins. Undefined if that depends on the way to the reference. */
  #dynamicTarget(keyword: string, reference: string, nearest: Path): Path | undefined {
    const [anchor, name] =
      keyword === '$dynamicRef' ? ['$dynamicAnchor', reference.split('#')[1] ?? ''] : ['$recursiveAnchor', true];
    if (valueAt(this.#root, [...nearest, anchor]) !== name) return nearest;
    const rivals = this.nodes.filter(({ schema }) => schema[anchor] === name);
    const outermost = rivals.find(({ schema }) => this.#bases.get(schema) === this.#bases.get(this.#root));
    return outermost?.path ?? (rivals.length === 1 ? nearest : undefined);
  }

  #find(reference: string, base: string): Path | undefined {
    const [resource, fragment] = split(reference, base);
    if (!fragment.startsWith('/')) return this.#identified.get(`${resource}#${fragment}`)?.path;
    const node = this.#identified.get(`${resource}#`);
    const path = node && [...node.path, ...pointerPath(fragment, node.schema)];
    const target = path && valueAt(this.#root, path);
    return isObject(target) || typeof target === 'boolean' ? path : undefined;
  }

  #nameOf(path: Path): string {
    const target = valueAt(this.#root, path) as Json;
    const word = String(path.at(-1) ?? 'root').replace(/[^A-Za-z\d]+/g, '_') || '_';
    let name = this.#names.get(target) ?? word;
    for (let count = 2; !this.#names.has(target) && this.#taken.has(name); count++) name = `${word}_${count}`;
    this.#names.set(target, name);
    this.#taken.add(name);
    return name;
  }

  #normalize(written: JsonObject): JsonObject {
    const known = this.normalized.get(written);
    if (known) return known;
    const { keyword, path } = this.#references.get(written) ?? {};
    const kept = Object.entries(mapSubschemas(written, (child) => this.#normalize(child))).filter(
      ([key]) => key !== keyword && !DROPPED.test(key),
    );
    if (path) kept.push(['$ref', `#/$defs/${this.#nameOf(path)}`]);
    else if (keyword) kept.push(['$ref', `${keyword === '$ref' ? '' : 'dynamic:'}${written[keyword]}`]);
    const normalized = toDraft2020(Object.fromEntries(kept));
    this.normalized.set(written, normalized);
    return normalized;
  }
}

const resolvers = new WeakMap<JsonObject, Resolver | undefined>();

function resolverOf(root: JsonObject): Resolver | undefined {
  if (!resolvers.has(root)) resolvers.set(root, nestsDeeperThan(root, LIMITS.nesting) ? undefined : new Resolver(root));
  return resolvers.get(root);
}

/**
 * The same schema in draft 2020-12, with every local reference rewritten to `#/$defs/NAME`. A reference that leads
 * nowhere, or to another document, stays as written. The result is shared: do not change it.
 */
export const normalize = (root: JsonObject): JsonObject => normalizePart(root, root);

/** The normalized form of a schema inside `root`. Any other schema is returned as it is. */
export function normalizePart(part: JsonObject, root: JsonObject): JsonObject {
  return resolverOf(root)?.normalized.get(part) ?? part;
}

/** The target of a `$ref` of the normalized `root`. */
export function resolveRef(reference: string, root: JsonObject): Json | undefined {
  const { $defs } = normalize(root);
  return isObject($defs) && reference.startsWith('#/$defs/') ? own($defs, reference.slice(8)) : undefined;
}

/** A part of `root` merged with what it refers to, for display: its own keywords win. */
export function inlineRef(part: JsonObject, root: JsonObject, hops = 0): JsonObject {
  const { $ref, ...rest } = normalizePart(part, root);
  const target = typeof $ref === 'string' && hops < 10 ? resolveRef($ref, root) : undefined;
  return isObject(target) ? { ...inlineRef(target, root, hops + 1), ...rest } : normalizePart(part, root);
}

/** A part of `root` as a schema of its own, whose references still resolve. */
export function standalone(part: JsonObject, root: JsonObject): JsonObject {
  const [schema, { $defs }] = [normalizePart(part, root), normalize(root)];
  return $defs && JSON.stringify(schema).includes('"$ref":') ? { ...schema, $defs } : schema;
}

/** A schema and every schema that it holds or refers to, as written. Empty if it nests too deeply. */
export const schemaNodes = (root: JsonObject): SchemaNode[] => resolverOf(root)?.nodes ?? [];
