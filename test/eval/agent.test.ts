import { expect, test } from 'vitest';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';
import { call } from './model-server.ts';
import { evaluate, TOOLS } from './support.ts';

const browser = sharedHarness();
const PAGE = html(
  `tool('search', () => 'x'.repeat(9000), { inputSchema: { type: 'object', properties: {}, additionalProperties: false } });
  tool('dump', () => 1, { annotations: { debugging: true } });
  let added = 0;
  tool('grow', () => tool('extra' + added++, () => 1));`,
  '<form toolname="reserve" tooldescription="Reserves"><input name="id"></form>',
);
const run = async (expectedCall, script, options) =>
  evaluate([{ prompt: 'Go', expectedCall }], script, { url: (await site({ '/': PAGE })).url, browser, ...options });

test('a debugging tool is never offered', async () => {
  const { trial } = await run(['dump'], [call('dump')]);
  expect([trial.failure, trial.steps[0].toolsVisible]).toEqual(['tool_not_visible', ['grow', 'reserve', 'search']]);
  const tools = [...TOOLS, { name: 'dump', annotations: { debugging: true } }];
  const { requests } = await evaluate([{ prompt: 'Hi', expectedCall: null }], [], { tools });
  expect(requests[0].tools).toHaveLength(TOOLS.length);
});

test('ChatGPT gets no form, and the failure says so', async () => {
  const { trial, agent } = await run(['reserve'], [], { agent: 'chatgpt' });
  expect([agent, trial.failure]).toEqual(['chatgpt', 'tool_not_visible']);
  expect(trial.reason).toMatch(/does not pass on reserve/);
});

test('too many catalog changes turn all tools off halfway', async () => {
  const config = { agents: { chatgpt: { maxCatalogChanges: 1 } } };
  const { trial } = await run(['grow', 'grow', 'search'], [call('grow'), call('grow')], { agent: 'chatgpt', config });
  expect([trial.failure, trial.steps.map(({ toolsVisible }) => toolsVisible.length)]).toEqual([
    'tool_not_visible',
    [2, 3, 0],
  ]);
});

test("Brave's names and schemas reach the model, and calls are graded under the page's", async () => {
  const { trial, requests } = await run(['search'], [call('web_127_0_0_1_search')], { agent: 'brave' });
  expect(trial.verdict).toBe('passed');
  expect(requests[0].tools.at(-1)).toEqual({
    name: 'web_127_0_0_1_search',
    schema: { type: 'object', properties: {} },
  });
});

test('a result is cut where the agent cuts it', async () => {
  const cases = [{ prompt: 'Go', expectedCall: [{ functionName: 'search', mockOutput: 'x'.repeat(9000) }] }];
  const { requests } = await evaluate(cases, [call('search')], { agent: 'chrome' });
  expect(requests[1].results[0]).toMatch(/^x{8000}\s+\[Truncated/);
  await expect(evaluate(cases, [], { agent: 'chatgtp' })).rejects.toThrow('Did you mean "chatgpt"?');
});
