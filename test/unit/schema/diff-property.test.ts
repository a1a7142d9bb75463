import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LEVELS } from '../../../src/model/changes.ts';
import { diffSchemas } from '../../../src/schema/diff/diff.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 600);
const SEED = Number(process.env.PROPERTY_SEED ?? 6);
const SCALARS = [null, true, false, -1, 0, 0.5, 1, 2, 3, 4, 6, '', 'a', 'b', 'ab', 'abc'];
const NAMES = ['a', 'b', 'c'];
const small = fc.integer({ min: 0, max: 3 });
const some = (fields) => fc.record(fields, { requiredKeys: ['type'], noNullPrototype: true });
const rarely = (arbitrary) => fc.option(arbitrary, { freq: 2, nil: undefined });

// Inside the definition a reference only stands under a field or an element, so validation always ends.
const grammar = fc.letrec((tie) => ({
  member: fc.oneof({ weight: 6, arbitrary: tie('schema') }, fc.constant({ $ref: '#/$defs/shared' })),
  fields: fc.dictionary(fc.constantFrom(...NAMES), tie('member'), { maxKeys: 2, noNullPrototype: true }),
  object: some({
    type: fc.constant('object'),
    properties: tie('fields'),
    required: rarely(fc.subarray(NAMES, { maxLength: 1 })),
    additionalProperties: rarely(fc.oneof(fc.boolean(), tie('leaf'))),
    maxProperties: rarely(small),
  }),
  leaf: fc.oneof(
    some({
      type: fc.constantFrom('number', 'integer'),
      minimum: small,
      exclusiveMaximum: small,
      multipleOf: rarely(fc.constantFrom(0.5, 2, 3)),
    }),
    some({
      type: fc.constantFrom('string', ['string', 'null']),
      minLength: small,
      maxLength: small,
      pattern: rarely(fc.constantFrom('^a', 'b$')),
    }),
    fc.record({ enum: fc.subarray(SCALARS, { minLength: 1, maxLength: 4 }) }),
    fc.constantFrom({}, { type: 'boolean' }, { const: 'a' }, { const: 'b' }),
  ),
  schema: fc.oneof(
    { maxDepth: 3, depthIdentifier: 'schema' },
    tie('leaf'),
    tie('object'),
    some({
      type: fc.constant('array'),
      items: tie('member'),
      prefixItems: rarely(fc.tuple(tie('leaf'))),
      minItems: rarely(small),
      uniqueItems: rarely(fc.boolean()),
    }),
    fc
      .tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), tie('schema'), tie('schema'))
      .map(([word, ...branches]) => ({ [word]: branches })),
    fc.tuple(tie('leaf'), tie('leaf')).map(([leaf, not]) => ({ ...leaf, not })),
  ),
}));
const plain = (value) => JSON.parse(JSON.stringify(value));
const schemas = fc
  .tuple(grammar.schema, grammar.schema)
  .map(([x, shared]) => plain({ type: 'object', properties: { x }, $defs: { shared } }));

/** Every schema inside a schema, itself included. */
function partsOf(schema) {
  if (typeof schema !== 'object') return [];
  const { properties = {}, $defs = {}, items, additionalProperties, not, ...rest } = schema;
  const lists = ['anyOf', 'oneOf', 'allOf', 'prefixItems'].flatMap((word) => rest[word] ?? []);
  const inner = [...Object.values(properties), ...Object.values($defs), ...lists, items, additionalProperties, not];
  return [schema, ...inner.flatMap(partsOf)];
}

/** Edits as developers make them, harmless or not. New fields get a name that no input uses. */
const EDITS = [
  (part, _, pick) => delete part[Object.keys(part)[pick % Object.keys(part).length]],
  (part, other, pick) => Object.assign(part, Object.fromEntries(Object.entries(other).slice(pick % 3, (pick % 3) + 1))),
  (part, _, pick) => {
    for (const [key, value] of Object.entries(part)) {
      if (typeof value === 'number' && key !== 'multipleOf') part[key] = Math.max(0, value + (pick % 2 ? 1 : -1));
    }
  },
  (part, other, pick) => {
    const before = { ...part };
    for (const key of Object.keys(part)) delete part[key];
    part[['anyOf', 'oneOf', 'allOf'][pick % 3]] = [before, other];
  },
  (part, other) => Object.assign(part, { properties: { ...part.properties, fresh: other } }),
  (part, other) => (part.anyOf ?? part.oneOf ?? part.allOf ?? part.prefixItems)?.push(other),
  (part, _, pick) => part.enum?.splice(0, pick % 2, SCALARS[pick % SCALARS.length]),
  (part) =>
    Object.assign(part, { type: part.type === 'integer' ? 'number' : part.type === 'number' ? 'integer' : part.type }),
];
const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...EDITS), grammar.schema, fc.nat()), {
  minLength: 1,
  maxLength: 2,
});

function edited(schema, list) {
  const copy = plain(schema);
  for (const [where, edit, other, pick] of list) {
    const parts = partsOf(copy).slice(1);
    edit(parts[where % parts.length], plain(other), pick);
  }
  return plain(copy);
}

/** Values shaped after a schema, whose objects hold only fields that it declares there. Many are invalid. */
function candidates(schema, root, depth = 0) {
  if (typeof schema !== 'object' || depth > 4) return SCALARS;
  if (schema.$ref) return candidates(root.$defs.shared, root, depth + 1);
  const inner = (each) => candidates(each, root, depth + 1).slice(-40);
  const found = [...SCALARS, [], {}, ...(schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []).flatMap(inner)];
  if (schema.type === 'array') {
    found.push(...inner(schema.items).flatMap((item) => [[item], [item, item], [1, item], ['a', item, 2]]));
  }
  const fields = Object.entries(schema.properties ?? {});
  if (typeof schema.additionalProperties === 'object') fields.push(['fresh', schema.additionalProperties]);
  for (const [name, field] of fields) {
    for (const [at, value] of inner(field).entries()) {
      const others = fields.map(([other, each]) => [other, inner(each)[(at * 7) % inner(each).length]]);
      found.push({ [name]: value }, { ...Object.fromEntries(others), [name]: value });
    }
  }
  return found;
}

const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } });
const isSafe = (changes) => changes.every(({ kind }) => LEVELS[kind] === 'safe');

test("a change called safe never rejects input that the old schema's declared fields accepted", () => {
  const seen = { safe: 0, unsafe: 0, inputs: 0 };
  fc.assert(
    fc.property(schemas, edits, (old, list) => {
      const now = edited(old, list);
      const changes = diffSchemas(old, now, 'object');
      if (!isSafe(changes)) return void seen.unsafe++;
      // A field that only the new schema declares is not one of the old schema's.
      const added = changes.filter(({ kind }) => kind === 'input_added').map(({ path }) => `"${path.at(-1)}":`);
      const [before, after] = [old, now].map((schema) => ajv.compile(schema));
      const accepted = candidates(old.properties.x, old)
        .map((x) => ({ x }))
        .filter((input) => before(input));
      const rejected = accepted.filter((input) => !after(input));
      const usesUnion = /"(any|one|all)Of"/.test(JSON.stringify(old));
      const isExcused = (input) => usesUnion && added.some((name) => JSON.stringify(input).includes(name));
      expect({ old, now, rejected: rejected.filter((input) => !isExcused(input)) }).toEqual({ old, now, rejected: [] });
      seen.safe += Math.sign(changes.length);
      seen.inputs += accepted.length;
    }),
    { numRuns: RUNS, seed: SEED, endOnFailure: true },
  );
  // The property would hold for a diff that called nothing safe.
  expect(seen.safe).toBeGreaterThan(RUNS / 20);
  expect(seen.unsafe).toBeGreaterThan(RUNS / 10);
  expect(seen.inputs).toBeGreaterThan(RUNS);
});

test('another order of keys, options and branches is no change', () => {
  const reversed = (value, key) => {
    if (Array.isArray(value)) return key === 'prefixItems' ? value.map(reversed) : value.map(reversed).reverse();
    if (typeof value !== 'object' || !value) return value;
    return Object.fromEntries(
      Object.entries(value)
        .map(([name, item]) => [name, reversed(item, name)])
        .reverse(),
    );
  };
  fc.assert(
    fc.property(schemas, (schema) => void expect(diffSchemas(schema, reversed(schema), 'object')).toEqual([])),
    { numRuns: 200, seed: SEED },
  );
});
