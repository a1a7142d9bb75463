import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ProbeMaker } from '../../../src/explore/inputs/probes.ts';

const today = new Date('2030-03-01');
const object = (properties, rest = {}) => ({ type: 'object', properties, required: Object.keys(properties), ...rest });

function probesFor(schema, options = {}) {
  const maker = new ProbeMaker(schema, { seed: '1', today, ...options });
  const ordinary = maker.ordinary();
  const base = ordinary.at(-1)?.input;
  return base ? [...ordinary, ...maker.boundaries(base), ...maker.markup(base), ...maker.invalid(base)] : [];
}
const first = (schema, options = {}) => probesFor(schema, options)[0]?.input;

const span = (least, most) => fc.tuple(fc.integer({ min: least, max: most }), fc.nat(20));
const leaf = fc.oneof(
  span(0, 30).map(([min, more]) => ({ type: 'string', minLength: min, maxLength: min + more })),
  span(-50, 50).map(([min, more]) => ({ type: 'integer', minimum: min, maximum: min + more })),
  span(-50, 50).map(([min, more]) => ({ type: 'number', exclusiveMinimum: min, exclusiveMaximum: min + more + 0.5 })),
  span(-50, 50).map(([min, step]) => ({ type: 'number', minimum: min, multipleOf: (step + 1) / 4 })),
  fc
    .constantFrom('date', 'date-time', 'time', 'email', 'uri', 'uuid', 'ipv4', 'ipv6', 'hostname', 'duration')
    .map((format) => ({ type: 'string', format })),
  fc
    .constantFrom('^[A-Z]{3}$', '^\\d{4}-\\d{2}$', '^(a|bc)+x?$', '^SKU-[0-9a-f]{4,8}$', '^\\p{L}+$', '^[^<>]*$')
    .map((pattern) => ({ type: 'string', pattern })),
  fc.uniqueArray(fc.oneof(fc.string(), fc.integer()), { minLength: 1 }).map((values) => ({ enum: values })),
  fc.constantFrom({ type: 'boolean' }, { type: ['string', 'null'] }, { const: 7 }, {}),
);
const objectOf = (child) =>
  fc
    .tuple(
      fc.dictionary(fc.constantFrom('id', 'date', 'q', 'a b', 'email'), child, { maxKeys: 4 }),
      fc.nat(4),
      fc.boolean(),
    )
    .map(([properties, count, additionalProperties]) =>
      object({ ...properties }, { required: Object.keys(properties).slice(0, count), additionalProperties }),
    );
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    leaf,
    objectOf(tie('value')),
    fc
      .tuple(tie('value'), span(0, 3))
      .map(([items, [min, more]]) => ({ type: 'array', items, minItems: min, maxItems: min + more })),
    fc.array(tie('value'), { minLength: 1, maxLength: 2 }).map((anyOf) => ({ anyOf })),
  ),
}));

test('every schema that can be met gets an input, and each label agrees with a validator of its own', () => {
  const ajv = formats(new Ajv2020({ strict: false, multipleOfPrecision: 9, validateSchema: false }));
  fc.assert(
    fc.property(objectOf(value), fc.string(), (schema, seed) => {
      const probes = probesFor(schema, { seed });
      const validate = ajv.compile(schema);
      expect(probes.length).toBeGreaterThan(0);
      for (const { kind, input, validity } of probes) {
        expect([validate(input), validity]).toEqual(kind === 'invalid' ? [false, 'invalid'] : [true, 'valid']);
      }
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('no schema makes it throw, however broken', () => {
  const keyword = fc.constantFrom(
    ...'type properties required items enum minimum maximum minLength maxLength pattern $ref allOf anyOf minItems maxItems multipleOf format default examples minProperties'.split(
      ' ',
    ),
  );
  const junk = fc.dictionary(
    keyword,
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('#', 'array', 'string', 'integer', -1, 1e9, 2.5)),
  );
  fc.assert(
    fc.property(junk, junk, (outer, inner) => {
      expect(probesFor({ properties: { a: inner }, ...outer }).length).toBeLessThan(60);
    }),
    { seed: 7, numRuns: 150 },
  );
});

test('a seed always gives the same inputs, and another seed others', () => {
  const schema = object({ code: { type: 'string', pattern: '^[A-Z]{8}$' } });
  expect(probesFor(schema)).toEqual(probesFor(schema));
  expect(first(schema, { seed: '2' })).not.toEqual(first(schema));
});

test.each([
  ['references', object({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { type: 'integer', minimum: 4 } } }), { a: 4 }],
  ['a tree', object({ children: { type: 'array', maxItems: 0, items: { $ref: '#' } } }), { children: [] }],
  ['allOf', { allOf: [object({ a: { minimum: 3 } }), object({ a: { type: 'integer', minimum: 5 } })] }, { a: 5 }],
  [
    'unique items',
    object({ a: { type: 'array', items: { enum: [1, 2, 3] }, minItems: 3, uniqueItems: true } }),
    { a: [1, 2, 3] },
  ],
  ['a tuple', object({ a: { type: 'array', prefixItems: [{ type: 'boolean' }, { const: 2 }] } }), { a: [true, 2] }],
  [
    'examples in the description',
    object({ city: { type: 'string', description: 'A city (e.g. New York, Paris)' } }),
    { city: 'New York' },
  ],
  [
    'dates ahead and in order',
    object({ checkIn: { type: 'string' }, checkOut: { type: 'string' } }),
    { checkIn: '2030-03-08', checkOut: '2030-03-11' },
  ],
  [
    "a form's time field",
    object({ at: { type: 'string', format: '^([01][0-9]|2[0-3]):[0-5][0-9]$' } }),
    { at: '14:00' },
  ],
  ['a select with an empty first option', object({ a: { enum: ['', 'x'] } }), { a: 'x' }],
])('it makes a lifelike input for %s', (_, schema, input) => {
  expect(first(schema)).toEqual(input);
});

test('it makes none for a schema that nothing meets', () => {
  expect(probesFor(object({ a: { type: 'integer', minimum: 5, maximum: 1 } }))).toEqual([]);
  expect(probesFor(object({ a: { $ref: '#' } }))).toEqual([]);
});

test('boundaries reach both ends, every choice and a missing optional', () => {
  const schema = object(
    { n: { type: 'integer', minimum: 2, maximum: 9 }, c: { enum: ['a', 'b', 'c'] } },
    { required: [] },
  );
  const inputs = probesFor(schema).flatMap(({ validity, input }) => (validity === 'valid' ? [input] : []));
  expect(inputs).toEqual(
    expect.arrayContaining([{}, { n: 9, c: 'a' }, { n: 2, c: 'b' }, { n: 2, c: 'c' }, { n: 2 }, { c: 'a' }]),
  );
});
