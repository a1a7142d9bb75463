import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { browserBinaries } from '../support/browsers.ts';
import { sharedHarness } from '../support/harness.ts';
import { TRUST_OUR_KEY, token } from '../support/origin-trial.ts';
import { html, site } from '../support/site.ts';

const [executablePath] = browserBinaries();

/** Each script notes what it experiences in `seen`. */
const observed = (script, body = '') =>
  html(
    `const seen = [];
     const attempt = async (work) => seen.push(await Promise.resolve().then(work).then(() => 'ok', (error) => error.name));
     const loaded = new Promise((resolve) => addEventListener('load', resolve));
     window.done = (async () => {
       ${script};
       await loaded;
       const tools = await document.modelContext.getTools().catch(() => []);
       return { seen, tools: tools.map(({ window, ...tool }) => tool).sort((a, b) => a.name.localeCompare(b.name)) };
     })();`,
    body,
  );
const IN_TURN = `await tool('first', () => 1); await tool('second', () => 2); await tool('third', () => 3)`;
const headed = (name, value, script) => (hit, response) => {
  response.setHeader(name, typeof value === 'function' ? value(`http://${hit.headers.host}`) : value);
  return observed(script);
};

const PAGES = {
  '/token-in-header': headed('origin-trial', (origin) => token(origin, 30), IN_TURN),
  '/token-in-meta': ({ headers }) =>
    observed(IN_TURN, `<meta http-equiv="origin-trial" content="${token(`http://${headers.host}`, 30)}">`),
  '/policy': headed('permissions-policy', 'tools=()', `await attempt(() => tool('a', () => 1))`),
  '/strict-csp': headed(
    'content-security-policy',
    "script-src 'unsafe-inline'; require-trusted-types-for 'script'",
    IN_TURN,
  ),
  '/rejections': observed(`await tool('a', () => 1);
    for (const name of ['a', 'b c']) await attempt(() => tool(name, () => 1));
    await attempt(() => tool('no_function', 5));
    await attempt(() => document.modelContext.registerTool());
    await attempt(() => tool('aborted', () => 1, { signal: AbortSignal.abort() }))`),
  '/objects':
    observed(`class Tool { #name = 'private'; get name() { return this.#name } description = 'From a class'; execute() {} }
    await document.modelContext.registerTool(new Tool());
    await document.modelContext.registerTool(Object.freeze({ name: 'frozen', description: 'Frozen', execute() {} }));
    await document.modelContext.registerTool({ name: 'shared', description: 'Shared', execute() {} }, { exposedTo: new Set(['https://a.example']) })`),
  '/re-registering': observed(`for (const description of ['One', 'Two']) {
      const stop = new AbortController();
      await tool('again', () => 1, { description, signal: stop.signal });
      if (description === 'One') stop.abort();
    }`),
  '/detection': observed(`const { get } = Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext');
    seen.push('modelContext' in navigator, typeof navigator.modelContext, Object.hasOwn(document, 'modelContext'),
      navigator instanceof Object, [get, document.modelContext.registerTool].map((each) => /native code/.test(each)));
    await attempt(() => get.call({}));
    await (navigator.modelContext ?? document.modelContext).registerTool({ name: 'a', description: 'A', execute() {} })`),
  '/own-polyfill': observed(`navigator.modelContext ??= { registerTool: ({ name }) => seen.push(name) };
    navigator.modelContext.registerTool({ name: 'kept' })`),
  // Chromium now and then loses what a frame registers as it starts, with or without us.
  '/frame': headed('origin-trial', (origin) => token(origin, 30), `await loaded; await fetch('/policy'); ${IN_TURN}`),
  '/frames': observed('', '<iframe src="/frame"></iframe>').replace(
    'await loaded;',
    'await loaded; await frames[0].done;',
  ),
};

describe('the observer does not change the page', () => {
  const harness = sharedHarness({ executablePath, browserArgs: [TRUST_OUR_KEY] });

  test('pages register the same tools, and experience the same, with and without us', async () => {
    const { url } = await site(PAGES);
    const args = [
      TRUST_OUR_KEY,
      '--enable-features=WebMCP',
      '--disable-features=',
      process.env.WEBMCP_PROOF_BROWSER_ARGS,
    ];
    const browser = await chromium.launch({ executablePath, args });
    onTestFinished(() => browser.close());
    const [alone, watched] = [await browser.newPage(), await (await harness()).newPage(url)];
    const counts = {};
    for (const path of Object.keys(PAGES)) {
      await Promise.all([alone, watched].map((page) => page.goto(url + path.slice(1))));
      const [expected, got] = await Promise.all([alone, watched].map((page) => page.evaluate('done')));
      expect(got, path).toEqual(expected);
      const listed = (await watched.listTools({ waitMs: 0 })).map(({ name }) => name);
      expect(listed, path).toEqual(expected.tools.map(({ name }) => name));
      counts[path] = listed.length;
    }
    expect(counts).toMatchObject({ '/token-in-header': 3, '/frames': 3, '/objects': 3, '/policy': 0 });
  });

  test('a form is called under a token in the header', async () => {
    const { url } = await site({
      '/': (hit, response) => {
        response.setHeader('origin-trial', token(`http://${hit.headers.host}`, 30));
        return `<form toolname="ask" tooldescription="Asks"><input name="q"><button>Go</button></form>`;
      },
    });
    const page = await (await harness()).openPage(url);
    expect((await page.call('ask', { q: 'a' })).status).toBe('awaiting_user');
  });

  test("warns of an answer that a visitor's browser can lose", async () => {
    const { url } = await site({
      '/': html(`tool('races', () => { location.href = '/?next'; return 'done' });
        tool('waits', () => { setTimeout(() => { location.href = '/?later' }); return 'done' });
        tool('stays', () => { history.pushState({}, '', '?here'); return 'done' });`),
    });
    const page = await (await harness()).openPage(url);
    const warnings = {};
    for (const name of ['stays', 'races', 'waits']) warnings[name] = (await page.call(name, {})).warnings;
    expect(warnings).toEqual({ races: [expect.stringContaining('started a navigation before it returned')] });
  });
});

describe('without the flag', () => {
  const harness = sharedHarness({ executablePath, webmcp: false, browserArgs: [TRUST_OUR_KEY] });

  test.each(['token-in-header', 'token-in-meta'])('registrations are watched under a %s', async (path) => {
    const script = `tool('a', () => 1, { title: 'Seen' })`;
    const { url } = await site({
      '/token-in-header': headed('origin-trial', (origin) => token(origin, 30), script),
      '/token-in-meta': ({ headers }) =>
        html(script, `<meta http-equiv="origin-trial" content="${token(`http://${headers.host}`, 30)}">`),
    });
    expect(await (await (await harness()).openPage(url + path)).findTool('a')).toMatchObject({ title: 'Seen' });
  });
});
