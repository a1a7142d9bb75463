// A name or a reference in a schema means the same to every door.
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { check, drill, evaluate, invoke, routines, suite } from './doors.ts';
import { shop } from './shop.ts';

const schema = (properties, more = {}) =>
  `inputSchema: ${JSON.stringify({ type: 'object', properties, required: Object.keys(properties), ...more })}`;
const text = (description) => ({ type: 'string', description });

test('operationId is an idempotency key to drills and to routines', async () => {
  const key = '5f0c9a52-7d1e-4b6a-9c3f-2e8d41a7b690';
  const declare = schema({ operationId: text('Names this order.') });
  const { cases } = await shop([{ name: 'key', declare, input: { operationId: key }, execute: 'return { open: 9 };' }]);
  const saved = await routines()({ ...cases[0], url: `${cases[0].url}?order` });
  expect(saved.text).toContain('${keys.operationId}');
  expect(saved.text).not.toContain(key);
  const { data } = await drill({ ...cases[0], input: { operationId: '${key}' } }, { scenarios: ['lost-response'] });
  expect(JSON.stringify(data.scenarios[1].timeline)).toContain('the same key');
});

test('what check calls sensitive is never stored, and a paging cursor is kept', async () => {
  const input = { ssn: '078-05-1120', nextPageToken: 'page-2-of-9' };
  const declare = schema({ ssn: text('Who asks.'), nextPageToken: text('Where to go on.') });
  const { cases } = await shop([{ name: 'names', declare, input, execute: 'return { open: 9 };' }]);

  const flagged = (await check(cases)).data.findings.filter(({ rule }) => rule === 'secret-parameter');
  expect(flagged.map(({ message }) => Object.keys(input).filter((name) => message.includes(name)))).toEqual([['ssn']]);

  const runFile = ({ made, data }) => made.read(data.runFile);
  const stored = {
    invoke: (await invoke(cases[0])).stdout,
    test: runFile(await suite(cases)),
    eval: runFile(await evaluate(cases)),
    drill: runFile(await drill(cases[0])),
    routine: (await routines()(cases[0])).text,
  };
  for (const [door, content] of Object.entries(stored)) {
    expect.soft([content.includes(input.ssn), content.includes(input.nextPageToken)], door).toEqual([false, true]);
  }
});

test.each([
  ['a pointer into properties', '#/properties/from', {}],
  ['an anchor', '#city', { $anchor: 'city' }],
  ['an id', 'City', { $id: 'City' }],
])('a $ref by %s is followed by validation, check, contracts and evals', async (_, $ref, mark) => {
  const row = (cities) => ({
    name: 'route',
    declare: schema({ from: { ...mark, ...text('A city.'), enum: cities }, to: { $ref, description: 'A city.' } }),
    input: { from: 'Oslo', to: 'Oslo' },
    execute: `return { km: { Oslo: { km: 0 }, Bergen: { km: 460 } }[input.to].km };`,
  });
  const { cases } = await shop([row(['Oslo', 'Bergen']), row(['Oslo'])]);
  const [wide, narrow] = cases;

  expect((await invoke({ ...wide, input: { from: 'Oslo', to: 'Paris' } })).errorCode).toBe('webmcp_invalid_input');

  const { findings, notTested } = (await check([wide])).data;
  expect([findings.filter(({ severity }) => severity === 'error'), notTested]).toEqual([[], []]);

  const made = project();
  await made.json(['contract', 'save', wide.url, '-o', 'contract.json']);
  made.write('contract.json', made.read('contract.json').replaceAll('/row/0', '/row/1'));
  const { changes } = (await made.json(['contract', 'diff', 'contract.json', narrow.url])).data;
  expect(changes.filter(({ level }) => level === 'breaking')).toHaveLength(2);

  expect((await evaluate([wide])).code).toBe(0);
});
