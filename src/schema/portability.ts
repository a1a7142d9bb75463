// What model providers refuse in a tool's name and schema, and the equivalent that they accept.

import type { Path } from '../model/path.ts';
import { isObject, type Json, type JsonObject, nestsDeeperThan, own, propertiesOf } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { show } from '../util/text.ts';
import { cutRequiredCycles } from './portability-google.ts';
import { normalize, resolveRef } from './resolve.ts';
import { mapSubschemas } from './subschemas.ts';
import { requiredOf } from './walk.ts';

export const DIALECTS = ['openai', 'anthropic', 'google'] as const;
/** Ollama and other OpenAI-compatible servers get `openai`. */
export type Dialect = (typeof DIALECTS)[number];

export interface Adaptation {
  kind:
    | 'name'
    | 'root'
    | 'property-name'
    | 'items'
    | 'const'
    | 'enum'
    | 'one-of'
    | 'keywords'
    | 'reference'
    | 'cycle'
    | 'type'
    | 'pattern';
  /** Where in the input schema; empty for the name and the root. */
  path: Path;
  /** What the provider rejects, such as `an array without items`. */
  problem: string;
  /** What is sent instead. */
  change: string;
}

export interface AdaptedTool {
  name: string;
  inputSchema: JsonObject;
  adaptations: Adaptation[];
  /** Turns what a model wrote for the adapted schema into input for the original. */
  restore(input: JsonObject): JsonObject;
}

type Note = (kind: Adaptation['kind'], path: Path, problem: string, change: string) => void;

export const LONGEST_NAME = 64;
const UNIONS = ['anyOf', 'oneOf', 'allOf'];
const JSON_TYPES = /^(string|number|integer|boolean|array|object|null)$/;
/** Unicode property escapes and named groups, which OpenAI's validator does not read. */
const JAVASCRIPT_ONLY_REGEX = /\\[pP]\{|\(\?<[A-Za-z_]/;
/** The AI SDK leaves these out of a request to Google, so the model would never learn of them. */
const UNSENT = /^((exclusiveM|m)(in|ax)imum|multipleOf|maxLength|pattern|(min|max|unique)Items|default|format)$/;

const objectsIn = (list: Json | undefined): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);
const choicesOf = (schema: JsonObject): Json[] | undefined =>
  Array.isArray(schema.enum) ? schema.enum : schema.const === undefined ? undefined : [schema.const];
/** How a choice reads among strings. Google refuses an empty one too. */
const label = (choice: Json): string => (typeof choice === 'string' && choice ? choice : JSON.stringify(choice));

function describeMore(schema: JsonObject, words: string): void {
  schema.description = typeof schema.description === 'string' ? `${schema.description} (${words})` : words;
}

/** The schema with all that it refers to or branches into, each once. */
function alternatives(schema: Json | undefined, root: JsonObject, found = new Set<JsonObject>()): JsonObject[] {
  if (isObject(schema) && !found.has(schema)) {
    found.add(schema);
    if (typeof schema.$ref === 'string') alternatives(resolveRef(schema.$ref, root), root, found);
    for (const branch of UNIONS.flatMap((key) => objectsIn(schema[key]))) alternatives(branch, root, found);
  }
  return [...found];
}

function adaptName(name: string, dialect: Dialect, note: Note): string {
  const allowed =
    dialect === 'google' ? name.replace(/[^\w.:-]/g, '_').replace(/^(?=[^a-z_])/i, '_') : name.replace(/[^\w-]/g, '_');
  const adapted = allowed.slice(0, LONGEST_NAME);
  if (adapted === name) return name;
  const invalid = [...name].find((char, at) => allowed[at] !== char);
  const place = dialect === 'google' && allowed.length > name.length ? 'that starts with' : 'with';
  const problem = invalid ? `a name ${place} ${show(invalid)}` : `a name of more than ${LONGEST_NAME} characters`;
  note('name', [], problem, `sent as ${adapted}`);
  return adapted;
}

/** Every provider wants a plain object at the top. */
function adaptRoot(root: JsonObject, note: Note): JsonObject {
  const original = normalize(root);
  const refused = [...UNIONS, '$ref', 'enum', 'const', 'not'].filter((key) => key in original);
  const schema = Object.fromEntries(Object.entries(original).filter(([key]) => !refused.includes(key)));
  const properties = new Map<string, Json[]>();
  for (const [key, child] of alternatives(original, root).flatMap((part) => Object.entries(propertiesOf(part)))) {
    properties.set(key, [...(properties.get(key) ?? []), child]);
  }
  if (refused.length) {
    note('root', [], `${refused.join(' and ')} at the top of the schema`, 'sent as one object with all properties');
    const binding = alternatives({ $ref: original.$ref ?? null, allOf: original.allOf ?? null }, root);
    const always = binding.some((part) => part.anyOf || part.oneOf) ? [original] : [original, ...binding];
    const required = always.flatMap((part) => (Array.isArray(part.required) ? part.required : []));
    if (required.length) schema.required = [...new Set(required)];
  } else if (original.type !== 'object' && Object.keys(original).length) {
    note('root', [], 'a schema whose type is not "object"', 'sent with that type');
  }
  const merged = [...properties].map(([key, all]) => [key, all.length > 1 ? { anyOf: all } : all[0]]);
  return { ...schema, type: 'object', properties: Object.fromEntries(merged) };
}

function adaptForGoogle(schema: JsonObject, path: Path, note: Note): void {
  const options = objectsIn(schema.anyOf ?? schema.oneOf);
  if (options.length && options.every((option) => option.const !== undefined)) {
    // How a form lists the options of a select.
    note('const', path, 'a choice between consts', 'sent as an enum');
    const titles = options
      .filter(({ title }) => title)
      .map((option) => `${label(option.const ?? '')}: ${option.title}`);
    if (titles.length) describeMore(schema, titles.join(', '));
    schema.enum ??= options.map((option) => option.const ?? null);
    delete schema.anyOf;
    delete schema.oneOf;
  } else if (schema.oneOf) {
    note('one-of', path, 'oneOf', 'sent as anyOf');
    schema.anyOf = schema.oneOf;
    delete schema.oneOf;
  }
  const choices = choicesOf(schema);
  if (schema.const !== undefined) note('const', path, 'const', 'sent as an enum of one');
  if (choices?.some((choice) => label(choice) !== choice)) {
    note('enum', path, 'an enum of values other than non-empty text', 'sent as text and converted back');
  }
  if (choices) Object.assign(schema, { type: 'string', enum: choices.map(label) });
  delete schema.const;

  // As in `anyOf: [{ required: ['mail'] }, { required: ['phone'] }]`.
  const undeclared = requiredOf(schema).filter((name) => !Object.hasOwn(propertiesOf(schema), name));
  if (undeclared.length) {
    note('keywords', path, `required names without a property (${undeclared.join(', ')})`, 'declared');
    schema.properties = { ...propertiesOf(schema), ...Object.fromEntries(undeclared.map((name) => [name, {}])) };
  }

  const unsent = Object.keys(schema).filter((key) => UNSENT.test(key) && schema[key] !== 'date-time');
  if (!unsent.length) return;
  note('keywords', path, unsent.join(', '), 'moved into the description');
  describeMore(schema, unsent.map((key) => `${key}: ${show(schema[key])}`).join(', '));
  for (const key of unsent) delete schema[key];
}

/** What is no self-contained JSON Schema, such as TypeBox's `Date` or a reference into another file, allows any value. */
function dropUnusable(schema: JsonObject, path: Path, root: JsonObject, note: Note): void {
  if (typeof schema.$ref === 'string' && resolveRef(schema.$ref, root) === undefined) {
    note('reference', path, `the unresolvable $ref ${show(schema.$ref)}`, 'sent as any value');
    delete schema.$ref;
  }
  const unknown = [schema.type ?? []].flat().find((type) => !JSON_TYPES.test(String(type)));
  if (unknown === undefined) return;
  note('type', path, `the type ${show(unknown)}`, 'moved into the description');
  describeMore(schema, `type: ${show(schema.type)}`);
  delete schema.type;
}

function adaptNode(original: JsonObject, path: Path, root: JsonObject, dialect: Dialect, note: Note): JsonObject {
  const schema = { ...original };
  dropUnusable(schema, path, root, note);
  const isList = [schema.type].flat().includes('array');
  if (isList && dialect !== 'anthropic' && !isObject(schema.items)) {
    const tuple = objectsIn(schema.prefixItems);
    const change = `sent as a list of ${tuple.length ? 'any of its elements' : 'anything'}`;
    note('items', path, 'an array without one schema for its items', change);
    if (tuple.length && schema.items === false) schema.maxItems ??= tuple.length;
    schema.items = tuple.length ? { anyOf: tuple } : {};
  }
  if (dialect === 'openai' && typeof schema.pattern === 'string' && JAVASCRIPT_ONLY_REGEX.test(schema.pattern)) {
    note('pattern', path, 'a pattern with \\p{…} or a named group', 'moved into the description');
    describeMore(schema, `pattern: ${show(schema.pattern)}`);
    delete schema.pattern;
  }
  if (dialect === 'google') adaptForGoogle(schema, path, note);
  return mapSubschemas(schema, (child, at) => adaptNode(child, [...path, ...at], root, dialect, note));
}

/** Renames the properties that Anthropic refuses, such as a form's `guest[name]`. Returns the original names by their new ones. */
function renameProperties(schema: JsonObject, note: Note): Map<string, string> {
  const properties = propertiesOf(schema);
  const originals = new Map<string, string>();
  const entries = Object.entries(properties).map(([key, child]) => {
    if (/^[\w.-]{1,64}$/.test(key)) return [key, child];
    const base = key.replace(/[^\w.-]/g, '_').slice(0, LONGEST_NAME - 8) || '_';
    let name = base;
    for (let n = 2; Object.hasOwn(properties, name) || originals.has(name); n++) name = `${base}_${n}`;
    originals.set(name, key);
    note('property-name', ['properties', key], `the property name ${show(key)}`, `sent as ${name}`);
    if (Array.isArray(schema.required)) schema.required = schema.required.map((each) => (each === key ? name : each));
    return [name, child];
  });
  schema.properties = Object.fromEntries(entries);
  return originals;
}

/** Turns the labels of choices back into their values. */
function restoreChoices(value: Json, schemas: (Json | undefined)[], root: JsonObject): Json {
  const parts = schemas.flatMap((schema) => alternatives(schema, root));
  if (Array.isArray(value)) {
    const items = parts.flatMap((part) => [part.items, part.prefixItems].flat());
    return value.map((item) => restoreChoices(item, items, root));
  }
  if (isObject(value)) {
    const at = (key: string): (Json | undefined)[] =>
      parts.flatMap(
        (part) =>
          own(propertiesOf(part), key) ?? [
            part.additionalProperties,
            ...Object.values(isObject(part.patternProperties) ? part.patternProperties : {}),
          ],
      );
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, restoreChoices(item, at(key), root)]));
  }
  const choices = parts.flatMap((part) => choicesOf(part) ?? []);
  const meant = choices.includes(value) ? undefined : choices.find((choice) => label(choice) === value);
  return meant === undefined ? value : meant;
}

/** A tool as one provider takes it. The original is left as it is. */
export function adaptTool(tool: { name: string; inputSchema: JsonObject }, dialect: Dialect): AdaptedTool {
  const adaptations: Adaptation[] = [];
  const note: Note = (kind, path, problem, change) => void adaptations.push({ kind, path, problem, change });
  const name = adaptName(tool.name, dialect, note);
  // The input itself is never null.
  const { nullable, ...original } = tool.inputSchema;
  if (nestsDeeperThan(original, LIMITS.nesting)) {
    note('root', [], `a schema that nests deeper than ${LIMITS.nesting} levels`, 'sent as any object');
    return { name, inputSchema: { type: 'object', properties: {} }, adaptations, restore: (input) => input };
  }
  const adapted = adaptNode(adaptRoot(original, note), [], original, dialect, note);
  const onCut = (path: Path): void => note('cycle', path, 'a $ref cycle without an optional property', 'cut there');
  const inputSchema = dialect === 'google' ? cutRequiredCycles(adapted, onCut) : adapted;
  const originals = dialect === 'anthropic' ? renameProperties(inputSchema, note) : undefined;
  const restore = (input: JsonObject): JsonObject =>
    dialect === 'google'
      ? (restoreChoices(input, [normalize(original)], original) as JsonObject)
      : Object.fromEntries(Object.entries(input).map(([key, item]) => [originals?.get(key) ?? key, item]));
  return { name, inputSchema, adaptations, restore };
}

export interface PortabilityProblem extends Pick<Adaptation, 'kind' | 'path' | 'problem'> {
  /** Who refuses it. */
  dialects: Dialect[];
}

/**
 * What in a tool some provider refuses outright. The browser writes a form's schema itself, with `const` for each
 * option, so a page cannot avoid that kind there.
 */
export function portabilityProblems(tool: { name: string; inputSchema: JsonObject }): PortabilityProblem[] {
  const found = new Map<string, PortabilityProblem>();
  for (const dialect of DIALECTS) {
    for (const { kind, path, problem } of adaptTool(tool, dialect).adaptations) {
      if (kind === 'keywords') continue;
      const key = JSON.stringify([path, problem]);
      found.set(key, { kind, path, problem, dialects: [...(found.get(key)?.dialects ?? []), dialect] });
    }
  }
  return [...found.values()];
}
