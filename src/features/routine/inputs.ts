import { referencesIn, resolveReferences, resolveText, type Scope } from '../../model/references.ts';
import { schemaAt } from '../../schema/flatten.ts';
import { usageError } from '../../util/errors.ts';
import { type Json, type JsonObject, own, tryParseJson } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { show } from '../../util/text.ts';
import type { InputType, Routine } from './format.ts';

export const TYPE_WORDS: Record<InputType, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  json: 'JSON',
};

/** Undefined if the value is not of that type, nor text that spells one. */
function asType(value: Json, type: InputType): Json | undefined {
  if (type === 'string') return typeof value === 'string' ? value : undefined;
  const read = typeof value === 'string' ? tryParseJson(value) : value;
  if (typeof read === 'number' && !(Math.abs(read) <= Number.MAX_SAFE_INTEGER)) return undefined;
  return type === 'json' || typeof read === type ? read : undefined;
}

/** Every input of the routine, in its type. */
export function readInputs({ inputs }: Routine, given: JsonObject = {}): JsonObject {
  const names = Object.keys(inputs);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const known = names.length ? `It takes: ${names.join(', ')}.` : 'It takes none.';
    throw usageError('invalid_input', `The routine has no input "${unknown}".${didYouMean(unknown, names)} ${known}`);
  }
  const missing = names.filter((name) => own(given, name) === undefined);
  if (missing.length) {
    const flags = missing.map((name) => `--input ${name}=VALUE`).join(' ');
    throw usageError('missing_input', `The routine needs ${missing.join(' and ')}. Give ${flags}.`, { missing });
  }
  return Object.fromEntries(
    Object.entries(inputs).map(([name, type]) => {
      const value = asType(given[name] as Json, type);
      if (value !== undefined) return [name, value];
      throw usageError('invalid_input', `The input ${name} must be ${TYPE_WORDS[type]}, not ${show(given[name], 60)}.`);
    }),
  );
}

/** Fills in a URL. A value stays one segment or one parameter, whatever it holds. */
export function resolveLink(written: string, scope: Scope): string {
  return written.replace(/\$?\$\{[^{}]*\}/g, (part) =>
    referencesIn(part).length ? encodeURIComponent(resolveText(part, scope)) : part.slice(1),
  );
}

/** Fills in a step's input. One tool may give an id as a number and the next take it as text, or the reverse. */
export function resolveInput(written: JsonObject, schema: JsonObject, scope: Scope): JsonObject {
  const entries = Object.entries(resolveReferences(written, scope) as JsonObject).map(([name, value]) => {
    const type = value === written[name] ? undefined : schemaAt(schema, [name])?.type;
    if (type === 'string' && typeof value === 'number') return [name, String(value)];
    const isNumber = (type === 'number' || type === 'integer') && typeof value === 'string';
    return [name, isNumber && String(asType(value, 'number')) === value ? Number(value) : value];
  });
  return Object.fromEntries(entries);
}
