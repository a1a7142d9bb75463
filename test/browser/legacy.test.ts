import { describe, expect, test } from 'vitest';
import { check } from '../check/support.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const OLD = `const old = (name, execute = () => name) =>
  ({ name, description: 'Tells the ' + name + ' of today.', inputSchema: { type: 'object', properties: {} }, execute });`;
const FORM = '<form toolname="find_room" tooldescription="Finds a free room."><button>Go</button></form>';
const serve = async (script, body = '') => (await site({ '/': html(OLD + script, body) })).url;
const names = async (page) => (await page.listTools({ waitMs: 0 })).map(({ name }) => name);

const plain = sharedHarness();
const forwarding = sharedHarness({ legacyApi: true });
const open = async (script) => (await forwarding()).openPage(await serve(script));

describe('--legacy-api', () => {
  test('forwards each method, a signal, and the old second argument', async () => {
    const page = await open(`const api = navigator.modelContext, stop = new AbortController();
      api.provideContext({ tools: [old('replaced')] });
      api.provideContext({ tools: [old('a'), old('b')] });
      api.registerTool(old('c'), { signal: stop.signal });
      api.registerTool(old('asks', (input, client) => client.requestUserInteraction(async () => 'agreed')));
      tool('native', () => 1);`);
    const after = async (script) => page.evaluate(script).then(() => names(page));
    expect((await page.call('asks', {})).value).toBe('agreed');
    expect(await names(page)).toEqual(['a', 'asks', 'b', 'c', 'native']);
    expect(await page.diagnostics()).toMatchObject([{ code: 'legacy_api', tools: ['a', 'asks', 'b', 'c'] }]);
    expect(await after(`api.unregisterTool('a'); stop.abort()`)).toEqual(['asks', 'b', 'native']);
    await expect(page.evaluate(`api.registerTool(old('b'))`)).rejects.toThrow('Duplicate tool name');
    expect(await after('api.clearContext()')).toEqual(['native']);
    expect(await after(`api.registerTool(old('a'))`)).toEqual(['a', 'native']);
  });

  test.each([
    ['assigns itself', 'navigator.modelContext = polyfill'],
    ['defines itself', `Object.defineProperty(navigator, 'modelContext', { value: polyfill })`],
    ['defines a getter', `Object.defineProperties(Navigator.prototype, { modelContext: { get: () => polyfill } })`],
    [
      'wraps what it finds',
      `const found = navigator.modelContext, { registerTool } = polyfill;
       polyfill.registerTool = (tool) => { registerTool(tool); found.registerTool(tool) };
       Reflect.defineProperty(navigator, 'modelContext', { value: polyfill })`,
    ],
  ])('forwards past a polyfill that %s', async (_, install) => {
    const page = await open(`const kept = new Set();
      const polyfill = { registerTool: ({ name }) => void kept.add(name), unregisterTool: (name) => kept.delete(name) };
      ${install};
      polyfill.registerTool(old('own', () => [...kept]));
      navigator.modelContext.registerTool(old('gone'));
      navigator.modelContext.unregisterTool('gone');`);
    expect((await page.call('own', {})).value).toEqual(['own']);
    expect(await names(page)).toEqual(['own']);
    expect((await page.diagnostics()).map(({ code }) => code)).toEqual(['legacy_api']);
  });

  test('a tool on both entry points is the native one, in either order', async () => {
    const page = await open(`
      for (const api of [navigator, document]) api.modelContext.registerTool(old('a', () => api === document));
      for (const api of [document, navigator]) api.modelContext.registerTool(old('b', () => api === document));`);
    expect([(await page.call('a', {})).value, (await page.call('b', {})).value]).toEqual([true, true]);
    expect(await page.diagnostics()).toEqual([]);
  });

  test('every result says so', async () => {
    const url = await serve(`navigator.modelContext.registerTool(old('tide'))`);
    const { json, run } = project({
      'webmcp-proof.config.json': { baseUrl: url, legacyApi: true },
      'tide.webmcp.yaml': { url: '/', tests: [{ name: 'tide', steps: [{ call: 'tide' }] }] },
    });
    expect(await json(['test'])).toMatchObject({ code: 0, data: { browser: { legacyApi: true } } });
    expect((await run(['invoke', url, 'tide'])).stdout).toContain('forwarded by --legacy-api');
    expect((await run(['contract', 'save', '-o', 'tools.json'])).stdout).toContain('forwarded by --legacy-api');
  });
});

describe.each([
  ['without the flag', plain],
  ['with the flag', forwarding],
])('check %s', (_, harness) => {
  const findings = async (script, body) => {
    const result = await check(await harness(), await serve(script, body), { calls: false, waitMs: 300 });
    return result.findings.filter(({ rule }) => /no-tools|registration-failed/.test(rule));
  };
  const register = `navigator.modelContext.registerTool(old('tide'))`;

  test.each([
    ['alone', `if ('modelContext' in navigator) ${register}`],
    ['beside a form', `if (navigator.modelContext) ${register}`, FORM],
    ['beside a native tool', `tool('native', () => 1); if (navigator.modelContext) ${register}`],
    ['through a polyfill', `navigator.modelContext ??= { registerTool() {} }; ${register}`],
  ])('the old API %s is one error that shows the new code', async (_, script, body) => {
    expect(await findings(script, body)).toMatchObject([
      {
        rule: 'registration-failed',
        severity: 'error',
        message: expect.stringMatching(/Visitors do not get 1 tool.*navigator\.modelContext.*: tide\. .*--legacy-api/),
        evidence: expect.arrayContaining([expect.stringContaining('document.modelContext?.registerTool')]),
      },
    ]);
  });

  test('a page that falls back on the new API, or has only a stale feature test, is no error', async () => {
    expect(await findings(`(navigator.modelContext ?? document.modelContext).registerTool(old('tide'))`)).toEqual([]);
    expect(await findings(`document.title = !!(navigator.modelContext ?? document.modelContext)`, FORM)).toEqual([]);
    expect(await findings(`document.title = 'modelContext' in navigator`, FORM)).toMatchObject([
      { severity: 'warning' },
    ]);
  });
});
