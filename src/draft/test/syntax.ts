// How a suite writes references, idempotency keys and secrets.
import type { Json, JsonObject } from '../../util/json.ts';
import type { Argument, Syntax } from '../binder.ts';
import { referenceAt } from '../syntax.ts';
import { areRelated, fieldOf, isCommon, type Part, takeName } from '../values.ts';

export class TestSyntax implements Syntax {
  /** The environment variables that hold the secrets. */
  readonly variables: Set<string> = new Set();
  readonly #notes: string[];
  #keys = 0;

  constructor(notes: string[]) {
    this.#notes = notes;
  }

  reference({ value, field, inUrl }: Argument, sources: Part[]): string | undefined {
    // A suite does not encode what it puts into a URL.
    if (typeof value === 'object' || (inUrl && !/^[\w-]+$/.test(String(value)))) return undefined;
    if (isCommon(value) && (inUrl || value === '' || !/id$/i.test(field))) return undefined;
    // Nor does it convert types. And equal numbers are often chance, so they need related names.
    const usable = sources.filter((source) => inUrl || source.value === value);
    const source =
      usable.find(({ path }) => areRelated(field, fieldOf(path))) ??
      usable.find((each) => typeof each.value === 'string');
    return source && referenceAt(source.path);
  }

  /** `${key}` is a UUID. Further keys of a test get a suffix. */
  key({ value, label }: Argument, { maxLength, format, pattern }: JsonObject): string | undefined {
    const isFirst = this.#keys === 0;
    const fits = Number(maxLength ?? 99) >= (isFirst ? 36 : 40) && (isFirst || !format) && pattern === undefined;
    if (fits && typeof value !== 'number') return ++this.#keys === 1 ? '${key}' : `\${key}-${this.#keys}`;
    this.#notes.push(`${label} looks like an idempotency key, but its schema takes no UUID. Each run sends the same.`);
    return undefined;
  }

  secret({ value, field, label }: Argument): Json {
    if (typeof value === 'number')
      this.#notes.push(`${label} is a number, but a variable is text. Correct it by hand.`);
    const words = field
      .replace(/([a-z\d])([A-Z])/g, '$1_$2')
      .toUpperCase()
      .match(/[A-Z\d]+/g) ?? ['SECRET'];
    // The prefix keeps a page from choosing which of the user's own variables the test sends it.
    return `\${env.${takeName(['WEBMCP_TEST', ...words].join('_'), this.variables)}}`;
  }
}
