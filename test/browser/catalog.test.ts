import { describe, expect, onTestFinished, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { onEachBrowser } from '../support/browsers.ts';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';

const names = (tools) => tools.map(({ name }) => name);
const codes = async (page) => (await page.diagnostics()).map(({ code }) => code);
const withHeader = (name, value, page) => (_, response) => {
  response.setHeader(name, value);
  return page;
};

onEachBrowser(({ open }) => {
  test('lists scripts, forms and a late tool, with what the browser drops', async () => {
    const { url } = await site({
      '/': html(
        `tool('now', () => 1, { title: 'Now', outputSchema: { type: 'number' }, annotations: { readOnlyHint: true, readonly: 1 } });
         setTimeout(() => tool('late', () => 2), 700);`,
        '<form toolname="ask" tooldescription="Asks"><input name="q" required><button>Go</button></form>',
      ),
    });
    const tools = await (await open(url)).listTools();
    expect(names(tools)).toEqual(['ask', 'late', 'now']);
    expect(tools[0]).toMatchObject({ kind: 'form', inputSchema: { required: ['q'] }, origin: url.slice(0, -1) });
    expect(tools[2]).toMatchObject({
      kind: 'script',
      title: 'Now',
      outputSchema: { type: 'number' },
      annotations: { readOnly: true },
      declaredAnnotations: { readOnlyHint: true, readonly: 1 },
      source: { url },
    });
  });

  test('never acts on the tools of a task that has not ended, as in StrictMode', async () => {
    const { url } = await site({
      '/': html(`const work = () => { tool('other' + performance.now(), () => 0); for (const end = Date.now() + 100; Date.now() < end; ); };
        fetch('/start').then(() => {
          const off = new AbortController();
          for (const name of ['ghost', 'kept']) tool(name, () => 'first', { signal: off.signal });
          work();
          off.abort();
          work();
          tool('kept', () => 'second');
        });`),
      '/start': () => start.promise.then(() => ({})),
    });
    const start = deferred();
    const page = await open(url);
    const waiting = page.awaitTools(() => names(page.tools()).includes('kept'), 10_000);
    const call = page.call('kept', {});
    start.resolve();
    await waiting;
    expect(names(page.tools()).filter((name) => !name.startsWith('other'))).toEqual(['kept']);
    expect((await call).value).toBe('second');
  });

  test('follows tools that come and go, and keeps them through hash and history changes', async () => {
    const { url } = await site({
      '/': html(`let off = new AbortController();
        tool('shifty', () => 1, { signal: off.signal });
        tool('change', () => { off.abort(); tool('shifty', () => 2, { description: 'New' }); tool('extra', () => 3); return 1; });
        tool('move', () => { location.hash = 'a'; history.pushState({}, '', '/b'); return 1; });`),
      '/b': html(`tool('other', () => 1)`),
    });
    const page = await open(url);
    expect((await page.call('change', {})).effects).toMatchObject([{ added: ['extra'], changed: ['shifty'] }]);
    expect((await page.call('shifty', {})).value).toBe(2);
    const moved = await page.call('move', {});
    expect(moved.effects).toMatchObject([{ sameDocument: true }, { url: `${url}b`, sameDocument: true }]);
    expect(page.tools()).toHaveLength(4);
    await page.reload();
    expect(names(await page.listTools())).toEqual(['other']);
  });

  test('keeps equal names in frames apart, across sites too, and drops a removed frame', async () => {
    const web = await site({
      '/frame': html(`tool('who', async () => { await fetch('/w', { method: 'PUT' }); return location.hostname; })`),
    });
    web.routes['/'] = html(
      `tool('drop', () => { document.querySelector('#far').remove(); return 1; })`,
      `<iframe src="/frame"></iframe><iframe id="far" allow="tools" src="${web.crossSiteUrl}frame"></iframe>`,
    );
    const page = await open(web.url);
    const [, near, far] = await page.listTools();
    expect([near.origin, far.origin]).toEqual([web.url.slice(0, -1), web.crossSiteUrl.slice(0, -1)]);
    await expect(page.call('who', {})).rejects.toMatchObject({ code: 'webmcp_ambiguous_tool' });
    expect(await page.call('who', {}, { frameId: far.frameId })).toMatchObject({
      value: 'localhost',
      effects: [{ method: 'PUT', status: 404 }],
    });
    await page.call('drop', {});
    expect((await page.call('who', {})).value).toBe('127.0.0.1');
  });

  test('suggests the tool that was meant', async () => {
    const { url } = await site({ '/': html(`tool('reserve_seat', () => 1)`) });
    await expect((await open(url)).findTool('reserve_seats', { waitMs: 50 })).rejects.toThrow(
      `No tool "reserve_seats" on ${url} after 50 ms. Did you mean "reserve_seat"?\nThe page offers: reserve_seat`,
    );
  });

  test('explains each kind of empty list, and is silent on sound look-alikes', async () => {
    const offering = html(`tool('a', () => 1)`);
    const web = await site({
      '/sound': html(
        `(navigator.modelContext ?? document.modelContext).registerTool({ name: 'a', description: 'A', execute() {} })`,
      ),
      '/none': html(''),
      '/plain': offering,
      '/policy': withHeader('permissions-policy', 'tools=()', offering),
      '/rejected': html(`tool('has space', () => 1)`),
      '/legacy': html(`if ('modelContext' in navigator) navigator.modelContext.registerTool({})`),
      '/polyfill': html(`navigator.modelContext = { registerTool() {} }; navigator.modelContext.registerTool({})`),
      '/form': html('', '<form toolname="a"><button>Go</button></form>'),
      '/throws': html('missing()'),
    });
    web.routes['/framed'] = `<iframe src="${web.crossSiteUrl}plain"></iframe>`;
    const page = await open(`${web.url}sound`);
    const found = { sound: await codes(page) };
    for (const name of ['none', 'policy', 'rejected', 'legacy', 'polyfill', 'form', 'throws', 'framed', 'absent']) {
      await page.goto(web.url + name);
      expect(await page.listTools({ waitMs: 50 })).toEqual([]);
      found[name] = await codes(page);
    }
    await page.goto(`http://shop.test:${web.port}/plain`);
    expect(await page.listTools()).toEqual([]);
    expect({ ...found, insecure: await codes(page) }).toEqual({
      sound: [],
      none: [],
      policy: ['blocked_by_policy'],
      rejected: ['registration_rejected'],
      legacy: ['legacy_api'],
      polyfill: ['polyfill_only'],
      form: ['form_incomplete'],
      throws: ['page_error'],
      framed: ['frame_not_allowed'],
      absent: ['http_error'],
      insecure: ['insecure_context'],
    });
  });

  test('explains Origin-Agent-Cluster: ?0', async () => {
    const { url } = await site({ '/': withHeader('origin-agent-cluster', '?0', html(`tool('a', () => 1)`)) });
    const page = await open(url);
    await page.listTools({ waitMs: 50 });
    expect(await codes(page)).toEqual(['origin_agent_cluster']);
  });

  test('names only the cause that was seen', async () => {
    const register = (rest, options = '{}') =>
      html(`document.modelContext.registerTool({ name: 'a', description: 'A', execute() {}, ${rest} }, ${options})
        .catch(() => globalThis.retry?.())`);
    const exposed = register('', `{ exposedTo: ['http://partner.example'] }`);
    const web = await site({
      '/exposed': exposed,
      '/retried': `<script>retry = () => tool('a', () => 1)</script>${exposed}`,
      '/no-function': register('execute: 1'),
      '/plain': register(''),
      '/forbidding': withHeader('permissions-policy', 'tools=()', register('')),
    });
    web.routes['/header-in-frame'] = `<iframe allow="tools" src="${web.crossSiteUrl}forbidding"></iframe>`;
    web.routes['/no-allow'] = `<iframe src="${web.crossSiteUrl}plain"></iframe>`;
    const page = await open(`${web.url}plain`);
    const found = {};
    for (const name of ['exposed', 'retried', 'no-function', 'header-in-frame', 'no-allow']) {
      await page.goto(web.url + name);
      await page.listTools({ waitMs: name === 'retried' ? 10_000 : 50 });
      found[name] = (await page.diagnostics()).map(({ code, message, fix = '' }) => `${code}: ${message} ${fix}`);
    }
    expect(found).toEqual({
      exposed: [expect.stringMatching(/^registration_rejected: .*"http:\/\/partner.example".* only https origins/)],
      retried: [],
      'no-function': [expect.stringMatching(/^registration_rejected: .*an execute function\.$/)],
      'header-in-frame': [expect.stringMatching(/^blocked_by_policy: The Permissions-Policy header of \S+forbidding/)],
      'no-allow': [expect.stringMatching(/^frame_not_allowed: .*Add allow="tools" to its <iframe>\. $/)],
    });
  });

  test('leaves the page its own view of things', async () => {
    const { url } = await site({
      '/': html(`const mine = Object.freeze({ name: 'look', description: 'Looks', async execute(input, { signal }) {
        const second = await tool('look', () => 1).catch((error) => error.name);
        return [second, signal.aborted, 'modelContext' in navigator, String(setTimeout).includes('native code'), Object.keys(window).filter((key) => /proof/i.test(key))];
      } });
      document.modelContext.registerTool(mine);`),
    });
    expect((await (await open(url)).call('look', {})).value).toEqual(['InvalidStateError', false, false, true, []]);
  });
});

describe('on one browser', () => {
  const harness = sharedHarness();

  test('waits past the limit for a page that is still starting up, unless the wait was shortened', async () => {
    const me = deferred();
    const { url } = await site({
      '/': html(`fetch('/me').then(() => tool('late', () => 1))`),
      '/me': () => me.promise,
    });
    const page = await (await harness()).newPage(url);
    onTestFinished(() => page.close());
    await page.goto(url);
    const found = page.findTool('late');
    for (const waitMs of [4000, 1200])
      await expect(page.findTool('late', { waitMs })).rejects.toMatchObject({ code: 'webmcp_tool_not_found' });
    me.resolve({});
    expect((await found).name).toBe('late');
  });
});
