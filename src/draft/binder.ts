// Decides what each recorded value was: an input, part of an earlier result, an idempotency key, a secret or a literal.
import { formatPath, type Path } from '../model/path.ts';
import type { Tool } from '../model/records.ts';
import { schemaAt } from '../schema/flatten.ts';
import { isIdempotencyKey } from '../semantics/idempotency-keys.ts';
import { REDACTED, type Redactor } from '../semantics/redact.ts';
import { looksLikeId } from '../semantics/request-fingerprint.ts';
import { usageError } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, sameJson, stableJson } from '../util/json.ts';
import { decodeComponent } from '../util/text.ts';
import { literal, referenceAt } from './syntax.ts';
import { areRelated, fieldOf, isCommon, looksPersonal, type Part, partsOf, textOf } from './values.ts';

/** A recorded value and where it was used. */
export interface Argument {
  value: Json;
  /** The nearest property name. */
  field: string;
  /** How notes name it, like `book's seats[0].id`. */
  label: string;
  inUrl?: boolean;
}

/** How one file format writes each kind of value. Undefined means that it cannot. */
export interface Syntax {
  /** A value that the user declared as an input. */
  input?(argument: Argument): string | undefined;
  /** A reference to one of `sources`, earliest first. Each path starts with the name of a result. */
  reference(argument: Argument, sources: Part[]): string | undefined;
  /** A key that is new on each run and fits `schema`. */
  key(argument: Argument, schema: JsonObject): string | undefined;
  secret(argument: Argument): Json;
  text?(value: string): string;
  /** How the user can replace a literal, for the end of a note. */
  advice?: { input(field: string): string; key(tool: string, path: string): string };
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const URL_PART = /(?<=[/=])(?<!:\/\/)[^/?&#=]+(?=$|[/?&#])|\$\{/g;

const identityOf = (value: Json): string => (typeof value === 'object' ? stableJson(value) : textOf(value));

export class Binder {
  /** By name. */
  readonly #results: JsonObject;
  readonly #syntax: Syntax;
  readonly #redactor: Redactor;
  readonly #notes: string[];
  /** Where each value occurs in the results. */
  readonly #sources = new Map<string, Part[]>();
  readonly #literals = new Set<string>();
  /** What was written for keys and secrets, by their recorded value. */
  readonly #keys = new Map<string, string>();
  readonly #secrets = new Map<string, Json>();

  constructor(syntax: Syntax, redactor: Redactor, notes: string[], results: JsonObject = {}) {
    this.#results = results;
    this.#syntax = syntax;
    this.#redactor = redactor;
    this.#notes = notes;
  }

  /** Later calls may refer to this result, except for the literals that it only echoes. */
  addResult(name: string, result: Json): void {
    this.#results[name] = result;
    for (const part of partsOf(result, [name])) {
      const { path, value } = part;
      if (value === null || typeof value === 'boolean' || this.isLiteral(value)) continue;
      if (!referenceAt(path) || path.some((key) => this.#hasSecret(String(key)))) continue;
      const sources = this.#sources.get(identityOf(value)) ?? [];
      this.#sources.set(identityOf(value), sources);
      sources.push(part);
    }
  }

  /** Whether the draft itself sends this value, so that it is the same on every run. */
  isLiteral(value: Json): boolean {
    return this.#literals.has(identityOf(value)) && !isCommon(value);
  }

  /** What stands for a value that was seen before. With `byName`, only a field named like the argument's counts. */
  reference(argument: Argument, byName = false): string | undefined {
    const { value, field } = argument;
    const key = isIdempotencyKey(field) || textOf(value).length > 5 ? this.#keys.get(textOf(value)) : undefined;
    const sources = (this.#sources.get(identityOf(value)) ?? []).filter(
      ({ path }) => areRelated(field, fieldOf(path)) || !(byName || isCommon(value)),
    );
    const input = key ?? (value === REDACTED ? undefined : this.#syntax.input?.(argument));
    return input ?? (sources.length ? this.#syntax.reference(argument, sources) : undefined);
  }

  /** Binds a call's input. `keyPaths` name idempotency keys, which are added where the call had none. */
  input(tool: Tool, input: JsonObject, keyPaths: Path[] = []): JsonObject {
    const missing = keyPaths.filter((path) => !partsOf(input).some((part) => sameJson(part.path, path)));
    for (const path of missing.filter((each) => each.length > 1 || !schemaAt(tool.inputSchema, each))) {
      throw usageError('usage', `${tool.name} has no input ${formatPath(path)} for an idempotency key. Check --key.`);
    }
    const complete = { ...input, ...Object.fromEntries(missing.map(([name]) => [name, null])) };
    return this.#members(tool, complete, [], keyPaths) as JsonObject;
  }

  /** Binds text that was typed into a field of the page. */
  typed(value: string | boolean, field: string): Json {
    return (isCommon(value) ? undefined : this.reference({ value, field, label: field })) ?? this.#literal(value);
  }

  /** Binds the segments and query values of a URL. */
  url(url: string): string {
    return url.replace(URL_PART, (part, at: number) => {
      const [value, field = ''] = [decodeComponent(part), /([\w-]+)=$/.exec(url.slice(0, at))?.[1]];
      const argument = { value, field, label: 'A part of a URL', inUrl: true };
      const input = this.#syntax.input?.(argument);
      return (
        input ??
        (looksLikeId(value) ? this.reference({ ...argument, field: field || 'id' }) : undefined) ??
        literal(part)
      );
    });
  }

  #members(tool: Tool, value: JsonObject | Json[], path: Path, keyPaths: Path[]): Json {
    const bind = (item: Json, key: string | number): Json => this.#bind(tool, item, [...path, key], keyPaths);
    if (Array.isArray(value)) return value.map(bind);
    const entries = Object.entries(value).filter(([key]) => !this.#hasSecret(key));
    if (entries.length < Object.keys(value).length) {
      this.#notes.push(`A field of ${tool.name}'s input is left out, because its name holds a secret.`);
    }
    return Object.fromEntries(entries.map(([key, item]) => [key, bind(item, key)]));
  }

  #bind(tool: Tool, value: Json, path: Path, keyPaths: Path[]): Json {
    const [field, label] = [fieldOf(path), `${tool.name}'s ${formatPath(path)}`];
    const argument = { value, field, label };
    const schema = schemaAt(tool.inputSchema, path) ?? {};
    if (keyPaths.some((each) => sameJson(each, path))) return this.#key(argument, schema) ?? this.#literal(value);
    // An enum's option, or a redacted value, is in many results without having come from one.
    const found = this.reference(argument, value === REDACTED || schema.enum !== undefined);
    if (found) return found;
    if (isObject(value) || Array.isArray(value)) return this.#members(tool, value, path, keyPaths);
    if (!value || value === true) return value;

    if (isIdempotencyKey(field) && !tool.annotations.readOnly) {
      const key = this.#key(argument, schema);
      if (key) this.#notes.push(`${label} was taken for an idempotency key, so each run makes a new one.`);
      return key ?? this.#literal(value);
    }
    const text = textOf(value);
    if (text.includes(REDACTED) || this.#hasSecret(text) || this.#redactor.isSecretPath(path)) {
      const secret = this.#secrets.get(text) ?? this.#syntax.secret(argument);
      if (text !== REDACTED) this.#secrets.set(text, secret);
      return secret;
    }
    const isNew = !this.isLiteral(value) && schema.enum === undefined;
    const bound = this.#literal(value);
    const note = this.#noteOnLiteral(tool, path, bound, isNew && bound === value);
    if (note) this.#notes.push(`${label} ${note}`.trim());
    return bound;
  }

  /** Why a literal may not be what the user wants on the next run. */
  #noteOnLiteral(tool: Tool, path: Path, bound: Json, mayBeQuoted: boolean): string | undefined {
    const { advice } = this.#syntax;
    const [field, text] = [fieldOf(path), textOf(bound).replace(/\$\{[^{}]*\}/g, '')];
    const asInput = advice?.input(field) ?? '';
    const isQuote = (name: string): boolean => JSON.stringify(this.#results[name]).includes(text);
    const looksGenerated = mayBeQuoted && typeof bound === 'string' && /\d/.test(text) && !isCommon(text);
    const source = looksGenerated ? Object.keys(this.#results).find(isQuote) : undefined;
    if (looksPersonal(field, typeof bound === 'string' ? text : bound)) {
      return `looks personal, and is stored as it was typed. ${asInput}`;
    }
    if (source)
      return `was inside a text of ${source}, so it cannot be fetched again and is stored as it was. ${asInput}`;
    if (/^\d{4}-\d\d-\d\d/.test(text)) return `is a fixed date, which the site may refuse once it is past. ${asInput}`;
    if (!advice || tool.annotations.readOnly || !UUID.test(text)) return undefined;
    return `is sent again as it was. ${advice.key(tool.name, formatPath(path))}`;
  }

  #key(argument: Argument, schema: JsonObject): string | undefined {
    const recorded = textOf(argument.value);
    const key = this.#keys.get(recorded) ?? this.#syntax.key(argument, schema);
    if (key && argument.value !== null) this.#keys.set(recorded, key);
    return key;
  }

  #literal(value: Json): Json {
    this.#literals.add(identityOf(value));
    return typeof value === 'string' && this.#syntax.text ? this.#syntax.text(value) : literal(value);
  }

  #hasSecret(text: string): boolean {
    return this.#redactor.text(text) !== text;
  }
}
