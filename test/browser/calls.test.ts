import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { onEachBrowser } from '../support/browsers.ts';
import { html, site } from '../support/site.ts';

const never = 'new Promise(() => {})';
const form = (attributes, script = '') =>
  html(
    script,
    `<form toolname="book" tooldescription="Books" ${attributes}><input name="seat"><input name="note"><button id="go">Go</button></form>`,
  );
const answering = `document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  event.respondWith(fetch('/book', { method: 'POST' }).then((reply) => reply.json()));
}`;

onEachBrowser(({ open, harness }) => {
  test('gives each kind of answer its status', async () => {
    const { url } = await site({
      '/': html(`tool('echo', (input) => input);
        tool('wrapped', () => ({ content: [{ type: 'text', text: '{"days":3}' }] }));
        tool('no', () => ({ isError: true, content: [{ type: 'text', text: 'Sold out' }] }));
        tool('declared', () => ({ ok: false }));
        tool('throws', async () => { await 0; null.x; });
        tool('text', () => { throw 'Just text'; });
        tool('object', () => Promise.reject({ reason: 'odd' }));
        tool('nothing', () => {});
        tool('circle', () => { const a = {}; a.a = a; return a; });
        const off = new AbortController();
        tool('once', async () => { off.abort(); await new Promise((go) => setTimeout(go, 20)); return 'done'; }, { signal: off.signal });`),
    });
    const page = await open(url, { refusals: [{ ok: false }] });
    const input = { n: '4', list: [1.5, null], text: 'é\u0000😀' };
    expect(await page.call('echo', input)).toMatchObject({
      status: 'completed',
      input,
      output: input,
      error: null,
      effects: [],
    });
    expect((await page.call('wrapped', {})).value).toEqual({ days: 3 });
    expect(await page.call('no', {})).toMatchObject({ status: 'refused', error: 'Sold out' });
    expect((await page.call('declared', {})).status).toBe('refused');
    expect(await page.call('throws', {})).toMatchObject({
      status: 'failed',
      error: "Cannot read properties of null (reading 'x')",
      errorName: 'TypeError',
      errorSource: { url, line: 9 },
    });
    expect((await page.call('text', {})).error).toBe('Just text');
    expect((await page.call('object', {})).error).toBe('{"reason":"odd"}');
    expect(await page.call('nothing', {})).toMatchObject({ status: 'completed', returned: 'undefined' });
    expect(await page.call('circle', {})).toMatchObject({ status: 'failed', returned: 'unserializable' });
    expect(await page.call('once', {})).toMatchObject({ value: 'done', effects: [{ removed: ['once'] }] });
  });

  test('checks input before the call, and output after it', async () => {
    const { url } = await site({
      '/': html(`let calls = 0;
        const inputSchema = { type: 'object', properties: { n: { type: 'integer', default: 1 } } };
        tool('count', (input) => ({ calls: ++calls, ...input }), { inputSchema, outputSchema: inputSchema });
        tool('digits', () => '42', { outputSchema: { type: 'string' } });
        tool('bogus', () => 1, { inputSchema: { type: 'bogus' } });`),
    });
    const page = await open(url);
    await expect(page.call('count', { n: '2' })).rejects.toMatchObject({ code: 'webmcp_invalid_input', exitCode: 2 });
    const sound = await page.call('count', {});
    expect([sound.value, sound.outputErrors]).toEqual([{ calls: 1 }, undefined]);
    expect((await page.call('count', { n: '2' }, { validate: false })).outputErrors).toEqual([
      'n must be integer (got "2")',
    ]);
    expect((await page.call('digits', {})).outputErrors).toBeUndefined();
    expect((await page.call('bogus', {})).warnings).toEqual([expect.stringContaining('not checked')]);
  });

  test('ends calls that hang, spin or never stop asking, and the page works on', async () => {
    const { url } = await site({
      '/': html(`let aborted = 0;
        tool('hang', (_, { signal }) => { signal.onabort = () => aborted++; fetch('/w', { method: 'POST' }); return ${never}; });
        tool('spin', () => { for (;;); });
        tool('nag', () => { for (;;) alert('Hi'); });
        tool('aborted', () => aborted);`),
      '/w': {},
    });
    const page = await open(url);
    expect(await page.call('hang', {}, { timeoutMs: 100 })).toMatchObject({
      status: 'timed_out',
      outcomeUnknown: true,
    });
    const call = await page.start('hang', {});
    expect(call.record().status).toBe('pending');
    expect((await call.cancel()).status).toBe('canceled');
    await expect(call.cancel()).rejects.toMatchObject({ code: 'webmcp_invocation_not_active' });
    expect(await page.call('spin', {}, { timeoutMs: 100 })).toMatchObject({
      status: 'timed_out',
      outcomeUnknown: false,
    });
    expect(await page.call('nag', {})).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('100 dialogs'),
      effects: { length: 100 },
    });
    expect((await page.call('aborted', {})).value).toBe(2);
  });

  test('says no to a dialog unless told otherwise', async () => {
    const { url } = await site({ '/': html(`tool('ask', () => [confirm('Sure?'), prompt('Name?')])`) });
    const page = await open(url);
    expect(await page.call('ask', {})).toMatchObject({
      value: [false, null],
      effects: [{ kind: 'dialog', message: 'Sure?', accepted: false }, { type: 'prompt' }],
    });
    await page.playwright();
    page.onDialog(() => ({ accept: true, text: 'Kim' }));
    expect((await page.call('ask', {})).value).toEqual([true, 'Kim']);
  });

  test('tells navigations apart', async () => {
    const web = await site({ '/next': '<script type="application/ld+json">{"id":7}</script>' });
    web.routes['/'] = html(`tool('go', ({ to }) => { location.href = to; return ${never}; });
      tool('leave', () => { location.href = '/next'; return 'bye'; });
      tool('hang', () => ${never});`);
    const page = await open(web.url);
    const after = async (name, input = {}) => {
      const record = await page.call(name, input);
      await page.goto(web.url);
      return record;
    };
    expect(await after('go', { to: '/next' })).toMatchObject({
      status: 'completed',
      value: [{ id: 7 }],
      navigated: true,
    });
    const left = await after('leave');
    expect(left.value).toBe('bye');
    expect(left.effects.map(({ kind }) => kind)).toEqual(['request', 'navigation', 'catalog']);
    expect((await after('go', { to: `${web.crossSiteUrl}next` })).status).toBe('interrupted');
    const call = await page.start('hang', {});
    await page.reload();
    expect((await call.result()).status).toBe('interrupted');
  });

  test('a call ends with its frame', async () => {
    const { url } = await site({
      '/': '<iframe src="/frame"></iframe>',
      '/frame': html(`tool('vanish', () => { setTimeout(() => frameElement.remove()); return ${never}; })`),
    });
    expect((await (await open(url)).call('vanish', {})).status).toBe('interrupted');
  });

  test('a form waits for a person, and writes only then', async () => {
    const web = await site({ '/': form('', answering), '/book': { id: 'B1' } });
    const page = await open(web.url);
    const first = await page.start('book', { seat: 'A', note: 'x' });
    expect(await first.result()).toMatchObject({ status: 'awaiting_user', effects: [] });
    const second = await page.start('book', { seat: 'B' });
    expect((await first.result()).status).toBe('canceled');
    expect(await second.result()).toMatchObject({
      status: 'awaiting_user',
      warnings: [expect.stringContaining('note')],
    });
    expect(web.writes()).toEqual([]);
    await (await page.playwright()).click('#go');
    expect(await second.result({ throughUser: true })).toMatchObject({
      status: 'completed',
      value: { id: 'B1' },
      effects: [{ method: 'POST', write: true, status: 200 }],
    });
  });

  test('a form that the page submits by itself waits for nobody', async () => {
    const submitting = `${answering}; document.modelContext.ontoolactivated = () => setTimeout(() => document.forms[0].requestSubmit(), 100)`;
    const { url } = await site({ '/': form('', submitting), '/book': { id: 'B1' } });
    expect(await (await open(url)).call('book', {})).toMatchObject({ status: 'completed', value: { id: 'B1' } });
  });

  test('a form that lands on an error page has failed', async () => {
    const web = await site({ '/': form('toolautosubmit method="post" action="/book"') });
    const page = await open(web.url);
    const posting = async (route) => {
      web.routes['/book'] = route;
      await page.goto(web.url);
      return page.call('book', { seat: 'A' });
    };
    expect(await posting((_, response) => response.writeHead(303, { location: '/' }).end())).toMatchObject({
      status: 'completed',
      outcomeUnknown: false,
      effects: [
        { method: 'POST', status: 303, via: 'document', body: 'seat=A&note=' },
        { method: 'GET' },
        { kind: 'navigation' },
      ],
    });
    expect(
      await posting((_, response) => response.writeHead(500, { 'content-type': 'text/html' }).end('Oops')),
    ).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('answered 500'),
    });
    expect((await posting((_, response) => response.writeHead(500).end())).status).toBe('failed');
    await posting('Booked');
    const posts = web.writes().length;
    await page.reload();
    expect(web.writes()).toHaveLength(posts);
    await page.intercept(({ write }) => (write ? () => 'drop' : 'send'));
    expect(await posting('Booked')).toMatchObject({ status: 'failed', outcomeUnknown: true });
  });

  test('a crashed page interrupts its call, and the next page works', async () => {
    const { url } = await site({ '/': html(`tool('hang', () => ${never}); tool('one', () => 1)`) });
    const page = await open(url);
    const call = await page.start('hang', {});
    (await page.playwright()).goto('chrome://kill').catch(() => {});
    expect(await call.result()).toMatchObject({
      status: 'interrupted',
      error: 'The page crashed before the tool answered.',
    });
    await expect(page.call('one', {})).rejects.toMatchObject({ code: 'page_crashed', exitCode: 3 });
    expect((await (await open(url)).call('one', {})).value).toBe(1);
  });

  test('a call that was sent has a record, though the browser went before it confirmed the start', async () => {
    const blocked = deferred();
    const { url } = await site({
      '/': html(`tool('one', () => 1);
        window.block = () => { const request = new XMLHttpRequest(); request.open('GET', '/block', false); request.send(); }`),
      '/block': () => blocked.resolve(),
    });
    const page = await open(url);
    await page.listTools();
    page.evaluate('block()').catch(() => {});
    await blocked.promise;
    const call = page.call('one', {}, { settle: 'own', validate: false });
    await setImmediate();
    await (await (await harness()).browser()).close();
    expect(await call).toMatchObject({ toolName: 'one', status: 'interrupted' });
  });
});
