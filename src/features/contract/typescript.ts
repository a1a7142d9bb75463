// Writes TypeScript types for the tools of a contract. Page text appears only in strings and comments.

import type { Contract } from '../../model/contract.ts';
import { normalize, resolveRef } from '../../schema/resolve.ts';
import { groupBy } from '../../util/group.ts';
import { isObject, type Json, type JsonObject, own } from '../../util/json.ts';
import { indent, printable } from '../../util/text.ts';

const PLAIN: Record<string, string> = {
  string: 'string',
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
  null: 'null',
};

/** U+2028 and U+2029 end a line in TypeScript. */
const escaped = (text: string): string =>
  printable(text).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
const literal = (value: Json): string => escaped(JSON.stringify(value));
const keyOf = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name));
const block = (lines: string[]): string => `{\n${indent(lines.join('\n'))}\n}`;

function comment(text: Json | undefined): string {
  if (typeof text !== 'string' || !text.trim()) return '';
  // A tag such as @ts-ignore or @internal would act on the compiler.
  const lines = escaped(text.trim())
    .replaceAll('*/', '*\\/')
    .replace(/(?<!\w)@/g, '@\u200b')
    .split('\n');
  return lines.length > 1
    ? `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join('\n')}\n */\n`
    : `/** ${lines[0]} */\n`;
}

/** A type, and whether it needs brackets inside an intersection. */
interface Type {
  text: string;
  isUnion?: boolean;
}
const UNKNOWN: Type = { text: 'unknown' };

function union(types: Type[]): Type {
  const texts = [...new Set(types.map(({ text }) => text))];
  if (texts.includes('unknown')) return UNKNOWN;
  return texts.length > 1 ? { text: texts.join(' | '), isUnion: true } : (types[0] ?? { text: 'never' });
}

function intersection(all: Type[]): Type {
  const types = all.filter(({ text }) => text !== 'unknown');
  if (types.length < 2) return types[0] ?? UNKNOWN;
  return { text: types.map(({ text, isUnion }) => (isUnion ? `(${text})` : text)).join(' & ') };
}

/** Turns one schema into a type. What a `$ref` points at becomes a named type, since it may refer to itself. */
class Writer {
  readonly #root: JsonObject;
  readonly #aliases: string[];
  readonly #names = new Map<string, string>();
  /** References under way with no object or list in between: TypeScript refuses such a cycle. */
  #direct: string[] = [];

  constructor(schema: JsonObject, aliases: string[]) {
    this.#root = schema;
    this.#aliases = aliases;
  }

  type(schema: Json | undefined): Type {
    if (!isObject(schema)) return schema === false ? { text: 'never' } : UNKNOWN;
    const options = 'const' in schema ? [schema.const ?? null] : schema.enum;
    if (Array.isArray(options)) return union(options.map((value) => ({ text: literal(value) })));
    const branches = (key: string): Type[] | undefined =>
      Array.isArray(schema[key]) ? schema[key].map((branch) => this.type(branch)) : undefined;
    return intersection([
      typeof schema.$ref === 'string' ? this.#reference(schema.$ref) : UNKNOWN,
      this.#ownType(schema),
      ...(branches('allOf') ?? []),
      ...['anyOf', 'oneOf'].map((key) => union(branches(key) ?? [UNKNOWN])),
    ]);
  }

  #ownType(schema: JsonObject): Type {
    const implied =
      'properties' in schema || 'required' in schema
        ? 'object'
        : 'items' in schema || 'prefixItems' in schema
          ? 'array'
          : '';
    return union(
      [schema.type ?? implied].flat().map((name) => {
        if (name === 'object') return { text: this.#object(schema) };
        if (name === 'array') return { text: this.#list(schema) };
        return { text: String(own(PLAIN, String(name)) ?? 'unknown') };
      }),
    );
  }

  #member(schema: Json | undefined): string {
    const outer = this.#direct;
    this.#direct = [];
    const { text } = this.type(schema);
    this.#direct = outer;
    return text;
  }

  #object({ properties, required, additionalProperties: rest, patternProperties }: JsonObject): string {
    const fields = isObject(properties) ? properties : {};
    const needed = Array.isArray(required) ? required.map(String) : [];
    const lines = [...new Set([...Object.keys(fields), ...needed])].map((name) => {
      const field = own(fields, name);
      const note = comment(isObject(field) ? field.description : undefined);
      return `${note}${keyOf(name)}${needed.includes(name) ? '' : '?'}: ${this.#member(field)};`;
    });
    const isOpen = patternProperties !== undefined || (rest !== undefined && rest !== false);
    if (lines.length) return block(isOpen ? [...lines, '[name: string]: unknown;'] : lines);
    return `{ [name: string]: ${patternProperties ? 'unknown' : this.#member(rest)} }`;
  }

  #list({ prefixItems: first, items: rest, minItems }: JsonObject): string {
    if (!Array.isArray(first)) return `Array<${this.#member(rest)}>`;
    const least = typeof minItems === 'number' ? minItems : 0;
    const elements = first.map((each, at) => (at < least ? this.#member(each) : `(${this.#member(each)})?`));
    return `[${[...elements, ...(rest === false ? [] : [`...Array<${this.#member(rest)}>`])].join(', ')}]`;
  }

  #reference(ref: string): Type {
    const target = resolveRef(ref, this.#root);
    if (target === undefined || this.#direct.includes(ref) || this.#names.size > 500) return UNKNOWN;
    const known = this.#names.get(ref);
    if (known) return { text: known };
    const at = this.#aliases.push('') - 1;
    const word = (ref.split('/').at(-1) ?? '').replace(/[^A-Za-z]/g, '') || 'Part';
    const name = `${word.charAt(0).toUpperCase()}${word.slice(1)}_${at + 1}`;
    this.#names.set(ref, name);
    this.#direct.push(ref);
    this.#aliases[at] = `type ${name} = ${this.type(target).text};`;
    this.#direct.pop();
    return { text: name };
  }
}

/** The text of a `.d.ts` or `.ts` file with one `Tools` interface. A tool with several versions gets their union. */
export function contractTypes({ tools }: Contract): string {
  const aliases: string[] = [];
  const typeOf = (schema: JsonObject | undefined): Type =>
    schema ? new Writer(schema, aliases).type(normalize(schema)) : UNKNOWN;
  const entries = groupBy(tools, ({ name }) => name).map(([name, all]) => {
    const input = union(all.map(({ inputSchema }) => typeOf({ type: 'object', ...inputSchema })));
    const output = union(all.map(({ outputSchema }) => typeOf(outputSchema)));
    return `${comment(all[0].description)}${keyOf(name)}: ${block([`input: ${input.text};`, `output: ${output.text};`])};`;
  });
  const header = '// Written by "webmcp-proof contract types" (format 1). Run it again instead of editing this file.';
  return `${[header, `export interface Tools ${block(entries)}`, ...aliases].join('\n\n')}\n`;
}

/** The text of a `.d.ts` file that exports one schema as the type `name`. */
export function schemaType(name: string, schema: JsonObject): string {
  const aliases: string[] = [];
  const { text } = new Writer(schema, aliases).type(normalize(schema));
  return `${[`export type ${name} = ${text};`, ...aliases, 'export {};'].join('\n\n')}\n`;
}
