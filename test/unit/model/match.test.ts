import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeMismatch, matches, mismatches, patternProblems, resolvePattern } from '../../../src/model/match.ts';
import { valueAt } from '../../../src/model/path.ts';
import { jsonValue, SEEDED, thrown } from '../../support/properties.ts';

test.each([
  // pattern, what matches, what does not
  [3, [3], ['3', 3.1, [3], null, undefined]],
  [null, [null], [0, '', false, undefined]],
  [false, [false], [0, '', null, undefined]],
  [{ a: { b: 1 } }, [{ a: { b: 1, c: 2 }, d: 3 }], [{ a: {} }, { a: [1] }, [{ a: { b: 1 } }], '{"a":{"b":1}}']],
  [{}, [{}, { a: 1 }], [[], null, '', undefined]],
  [[], [[]], [[1], {}, '', undefined]],
  [[1, { a: 1 }], [[1, { a: 1, b: 2 }]], [[1], [{ a: 1 }, 1], [1, { a: 1 }, 2]]],
  [{ length: 1 }, [{ length: 1 }], [[1], 'a']],
  [{ constructor: { $any: true } }, [{ constructor: 1 }], [{}]],
  [{ $pattern: '^B\\d+$' }, ['B12'], ['b12', 'B', 12, undefined]],
  [{ $pattern: '(?i)^b' }, ['B', 'b'], ['ab']],
  [{ $pattern: 'null' }, ['null'], [null]],
  [{ $contains: 'seat' }, ['a seat'], ['Seat', ['seat'], undefined]],
  [{ $gt: 0, $lte: 2 }, [0.5, 2], [0, 3, '1', true, [1]]],
  [{ $gte: 0, $lt: 1 }, [0], [1, null, '', false]],
  [{ $type: 'integer' }, [0, -3], [1.5, '1']],
  [{ $type: 'object' }, [{}], [null, []]],
  [{ $type: 'null' }, [null], [undefined]],
  [{ $any: true }, [null, false, ''], [undefined]],
  [{ $absent: true }, [undefined], [null]],
  [{ $absent: false }, [null], [undefined]],
  [
    { $exact: { a: 1, b: { $gt: 0 } } },
    [{ b: { $gt: 0 }, a: 1 }],
    [
      { a: 1, b: 1 },
      { a: 1, b: { $gt: 0 }, c: 1 },
    ],
  ],
  [{ $length: 2 }, ['ab', [1, 2], '🙂é'], ['a', { length: 2 }, 2, '🙂']],
  [{ $length: { $gt: 0 } }, ['a', [0]], ['', [], undefined]],
  [{ $not: 3 }, [4, '3', null], [3, undefined]],
  [{ $oneOf: [1, { $type: 'string' }] }, [1, ''], [2, undefined]],
  [{ $some: { a: 1 } }, [[0, { a: 1, b: 2 }]], [[], { a: 1 }, [{ a: 2 }]]],
  [{ $every: { $gt: 0 } }, [[], [1, 2]], [[1, 0], 1, undefined]],
  [{ $ref: '#/a' }, [{ $ref: '#/a', title: 't' }], [{}]],
])('%j', (pattern, good, bad) => {
  expect(patternProblems(pattern)).toEqual([]);
  for (const value of good) expect(matches(value, pattern), JSON.stringify(value)).toBe(true);
  for (const value of bad) expect(matches(value, pattern), JSON.stringify(value)).toBe(false);
});

test('a mismatch names the field, what it held and what was expected', () => {
  const told = (actual, pattern) => mismatches(actual, pattern).map(describeMismatch);
  expect(told({ days: 5 }, { days: 3, unit: 'd' })).toEqual(['days: 5, expected 3', 'no unit, expected "d"']);
  expect(told({ items: [{ n: 1 }, { n: 0 }] }, { items: { $every: { n: { $gt: 0 } } } })).toEqual([
    'items[1].n: 0, expected a number above 0',
  ]);
});

test.each([
  [{ a: { $gtt: 1 } }, 'Unknown operator $gtt. Did you mean "$gt"?'],
  [{ $not: { $some: [{ $nope: 1 }] } }, 'Unknown operator $nope'],
  [{ $gt: 1, a: 1 }, 'cannot stand beside plain fields'],
  [{ $gt: '1' }, '$gt needs a number'],
  [{ $contains: 1 }, 'use $some'],
  [{ $pattern: '(' }, '$pattern is broken'],
  [{ $type: 'text' }, 'needs one of'],
  [{ $oneOf: [] }, 'needs a list of choices'],
  [{ $length: 'two' }, 'needs a whole number'],
  [{ $length: -1 }, 'needs a whole number'],
])('%j is refused', (pattern, message) => {
  expect(patternProblems(pattern)[0].message).toContain(message);
});

describe('references in patterns', () => {
  test("a page's data never acts as an operator or as a subset", () => {
    const scope = { loose: { $any: true }, part: { a: 1 }, choices: [{ $any: true }, 2] };
    expect(matches(5, resolvePattern('${loose}', scope))).toBe(false);
    expect(matches({ a: 1, b: 2 }, resolvePattern('${part}', scope))).toBe(false);
    expect([5, 2].map((value) => matches(value, resolvePattern({ $oneOf: '${choices}' }, scope)))).toEqual([
      false,
      true,
    ]);
  });

  test('an operand may be a reference', () => {
    const scope = { n: 5, id: 17 };
    expect(matches(6, resolvePattern({ $gt: '${n}' }, scope))).toBe(true);
    expect(matches('order 17', resolvePattern({ $contains: '${id}' }, scope))).toBe(true);
  });

  test.each([
    { $gt: '${text}' },
    { $oneOf: '${text}' },
    { $length: '${text}' },
    { $contains: '${object}' },
    { $pattern: '${text}(' },
  ])('one that gives an unusable operand is an error, so that its negation cannot pass: %j', (inner) => {
    const error = thrown(() => resolvePattern({ $not: inner }, { text: '5', object: {} }));
    expect(error).toMatchObject({ code: 'invalid_operand', exitCode: 1 });
  });
});

describe('for any values', () => {
  const plain = jsonValue.filter((value) => !JSON.stringify(value).includes('$'));
  const holds = (...parts) => fc.assert(fc.property(...parts), SEEDED);

  test('a value matches itself, and $not of itself never', () => {
    holds(plain, (value) => matches(value, value) && !matches(value, { $not: value }));
  });

  test('a value from a reference matches only what is deeply equal', () => {
    const near = fc.oneof(jsonValue, fc.constantFrom({ $any: true }, {}, [], [{}], null));
    holds(near, near, (a, b) => {
      expect(matches(structuredClone(a), resolvePattern('${a}', { a }))).toBe(true);
      if (matches(b, resolvePattern('${a}', { a }))) expect(b).toEqual(a);
    });
  });

  test('a change to any leaf is found, at its path', () => {
    holds(plain, fc.infiniteStream(fc.nat()), (value, picks) => {
      const path = [];
      const change = (part) => {
        const keys = part && typeof part === 'object' ? Object.keys(part) : [];
        if (!keys.length) return part === 'other' ? 0 : 'other';
        const key = keys[picks.next().value % keys.length];
        path.push(Array.isArray(part) ? Number(key) : key);
        return Array.isArray(part) ? part.with(Number(key), change(part[key])) : { ...part, [key]: change(part[key]) };
      };
      const changed = change(value);
      expect(mismatches(changed, value)).toMatchObject([{ path, actual: valueAt(changed, path) }]);
    });
  });

  test('$some and $every are duals', () => {
    const small = fc.integer({ min: 0, max: 2 });
    holds(fc.array(small), small, (list, n) => matches(list, { $some: n }) !== matches(list, { $every: { $not: n } }));
  });

  test('a pattern without problems can be matched against anything', () => {
    const names = '$pattern $contains $gt $type $any $absent $exact $length $not $oneOf $some $every a'.split(' ');
    const { pattern } = fc.letrec((tie) => ({
      pattern: fc.oneof(
        { maxDepth: 3 },
        plain,
        fc.dictionary(fc.constantFrom(...names), tie('pattern'), { maxKeys: 2 }),
      ),
    }));
    holds(jsonValue, pattern, (value, wanted) => {
      if (!patternProblems(wanted).length)
        for (const found of mismatches(value, wanted)) expect(found.expected).not.toBe('');
    });
  });
});
