// Replies as local servers and gateways give them, and results that are not text.
import { expect, test } from 'vitest';
import { unparsedCallIn, withoutThinking } from '../../src/features/eval/models/reply-text.ts';
import { call, say } from './model-server.ts';
import { evaluate } from './support.ts';

const searched = (more = {}) => [{ prompt: 'Go', expectedCall: ['search'], ...more }];

test.each([
  ['<think>41?</think>\n\nLocker 77', 'Locker 77'],
  ['41?\n</think>Locker 77', 'Locker 77'],
  ['[THINK]41?[/THINK]Locker 77', 'Locker 77'],
  ['<|channel|>analysis<|message|>41?<|end|><|start|>assistant<|channel|>final<|message|>Locker 77', 'Locker 77'],
  ['<think>41, or', ''],
  ['I think it is 77. Some models write `<think>` and `</think>`.'],
])('the answer in %j', (text, answer = text) => {
  expect(withoutThinking(text)).toBe(answer);
});

test('a fact that is only in the thinking is no answer', async () => {
  const run = (text) => evaluate(searched({ answer: 41 }), [call('search'), say(text)]);
  expect((await run('<think>41?</think>Locker 77')).trial.failure).toBe('wrong_answer');
  expect((await run('<think>77?</think>Locker 41')).trial.verdict).toBe('passed');
});

test.each([
  ['<tool_call>\n{"name": "search", "arguments": {}}\n</tool_call>', 'search'],
  ['Let me look. <function=search><parameter=topic>css</parameter></function>', 'search'],
  ['[TOOL_CALLS]search[ARGS]{}', 'search'],
  ['```json\n{"name": "search", "parameters": {}}\n```', 'search'],
  ['I could search, or make a tool call.', undefined],
  ['{"name": "search", "hits": 3}', undefined],
])('the unparsed call in %j', (text, tool) => {
  expect(unparsedCallIn(text, ['search', 'book'])).toBe(tool);
});

test("an unparsed call points at the server's template, and passes no case", async () => {
  const script = [say('<tool_call>{"name": "book", "arguments": {"id": "T1"}}</tool_call>')];
  const { trial, exit, whereToLook } = await evaluate([{ prompt: 'Hi', expectedCall: null }], script);
  expect([exit, trial.code, whereToLook]).toEqual([3, 'unparsed_tool_call', []]);
  expect(trial.reason).toContain('chat template');
});

test.each(['openai:m', 'openai-compatible:m'])('%s: arguments may be an object', async (model) => {
  const tool_calls = [{ id: 'c', type: 'function', function: { name: 'search', arguments: { topic: 'css' } } }];
  const reply = { status: 200, body: { choices: [{ index: 0, message: { role: 'assistant', tool_calls } }] } };
  const { trial } = await evaluate(searched(), [reply], { model: [model] });
  expect([trial.verdict, trial.steps[0].calls[0].input]).toEqual(['passed', { topic: 'css' }]);
});

test('an error inside a 200 is shown, and retried unless it is permanent', async () => {
  const failing = (code) => ({
    status: 200,
    headers: { 'retry-after': '0' },
    body: { error: { message: 'Pool is full', code } },
  });
  const busy = await evaluate(searched(), [failing(429)], { retries: 1 });
  expect(busy.trial.reason).toMatch(/answered 200 with an error: Pool is full \(2 tries\)/);
  expect((await evaluate(searched(), [failing(402)], { retries: 1 })).requests).toHaveLength(1);
});

const data = 'A'.repeat(40_000);
const picture = {
  content: [
    { type: 'text', text: 'The map' },
    { type: 'image', mimeType: 'image/png', data },
  ],
};
const drawn = (mockOutput) => searched({ expectedCall: [{ functionName: 'search', mockOutput }] });

test.each(
  [
    ['openai:gpt-6-luna', 'responses', `"image_url":"data:image/png;base64,${data}"`],
    ['anthropic:m', 'anthropic', `"media_type":"image/png","data":"${data}"`],
    ['google:gemini-3.5-flash', 'google', `"inlineData":{"mimeType":"image/png","data":"${data}"`],
  ].map(([model, wire, sent]) => ({ model, wire, sent })),
)('$model gets a picture as a picture', async ({ model, wire, sent }) => {
  const { requests } = await evaluate(drawn(picture), [call('search')], { model: [model], wire });
  const body = JSON.stringify(requests[1].body);
  expect([body.includes(sent), body.split(data).length - 1, body.includes('The map')]).toEqual([true, 1, true]);
});

test.each([[picture], [{ title: 'The map', src: `data:image/png;base64,${data}` }]])(
  'Chat Completions gets a note instead (%#)',
  async (result) => {
    const { requests, adaptations } = await evaluate(drawn(result), [call('search')]);
    expect(JSON.stringify(requests[1].results)).toMatch(
      /^.{0,100}The map.{0,100}image\/png data of 30 kB was left out.{0,9}$/,
    );
    expect(adaptations[0].change).toMatch(/^search: image\/png data/);
  },
);
