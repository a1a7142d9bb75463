import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ProbeMaker } from '../../../src/explore/inputs/probes.ts';
import { contractTypes } from '../../../src/features/contract/typescript.ts';
import { diffSchemas } from '../../../src/schema/diff/diff.ts';
import { schemaAt } from '../../../src/schema/flatten.ts';
import { adaptTool } from '../../../src/schema/portability.ts';
import { normalize, schemaNodes, standalone } from '../../../src/schema/resolve.ts';
import { checkAgainstSchema, schemaProblems } from '../../../src/schema/validate.ts';

const object = (properties, rest = {}) => ({ type: 'object', properties, required: Object.keys(properties), ...rest });
const to = ($ref, rest) => object({ to: { $ref } }, rest);
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const kindOf = (value, schema) => checkAgainstSchema(value, schema).kind;

/** Each makes `to` a reference to `target`. */
const FORMS = {
  $defs: (target) => to('#/$defs/n', { $defs: { n: target } }),
  definitions: (target) => to('#/definitions/n', { $schema: DRAFT_7, definitions: { n: target } }),
  'a pointer into properties': (target) => ({
    ...object({ from: target, to: { $ref: '#/properties/from' } }),
    required: ['to'],
  }),
  'a pointer into a union': (target) =>
    to('#/$defs/u/anyOf/1', { $defs: { u: { anyOf: [{ type: 'null' }, target] } } }),
  'an escaped pointer': (target) => to('#/$defs/a~1b%20%5B~0%5D', { $defs: { 'a/b [~]': target } }),
  'a name of digits': (target) => to('#/$defs/0', { $defs: { 0: target } }),
  'OpenAPI components': (target) =>
    to('#/components/schemas/A', { components: { schemas: { A: { $ref: '#/components/schemas/B' }, B: target } } }),
  $anchor: (target) => to('#n', { $defs: { n: { $anchor: 'n', ...target } } }),
  "draft 7's anchor": (target) => to('#n', { $schema: DRAFT_7, definitions: { n: { $id: '#n', ...target } } }),
  "draft 4's id": (target) =>
    to('n.json', { $schema: DRAFT_7.replace('7', '4'), definitions: { n: { id: 'n.json', ...target } } }),
  'a bare $id, repeated': (target) => to('N', { $defs: { a: { $id: 'N', ...target }, b: { $id: 'N', ...target } } }),
  "the root's own $id": (target) => to('urn:shop:input#/$defs/n', { $id: 'urn:shop:input', $defs: { n: target } }),
  'a pointer inside a nested $id': (target) =>
    to('parts/a', {
      $id: 'https://shop.test/input',
      $defs: { n: { type: 'null' }, a: { $id: 'parts/a', $ref: '#/$defs/n', $defs: { n: target } } },
    }),
  $dynamicRef: (target) => object({ to: { $dynamicRef: '#n' } }, { $defs: { n: { $dynamicAnchor: 'n', ...target } } }),
  'a root that is a reference': (target) => ({ $ref: '#/$defs/input', $defs: { input: object({ to: target }) } }),
};

describe.each(Object.entries(FORMS))('%s', (_, form) => {
  const target = { type: 'integer', enum: [41, 42], description: 'A gate' };
  const schema = form(target);

  test('validates', () => {
    expect([kindOf({ to: 41 }, schema), kindOf({ to: 7 }, schema)]).toEqual(['valid', 'invalid']);
    expect(schemaProblems(schema)).toEqual([]);
  });

  test('is walked and sampled', () => {
    expect(schemaNodes(schema).map((node) => node.schema.description)).toContain('A gate');
    expect(schemaAt(schema, ['to'])).toMatchObject(target);
    const [probe] = new ProbeMaker(schema, { seed: '1', today: new Date(0) }).ordinary();
    expect(probe).toMatchObject({ input: { to: 41 }, validity: 'valid' });
  });

  test('is diffed', () => {
    expect(diffSchemas(schema, form({ ...target, enum: [41] }), 'object')).toContainEqual(
      expect.objectContaining({ kind: 'option_removed', path: ['to'] }),
    );
  });

  test('is typed', () => {
    const types = contractTypes({ pages: [], tools: [{ name: 'go', inputSchema: schema }] });
    expect(types).toContain('41 | 42');
    expect(types).not.toContain('to: unknown');
  });

  test('is adapted, with references that the Google SDK takes', () => {
    const { inputSchema, restore } = adaptTool({ name: 'go', inputSchema: schema }, 'google');
    for (const [, ref] of JSON.stringify(inputSchema).matchAll(/"\$ref":"(.*?)"/g))
      expect(ref).toMatch(/^#\/\$defs\/\w+$/);
    expect(schemaAt(inputSchema, ['to']).enum).toEqual(['41', '42']);
    expect(restore({ to: '42' })).toEqual({ to: 42 });
  });
});

test.each([
  ['#', {}, { $ref: '#' }],
  ['$id', { $id: 'T0' }, { $ref: 'T0' }],
  ['$recursiveRef', { $recursiveAnchor: true }, { $recursiveRef: '#' }],
])('recursion through %s is followed at any depth', (_, rest, items) => {
  const tree = (type) => object({ name: { type }, inner: { type: 'array', items } }, rest);
  const nested = (name) => ({ name: 'a', inner: [{ name: 'b', inner: [{ name, inner: [] }] }] });
  expect([kindOf(nested('c'), tree('string')), kindOf(nested(1), tree('string'))]).toEqual(['valid', 'invalid']);
  expect(schemaAt(tree('string'), ['inner', 0, 'inner', 0, 'name'])).toEqual({ type: 'string' });
  expect(diffSchemas(tree('string'), tree('number'))[0].kind).toBe('type_narrowed');
});

test('two targets of one name stay apart, and a dangling reference takes neither', () => {
  const schema = object(
    { a: { $ref: '#/definitions/n' }, b: { $ref: '#/properties/n' }, n: { type: 'string' }, c: { $ref: '#/$defs/n' } },
    { definitions: { n: { type: 'number' } } },
  );
  expect(['a', 'b', 'c'].map((name) => schemaAt(schema, [name]).type)).toEqual(['number', 'string', undefined]);
});

test('data and property names that look like keywords are left alone', () => {
  const data = { $ref: '#/properties/id', nullable: true, $id: 'x' };
  const schema = object({ id: { const: data }, nullable: { default: data }, definitions: { type: 'string' } });
  expect(normalize(schema)).toEqual(schema);
});

test("a part keeps its root's references", () => {
  const root = object({ from: { type: 'string' }, to: object({ from: { $ref: '#/properties/from' } }) });
  const part = standalone(root.properties.to, root);
  expect([kindOf({ from: 'a' }, part), kindOf({ from: 1 }, part)]).toEqual(['valid', 'invalid']);
});

describe('keywords of other dialects', () => {
  test.each([
    [{ type: 'string', nullable: true }, null, 1],
    [{ anyOf: [{ type: 'string' }, { type: 'number' }], nullable: true }, null, true],
    [{ allOf: [{ type: 'string' }], nullable: true }, null, 1],
    [{ type: 'string', enum: ['a'], nullable: true }, null, 'b'],
    [{ allOf: [{ type: 'string' }], nullable: false }, 'a', null],
    [{ minimum: 1, exclusiveMinimum: true }, 2, 1],
    [{ maximum: 1, exclusiveMaximum: false }, 1, 2],
    [{ id: 'Name', type: 'string' }, 'a', 1],
    [{ items: [{ type: 'string' }], additionalItems: false }, ['a'], ['a', 'b']],
  ])('%j', (field, good, bad) => {
    const schema = object({ field });
    expect([kindOf({ field: good }, schema), kindOf({ field: bad }, schema)]).toEqual(['valid', 'invalid']);
  });

  test('nullable means the same as a union with null', () => {
    const text = { type: 'string' };
    expect(diffSchemas({ allOf: [text], nullable: true }, { anyOf: [text, { type: 'null' }] })).toEqual([]);
  });
});

describe('a keyword that cannot be applied', () => {
  const BROKEN = [
    { type: 'strng' },
    { required: true },
    { pattern: '(' },
    { $ref: '#/gone' },
    { $ref: 'https://a.test/' },
  ];

  test.each(BROKEN)('%j leaves the rest in force, and is reported', (label) => {
    const schema = { type: 'object', properties: { count: { minimum: 1 }, label } };
    expect([kindOf({ count: 0 }, schema), kindOf({ count: 1 }, schema)]).toEqual(['invalid', 'unchecked']);
  });

  test('never makes a value invalid that the intact schema accepts', () => {
    const RULE = { pattern: '^a' };
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(RULE, { type: 'string' }, { minLength: 2 }),
        fc.record({ not: tie('schema') }),
        fc.record({ oneOf: fc.tuple(tie('schema'), tie('schema')) }),
        fc.record({ allOf: fc.tuple(tie('schema'), tie('schema')) }),
        fc.record({ if: tie('schema'), else: tie('schema') }),
      ),
    }));
    const ajv = new Ajv2020({ strict: false });
    fc.assert(
      fc.property(schema, (intact) => {
        const broken = JSON.parse(JSON.stringify(intact).replaceAll('^a', '('));
        for (const value of ['a', 'ab', 'b', 'bb', 1].filter((each) => ajv.validate(intact, each))) {
          expect(kindOf(value, broken)).not.toBe('invalid');
        }
      }),
      { seed: 7, numRuns: 100 },
    );
  });
});

test("a dynamic reference takes the root's anchor, and is unchecked where its target depends on the way there", () => {
  const list = { $id: 'list', items: { $dynamicRef: '#item' }, $defs: { any: { $dynamicAnchor: 'item' } } };
  const item = { $dynamicAnchor: 'item', type: 'string' };
  expect(kindOf([1], { $ref: 'list', $defs: { list, item } })).toBe('invalid');
  const texts = { $id: 'texts', $ref: 'list', $defs: { item } };
  expect(kindOf([1], { $ref: 'texts', $defs: { list, texts } })).toBe('unchecked');
});
