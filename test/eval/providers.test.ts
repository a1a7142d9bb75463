import { describe, expect, test } from 'vitest';
import { retryAfterMs } from '../../src/features/eval/models/http.ts';
import { project } from '../support/project.ts';
import { call, modelServer, say } from './model-server.ts';
import { evaluate, TOOLS } from './support.ts';

const properties = {
  size: { type: 'integer', enum: [1, 2] },
  kind: { const: 'seat' },
  'guest[name]': { type: 'string' },
};
const tools = [{ name: 'cart.add', description: 'Adds', inputSchema: { type: 'object', properties } }];
const input = { size: 2, kind: 'seat', 'guest[name]': 'Ada' };
const cases = [
  { prompt: 'Add', expectedCall: [{ functionName: 'cart.add', arguments: input, mockOutput: { ok: 1 } }] },
];
const silent = [{ prompt: 'Hello', expectedCall: null }];

describe.each([
  ['openai', 'openai', 'cart_add', input],
  ['openai-compatible', 'openai', 'cart_add', input],
  ['ollama', 'openai', 'cart_add', input],
  ['anthropic', 'anthropic', 'cart_add', { size: 2, kind: 'seat', guest_name_: 'Ada' }],
  ['google', 'google', 'cart.add', { ...input, size: '2' }],
])('%s', (provider, wire, name, written) => {
  const options = { tools, wire, model: [`${provider}:m`] };

  test('gets names and schemas that it takes, and is graded against the original', async () => {
    const { trial, requests, adaptations } = await evaluate(cases, [call(name, written)], options);
    expect(trial).toMatchObject({ verdict: 'passed', tokens: { input: 200, output: 20 } });
    expect(trial.steps[0]).toMatchObject({ toolsVisible: ['cart.add'], calls: [{ toolName: 'cart.add', input }] });
    expect(requests[0].tools[0].name).toBe(name);
    expect(Object.keys(requests[0].tools[0].schema.properties)).toEqual(Object.keys(written));
    expect(requests[1].results).toEqual([{ ok: 1 }]);
    expect(adaptations.map(({ change }) => change).join()).toMatch(wire === 'google' ? /const.*/ : /sent as cart_add/);
    if (wire === 'google') expect(JSON.stringify(requests[0].tools)).toMatch(/"enum":\["1","2"\].*"enum":\["seat"\]/);
  });

  test.each([
    [{ status: 500 }, 'provider_error'],
    [{ status: 401 }, 'provider_error'],
    [{}, 'empty_reply'],
    [say(' \n'), 'empty_reply'],
  ])('%j is an error, not a pass of a case that expects no call', async (reply, code) => {
    const { first, trial, exit } = await evaluate(silent, [reply], options);
    expect([exit, trial.verdict, trial.code]).toEqual([3, 'error', code]);
    expect(first).toMatchObject({ passed: 0, errors: 1, passRate: null, interval: [0, 1] });
  });
});

describe("the model's own messages go back unchanged", () => {
  const searched = [{ prompt: 'Go', expectedCall: ['search'] }];
  const signed = { extra_content: { google: { thought_signature: 'c2ln' } } };

  test.each(['openai:m', 'openai-compatible:m'])('%s: arguments, letter for letter', async (model) => {
    const written = '{ "topic":  "css" }';
    const { requests } = await evaluate(searched, [{ text: 'Looking.', ...call('search', written) }], {
      model: [model],
    });
    expect(requests[1].body.messages[2]).toMatchObject({
      content: 'Looking.',
      tool_calls: [{ function: { arguments: written } }],
    });
  });

  test.each([
    ['openai:gemini-x', 'openai', signed, '"thought_signature":"c2ln"'],
    ['openai-compatible:m', 'openai', signed, '"thought_signature":"c2ln"'],
    ['google:m', 'google', { thoughtSignature: 'c2ln' }, '"thoughtSignature":"c2ln"'],
    [
      'anthropic:m',
      'anthropic',
      { type: 'thinking', thinking: 'Hm', signature: 'c2ln' },
      '"thinking":"Hm","signature":"c2ln"',
    ],
  ])('%s: signatures', async (model, wire, extra, sent) => {
    const { requests } = await evaluate(searched, [{ ...call('search'), extra }], { model: [model], wire });
    expect(JSON.stringify(requests[1].body)).toContain(sent);
  });
});

test("Google's malformed call is the model's failure, and a filtered reply is an error", async () => {
  const options = { wire: 'google', model: ['google:m'] };
  expect((await evaluate(silent, [{ finish: 'MALFORMED_FUNCTION_CALL' }], options)).trial.verdict).toBe('failed');
  expect((await evaluate(silent, [{ text: 'I', finish: 'SAFETY' }], options)).trial.verdict).toBe('error');
});

test('two tools that would get one name stay apart', async () => {
  const twins = ['a.b', 'a_b'].map((name) => ({ name }));
  const script = ({ step, tools }) => (step ? undefined : call(tools[0].name));
  const { trial, requests } = await evaluate([{ prompt: 'Go', expectedCall: ['a.b'] }], script, { tools: twins });
  expect(trial.verdict).toBe('passed');
  expect(requests[0].tools.map(({ name }) => name)).toEqual([expect.stringMatching(/^a_b_\w{4}$/), 'a_b']);
});

test('Retry-After is honoured, and a refusal is not repeated', async () => {
  let asked = 0;
  const busy = () => (asked++ ? say('Hi') : { status: 429, headers: { 'retry-after': '1' } });
  const { trial, requests } = await evaluate(silent, busy, { retries: 2 });
  expect(trial.verdict).toBe('passed');
  expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(1000);
  expect((await evaluate(silent, [{ status: 400 }], { retries: 2 })).requests).toHaveLength(1);
  expect(retryAfterMs({ responseHeaders: { 'retry-after': 'Thu, 01 Jan 1970 00:00:05 GMT' } }, 2000)).toBe(3000);
  expect(retryAfterMs({ responseHeaders: { 'retry-after': 'soon' } })).toBeUndefined();
});

test('a provider that is down is not asked without end', async () => {
  const { first, requests } = await evaluate(silent, [{ status: 401 }], { runs: 100, concurrency: 1 });
  expect([first.errors, requests.length]).toEqual([100, 20]);
});

test.each([
  [{ replyTimeout: 50 }, 'provider_error'],
  [{ trialTimeout: 50 }, 'trial_timed_out'],
])('a model that never answers meets %j', async (limit, code) => {
  expect((await evaluate(silent, () => new Promise(() => {}), limit)).trial.code).toBe(code);
});

test("webmcp-evals' command line and variables work, and the key stays out of everything", async () => {
  const key = 'sk-test-0123456789abcdef';
  const model = await modelServer(({ prompt }) =>
    prompt === 'Leak' ? { status: 401, message: `Bad key ${key}` } : say('Hi'),
  );
  const folder = project({
    'schema.json': { tools: TOOLS },
    'evals.json': [...silent, { prompt: 'Leak' }],
    '.env': `OPENAI_API_KEY=${key}\n`,
  });
  const args = ['eval', 'local', '-t', 'schema.json', '-e', 'evals.json', '-m', 'openai:m', '-r', '2', '-o', 'out'];
  const { code, data, stdout, stderr } = await folder.json([...args, '--reporter', 'console', 'json', 'junit'], {
    env: { OPENAI_BASE_URL: model.baseUrl },
  });
  expect(code).toBe(3);
  expect(data.cases).toMatchObject([{ name: 'Hello', runs: 2, passed: 2, errors: 0, passRate: 1 }, { errors: 2 }]);
  expect(data.models).toMatchObject([{ endpoint: model.baseUrl, customEndpoint: true }]);
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${key}`);
  const written = [data.runFile, 'out/eval.json', 'out/eval.junit.xml'].map(folder.read);
  for (const text of [stdout, stderr, ...written]) expect(text).not.toContain(key);
  expect(written[2]).toContain('Bad key [redacted]');
});
