import { expect, test } from 'vitest';
import { onEachBrowser } from '../support/browsers.ts';
import { html, site } from '../support/site.ts';

// Latin-1 alone, garbled UTF-8, text beyond Latin-1, and ASCII.
const TEXTS = ['Größe 5 £', 'CafÃ©', 'Café 5 €', 'plain'];
const schemaWith = (text) => ({ type: 'object', properties: { size: { type: 'string', enum: [text] } } });

onEachBrowser(({ open }) => {
  test('an answer keeps its type and its letters, whatever they are', async () => {
    const { url } = await site({
      '/': html(
        `tool('echo', ({ answer }) => answer);
        document.forms[0].onsubmit = (event) => {
          event.preventDefault();
          event.respondWith(Promise.resolve({ ok: false, error: 'Ungültig' }));
        };`,
        '<form toolname="book" tooldescription="Books" toolautosubmit><input name="seat"></form>',
      ),
    });
    const page = await open(url);
    for (const text of TEXTS) {
      for (const answer of [text, { text }, [text]])
        expect((await page.call('echo', { answer })).output).toEqual(answer);
      expect((await page.call('echo', { answer: JSON.stringify({ text }) })).output).toEqual({ text });
      const wrapped = { isError: true, content: [{ type: 'text', text }] };
      expect(await page.call('echo', { answer: wrapped })).toMatchObject({ status: 'refused', error: text });
    }
    expect(await page.call('book', {})).toMatchObject({ outcome: 'refused', value: { error: 'Ungültig' } });
  });

  test('input may have any key, in a call that answers, throws, is canceled or submits a form', async () => {
    const { url, hits } = await site({
      '/': html(
        `tool('echo', (input) => input);
        tool('throws', () => { throw new Error('Nein'); });
        tool('hangs', (_, { signal }) => new Promise(() => signal.onabort = () => { document.title = 'aborted'; }));`,
        '<form toolname="book" tooldescription="Books" toolautosubmit method="post" action="/book"><input name="größe"></form>',
      ),
      '/book': '<script type="application/ld+json">{"größe":"gewählt"}</script>',
    });
    const page = await open(url);
    for (const input of [{ größe: 'é' }, { list: [{ 都市: '東京' }] }])
      expect(await page.call('echo', input)).toMatchObject({ status: 'completed', input, output: input });
    expect(await page.call('throws', { é: 1 })).toMatchObject({ status: 'failed', error: 'Nein' });
    expect((await (await page.start('hangs', { é: 1 })).cancel()).status).toBe('canceled');
    expect(await page.evaluate('document.title')).toBe('aborted');
    expect(await page.call('book', { größe: 'M' })).toMatchObject({
      status: 'completed',
      output: [{ größe: 'gewählt' }],
      effects: expect.arrayContaining([expect.objectContaining({ method: 'POST', write: true })]),
    });
    expect(hits.at(-1).body).toBe('gr%C3%B6%C3%9Fe=M');
  });

  test("a script's schema keeps its letters, also when it is replaced or registered twice", async () => {
    const { url } = await site({
      '/': html(`const schemaWith = ${schemaWith};
        const off = new AbortController();
        ${JSON.stringify(TEXTS)}.forEach((text, index) => tool('t' + index, () => 1, { inputSchema: schemaWith(text) }));
        tool('t0', () => 1, { inputSchema: schemaWith('zwölf') })?.catch(() => {});
        tool('t4', () => 1, { inputSchema: schemaWith('früher'), signal: off.signal })?.catch(() => {});
        off.abort();
        tool('t4', () => 1, { inputSchema: schemaWith('später') });`),
    });
    const page = await open(url);
    expect((await page.listTools()).map((tool) => tool.inputSchema)).toEqual([...TEXTS, 'später'].map(schemaWith));
    await expect(page.call('t0', { size: 'other' })).rejects.toMatchObject({ code: 'webmcp_invalid_input' });
  });

  test("a form's schema keeps its letters, in each frame", async () => {
    const form = (name, text) =>
      `<form toolname="${name}" tooldescription="Books"><input name="size" toolparamdescription="${text}"></form>`;
    const { url } = await site({
      '/': html('', `${TEXTS.map((text, index) => form(`f${index}`, text)).join('')}<iframe src="/inner"></iframe>`),
      '/inner': html('', form('f0', 'Taille à choisir')),
    });
    const tools = await (await open(url)).listTools();
    const described = (inFrame) =>
      tools.filter((tool) => tool.inFrame === inFrame).map((tool) => tool.inputSchema.properties?.size.description);
    expect(described(undefined)).toEqual(TEXTS);
    expect(described(true)).toEqual(['Taille à choisir']);
  });
});
