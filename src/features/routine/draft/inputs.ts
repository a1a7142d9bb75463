// The recorded values that become a routine's inputs.

import { referenceName } from '../../../config/steps.ts';
import { areRelated, fieldOf, isCommon, partsOf, takeName, textOf } from '../../../draft/values.ts';
import { usageError } from '../../../util/errors.ts';
import { isObject, type Json, sameJson, tryParseJson } from '../../../util/json.ts';
import { escapeRegex } from '../../../util/regex.ts';
import type { InputType } from '../format.ts';
import type { RecordedCall } from './recording.ts';

const typeOf = (value: Json): InputType => (typeof value === 'object' ? 'json' : (typeof value as InputType));

/** Text with each of some words replaced by a reference, and with nothing else in it that reads as one. */
export function withReferences(text: string, references: ReadonlyMap<string, () => string>): string {
  const words = [...references.keys()].filter((word) => word.length > 2).sort((a, b) => b.length - a.length);
  const found = words.map((word) => `|(?<![\\p{L}\\d$])${escapeRegex(word)}(?![\\p{L}\\d])`).join('');
  return text.replace(new RegExp(`\\$\\{${found}`, 'gu'), (word) => references.get(word)?.() ?? '$${');
}

export class Inputs {
  /** The inputs that have been used. */
  readonly types: Record<string, InputType> = {};
  readonly #values: Map<string, string>;
  /** For each input, the fields of calls that held its value. */
  readonly #fields = new Map<string, string[]>();

  constructor(values: Record<string, string>, calls: RecordedCall[]) {
    this.#values = new Map(Object.entries(values));
    const parts = calls.flatMap(({ call }) => partsOf(call.input).slice(1));
    for (const name of this.#values.keys()) {
      if (!referenceName.safeParse(name).success) {
        throw usageError('usage', `"${name}" cannot name an input. Use one word of letters, digits, - and _.`);
      }
      const fields = parts.filter(({ value }) => this.#is(name, value)).map(({ path }) => fieldOf(path));
      this.#fields.set(name, fields);
    }
  }

  /** The reference for a value of a call's input, if it is a given one. Equal values are told apart by name. */
  inCall(value: Json, field: string): string | undefined {
    const names = [...this.#values.keys()].filter((name) => this.#is(name, value));
    const hasOwnField = (name: string): boolean =>
      this.#fields.get(name)?.some((other) => areRelated(name, other)) ?? false;
    const unmatched = names.filter((name) => !hasOwnField(name));
    const name =
      names.find((each) => each === field) ??
      names.find((each) => areRelated(each, field)) ??
      unmatched[0] ??
      (isCommon(value) ? undefined : names[0]);
    return name && this.#use(name, value);
  }

  /** The reference for a field of a list's element, if it is one that a person picks by. */
  inElement(value: Json, field: string, tellsApart: boolean): string | undefined {
    const name = [...this.#values.keys()].find((each) => {
      const fields = this.#fields.get(each) ?? [];
      const isNamed = [each, ...fields].some((other) => areRelated(other, field));
      return this.#is(each, value) && (isNamed || (!isCommon(value) && (tellsApart || !fields.length)));
    });
    return name && this.#use(name, value);
  }

  /** The given values, to look for inside longer text. */
  inText(): Map<string, () => string> {
    return new Map([...this.#values].map(([name, value]) => [value, () => this.#use(name, value)]));
  }

  /** Makes an input of a value that must not be stored. */
  add(wanted: string, value: Json): string {
    const name = takeName(wanted || 'value', new Set([...this.#values.keys(), 'env']));
    this.#values.set(name, textOf(value));
    this.#fields.set(name, [wanted]);
    return this.#use(name, value);
  }

  values(): string[] {
    return [...this.#values.values()];
  }

  requireAllUsed(): void {
    const unused = [...this.#values.keys()].find((name) => !Object.hasOwn(this.types, name));
    if (unused === undefined) return;
    const advice = 'Give the value exactly as it was in the call.';
    throw usageError('input_not_found', `No recorded call holds the value of --input ${unused}. ${advice}`);
  }

  #is(name: string, value: Json): boolean {
    const given = this.#values.get(name) ?? '';
    return isObject(value) || Array.isArray(value) ? sameJson(value, tryParseJson(given)) : textOf(value) === given;
  }

  #use(name: string, value: Json): string {
    if (!Object.hasOwn(this.types, name)) this.types[name] = typeOf(value);
    return `\${inputs.${name}}`;
  }
}
