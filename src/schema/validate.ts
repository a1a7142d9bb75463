// Loads Ajv, which takes a while: import this file lazily on paths that must start quickly.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { formatPath, valueAt } from '../model/path.ts';
import { messageOf, ProofError } from '../util/errors.ts';
import { type Json, type JsonObject, nestsDeeperThan } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { testRegex } from '../util/regex.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';

export type SchemaVerdict =
  | { kind: 'valid' }
  | { kind: 'invalid'; errors: string[] }
  /** The schema itself is broken, so the value was not checked. */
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

let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;

function withFormats(ajv: Ajv): Ajv {
  formats.default(ajv);
  return ajv;
}

function engineFor(schema: JsonObject, text: string): Ajv {
  const old = typeof schema.$schema === 'string' ? /draft-0[467]/.test(schema.$schema) : text.includes('"items":[');
  if (!old) {
    draft2020 ??= withFormats(new Ajv2020(OPTIONS));
    return draft2020;
  }
  draft7 ??= withFormats(new Ajv(OPTIONS));
  return draft7;
}

const compiled = new Map<string, ValidateFunction | string>();

/** The validator, or why there is none. */
function compile(schema: JsonObject): ValidateFunction | string {
  if (nestsDeeperThan(schema, LIMITS.nesting)) return `it nests deeper than ${LIMITS.nesting} levels`;
  const text = JSON.stringify(schema);
  let result = compiled.get(text);
  if (result === undefined) {
    // `$async` would make the validator answer with a promise, which reads as "valid".
    const { $schema, $async, ...rest } = schema;
    try {
      // Without an id, `$ref: "#"` has nothing to point at.
      result = engineFor(schema, text).compile({ $id: 'https://schema.invalid/tool', ...rest });
    } catch (error) {
      result = messageOf(error);
    }
    if (compiled.size >= LIMITS.toolsPerPage) compiled.clear();
    compiled.set(text, result);
  }
  return result;
}

function explain(error: ErrorObject, root: Json, subject: string): string {
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key.replaceAll('~1', '/').replaceAll('~0', '~')));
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

/** Checks a value against a page's schema, draft-07 or 2020-12. It never changes the value. */
export function checkAgainstSchema(value: Json, schema: JsonObject, subject = 'the value'): SchemaVerdict {
  const validate = compile(schema);
  if (typeof validate === 'string') return { kind: 'unchecked', reason: validate };
  try {
    if (validate(value)) return { kind: 'valid' };
  } catch (error) {
    // A pattern that backtracks without end has not accepted the value.
    if (error instanceof ProofError) return { kind: 'invalid', errors: [error.message.replace(/\. Rewrite.*/, '')] };
    return { kind: 'unchecked', reason: messageOf(error) };
  }
  return { kind: 'invalid', errors: explainAll(validate.errors ?? [], value, subject) };
}

/** Why a schema is not valid JSON Schema; empty when it is. */
export function schemaProblems(schema: JsonObject): string[] {
  const validate = compile(schema);
  if (nestsDeeperThan(schema, LIMITS.nesting)) return [String(validate)];
  const { $schema, ...rest } = schema;
  const engine = engineFor(schema, JSON.stringify(schema));
  if (engine.validateSchema(rest) !== true) return explainAll(engine.errors ?? [], rest, 'the schema').slice(0, 3);
  return typeof validate === 'string' ? [validate] : [];
}
