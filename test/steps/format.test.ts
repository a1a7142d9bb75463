import { expect, test } from 'vitest';
import { z } from 'zod';
import { steps } from '../../src/runtime/steps/kinds.ts';
import { settleFor } from '../../src/runtime/steps/plan.ts';
import { readSteps } from './support.ts';

function refusal(yaml: string) {
  try {
    readSteps(yaml);
  } catch (error) {
    expect(error.exitCode).toBe(2);
    return error.message.split('\n')[0];
  }
  throw new Error('The steps were accepted.');
}

test.each([
  ['- clik: "#a"', '1:3: Unknown step "clik". Did you mean "click"?'],
  ['- reload', '1:3: A step is an object'],
  ['- {}', 'This step does nothing'],
  ['- call: a\n  click: b', '2:3: One step cannot both call and click'],
  ['- call: a\n  inptu: {}', '2:3: Unknown key "inptu". Did you mean "input"?'],
  ['- call: a\n  input: 3\n  as: 4\n  wait: 5', '2:3: input must be an object'],
  ['- click: #save', 'Text that starts with # needs quotes'],
  ['- call: a\n  expect: { ouput: 1 }', '2:13: Unknown key "ouput". Did you mean "output"?'],
  ['- call: a\n  expect: { output: { $eq: 1 } }', '2:23: Unknown operator $eq'],
  ['- call: a\n  expect: { status: faild }', 'status must be "completed" or'],
  ['- call: a\n  expect: { status: { $not: faild } }', '$not must be "completed" or'],
  ['- call: a\n  expect: { writes: none }', 'writes must be a whole number'],
  ['- call: a\n  expect: { requests: { api: 0 } }', 'api must be a route'],
  ['- call: a\n  expect: { requests: { /api: { cuont: 0 } } }', 'Did you mean "count"?'],
  ['- click: a\n  expect: { output: 1 }', 'Unknown key "output"'],
  ['- call: a\n- expect: { writes: 0 }', '2:13: writes is about one step'],
  ['- expect: { page: { text: { "#n": 3 } } }', 'Put it in quotes'],
  ['- request: /a\n  body: 1\n  form: { a: 1 }', 'a body or a form, not both'],
  ['- fault: lost', 'fault must be "lost-response" or'],
  ['- call: a\n  as: env', 'as is a reserved name'],
])('refuses %j', (yaml, message) => {
  expect(refusal(yaml)).toContain(message);
});

test.each([
  '- call: a\n  expect: {}',
  '- call: a\n  expect: { requests: {} }',
  '- call: a\n  expect: { requests: { /a: {} } }',
  '- expect: {}',
  '- expect: { page: {} }',
  '- expect: { page: { text: {} } }',
  '- expect: { tools: { absent: [] } }',
])('refuses an expectation that checks nothing: %j', (yaml) => {
  expect(refusal(yaml)).toContain('checks nothing');
});

test.each([
  [
    '- call: a\n  as: found\n- call: b\n  input: { id: "${fuond.id}" }',
    '4:12: Nothing is named "fuond" in ${fuond.id}. Did',
  ],
  ['- call: a\n  as: own\n  input: { id: "${own.id}" }', '3:12: Nothing is named "own"'],
  ['- goto: "${env.WP_NEVER_SET}"', '1:3: The environment variable WP_NEVER_SET is not set'],
  ['- goto: "${}"', '1:3: ${} names nothing'],
  ['- expect: { page: { text: { "#${id}": a } } }', 'Nothing is named "id"'],
  ['- call: a\n  as: slow\n- await: solw', '3:3: No earlier call is named "solw". Did you mean "slow"?'],
  ['- request: /a\n  as: seed\n- cancel: seed', 'No earlier call is named "seed"'],
  ['- { call: a, as: slow, wait: false }\n- goto: "${slow.url}"', '2:3: ${slow.url} has no value yet'],
  ['- { call: a, wait: false, expect: { writes: 0 } }', 'writes cannot be judged'],
])('checks names before anything runs: %j', (yaml, message) => {
  expect(refusal(yaml)).toContain(message);
});

test('reads one step of every kind', () => {
  const list = readSteps(`
- { call: a, as: slow, wait: no, expect: { status: pending } }
- { await: slow, expect: { output: { id: "\${slow.id}" }, status: { $oneOf: [completed, refused] } } }
- cancel: slow
- goto: "/\${env.WP_NEVER_SET:-home}"
- reload:
- click: a
- { fill: a, value: 3 }
- { press: Enter, on: a }
- dialog: accept
- { request: POST /a, body: {}, expect: { status: 201 } }
- fault: lost-response
- expect: { tools: { present: a }, page: { text: { h1: Hi }, visible: h1 } }
`);
  expect(list.steps).toHaveLength(12);
  expect(list.steps[0]).toMatchObject({ wait: false });
});

test.each([
  ['- { call: a, expect: { output: 1 } }', 'own'],
  ['- { call: a, expect: { writes: 0 } }', 'all'],
  ['- { click: a, expect: { requests: 0 } }', 'all'],
  ['- { call: a, expect: { effects: [] } }', 'all'],
  ['- fault: lost-request', 'all'],
])('%j needs settle %s', (yaml, settle) => {
  expect(settleFor(readSteps(yaml).steps)).toBe(settle);
});

test('the schema can be written as JSON Schema for editors', () => {
  const written = JSON.stringify(z.toJSONSchema(steps, { io: 'input', unrepresentable: 'any' }));
  expect(written).toContain('"outcomeUnknown"');
});
