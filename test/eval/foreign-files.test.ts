import { expect, test } from 'vitest';
import { impossiblePattern } from '../../src/features/eval/format/impossible-patterns.ts';
import { call } from './model-server.ts';
import { evaluate, TOOLS } from './support.ts';

test('notes are accepted, and change no fingerprint', async () => {
  const notes = { id: 7, description: 'Finds', tags: ['smoke'] };
  const run = (extra) =>
    evaluate(
      { ...extra, cases: [{ ...extra, prompt: 'Go', expectedCall: [{ ...extra, functionName: 'search' }] }] },
      [call('search')],
      { tools: TOOLS.map((tool) => ({ ...extra, ...tool })) },
    );
  const [noted, plain] = [await run(notes), await run({})];
  expect(noted.exit).toBe(0);
  expect(noted.run.plan.cases[0].fingerprint).toEqual(plain.run.plan.cases[0].fingerprint);
});

test('all unknown keys are listed at once', async () => {
  const cases = [
    { prompt: 'Go', id: 1, expectedCalls: ['search'], forbiden: 'book' },
    { prompt: 'Go', expectedCalls: [], expectedCall: [{ functionName: 'search', argument: {} }] },
  ];
  const { exitCode, message } = await evaluate(cases, []).catch((error) => error);
  expect(exitCode).toBe(2);
  expect(message).toMatch(/Unknown key "expectedCalls". Did you mean "expectedCall"\?/);
  expect(message).toMatch(
    /Also unknown:\n {2}"forbiden" in line \d+. Did you mean "forbidden"\?\n {2}"argument" in line \d+. Did you mean "arguments"\?/,
  );
});

const schema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    people: { type: 'array', items: { type: 'string' } },
    size: { type: 'string', enum: ['S', 'M'] },
    count: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    either: { anyOf: [{ type: 'string' }, { type: 'array' }] },
    place: { $ref: '#/$defs/Place' },
    free: {},
  },
  $defs: { Place: { type: 'object', properties: { zip: { type: 'string' } } } },
};

test.each([
  [
    { people: { $contains: 'kim' } },
    'people of notify is a list, which $contains does not fit. To match an element, write {"$some":"kim"}.',
  ],
  [{ place: { zip: { $gt: 1 } } }, 'place.zip of notify is text, which $gt does not fit'],
  [{ count: '2' }, 'count of notify is a number or null, not "2"'],
  [{ size: 'L' }, 'size of notify is one of "S", "M", not "L"'],
  [{ peple: [] }, 'notify has no property "peple". Did you mean "people"?'],
])('%j can never match', (pattern, why) => {
  expect(impossiblePattern(pattern, schema, 'notify')?.message).toContain(why);
});

test.each([
  { people: { $some: 'kim', $length: 1 }, size: 'S', count: null },
  { either: { $contains: 'a' }, free: { $gt: 1 }, count: { $type: 'integer' } },
  { count: '${found.count}', other: { $absent: true }, place: { town: 'Oslo' } },
])('%j can match', (pattern) => {
  expect(impossiblePattern(pattern, schema, 'notify')).toBeUndefined();
});

test.each([
  [{ expectedCall: [{ functionName: 'notify', arguments: { people: { $contains: 'kim' } } }] }, '$some'],
  [{ answer: { $gt: 3 } }, 'the answer is text'],
])('%j blames the file, before a model is asked', async (checks, why) => {
  const run = evaluate([{ prompt: 'Go', ...checks }], [{ status: 500 }], {
    tools: [{ name: 'notify', inputSchema: schema }],
  });
  await expect(run).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(why) });
});
