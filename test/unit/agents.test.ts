import colors from 'picocolors';
import { describe, expect, test } from 'vitest';
import { combineVerdicts } from '../../src/agents/combine.ts';
import { descriptorBytes, offeredResult, offeredTools } from '../../src/agents/offer.ts';
import { agentProfile, agentProfiles } from '../../src/agents/profiles.ts';
import { judgeAgents } from '../../src/agents/verdict.ts';
import { agentCases, agentsProblem, agentsText } from '../../src/agents/view.ts';

const url = 'https://shop.example/cart';
const tool = (rest = {}) => ({
  name: 'search',
  description: 'Searches.',
  origin: 'https://shop.example',
  frameId: 'top',
  kind: 'script',
  annotations: {},
  inputSchema: { type: 'object' },
  ...rest,
});
const x = (length) => 'x'.repeat(length);
const many = (count) => Array.from({ length: count }, (_, at) => tool({ name: `t${String(at).padStart(3, '0')}` }));
const takes = (properties, rest = {}) => [tool({ inputSchema: { type: 'object', properties, ...rest } })];
const page = (tools, rest = {}) => ({ where: '/cart', documents: [{ url, listings: [tools] }], calls: [], ...rest });
const answers = (output) => page([tool()], { calls: [{ toolName: 'search', output }] });
const versions = (changes) => Array.from({ length: changes + 1 }, (_, at) => [tool({ description: `v${at}` })]);
const journey = (...documents) =>
  page([], { journey: true, documents: documents.map((listings) => ({ url, listings })) });
const judge = (name, visit, config?) => judgeAgents([agentProfile(config, name)], visit)[0];
const ofBytes = (bytes) => [tool({ description: `é${x(bytes - descriptorBytes([tool({ description: 'é' })], url))}` })];

describe('each limit, just under and just over', () => {
  test.each([
    ['chatgpt', 'maxTools', 100, 'blocked', 'reported', (n) => page(many(n))],
    ['chatgpt', 'maxDescriptorBytes', 65_536, 'blocked', 'reported', (n) => page(ofBytes(n))],
    ['chatgpt', 'maxCatalogChanges', 10, 'blocked', 'reported', (n) => journey(versions(n))],
    ['brave', 'keepFirstTools', 30, 'degraded', 'source_code', (n) => page(many(n))],
    [
      'brave',
      'maxNameChars',
      64,
      'degraded',
      'source_code',
      (n) => page([tool({ name: x(n - 'web_shop_example_'.length) })]),
    ],
    ['chrome', 'advisedTools', 40, 'degraded', 'documented', (n) => page(many(n))],
    ['chrome', 'advisedNameChars', 30, 'degraded', 'documented', (n) => page([tool({ name: x(n) })])],
    ['chrome', 'advisedNameChars', 30, 'degraded', 'documented', (n) => page(takes({ [x(n)]: {} }))],
    ['chrome', 'advisedDescriptionChars', 500, 'degraded', 'documented', (n) => page([tool({ description: x(n) })])],
    [
      'chrome',
      'advisedParameterDescriptionChars',
      150,
      'degraded',
      'documented',
      (n) => page(takes({ a: { items: { description: x(n) } } })),
    ],
    ['chrome', 'advisedOutputChars', 1_500, 'degraded', 'documented', (n) => answers(x(n))],
  ])('%s: %s of %i', (name, limit, max, verdict, source, visit) => {
    const [under, over] = [judge(name, visit(max)), judge(name, visit(max + 1))];
    expect(under).toMatchObject({ verdict: 'works', reasons: [] });
    expect(under.budgets).toContainEqual(expect.objectContaining({ limit, used: max, max }));
    expect(over).toMatchObject({ verdict, reasons: [{ limit, source }] });
  });

  test('chrome: results are truncated at 8,000 characters', () => {
    const limits = (chars) => judge('chrome', answers({ a: x(chars - 8) })).reasons.map(({ limit }) => limit);
    expect(limits(8_000)).toEqual(['advisedOutputChars']);
    expect(limits(8_001)).toEqual(['truncateOutputChars', 'advisedOutputChars']);
    const chrome = agentProfile(undefined, 'chrome');
    expect(offeredResult(chrome, x(8_000))).toBe(x(8_000));
    expect(offeredResult(chrome, x(8_001))).toBe(`${x(8_000)}\n\n[Truncated: 8000 of 8001 characters]`);
  });

  test('bytes are UTF-8, and each tool carries its title, hints, origin and page', () => {
    const one = tool({ title: '€', declaredAnnotations: { readOnlyHint: true } });
    const json =
      '[{"name":"search","title":"€","description":"Searches.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true},"origin":"https://shop.example","pageUrl":"https://shop.example/cart"}]';
    expect(descriptorBytes([one], url)).toBe(json.length + 2);
  });
});

describe('verdicts', () => {
  const verdicts = (visit) => judgeAgents(agentProfiles(undefined), visit).map(({ verdict }) => verdict);
  const form = tool({ name: 'order', kind: 'form' });

  test.each([
    ['only a form', [form], ['blocked', 'works', 'works']],
    ['a form and a script', [form, tool()], ['degraded', 'works', 'works']],
    ['only an iframe', [tool({ inFrame: true })], ['blocked', 'blocked', 'works']],
    ['the old API', [tool({ legacyApi: true })], ['blocked', 'blocked', 'blocked']],
    ['no tool', [], ['blocked', 'blocked', 'blocked']],
    ['only a debugging tool', [tool({ annotations: { debugging: true } })], ['blocked', 'blocked', 'blocked']],
    ['a debugging form', [tool(), { ...form, annotations: { debugging: true } }], ['works', 'works', 'works']],
    ['100 scripts and a form', [...many(100), form], ['degraded', 'degraded', 'degraded']],
    ['names that Brave makes equal', [tool({ name: 'a-b' }), tool({ name: 'a.b' })], ['works', 'degraded', 'works']],
    ['a schema with $defs', takes({ a: { $ref: '#/$defs/a' } }, { $defs: { a: {} } }), ['works', 'degraded', 'works']],
    ['a schema with oneOf', takes({ a: {} }, { oneOf: [{ required: ['a'] }] }), ['works', 'degraded', 'works']],
    [
      'a strict schema',
      takes({ a: { oneOf: [{}] } }, { $schema: 'x', $defs: {}, additionalProperties: false }),
      ['works', 'works', 'works'],
    ],
  ])('%s', (_, tools, expected) => expect(verdicts(page(tools))).toEqual(expected));

  test('Brave loses the last tool by name', () => {
    expect(judge('brave', page(many(31).reverse())).reasons).toMatchObject([{ tool: 't030', effect: 'lost' }]);
  });

  test('changes are counted for each document, and only among the tools that the agent sees', () => {
    expect(judge('chatgpt', journey(versions(10), versions(10))).verdict).toBe('works');
    const forms = versions(20).map(([each]) => [tool(), { ...each, name: 'order', kind: 'form' }]);
    expect(judge('chatgpt', journey(forms)).reasons.map(({ limit }) => limit)).toEqual(['formTools']);
    expect(judge('chatgpt', journey([[], ...versions(10)])).verdict).toBe('works');
  });

  test('over several pages, an empty one is no fault and a disabled one blocks', () => {
    const site = (...pages) => combineVerdicts(pages.map((tools) => judge('chatgpt', page(tools))))[0].verdict;
    expect(site([tool()], [])).toBe('works');
    expect(site([tool()], [form])).toBe('degraded');
    expect(site([tool()], many(101))).toBe('blocked');
  });

  test('only a required agent fails the run', () => {
    const run = (config, named?) => judgeAgents(agentProfiles(config, named), page([form]));
    expect(agentsProblem(run(undefined))).toBeUndefined();
    expect(agentsProblem(run(undefined, ['brave']))).toBeUndefined();
    expect(agentsProblem(run({ chatgpt: { maxTools: 5, required: false } }))).toBeUndefined();
    for (const config of ['chatgpt', ['chatgpt'], { chatgpt: null }]) {
      expect(agentsProblem(run(config))).toMatchObject({ code: 'agent_incompatible', exitCode: 1 });
      expect(agentCases(run(config))).toMatchObject([{ name: 'ChatGPT', status: 'failed' }]);
    }
  });

  test("the terminal shows each limit's source, and a page's text stays text", () => {
    const agents = judgeAgents(agentProfiles(undefined), page([{ ...form, name: 'a\u001b[2J' }, ...many(101)]));
    const text = agentsText(agents, colors.createColors(false));
    expect(text).toContain('tools 101/100');
    expect(text).toContain('Source, reported: https://github.com/webmachinelearning/webmcp/issues/293');
    expect(text).not.toContain('\u001b');
  });

  test('the terminal explains a shared cause once, and shows no budget of an agent that gets nothing', () => {
    const agents = judgeAgents(
      agentProfiles(undefined),
      page([tool({ legacyApi: true })], { legacyTools: ['search'] }),
    );
    const text = agentsText(agents, colors.createColors(false));
    expect(text.match(/navigator\.modelContext/g)).toHaveLength(1);
    expect(text.match(/search: As for ChatGPT/g)).toHaveLength(2);
    expect(text).not.toContain('/100');
  });
});

describe('the config', () => {
  test('changes a limit, removes one and adds a profile', () => {
    const config = {
      chatgpt: { maxTools: 2, formTools: true },
      brave: { keepFirstTools: null },
      ours: { maxTools: 1 },
    };
    expect(judge('chatgpt', page(many(3)), config).reasons).toMatchObject([{ reference: 'your config' }]);
    expect(judge('chatgpt', page([tool({ kind: 'form' })]), config).verdict).toBe('works');
    expect(judge('brave', page(many(31)), config).verdict).toBe('works');
    expect(judge('ours', page(many(2)), config).verdict).toBe('blocked');
  });

  test('a misspelled agent is an error', () => {
    expect(() => agentProfiles(undefined, ['chatgtp'])).toThrow('No agent "chatgtp". Did you mean "chatgpt"?');
    expect(() => agentProfiles({ chatgtp: {} })).toThrow('No agent "chatgtp"');
  });
});

test('a model is offered only what the agent passes on', () => {
  const offered = (name, tools, changes?) => offeredTools(agentProfile(undefined, name), tools, url, changes);
  expect(offered('chatgpt', many(100))).toHaveLength(100);
  expect(offered('chatgpt', many(101))).toEqual([]);
  expect(offered('chatgpt', ofBytes(65_537))).toEqual([]);
  expect([10, 11].map((changes) => offered('chatgpt', [tool()], changes).length)).toEqual([1, 0]);
  expect(offered('chrome', [tool({ annotations: { debugging: true } })])).toEqual([]);
  expect(offered('brave', many(31))).toHaveLength(30);
  expect(offered('brave', takes({ a: {} }, { oneOf: [] }))[0]).toMatchObject({ name: 'web_shop_example_search' });
  expect(offered('brave', takes({ a: {} }, { oneOf: [] }))[0].inputSchema).toEqual({
    type: 'object',
    properties: { a: {} },
  });
});
