import { createHash } from 'node:crypto';
import { isObject, type Json, type JsonObject, stableJson } from '../../util/json.ts';
import { normalize, resolveRef } from '../resolve.ts';

function refsIn(value: Json): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const inner = Object.values(value).flatMap(refsIn);
  return isObject(value) && typeof value.$ref === 'string' ? [value.$ref, ...inner] : inner;
}

interface Target {
  hash: string;
  refs: string[];
}

/** One side of a comparison. */
export class SchemaDocument {
  /** Normalized. */
  readonly root: JsonObject;
  /** A reference leads nowhere or to another document, so a change can go unseen. */
  readonly hasUnresolvedRefs: boolean;
  readonly #written: JsonObject;
  readonly #targets = new Map<string, Target>();

  constructor(written: JsonObject) {
    this.#written = written;
    this.root = normalize(written);
    this.hasUnresolvedRefs = refsIn(this.root).some((ref) => this.resolve(ref) === undefined);
  }

  resolve(ref: string): Json | undefined {
    return resolveRef(ref, this.#written);
  }

  /** Equal for two parts of schemas only if they, and all that they refer to, are written alike. */
  fingerprint(part: Json): string {
    const reached = new Set(refsIn(part));
    for (const ref of reached) for (const further of this.#target(ref).refs) reached.add(further);
    return JSON.stringify([stableJson(part), ...[...reached].sort().map((ref) => [ref, this.#target(ref).hash])]);
  }

  #target(ref: string): Target {
    const known = this.#targets.get(ref);
    if (known) return known;
    const schema = this.resolve(ref) ?? null;
    const target = { hash: createHash('sha256').update(stableJson(schema)).digest('base64'), refs: refsIn(schema) };
    this.#targets.set(ref, target);
    return target;
  }
}
