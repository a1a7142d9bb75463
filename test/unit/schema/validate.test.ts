import { expect, test } from 'vitest';
import { checkAgainstSchema, schemaProblems } from '../../../src/schema/validate.ts';

const field = (schema, rest = {}) => ({ type: 'object', properties: { seats: schema }, ...rest });

test.each([
  [field({}, { required: ['seats'] }), { seats: 1 }, {}, 'seats is required'],
  [field({}, { required: ['constructor'] }), { constructor: 1 }, {}, 'constructor is required'],
  [field({ type: 'integer' }), { seats: 2 }, { seats: '2' }, 'seats must be integer (got "2")'],
  [field({}, { additionalProperties: false }), {}, { saets: 1 }, 'saets is not allowed (Did you mean "seats"?)'],
  [
    field({ enum: ['a'], anyOf: [{ const: 'a' }] }),
    { seats: 'a' },
    { seats: 'b' },
    'seats must be one of ["a"] (got "b")',
  ],
  [field({ format: 'date' }), { seats: '2028-02-29' }, { seats: '2027-02-29' }, 'must match format "date"'],
  [field({ multipleOf: 0.01 }), { seats: 19.99 }, { seats: 0.001 }, 'must be multiple of 0.01'],
  [field({ pattern: '^[\\w-]\\-$' }), { seats: 'a-' }, { seats: 'ab' }, 'must match pattern'],
  [field({ pattern: '^(a+)+$' }), { seats: 'aa' }, { seats: `${'a'.repeat(64)}!` }, 'did not finish within 1 s'],
  [field({ items: [{ type: 'string' }] }), { seats: ['a'] }, { seats: [1] }, 'seats[0] must be string'],
  [field({ prefixItems: [{ type: 'string' }] }), { seats: ['a'] }, { seats: [1] }, 'seats[0] must be string'],
  [field({ $ref: '#/$defs/n' }, { $defs: { n: { minimum: 1 } } }), { seats: 1 }, { seats: 0 }, 'must be >= 1'],
  [field({ type: 'string' }, { $async: true }), { seats: '' }, { seats: 1 }, 'must be string'],
  [
    field({ type: 'string' }, { $schema: 'http://json-schema.org/draft-07/schema#' }),
    {},
    { seats: 1 },
    'must be string',
  ],
])('%j', (schema, good, bad, message) => {
  expect(checkAgainstSchema(good, schema)).toEqual({ kind: 'valid' });
  expect(checkAgainstSchema(bad, schema)).toEqual({ kind: 'invalid', errors: [expect.stringContaining(message)] });
});

test.each([
  'http://json-schema.org/draft-04/schema#',
  'http://json-schema.org/draft-06/schema#',
  'http://json-schema.org/draft-07/schema#',
  'https://json-schema.org/draft-07/schema',
  'https://json-schema.org/draft/2019-09/schema',
  'https://json-schema.org/draft/2020-12/schema',
])('a $ref to the meta-schema %s is followed', ($ref) => {
  const [schema, bad] = [field({ $ref }), { seats: { properties: { a: { type: 'text' } } } }];
  expect(schemaProblems(schema)).toEqual([]);
  expect(checkAgainstSchema({ seats: field({ type: 'string' }) }, schema)).toEqual({ kind: 'valid' });
  expect(checkAgainstSchema(bad, schema).kind).toBe('invalid');
  expect(checkAgainstSchema(bad, { ...schema, minProperties: 'broken' }).kind).toBe('invalid');
});

test('a $ref into a meta-schema is followed', () => {
  const schema = field({ $ref: 'http://json-schema.org/draft-07/schema#/definitions/nonNegativeIntegerDefault0' });
  expect([0, -1].map((seats) => checkAgainstSchema({ seats }, schema).kind)).toEqual(['valid', 'invalid']);
});

test('the value is never changed', () => {
  const value = { extra: '1' };
  checkAgainstSchema(value, { properties: { seats: { default: 1 }, extra: { type: 'number' } } });
  expect(value).toEqual({ extra: '1' });
});

test('two schemas with one $id do not meet', () => {
  const kinds = ['string', 'number'].map(
    (type) => checkAgainstSchema(1, { $id: 'https://shop.test/input', type }).kind,
  );
  expect(kinds).toEqual(['invalid', 'valid']);
});

test.each([
  { type: 'bogus' },
  { $ref: 'https://shop.test/elsewhere.json' },
  { pattern: '(' },
  Array.from({ length: 500 }).reduce((inner) => ({ not: inner }), {}),
])('a schema that cannot be applied says so (%#)', (schema) => {
  expect(checkAgainstSchema('a', schema).kind).toBe('unchecked');
  expect(schemaProblems(schema)).not.toEqual([]);
});

test('a schema that refers to itself without end checks nothing', () => {
  expect(checkAgainstSchema({}, { allOf: [{ $ref: '#' }] }).kind).toBe('unchecked');
});

test('a sound schema has no problems', () => {
  expect(schemaProblems(field({ type: 'string', format: 'made-up', 'x-hint': 1 }))).toEqual([]);
});
