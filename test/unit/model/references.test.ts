import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { formatPath, parsePath, valueAt } from '../../../src/model/path.ts';
import { referencesIn, resolveReferences, resolveText } from '../../../src/model/references.ts';
import { jsonValue, SEEDED, thrown } from '../../support/properties.ts';

const scope = { found: { items: [{ id: 7, note: null }], 'a.b': false } };
afterEach(() => vi.unstubAllEnvs());

describe('paths', () => {
  test.each([
    ['', []],
    ['.', []],
    ['items[0].id', ['items', 0, 'id']],
    ['[1][2]', [1, 2]],
    ['headers["a.b"].größe', ['headers', 'a.b', 'größe']],
  ])('%j', (text, path) => expect(parsePath(text)).toEqual(path));

  test.each(['a..b', 'a[', 'a[-1]', 'a[x]', 'a b', 'a[0]b', 'a.'])('%j is refused', (text) => {
    expect(thrown(() => parsePath(text))).toMatchObject({ code: 'invalid_path', exitCode: 2 });
  });

  test('only what the data holds is found', () => {
    for (const key of ['constructor', '__proto__', 'map'])
      expect([valueAt({}, [key]), valueAt([], [key])]).toEqual([undefined, undefined]);
    expect(valueAt('text', [0])).toBeUndefined();
  });

  test('any path reads back as it was written', () => {
    const path = fc.array(fc.oneof(fc.nat(), fc.string({ unit: fc.constantFrom(...'ab.[]"\\ \n0é') })));
    fc.assert(
      fc.property(path, (keys) => void expect(parsePath(formatPath(keys))).toEqual(keys)),
      SEEDED,
    );
  });
});

test.each([
  ['${found.items[0].id}', 7],
  ['${found.items.0.id}', 7],
  ['${ found.items.length }', 1],
  ['${found.items[0].note}', null],
  ['${found["a.b"]}', false],
  ['id ${found.items[0].id}', 'id 7'],
  ['${found.items[0].id}${found.items[0].id}', '77'],
  ['${found.nothing:-none}', 'none'],
  ['$${found}', '${found}'],
  ['costs $5 {net}', 'costs $5 {net}'],
  [{ list: ['${found.items}'] }, { list: [[{ id: 7, note: null }]] }],
])('%j gives %j', (written, value) => expect(resolveReferences(written, scope)).toEqual(value));

test('variables are text, and an empty one takes the default', () => {
  vi.stubEnv('WP_NUMBER', '5');
  vi.stubEnv('WP_EMPTY', '');
  expect(resolveReferences(['${env.WP_NUMBER}', '${env.WP_EMPTY}', '${env.WP_EMPTY:-a:-b}'], {})).toEqual([
    '5',
    '',
    'a:-b',
  ]);
});

test.each([
  ['${found.items[3].id}', 'reference_missing', 1, 'found.items is [{"id":7,"note":null}]'],
  ['${fuond}', 'unknown_reference', 2, 'Did you mean "found"?'],
  ['${constructor}', 'unknown_reference', 2, 'Nothing is named'],
  ['${env.WP_NEVER_SET}', 'variable_missing', 2, 'WP_NEVER_SET is not set'],
  ['${env.toString}', 'variable_missing', 2, 'is not set'],
  ['${}', 'invalid_reference', 2, 'names nothing'],
])('%j is an error', (written, code, exitCode, message) => {
  expect(thrown(() => resolveReferences(written, scope))).toMatchObject({
    code,
    exitCode,
    message: expect.stringContaining(message),
  });
});

test('a reference that is never closed is refused when a file is checked', () => {
  expect(thrown(() => referencesIn({ a: '${found.id' })).message).toContain('has no closing }');
  expect(referencesIn({ a: ['$${open', '${found.id}'] })).toMatchObject([
    { name: 'found', path: ['id'], at: ['a', 1] },
  ]);
});

describe('for any values', () => {
  const tricky = fc.string({ unit: fc.constantFrom('$', '{', '}', 'a', '${a}', '$&', 'env.PATH', ':-') });

  test('a whole reference keeps the value', () => {
    fc.assert(
      fc.property(jsonValue, (a) => void expect(resolveReferences('${a}', { a })).toEqual(a)),
      SEEDED,
    );
  });

  test('filled-in text is never searched again', () => {
    fc.assert(
      fc.property(tricky, (a) => resolveText('<${a}>', { a }) === `<${a}>`),
      SEEDED,
    );
  });

  test('any text can be written as a literal', () => {
    const literal = (text) => text.split('${').join('$${');
    fc.assert(
      fc.property(
        tricky,
        (text) => resolveReferences(literal(text), {}) === text && !referencesIn(literal(text)).length,
      ),
      SEEDED,
    );
  });
});
