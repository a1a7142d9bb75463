import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { retryAfterMs } from '../../src/features/eval/models/http.ts';
import { usesResponsesApi } from '../../src/features/eval/models/openai.ts';
import { portabilityProblems } from '../../src/schema/portability.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
// Each generator's own output for a definition with tuples, maps, unions, shared parts and recursion, with a valid input.
import GENERATED from './fixtures/generated-schemas.json';
import { call, modelServer, say } from './model-server.ts';
import { evaluate, TOOLS } from './support.ts';

const browser = sharedHarness();
const silent = [{ prompt: 'Hello', expectedCall: null }];
const searched = [{ prompt: 'Go', expectedCall: ['search'] }];
const CURRENT = [
  ['openai:gpt-6-luna', 'responses'],
  ['anthropic:claude-sonnet-5-5', 'anthropic'],
  ['google:gemini-3.5-flash', 'google'],
];
const using = (model, wire) => ({ model: [model], wire });
const withEnv = (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
};

describe('a journey whose tools change halfway', () => {
  const PAGE = html(`
    const cart = new AbortController();
    const inputSchema = { type: 'object', properties: { extras: { type: 'object', additionalProperties: { type: 'integer' } } } };
    tool('checkout', () => { tool('pay', () => 'paid', { inputSchema }); setTimeout(() => cart.abort()); return 'ready' }, { signal: cart.signal });`);
  const journey = async (script, options) =>
    evaluate([{ prompt: 'Buy', expectedCall: ['checkout', 'pay'] }], script, {
      url: (await site({ '/': PAGE })).url,
      browser,
      ...options,
    });
  const script = [call('checkout'), call('pay', { extras: { bags: 2 } })];

  test.each(CURRENT)('passes with %s', async (model, wire) => {
    const { trial, refusals, requests } = await journey(script, using(model, wire));
    expect([trial.reason, refusals]).toEqual([undefined, []]);
    expect(trial.verdict).toBe('passed');
    expect(requests.map(({ tools }) => tools.some(({ name }) => name === 'pay'))).toEqual([false, true, true]);
  });

  test('passes with a Claude model that thinks and knows no block binding', async () => {
    const extra = { type: 'thinking', thinking: 'Hm', signature: 'c2ln' };
    const { trial, refusals } = await journey(
      script.map((step) => ({ ...step, extra })),
      using('anthropic:claude-opus-5', 'anthropic'),
    );
    expect([trial.verdict, refusals]).toEqual(['passed', [expect.stringContaining('block_binding')]]);
  });
});

describe('OpenAI', () => {
  test('its own hosts get the Responses API, and other servers on request', () => {
    const urls = ['https://api.openai.com/v1', 'https://eu.api.openai.com/v1', 'http://gateway.test/v1/responses'];
    expect(urls.map(usesResponsesApi)).toEqual([true, true, true]);
    expect(['http://gateway.test/v1', 'https://api.openai.com.test/v1'].map(usesResponsesApi)).toEqual([false, false]);
  });

  test('a gateway that refuses tools on Chat Completions is asked there once', async () => {
    const { trial, refusals, requests } = await evaluate(searched, [call('search')], using('openai:gpt-6-luna'));
    expect([trial.verdict, refusals.length]).toEqual(['passed', 1]);
    expect(requests.map(({ path }) => path)).toEqual(['/v1/responses', '/v1/responses']);
  });

  test('a temperature that the SDK drops is reported, and not recorded as sent', async () => {
    const options = { ...using('openai:gpt-6-luna'), endpoint: (url) => `${url}/responses`, temperature: 0.2 };
    const { run, models, warnings, refusals } = await evaluate(silent, [], { ...options, reasoningEffort: 'low' });
    expect([run.plan.temperature, models[0].settings, refusals]).toEqual([undefined, { reasoningEffort: 'low' }, []]);
    expect(warnings).toEqual([
      { model: 'openai:gpt-6-luna', message: expect.stringMatching(/^temperature was not sent/) },
    ]);
    expect((await evaluate(silent, [], { temperature: 0 })).models[0].settings).toEqual({ temperature: 0 });
  });
});

test.each([
  [...CURRENT[0], { reasoning: { effort: 'high' } }],
  [...CURRENT[1], { output_config: { effort: 'high' } }],
  [...CURRENT[2], { generationConfig: { thinkingConfig: { thinkingLevel: 'high' } } }],
  ['ollama:m', 'openai', { reasoning_effort: 'high' }],
])('%s gets the reasoning effort', async (model, wire, sent) => {
  const { requests } = await evaluate(silent, [], { ...using(model, wire), reasoningEffort: 'high' });
  expect(requests[0].body).toMatchObject(sent);
});

test('an effort that a provider lacks is refused before any request', async () => {
  const run = evaluate(silent, [], { ...using(...CURRENT[1]), reasoningEffort: 'minimal' });
  await expect(run).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining('--reasoning-effort minimal'),
  });
});

describe('variables', () => {
  test.each([
    [...CURRENT[1], 'ANTHROPIC_AUTH_TOKEN', { authorization: 'Bearer token-0123456789' }],
    [...CURRENT[2], 'GOOGLE_API_KEY', { 'x-goog-api-key': 'token-0123456789' }],
  ])("%s takes its own SDK's: a base URL without a version, and the key", async (model, wire, name, headers) => {
    withEnv({ [name]: 'token-0123456789' });
    const { requests } = await evaluate(silent, [], { ...using(model, wire), endpoint: (url) => new URL(url).origin });
    expect(requests[0].headers).toMatchObject(headers);
    expect(requests[0].headers['x-api-key']).toBeUndefined();
  });

  test('HTTP_PROXY carries requests to other hosts, and not those to loopback', async () => {
    const tunnels = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url.split(':')[0]);
      const target = connect(Number(url.split(':')[1]), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      socket.pipe(target).pipe(socket);
      for (const end of [socket, target]) end.on('error', () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    withEnv({ HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: '', no_proxy: '' });
    expect([(await evaluate(silent, [])).exit, tunnels]).toEqual([0, []]);
    // Through the build, which bundles the proxy's client.
    const { port } = await modelServer([]);
    const folder = project({ 'evals.json': silent, 'tools.json': { tools: TOOLS } });
    const model = ['--model', 'openai-compatible:m', '--base-url', `http://model.test:${port}/v1`];
    const { code } = await folder.json(['eval', 'evals.json', '--tools', 'tools.json', ...model]);
    expect([code, tunnels]).toEqual([0, ['model.test']]);
  });
});

describe('rate limits', () => {
  const limited = (retryDelay) => ({
    status: 429,
    body: {
      error: {
        code: 429,
        status: 'RESOURCE_EXHAUSTED',
        message: 'Quota',
        details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay }],
      },
    },
  });

  test("Gemini's wait is read from the body", async () => {
    expect(retryAfterMs({ responseBody: JSON.stringify(limited('7.5s').body) })).toBe(7500);
    const { trial } = await evaluate(silent, [limited('3600s')], { ...using(...CURRENT[2]), retries: 2 });
    expect(trial.reason).toMatch(/answered 429: Quota. It asks for a wait of/);
  });

  test('trials queue while others get through, and give up when none does', async () => {
    // Of the requests that wait together, one gets through.
    let [waiting, left] = [[], 5];
    const oneAtATime = () =>
      new Promise((resolve) => {
        if (waiting.push(resolve) < left) return;
        for (const [at, answer] of waiting.entries()) answer(at ? limited('0.05s') : say('Hi'));
        [waiting, left] = [[], left - 1];
      });
    const options = { ...using(...CURRENT[2]), retries: 2, runs: 5 };
    expect((await evaluate(silent, oneAtATime, options)).first.passed).toBe(5);
    expect((await evaluate(silent, [limited('0.01s')], options)).requests).toHaveLength(15);
  });
});

describe('schemas as generators write them', () => {
  const object = (properties, more) => ({ type: 'object', properties, required: Object.keys(properties), ...more });
  const place = object({ town: { type: 'string' } }, { additionalProperties: false });
  const tree = z.object({
    name: z.string(),
    get children() {
      return z.array(tree).optional();
    },
  });
  const SCHEMAS = {
    'zod 4': [
      z.toJSONSchema(
        z.object({
          any: z.any(),
          json: z.json(),
          map: z.record(z.string(), z.literal([1, 2])),
          pair: z.tuple([z.string(), z.number()]),
          mail: z.email().nullable(),
          emoji: z.emoji(),
          either: z.discriminatedUnion('kind', [
            z.object({ kind: z.literal('a') }),
            z.object({ kind: z.literal('b') }),
          ]),
          tree,
        }),
      ),
      {
        any: 1,
        json: { a: [1] },
        map: { a: 2 },
        pair: ['a', 1],
        mail: null,
        emoji: '🙂',
        either: { kind: 'b' },
        tree: { name: 'root' },
      },
    ],
    ...Object.fromEntries(GENERATED.map(({ generator, inputSchema, input }) => [generator, [inputSchema, input]])),
    'one of two properties': [
      {
        ...object({
          contact: {
            type: 'object',
            properties: { mail: {}, phone: {} },
            anyOf: [{ required: ['mail'] }, { required: ['phone'] }],
          },
        }),
      },
      { contact: { phone: '1' } },
    ],
    'a tree with nullable lists': [
      object({ name: { type: 'string' }, children: { type: ['array', 'null'], items: { $ref: '#' } } }),
      { name: 'a', children: [{ name: 'b', children: null }] },
    ],
    'a form': [
      object({ 'first-name': { type: 'string' }, '2nd': { type: 'string' } }),
      { 'first-name': 'A', '2nd': 'B' },
    ],
    OpenAPI: [
      object(
        {
          place: { allOf: [{ $ref: '#/components/schemas/Place' }], nullable: true },
          price: { type: 'number', format: 'float', minimum: 0, exclusiveMinimum: true, example: 3 },
        },
        { components: { schemas: { Place: place } } },
      ),
      { place: null, price: 2 },
    ],
  };
  const rows = CURRENT.flatMap((provider) => Object.keys(SCHEMAS).map((generator) => [generator, ...provider]));

  test.each(rows)('%s reaches %s', async (generator, model, wire) => {
    const [inputSchema, input] = SCHEMAS[generator];
    const cases = [{ prompt: 'Go', expectedCall: [{ functionName: 'send', arguments: input }] }];
    const options = { ...using(model, wire), tools: [{ name: 'send', inputSchema }] };
    // The model knows the properties only by the names that it was sent.
    const script = ({ step, tools }) => {
      const names = Object.keys(tools[0].schema.properties);
      return step
        ? say('Done.')
        : call('send', Object.fromEntries(Object.values(input).map((value, at) => [names[at], value])));
    };
    const { trial, first, refusals, adaptations } = await evaluate(cases, script, options);
    expect([refusals, trial.reason, trial.verdict, first.notTested]).toEqual([[], undefined, 'passed', []]);
    expect(adaptations.filter(({ change }) => /any (value|object)/.test(change))).toEqual([]);
  });

  test.each(CURRENT)('what cannot reach %s is named with its tool and place, as check does', async (model, wire) => {
    const tool = { name: 'send', inputSchema: object({ to: { $ref: 'place.json' }, when: { type: 'Date' } }) };
    const { adaptations, refusals } = await evaluate(silent, [], { ...using(model, wire), tools: [tool] });
    expect([refusals, adaptations.map(({ change }) => change)]).toEqual([
      [],
      [
        'send to: the unresolvable $ref "place.json", sent as any value',
        'send when: the type "Date", moved into the description',
      ],
    ]);
    expect(portabilityProblems(tool).map(({ kind, path }) => [kind, path.at(-1)])).toEqual([
      ['reference', 'to'],
      ['type', 'when'],
    ]);
  });

  test('a refusal that gives only an index names the tool', async () => {
    const tools = [{ name: 'fine' }, { name: 'send', inputSchema: object({ to: { type: 'string', required: true } }) }];
    const { trial } = await evaluate(silent, [], { ...using(...CURRENT[1]), tools });
    expect(trial.reason).toMatch(/answered 400 about the tool send: .*properties\/to\/required/);
  });
});
