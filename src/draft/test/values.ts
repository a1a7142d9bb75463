// Turns recorded values into what a test holds: references where they came from an earlier result, and no secrets.

import { formatPath, type Path } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import { REDACTED, type Redactor } from '../../semantics/redact.ts';
import { isObject, type Json, type JsonObject, own } from '../../util/json.ts';
import { schemaAt } from '../binder.ts';
import { literal } from '../pattern.ts';
import { areRelated, fieldOf, isCommon, looksPersonal, partsOf, takeName } from '../values.ts';

export class Values {
  /** The results that a reference has named, which therefore need an `as`. */
  readonly used: Set<string> = new Set();
  /** The environment variables that hold the secrets. */
  readonly variables: Set<string> = new Set();
  readonly #redactor: Redactor;
  readonly #notes: string[];
  /** Where each value stood in a result, earliest first. A path starts with the result's name. */
  readonly #places = new Map<Json, Path[]>();
  readonly #typed = new Set<Json>();
  /** References to request keys and secrets, by their recorded value. */
  readonly #replaced = new Map<Json, string>();
  readonly #results = new Map<string, string>();
  #keys = 0;

  constructor(redactor: Redactor, notes: string[]) {
    this.#redactor = redactor;
    this.#notes = notes;
  }

  /** What a result only echoes did not come from it. */
  addResult(name: string, result: Json): void {
    this.#results.set(name, JSON.stringify(result));
    for (const { path, value } of partsOf(result, [name])) {
      if (typeof value !== 'string' && typeof value !== 'number') continue;
      // A reference cannot spell a brace or a default.
      if (value === '' || (this.#typed.has(value) && !isCommon(value)) || /[{}]|:-/.test(path.join())) continue;
      if (path.some((key) => this.#redactor.text(`${key}`) !== `${key}`)) continue;
      const places = this.#places.get(value) ?? [];
      this.#places.set(value, places);
      places.push(path);
    }
  }

  /** Whether the test itself sends this value, so that it is the same on every run. */
  wasTyped(value: Json): boolean {
    return this.#typed.has(value) && !isCommon(value);
  }

  /** A reference to where a value came from. With `byName`, only a field whose name is like `field` counts. */
  reference(value: Json, field: string, byName: boolean): string | undefined {
    const replaced = this.#replaced.get(value);
    if (replaced && !isCommon(value)) return replaced;
    const places = this.#places.get(value) ?? [];
    const place = places.find((path) => areRelated(field, fieldOf(path))) ?? (byName ? undefined : places[0]);
    if (!place) return undefined;
    this.used.add(String(place[0]));
    return `\${${formatPath(place)}}`;
  }

  input(tool: Tool, input: JsonObject): JsonObject {
    return this.#bind(tool, input, []) as JsonObject;
  }

  /** What is typed into a field of the page. Undefined stands for a secret. */
  typed(value: string | boolean | undefined, field: string): Json {
    if (value === undefined) return this.#variable(field);
    const found = isCommon(value) ? undefined : this.reference(value, field, false);
    if (!found) this.#typed.add(value);
    return found ?? literal(value);
  }

  /** A URL, with references for the ids in it. */
  link(url: string): string {
    return literal(url).replace(/(?<=[/=])(?<!:\/\/)[\w-]+(?=$|[/?&#])/g, (part) =>
      /\d/.test(part) && !isCommon(part)
        ? (this.reference(part, 'id', false) ?? this.reference(Number(part), 'id', true) ?? part)
        : part,
    );
  }

  #bind(tool: Tool, value: Json, path: Path): Json {
    if (Array.isArray(value)) return value.map((item, at) => this.#bind(tool, item, [...path, at]));
    if (isObject(value)) {
      const entries = Object.entries(value).filter(([key]) => this.#redactor.text(key) === key);
      return Object.fromEntries(entries.map(([key, item]) => [key, this.#bind(tool, item, [...path, key])]));
    }
    if (value === null || typeof value === 'boolean' || value === '') return value;
    const [field, subject] = [fieldOf(path), `${tool.name}'s ${formatPath(path)}`];
    const schema = schemaAt(tool.inputSchema, path) ?? {};
    const isKey = isIdempotencyKey(field) && typeof value === 'string';
    // An option of a list, or a small number, is in many results without having come from one.
    const isId = /id$/i.test(field);
    const byChance = own(schema, 'enum') !== undefined || isCommon(value) || typeof value === 'number';
    const found =
      (isKey ? this.#replaced.get(value) : undefined) ??
      (isCommon(value) && !isId ? undefined : this.reference(value, field, byChance));
    if (found) return found;

    if (isKey && !tool.annotations.readOnly) return this.#key(value, schema, subject);
    const text = String(value);
    if (text.includes(REDACTED) || this.#redactor.isSecretName(field) || this.#redactor.text(text) !== text) {
      const variable = (text === REDACTED ? undefined : this.#replaced.get(value)) ?? this.#variable(field);
      if (text !== REDACTED) this.#replaced.set(value, variable);
      if (typeof value === 'number')
        this.#notes.push(`${subject} is a number, but a variable is text. Correct it by hand.`);
      return variable;
    }
    const [source] = [...this.#results].find(([, result]) => result.includes(text)) ?? [];
    if (source && /\d/.test(text) && !byChance && !this.#typed.has(value)) {
      this.#notes.push(
        `${subject} stood inside a text of ${source}, so it cannot be fetched afresh and stays as it was.`,
      );
    } else if (/^\d{4}-\d\d-\d\d/.test(text)) {
      this.#notes.push(`${subject} is a fixed date, which the site may refuse once it is past.`);
    } else if (looksPersonal(field, value))
      this.#notes.push(`${subject} looks personal, and stands in the file as it was typed.`);
    this.#typed.add(value);
    return literal(value);
  }

  /** `${key}` is a UUID. Further keys of a test add to it. */
  #key(value: string, { maxLength, format, pattern }: JsonObject, subject: string): string {
    const isFirst = this.#keys === 0;
    const fits = Number(maxLength ?? 99) >= (isFirst ? 36 : 40) && (isFirst || !format) && pattern === undefined;
    const reference = !fits ? literal(value) : ++this.#keys === 1 ? '${key}' : `\${key}-${this.#keys}`;
    this.#replaced.set(value, reference);
    this.#notes.push(
      fits
        ? `${subject} was taken for a request key, so each run makes a new one.`
        : `${subject} looks like a request key, but its schema takes none that a test can make. Each run sends the same.`,
    );
    return reference;
  }

  #variable(field: string): string {
    const words = field
      .replace(/([a-z\d])([A-Z])/g, '$1_$2')
      .toUpperCase()
      .match(/[A-Z\d]+/g) ?? ['SECRET'];
    // The prefix keeps a page from choosing which of the user's own variables the test sends it.
    return `\${env.${takeName(['WEBMCP_TEST', ...words].join('_'), this.variables)}}`;
  }
}
