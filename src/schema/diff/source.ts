import { createHash } from 'node:crypto';
import { isObject, type Json, type JsonObject, own, stableJson } from '../../util/json.ts';

function step(node: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(node)) return node[Number(key)];
  return isObject(node) ? own(node, key) : undefined;
}

function refsIn(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const inner = Object.values(value).flatMap(refsIn);
  return isObject(value) && typeof value.$ref === 'string' ? [value.$ref, ...inner] : inner;
}

interface Target {
  hash: string;
  refs: string[];
}

/** One side of a comparison: a whole schema, in which `$ref`s are looked up. */
export class Source {
  readonly root: JsonObject;
  /** Draft 7 or older, where `items` may be a list and `prefixItems` means nothing. */
  readonly isOldDialect: boolean;
  /** It uses references that we do not follow, so a change can hide from us. */
  readonly hasHiddenParts: boolean;
  readonly #targets = new Map<string, Target>();

  constructor(root: JsonObject) {
    const text = JSON.stringify(root);
    const { $id, ...inner } = root;
    this.root = root;
    this.isOldDialect = typeof root.$schema === 'string' ? /draft-0[467]/.test(root.$schema) : /"items":\[/.test(text);
    this.hasHiddenParts =
      /"\$(id|dynamicRef|recursiveRef)":"/.test(JSON.stringify(inner)) ||
      refsIn(root).some((ref) => this.resolve(ref) === undefined);
  }

  /** The target of a JSON pointer into this schema. */
  resolve(ref: string): Json | undefined {
    if (ref !== '#' && !ref.startsWith('#/')) return undefined;
    try {
      const keys = decodeURIComponent(ref).split('/').slice(1);
      return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(step, this.root);
    } catch {
      return undefined;
    }
  }

  /** Equal for two parts of schemas only if they, and all that they refer to, are written alike. */
  fingerprint(part: Json): string {
    const reached = new Set(refsIn(part));
    for (const ref of reached) for (const further of this.#target(ref).refs) reached.add(further);
    return JSON.stringify([this.#spelling(part), ...[...reached].sort().map((ref) => [ref, this.#target(ref).hash])]);
  }

  #spelling(part: Json): string {
    const text = stableJson(part);
    const dialectMatters = /"(prefixItems|additionalItems|dependent\w+|unevaluated\w+|m(in|ax)Contains)":/.test(text);
    return dialectMatters ? `${this.isOldDialect}${text}` : text;
  }

  #target(ref: string): Target {
    const known = this.#targets.get(ref);
    if (known) return known;
    const schema = this.resolve(ref) ?? null;
    const target = { hash: createHash('sha256').update(this.#spelling(schema)).digest('base64'), refs: refsIn(schema) };
    this.#targets.set(ref, target);
    return target;
  }
}
