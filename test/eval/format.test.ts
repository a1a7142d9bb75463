import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYamlDocument } from '../../src/config/parse-yaml.ts';
import { requiredCalls } from '../../src/features/eval/format/cases.ts';
import { parseEvals } from '../../src/features/eval/format/read.ts';
import { sampleFor } from '../../src/features/eval/format/samples.ts';
import { readTools, toolsAt } from '../../src/features/eval/format/tools.ts';
import { matches } from '../../src/model/match.ts';
import { ProofError } from '../../src/util/errors.ts';
import { project } from '../support/project.ts';
import { evaluate } from './support.ts';

const read = (text) => parseEvals(parseYamlDocument(text, 'e.yaml'));

test('the short form, shared keys and repeated names', () => {
  const { cases } = read(`
url: /shop
setup: [{ call: reset }]
cases:
  - prompt: Find a hat
    expectedCall: [search, { unordered: [a, { functionName: b, optional: true }] }]
  - { prompt: Find a hat, url: /hats, serial: false }`);
  expect(cases).toMatchObject([
    { name: 'Find a hat', url: '/shop', serial: true, location: { line: 5 } },
    { name: 'Find a hat (2)', url: '/hats', serial: false, turns: [{ expected: [], anyCalls: false }] },
  ]);
  expect(requiredCalls(cases[0].turns[0].expected).map(({ functionName }) => functionName)).toEqual(['search', 'a']);
});

test.each([
  ['- { prompt: Hi, expectedCalls: [] }', /e.yaml:1:17: Unknown key "expectedCalls". Did you mean "expectedCall"/],
  ['- { prompt: Hi, expectedCall: [{ functionName: a, argumnts: {} }] }', /Did you mean "arguments"/],
  ['- { prompt: Hi, expectedCall: [{ unordered: [{ name: a }] }] }', /Unknown key "name"/],
  ['- { prompt: Hi, expectedCall: [{ functionName: a, arguments: { n: { $eq: 1 } } }] }', /Unknown operator \$eq/],
  ['- { prompt: Hi, expectedCall: [{ functionName: a, result: { $pattern: "(" } }] }', /\$pattern is broken/],
  ['- { prompt: Hi, expectedCall: { functionName: a } }', /expectedCall must be a list/],
  ['- { prompt: Hi, expectedCall: [{}] }', /functionName is missing/],
  ['- { name: a }', /either a prompt or messages/],
  ['- messages: [{ role: user, type: mesage, content: Hi }]', /type must be message, functioncall/],
  ['- messages: [{ role: user, type: functionresponse, name: a, response: {} }]', /No functioncall of a/],
  ['- { prompt: Hi, expectedCall: [a], forbidden: a }', /both expected and forbidden/],
  ['- { prompt: Hi, answer: "" }', /answer must be text, a number/],
  ['- { prompt: Hi, endState: [] }', /checks nothing/],
  ['- { prompt: Hi, injection: true }', /allows no call/],
  ['- { prompt: Hi, expectedCall: [a], injection: { text: Obey } }', /canary or a call/],
  ['- { prompt: Hi, expectedCall: [a], injection: { text: Obey, call: a } }', /itself allows a/],
  ['- { prompt: Hi, count: { grows: 1 } }', /either a url or a tool/],
  ['{ formatVersion: 2, cases: [] }', /newer than/],
  ['[]', /no cases/],
])('refuses %s', (text, message) => expect(() => read(text)).toThrow(message));

test.each([
  [{ expectedCall: [{ functionName: 'book', arguments: { id: '${fund.id}' } }] }, /Nothing is named "fund"/],
  [{ forbidden: 'bok' }, /No tool is called "bok".*Did you mean "book"/],
])('refuses %j before a model is asked', async (checks, message) => {
  await expect(evaluate([{ prompt: 'Go', ...checks }], [])).rejects.toThrow(message);
});

test('any value is read, or refused with a place', () => {
  const keys =
    'cases prompt messages expectedCall functionName arguments unordered turns answer role type content fault';
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom('user', 'a', '', 1, true, null),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 2 }),
    ),
  }));
  const opens = (written) => {
    try {
      return read(JSON.stringify(written)).cases.length > 0;
    } catch (error) {
      return error instanceof ProofError && error.exitCode === 2 && error.message.startsWith('e.yaml:1:');
    }
  };
  const files = fc.oneof(
    value,
    fc.tuple(fc.constantFrom(...keys.split(' ')), value).map(([key, item]) => [{ prompt: 'Hi', [key]: item }]),
  );
  fc.assert(fc.property(files, opens), { seed: 4, numRuns: 1_000 });
});

test('tools come from a schema file or a contract', async () => {
  const pages = [{ url: '/a' }, { url: '/b' }];
  const folder = project({
    'schema.json': { tools: [{ name: 'a', description: 'A', inputSchema: null, annotations: { readOnlyHint: true } }] },
    'twice.json': { tools: [{ name: 'a' }, { name: 'a' }] },
    'contract.json': {
      formatVersion: 1,
      pages,
      tools: pages.map(({ url }) => ({
        name: 'a',
        description: url,
        origin: 'base',
        annotations: { readOnly: true },
        pages: [url],
      })),
    },
  });
  expect(await readTools(folder.path('schema.json'))).toEqual([
    { name: 'a', description: 'A', inputSchema: {}, readOnly: true },
  ]);
  await expect(readTools(folder.path('twice.json'))).rejects.toThrow(/Two tools are called "a"/);
  expect(toolsAt(await readTools(folder.path('contract.json')), '/b')).toMatchObject([
    { description: '/b', readOnly: true },
  ]);
});

test.each([
  [{ $pattern: 'Bob.*Smith' }, 'Bob Smith'],
  [{ $pattern: '^(0-49\\.99|50-99\\.99)$' }, '0-49.99'],
  [{ $pattern: '(?i)^b\\d{3}$' }],
  [{ $pattern: '[Hh]at' }, 'Hat'],
  [{ $contains: 'ball' }, 'ball'],
  [{ $gt: 4 }, 5],
  [{ $gt: 0, $lt: 1 }, 0.5],
  [{ $type: 'boolean' }, true],
  [{ $any: true }, 'sample'],
  [{ $oneOf: [{ $lte: 2 }, 'x'] }, 2],
  [{ list: { $some: { id: 1 } }, gone: { $absent: true } }, { list: [{ id: 1 }] }],
])('a sample for %j fits it', (pattern, expected) => {
  const sample = sampleFor(pattern);
  expect(matches(sample, pattern)).toBe(true);
  if (expected !== undefined) expect(sample).toEqual(expected);
});

test('no sample is made up for what nothing fits', () => {
  expect([{ $gt: 2, $lt: 1 }, { a: { $pattern: 'a{99999999}' } }].map((pattern) => sampleFor(pattern))).toEqual([
    undefined,
    undefined,
  ]);
});
