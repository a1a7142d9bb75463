// Loads Ajv, which takes a while: import this file lazily on paths that must start quickly.

import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020, type ErrorObject, type Options, type ValidateFunction } from 'ajv/dist/2020.js';
import draft6 from 'ajv/dist/refs/json-schema-draft-06.json' with { type: 'json' };
import draft7 from 'ajv/dist/refs/json-schema-draft-07.json' with { type: 'json' };
import draft4 from 'ajv-draft-04/dist/refs/json-schema-draft-04.json' with { type: 'json' };
import formats from 'ajv-formats';
import { formatPath, valueAt } from '../model/path.ts';
import { messageOf, ProofError } from '../util/errors.ts';
import { type Json, type JsonObject, nestsDeeperThan } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { testRegex } from '../util/regex.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';
import { normalize, normalizePart, pointerPath, resolveRef } from './resolve.ts';
import { mapSubschemas } from './subschemas.ts';

export type SchemaVerdict =
  | { kind: 'valid' }
  | { kind: 'invalid'; errors: string[] }
  /** Some or all of the schema cannot be applied, and the value breaks nothing that can. */
  | { kind: 'unchecked'; reason: string };

function guardedRegExp(pattern: string): { test(text: string): boolean; toString(): string } {
  // Pages write patterns for all three dialects: Unicode, plain, and the `v` of HTML forms.
  for (const flags of ['u', '', 'v']) {
    try {
      const regex = new RegExp(pattern, flags);
      return { test: (text) => testRegex(regex, text), toString: () => String(regex) };
    } catch {}
  }
  throw new Error(`pattern ${show(pattern)} is not a regular expression`);
}

const OLD_DRAFTS = { '04': draft4, '06': draft6, '07': draft7 } as unknown as Record<string, JsonObject>;
const DRAFT_7 = 'http://json-schema.org/draft-07/schema';

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  verbose: true,
  logger: false,
  ownProperties: true,
  addUsedSchema: false,
  // Compiling the meta-schema costs more than most calls; `schemaProblems` does it on request.
  validateSchema: false,
  multipleOfPrecision: 9,
  code: { regExp: Object.assign(guardedRegExp, { code: 'guardedRegExp' }), optimize: false },
};

let ajv: Ajv2020 | undefined;

function engine(): Ajv2020 {
  ajv ??= formats.default(new Ajv2020(OPTIONS)) as Ajv2020;
  return ajv;
}

/** A tool that takes a schema refers to the meta-schema of its draft. Ajv comes with that of 2020-12. */
function withMetaSchemas(): Ajv2020 {
  const known = engine();
  if (known.schemas[DRAFT_7]) return known;
  for (const [draft, written] of Object.entries(OLD_DRAFTS)) {
    // A reference may point into `definitions`.
    const { definitions } = mapSubschemas(written, (part) => normalizePart(part, written));
    for (const scheme of ['http', 'https']) {
      known.addMetaSchema({ ...normalize(written), definitions }, `${scheme}://json-schema.org/draft-${draft}/schema`);
    }
  }
  for (const part of Object.values(new Ajv2019(OPTIONS).schemas)) known.addMetaSchema(part?.schema as JsonObject);
  return known;
}

/** The validator of a normalized schema, or why there is none. */
function tryCompile(schema: JsonObject): ValidateFunction | string {
  try {
    return (JSON.stringify(schema).includes('//json-schema.org/') ? withMetaSchemas() : engine()).compile(schema);
  } catch (error) {
    return messageOf(error).replace(/ from id .*/, '');
  }
}

/** These reject more when a subschema accepts more, so they go once anything has been left out. */
const NOT_MONOTONIC = /^(not|if|then|else|maxContains|unevaluated(Items|Properties))$/;

/** The schema without the keywords that do not compile. It accepts at least what the whole was meant to. */
function applicablePart(root: JsonObject): JsonObject {
  const tried = new Map<string, boolean>();
  const compiles = (rule: JsonObject): boolean => {
    const text = JSON.stringify(rule);
    if (!tried.has(text)) tried.set(text, typeof tryCompile(rule) !== 'string');
    return tried.get(text) === true;
  };
  const visit = (schema: JsonObject): JsonObject => {
    const broken = Object.entries(mapSubschemas(schema, () => true))
      .filter(([key, value]) =>
        key === '$ref'
          ? resolveRef(String(value), root) === undefined && !compiles({ $ref: value })
          : engine().getKeyword(key) && !compiles({ [key]: value }),
      )
      .map(([key]) => key);
    // These two apply to whatever their neighbours do not cover.
    if (broken.some((key) => /^(p|patternP)roperties$/.test(key))) broken.push('additionalProperties');
    if (broken.includes('prefixItems')) broken.push('items');
    const kept = Object.entries(mapSubschemas(schema, visit)).filter(
      ([key]) => !broken.includes(key) && !NOT_MONOTONIC.test(key),
    );
    const { oneOf, ...rest } = Object.fromEntries(kept);
    return oneOf ? { anyOf: oneOf, ...rest } : rest;
  };
  return visit(normalize(root));
}

interface Compiled {
  validate?: ValidateFunction;
  /** Why it is missing, or covers only a part of the schema. */
  problem?: string;
}

const cache = new Map<string, Compiled>();

function compile(schema: JsonObject): Compiled {
  if (nestsDeeperThan(schema, LIMITS.nesting)) return { problem: `it nests deeper than ${LIMITS.nesting} levels` };
  const text = JSON.stringify(schema);
  let compiled = cache.get(text);
  if (!compiled) {
    const whole = tryCompile(normalize(schema));
    const usable = typeof whole === 'string' ? tryCompile(applicablePart(schema)) : whole;
    compiled = {
      ...(typeof usable !== 'string' && { validate: usable }),
      ...(typeof whole === 'string' && { problem: whole }),
    };
    if (cache.size >= LIMITS.toolsPerPage) cache.clear();
    cache.set(text, compiled);
  }
  return compiled;
}

function explain(error: ErrorObject, root: Json, subject: string): string {
  const path = pointerPath(error.instancePath, root);
  const where = formatPath(path) || subject;
  const params = error.params as Record<string, Json>;
  const got = `(got ${show(valueAt(root, path), 60)})`;
  switch (error.keyword) {
    case 'required':
      return `${formatPath([...path, String(params.missingProperty)])} is required`;
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      const hint = didYouMean(key, Object.keys(error.parentSchema?.properties ?? {}));
      return `${formatPath([...path, key])} is not allowed${hint && ` (${hint.trim()})`}`;
    }
    case 'enum':
      return `${where} must be one of ${show(params.allowedValues)} ${got}`;
    case 'const':
      return `${where} must be ${show(params.allowedValue)} ${got}`;
    default:
      return `${where} ${error.message} ${got}`;
  }
}

function explainAll(errors: ErrorObject[], root: Json, subject: string): string[] {
  // A form lists its options twice, as `enum` and as `anyOf`; the first says it all.
  const inEnum = new Set(errors.filter((error) => error.keyword === 'enum').map((error) => error.instancePath));
  const kept = errors.filter((error) => !(inEnum.has(error.instancePath) && /\/(any|one)Of/.test(error.schemaPath)));
  return [...new Set((kept.length ? kept : errors).slice(0, 10).map((error) => explain(error, root, subject)))];
}

/** Checks a value against a page's schema, in any dialect. It never changes the value. */
export function checkAgainstSchema(value: Json, schema: JsonObject, subject = 'the value'): SchemaVerdict {
  const { validate, problem } = compile(schema);
  try {
    if (validate && !validate(value))
      return { kind: 'invalid', errors: explainAll(validate.errors ?? [], value, subject) };
  } catch (error) {
    // A pattern that backtracks without end has not accepted the value.
    if (error instanceof ProofError) return { kind: 'invalid', errors: [error.message.replace(/\. Rewrite.*/, '')] };
    return { kind: 'unchecked', reason: messageOf(error) };
  }
  return problem === undefined ? { kind: 'valid' } : { kind: 'unchecked', reason: problem };
}

/** The warning for a value that could not be checked in full. `what` is "input" or "output". */
export const uncheckedWarning = (what: string, reason: string): string =>
  `The ${what} was not checked against all of its schema: ${reason}.`;

/** Why a schema is not valid JSON Schema of its own draft; empty when it is. */
export function schemaProblems(schema: JsonObject): string[] {
  const { problem } = compile(schema);
  if (!nestsDeeperThan(schema, LIMITS.nesting)) {
    const { $schema, ...rest } = schema;
    const isOld =
      typeof $schema === 'string' ? /draft-0[467]/.test($schema) : JSON.stringify(rest).includes('"items":[');
    const meta = isOld ? withMetaSchemas() : engine();
    if (meta.validateSchema(isOld ? { ...rest, $schema: DRAFT_7 } : rest) !== true)
      return explainAll(meta.errors ?? [], rest, 'the schema').slice(0, 3);
  }
  return problem === undefined ? [] : [problem];
}
