import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Harness } from '../../src/runtime/harness.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { buildContract } from '../../src/schema/contract.ts';
import { call, modelServer } from '../eval/model-server.ts';
import { browserBinaries } from '../support/browsers.ts';
import { project, ROOT } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const ADAPTER = join(ROOT, 'test/support/chromium-159.mjs');
const [installed] = browserBinaries();
process.env.WRAPPED_BROWSER = installed;
/** Further binaries, separated as in PATH. */
const OTHERS = process.env.OTHER_BROWSERS?.split(delimiter) ?? [];

async function open(executablePath, url, ...browserArgs) {
  const harness = new Harness(await loadSettings({ executablePath, browserArgs }));
  onTestFinished(() => harness.close());
  return harness.openPage(url);
}

describe.each([ADAPTER, ...OTHERS])('%s', (executablePath) => {
  test('list, invoke, test, check and contract diff pass on the example', async () => {
    const example = (name) => join(ROOT, 'examples/trainings', name);
    const servers = [{ command: `node "${example('server.mjs')}"`, url: 'http://127.0.0.1:${PORT}/trainings' }];
    const { json } = project({ 'webmcp-proof.config.json': { servers } });
    const run = async (...words) => {
      const { code, error, data } = await json([...words, '--executable-path', executablePath]);
      expect({ code, error }).toEqual({ code: 0, error: null });
      return data;
    };
    const names = (await run('list', '/trainings')).tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['get_delivery_window', 'reserve_seat']));
    expect((await run('invoke', '/trainings', 'get_delivery_window')).value.days).toBe(3);
    const { tests } = await run(
      'test',
      example('trainings.webmcp.yaml'),
      '--grep',
      'delivery|search finds|person agrees',
    );
    expect(tests.map(({ status }) => status)).toEqual(['passed', 'passed', 'passed']);
    const checked = await run('check', '/trainings', '--tool', 'search_trainings');
    expect(checked.tools[0].calls).toBeGreaterThan(1);
    expect((await run('contract', 'diff', example('tools.contract.json'))).changes).toEqual([]);
  }, 240_000);

  test('gives the same contract as the installed browser', async () => {
    const { url } = await site({
      '/': html(
        `document.modelContext.registerTool({ name: 'pay', title: 'Pay', description: 'Pays', execute: () => 1,
           outputSchema: { type: 'number' }, annotations: { consequentialHint: true, debugging: true } },
           { exposedTo: ['https://partner.example/page'] });`,
        '<form toolname="ask" tooldescription="Asks" toolautosubmit><input name="n" type="number" max="4"></form>',
      ),
    });
    const contractIn = async (binary) =>
      buildContract([{ page: { name: '/', url: '/' }, tools: await (await open(binary, url)).listTools() }]);
    const contract = await contractIn(executablePath);
    expect(contract).toEqual(await contractIn(installed));
    expect(contract.tools[1]).toMatchObject({
      annotations: { consequential: true, debugging: true },
      outputSchema: { type: 'number' },
      exposedTo: ['https://partner.example'],
    });
  });
});

describe('the protocol of Chromium 159', () => {
  test('a tool that is registered anew as the call leaves is called once, by its new id', async () => {
    const { url } = await site({
      '/': html(`const first = new AbortController(), ran = [];
        tool('go', () => ran.push('old') && ran, { signal: first.signal });
        const replaceTool = () => { first.abort(); return tool('go', () => ran.push('new') && ran); };`),
    });
    const page = await open(ADAPTER, url, '--adapter-replaces=go');
    const events = [];
    page.events.on((event) => event.type === 'call' && events.push(event.call.status));
    expect(await page.call('go', {})).toMatchObject({ status: 'completed', value: ['new'] });
    expect(events).not.toContain('failed');
  });

  test("events without a name, and the browser's own outputSchema", async () => {
    const { url } = await site({ '/': html(`tool('a', () => 'text'); tool('b', () => 2)`) });
    const page = await open(ADAPTER, url, '--adapter-omits-names', '--adapter-output-schema={"type":"number"}');
    expect(await page.call('a', {})).toMatchObject({ value: 'text', outputErrors: [expect.stringMatching(/number/)] });
    const seen = new Promise((resolve) =>
      page.events.on(({ call }) => call?.toolName === 'b' && call.status === 'completed' && resolve(call.value)),
    );
    await page.evaluate(
      `document.modelContext.getTools().then((all) => document.modelContext.executeTool(all[1], {}))`,
    );
    expect(await seen).toBe(2);
  });
});

describe('a browser that refuses every call is exit 3', () => {
  const step = { call: 'look', input: {} };
  test.each([
    ['invoke', (url) => [url, 'look']],
    ['check', (url) => [url]],
    ['init', (url) => [url]],
    ['doctor', () => []],
    ['test', (url) => ['--url', url]],
    ['drill', (url) => [url, 'look', '--params', '{}', '--count-url', '/count']],
    ['eval', (url, model) => ['evals.yaml', '--url', url, '--model', 'openai-compatible:m', '--base-url', model]],
    ['contract', () => ['save', '--pages', 'pages.yaml', '-o', 'out.json']],
    ['routine', (url) => ['run', 'look.routine.yaml', '--url', url]],
  ])('%s', async (command, words) => {
    const { url } = await site({
      '/': html(`tool('look', () => 1, { annotations: { readOnlyHint: true } })`),
      '/count': [],
    });
    const model = await modelServer([call('look')]);
    const tools = [
      { name: 'look', description: 'The tool look', inputSchema: { type: 'object' }, annotations: { readOnly: true } },
    ];
    const { json } = project({
      'look.webmcp.yaml': { url: '/', tests: [{ name: 'looks', steps: [step] }] },
      'evals.yaml': { cases: [{ name: 'looks', prompt: 'Look', expectedCall: [{ functionName: 'look' }] }] },
      'pages.yaml': { pages: [{ url, setup: [step] }] },
      'look.routine.yaml': { formatVersion: 1, url: '/', steps: [step], tools },
    });
    const refusing = ['--executable-path', ADAPTER, '--browser-arg=--adapter-refuses-calls'];
    const { code, stdout } = await json([command, ...words(url, model.baseUrl), ...refusing]);
    expect(code, stdout).toBe(3);
    expect(stdout).toContain('refused to call it: Calls are not supported');
  });
});
