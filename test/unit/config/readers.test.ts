import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { z } from 'zod';
import { fileHeader, flag, oneOrMany, text } from '../../../src/config/fields.ts';
import { parseJsonDocument } from '../../../src/config/parse-json.ts';
import { parseYamlDocument } from '../../../src/config/parse-yaml.ts';
import { decodeText, readText } from '../../../src/config/read-text.ts';
import { validate } from '../../../src/config/validate.ts';
import { ProofError } from '../../../src/util/errors.ts';
import { project } from '../../support/project.ts';
import { jsonValue, SEEDED, thrown } from '../../support/properties.ts';

const yaml = (source) => parseYamlDocument(source, 'a.yaml');
const json = (source) => parseJsonDocument(source, 'a.json');
const refusal = (work) => {
  const error = thrown(work);
  expect(error.exitCode, error.stack).toBe(2);
  return error.message.split('\n')[0];
};
/** Whole numbers past 2^53 are refused, since they would not stay exact. */
const exact = jsonValue.filter((value) => !/\d{16}/.test(JSON.stringify(value)));

describe('text', () => {
  test('any text reads the same in every encoding and with every line ending', () => {
    const lines = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 }).map((all) => `a${all.join('\n')}`);
    fc.assert(
      fc.property(
        lines,
        fc.constantFrom('\n', '\r\n', '\r', '\r\r\n'),
        fc.constantFrom('', '\ufeff'),
        (clean, ending, bom) => {
          const saved = bom + clean.replaceAll('\n', ending);
          for (const bytes of [
            Buffer.from(saved),
            Buffer.from(`\ufeff${saved}`, 'utf16le'),
            Buffer.from(`\ufeff${saved}`, 'utf16le').swap16(),
          ]) {
            expect(decodeText(bytes, 'a')).toBe(clean);
          }
        },
      ),
      SEEDED,
    );
  });

  test('what cannot be read is named', () => {
    const { path, dir } = project({
      latin: Buffer.from('a: 1\nb: café', 'latin1'),
      binary: Buffer.from([80, 75, 0, 0]),
      big: 'x'.repeat(2 ** 20 + 1),
    });
    expect(refusal(() => readText(path('latin')))).toMatch(/latin is in an encoding other than UTF-8 or UTF-16/);
    expect(refusal(() => readText(path('binary')))).toContain('is a binary file');
    expect(refusal(() => decodeText(Buffer.from('a: 1', 'utf16le'), 'a'))).toContain('without a byte-order mark');
    expect(refusal(() => readText(path('big'), 2 ** 20))).toContain('larger than the limit of 1 MiB');
    expect(refusal(() => readText(path('none')))).toContain('There is no file');
    expect(refusal(() => readText(dir))).toContain('is a folder');
  });
});

describe('JSON', () => {
  test('comments and trailing commas are fine, and __proto__ is a key like any other', () => {
    const { value } = json('// a\n{ "a": [1, /* b */ "//",], "__proto__": { "b": 1 }, }');
    expect(JSON.stringify(value)).toBe('{"a":[1,"//"],"__proto__":{"b":1}}');
  });

  test.each([
    [' // nothing', 'a.json is empty'],
    ["{\n  'a': 1 }", 'a.json:2:3: This is not JSON. Keys and text need straight double quotes'],
    ['{ "a": 1 "b": 2 }', '1:10: A comma is missing'],
    ['{ "a": "C:\\Users" }', 'A backslash in text must be doubled'],
    ['{ "a": 1, "a": 2 }', '1:11: Duplicate key "a"'],
    ['{} {}', 'more follows'],
    ['[12345678901234567890]', 'too many digits'],
    ['[NaN]', 'JSON has no NaN'],
    ['```json\n{}\n```', 'This is a Markdown fence'],
    ['[1e999]', 'too large a number'],
    ['['.repeat(100_000), 'nests deeper than 100'],
  ])('refuses a broken file (%#)', (source, message) => expect(refusal(() => json(source))).toContain(message));

  test('any value reads back', () => {
    fc.assert(
      fc.property(exact, (value) => void expect(json(JSON.stringify(value, null, 1)).value).toEqual(value)),
      SEEDED,
    );
  });
});

describe('YAML', () => {
  test.each(['', '%YAML 1.1\n---\n'])('a date, a time and no stay text, after %j', (head) => {
    expect(yaml(`${head}[2027-01-02, no, ON, 12:30, 1_000, ~, 1.5, true]`).value).toEqual([
      '2027-01-02',
      'no',
      'ON',
      '12:30',
      '1_000',
      null,
      1.5,
      true,
    ]);
  });

  test('aliases and merges are followed, for values and for places', () => {
    const document = yaml('a: &a { x: 1, y: 1 }\nb: { <<: *a, y: 2 }\nc: *a\n007: key');
    expect(document.value).toEqual({ a: { x: 1, y: 1 }, b: { x: 1, y: 2 }, c: { x: 1, y: 1 }, '007': 'key' });
    expect(document.locate(['c', 'y'])).toMatchObject({ line: 1, column: 15, length: 4 });
  });

  const bomb = Array.from({ length: 12 }, (_, at) => `a${at}: &a${at} [${Array(9).fill(at ? `*a${at - 1}` : 1)}]`);
  test.each([
    ['# nothing', 'a.yaml is empty'],
    ['a:\n\tb: 1', '2:1: YAML cannot be indented with tabs'],
    ['a: 1\n---\nb: 2', 'A second YAML document'],
    ['a: 1\na: 2', '2:1: Duplicate key "a"'],
    ['a: { id: ${found.id} }', 'put a reference in quotes'],
    ['a:\u00a01\nb: 2', '1:1: This line has a no-break space'],
    ['zip: 01234', 'could be the number 1234 or text'],
    ['a: .inf', 'JSON has no .inf'],
    ['a: *bold', 'No anchor &bold'],
    ['a: !!js/function x', 'not valid YAML'],
    ['a: {{name}}', 'A key must be plain text'],
    ['a: { <<: defaults }', '<< merges an object'],
    ['a: &a [*a]', 'nests deeper than 100'],
    ['['.repeat(100_000), 'nests deeper than 100'],
    ['- '.repeat(5_000), 'nests deeper than 100'],
    ['{a: '.repeat(5_000), 'nests deeper than 100'],
    [bomb.join('\n'), 'expand to more than'],
  ])('refuses a broken file (%#)', (source, message) => expect(refusal(() => yaml(source))).toContain(message));

  test('any value reads back', () => {
    const printable = exact.filter((value) => !/\\u|[\u007f-\u009f\ufeff]|<</.test(JSON.stringify(value)));
    fc.assert(
      fc.property(printable, (value) => void expect(yaml(stringify(value)).value).toEqual(value)),
      SEEDED,
    );
  });
});

test('any text gives a value or an exit-2 error, never a crash', () => {
  const soup = fc.string({
    size: 'medium',
    unit: fc.constantFrom(...'{}[]:,"\'\\#&*!|>?%- \n\t01a', '<<', '&a ', '*a', ': ', '- ', '//'),
  });
  fc.assert(
    fc.property(soup, fc.constantFrom(yaml, json), (source, read) => {
      try {
        expect(read(source).locate(['a', 0]).line).toBeGreaterThan(0);
      } catch (error) {
        if (!(error instanceof ProofError) || error.exitCode !== 2) throw error;
      }
    }),
    { ...SEEDED, numRuns: 2_000 },
  );
});

describe('validation', () => {
  const schema = z.strictObject({
    ...fileHeader(1),
    name: text,
    on: flag.optional(),
    tags: oneOrMany(text).optional(),
    size: z.int().min(1).optional(),
  });

  test('reads what people write', () => {
    expect(validate(yaml('name: a\non: No\ntags: b'), schema)).toEqual({ name: 'a', on: false, tags: ['b'] });
  });

  test.each([
    ['nmae: a', '1:1: Unknown key "nmae". Did you mean "name"?'],
    ['size: 1', 'name is missing'],
    ['name: 12', 'name must be text, not 12. Put it in quotes.'],
    ['name: a\nsize: 0', '2:1: size must be at least 1'],
    ['name: a\ntags: [b, {}]', '2:11: tags[1] must be text'],
    ['name: a\nsize: "2"', 'Remove the quotes'],
    ['- a', 'The file must be an object'],
    ['formatVersion: 2\nnew: 1', 'is newer than this webmcp-proof reads'],
  ])('%j', (source, message) => expect(refusal(() => validate(yaml(source), schema))).toContain(message));

  test('an error shows its line with a caret', () => {
    expect(thrown(() => validate(yaml('name: a\nsize: big'), schema)).message).toBe(
      'a.yaml:2:1: size must be a number, not "big".\n\n 1 | name: a\n 2 | size: big\n   | ^^^^^^^^^',
    );
  });
});
