// What a test expects of a recorded answer. One recording cannot show which values move, so this leans to types.
import { isObject, type Json, own } from '../../core/json.ts';
import { isConstraint } from '../../core/match.ts';
import type { Redactor } from '../../core/redact.ts';
import { isCommon, wordsOf } from '../../routine/draft/values.ts';
import { patternFor } from '../pattern.ts';
import type { Values } from './values.ts';

/** Hashes, UUIDs, long numbers and long fractions. */
const RANDOM = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,}|\d{6,}|\.\d{4,}/i;
const ID_WORD = /^(id|uuid|ref|reference|number|code|key|slug|nonce)$/;

export interface Circumstances {
  redactor: Redactor;
  values: Values;
  /** False checks types alone. */
  pins: boolean;
  /** This step or an earlier one may have changed the site, so the next run starts from other data. */
  changed: boolean;
}

export interface Expected {
  pattern: Json;
  /** The names of the fields that must keep their value, and of those that must only keep their type. */
  pinned: string[];
  loose: string[];
}

/** `samples` are the answers to equal calls, the test's own first. */
export function expectedOf(samples: Json[], { redactor, values, pins, changed }: Circumstances): Expected {
  const [pinned, loose] = [new Set<string>(), new Set<string>()];
  const scalar = (pattern: Json, value: Json, name: string): Json => {
    const isId = ID_WORD.test(wordsOf(name).at(-1) ?? '');
    const known =
      pins && isId && !isCommon(value) && !redactor.isSecretName(name) && values.reference(value, name, true);
    if (known) return known;
    const mayMove = RANDOM.test(String(value)) || (changed && (isId || /\d/.test(String(value))));
    const stays = pins && !isConstraint(pattern) && (values.wasTyped(value) || !mayMove);
    (stays ? pinned : loose).add(name || 'its answer');
    return stays
      ? pattern
      : isConstraint(pattern)
        ? pattern
        : value === null
          ? { $any: true }
          : { $type: typeof value };
  };
  const walk = (pattern: Json, value: Json, name: string): Json => {
    if (typeof value !== 'object' || value === null) return scalar(pattern, value, name);
    if (!isObject(pattern)) return pattern;
    if (Array.isArray(value) && pattern.$some !== undefined)
      return { $some: walk(pattern.$some, value[0] ?? null, name) };
    if (Array.isArray(value) || isConstraint(pattern)) {
      loose.add(name || 'its answer');
      return pattern;
    }
    const fields = Object.entries(pattern).map(([key, inner]) => [
      key,
      walk(inner as Json, own(value, key) ?? null, key),
    ]);
    return Object.fromEntries(fields);
  };
  const pattern = walk(patternFor(samples, redactor), samples[0] ?? null, '');
  return { pattern, pinned: [...pinned], loose: [...loose] };
}
