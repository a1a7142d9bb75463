import { describe, expect, test } from 'vitest';
import { LEVELS } from '../../../src/model/changes.ts';
import { diffSchemas } from '../../../src/schema/diff/diff.ts';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const string = { type: 'string' };
const number = { type: 'number' };
const kinds = (old, now) =>
  diffSchemas(old, now, 'object').map(({ kind, path }) => `${LEVELS[kind]} ${kind} ${path.join('.')}`.trim());
const field = (old, now) => kinds(object({ x: old }), object({ x: now }));
const variant = (kind, more = {}) => object({ kind: { const: kind }, ...more }, { required: ['kind'] });
const select = (...options) => ({
  type: 'string',
  enum: options,
  anyOf: options.map((option) => ({ type: 'string', const: option, title: option.toUpperCase() })),
});

describe('a field', () => {
  test.each([
    ['another type', string, number, ['breaking type_narrowed x']],
    ['an integer', number, { type: 'integer' }, ['breaking type_narrowed x']],
    ['any number', { type: 'integer' }, number, ['safe type_widened x']],
    ['a first type', {}, string, ['breaking type_narrowed x']],
    ['null too', string, { anyOf: [string, { type: 'null' }] }, ['safe type_widened x']],
    ['null no more', { ...string, nullable: true }, string, ['breaking type_narrowed x']],
    ['a lower maximum', { ...number, maximum: 9 }, { ...number, maximum: 5 }, ['breaking range_narrowed x']],
    ['a higher maximum', { ...number, maximum: 5 }, { ...number, maximum: 9 }, ['safe range_widened x']],
    ['an open end', { ...number, minimum: 0 }, { ...number, exclusiveMinimum: 0 }, ['breaking range_narrowed x']],
    ['a first length', string, { ...string, minLength: 1 }, ['breaking range_narrowed x']],
    ['a first pattern', string, { ...string, pattern: '^a' }, ['breaking range_narrowed x']],
    ['another pattern', { ...string, pattern: '^a' }, { ...string, pattern: '^b' }, ['review undecidable x']],
    ['no format', { ...string, format: 'date' }, string, ['safe range_widened x']],
    ['a finer step', { ...number, multipleOf: 0.1 }, { ...number, multipleOf: 0.01 }, ['safe type_widened x']],
    ['an option less', { enum: ['a', 'b'] }, { enum: ['a'] }, ['breaking option_removed x']],
    ['an option more', { enum: ['a'] }, { enum: ['b', 'a'] }, ['safe option_added x']],
    ['first options', string, { ...string, enum: ['a'] }, ['breaking range_narrowed x']],
    ['no options', { enum: ['a'] }, string, ['safe range_widened x']],
    [
      'a rule that cuts an option',
      { enum: ['a', 'bb'] },
      { ...string, maxLength: 1 },
      ['breaking option_removed x', 'safe range_widened x'],
    ],
    ["a form's option less", select('a', 'b'), select('b'), ['breaking option_removed x']],
    ["a form's option more", select('a'), select('a', 'b'), ['safe option_added x']],
    ['only true', { type: 'boolean' }, { const: true }, ['breaking option_removed x']],
    ['a description', string, { ...string, description: 'New' }, ['review description_changed x']],
    ['a default', { ...number, default: 1 }, { ...number, default: 2 }, ['review default_changed x']],
    ['a negation', string, { ...string, not: { const: 'a' } }, ['review undecidable x']],
    ['an unknown keyword', string, { ...string, 'x-unit': 'kg' }, ['review undecidable x']],
    ['an invalid rule', string, { ...string, minLength: 'two' }, ['review undecidable']],
    [
      'narrower elements',
      { type: 'array', items: number },
      { type: 'array', items: { type: 'integer' } },
      ['breaking type_narrowed x.[]'],
    ],
    [
      'a narrower tuple',
      { type: 'array', prefixItems: [{}] },
      { type: 'array', prefixItems: [string] },
      ['breaking type_narrowed x.[0]'],
    ],
    [
      'a narrower map',
      object({}, { additionalProperties: number }),
      object({}, { additionalProperties: string }),
      ['breaking type_narrowed x.*'],
    ],
    [
      'a variant less',
      { oneOf: [variant('a'), variant('b'), variant('c')] },
      { oneOf: [variant('c'), variant('a')] },
      ['breaking option_removed x'],
    ],
    ['a variant more', { oneOf: [variant('a')] }, { oneOf: [variant('b'), variant('a')] }, ['safe option_added x']],
    [
      'a change in a variant',
      { oneOf: [variant('a', { y: string }), variant('b')] },
      { oneOf: [variant('a'), variant('b')] },
      ['breaking input_removed x.y'],
    ],
    [
      'a branch that overlaps in a oneOf',
      { oneOf: [number] },
      { oneOf: [number, { type: 'integer' }] },
      ['review undecidable x', 'safe option_added x'],
    ],
  ])('that gets %s', (_, old, now, expected) => expect(field(old, now)).toEqual(expected));

  test.each([
    [{ enum: ['a', 'b'] }, { enum: ['b', 'a'] }],
    [{ type: ['string', 'null'] }, { anyOf: [{ type: 'null' }, string] }],
    [
      { type: 'integer', minimum: 1 },
      { type: 'integer', exclusiveMinimum: 0 },
    ],
    [{ type: 'integer', minimum: 1, maximum: 3 }, { enum: [1, 2, 3] }],
    [{ const: 'a' }, { type: 'string', enum: ['a'] }],
    [object({ a: string, b: number }), { allOf: [object({ a: string }), object({ b: number })] }],
    [string, { ...string, minLength: 0, $comment: 'A note' }],
  ])('is the same as %j and as %j', (old, now) => expect(field(old, now)).toEqual([]));
});

test.each([
  [object({ a: string }), object({}), ['breaking input_removed a']],
  [object({ a: string }), object({ a: string }, { required: ['a'] }), ['breaking input_required a']],
  [object({}), object({ a: string }, { required: ['a'] }), ['breaking input_required a']],
  [{}, object({ a: string }), ['safe input_added a']],
  [object({ a: string }, { required: ['a'] }), object({ a: string }), ['safe input_optional a']],
  [object({ a: string }), object({ a: string }, { additionalProperties: false }), ['review undeclared_refused']],
  [
    object({}, { additionalProperties: string }),
    object({ a: number }, { additionalProperties: string }),
    ['breaking type_narrowed a', 'safe input_added a'],
  ],
])('an object goes from %j to %j', (old, now, expected) => expect(kinds(old, now)).toEqual(expected));

test('an unchanged oneOf of required fields does not cloud a safe change', () => {
  const oneOf = [{ required: ['a'] }, { required: ['b'] }];
  const [old, now] = [{}, { c: string }].map((more) => object({ a: string, b: string, ...more }, { oneOf }));
  expect(kinds(old, now)).toEqual(['safe input_added c']);
});

describe('$ref', () => {
  const ref = { $ref: '#/$defs/place' };
  const trip = (place) => object({ from: ref, to: ref }, { $defs: { place } });

  test('shows a change at each use, and moving a schema behind one is no change', () => {
    expect(kinds(trip(object({ zip: string })), trip(object({ zip: number })))).toEqual([
      'breaking type_narrowed from.zip',
      'breaking type_narrowed to.zip',
    ]);
    expect(kinds(object({ from: string, to: string }), trip(string))).toEqual([]);
  });

  test('is followed in circles', () => {
    const tree = (name) => trip(object({ name, inner: { type: 'array', items: ref } }));
    expect(kinds(tree(string), tree(number))).toContain('breaking type_narrowed from.name');
    expect(kinds(trip(ref), trip({ ...ref, type: 'string' }))).toContain('review undecidable from');
  });

  test('under a rule that cannot be compared still shows its change', () => {
    const negated = (place) => object({ a: { not: ref } }, { $defs: { place } });
    expect(kinds(negated(string), negated(number))).toEqual(['review undecidable a']);
  });

  test('to an anchor is followed', () => {
    const anchored = (type) => object({ a: { $ref: '#zip' } }, { $defs: { zip: { $anchor: 'zip', type } } });
    expect(kinds(anchored('string'), anchored('number'))).toEqual(['breaking type_narrowed a']);
  });

  test('among many definitions that all use each other finds the change', () => {
    const names = Array.from({ length: 25 }, (_, at) => `d${at}`);
    const fields = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]));
    const web = (leaf) =>
      object(fields, {
        $defs: Object.fromEntries(
          names.map((name) => [name, object({ ...fields, [`of_${name}`]: name === 'd9' ? leaf : string })]),
        ),
      });
    expect(kinds(web(string), web(number))[0]).toMatch(/^breaking type_narrowed .*of_d9$/);
  });
});
