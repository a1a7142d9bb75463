import { expect, test } from 'vitest';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';
import { check, HELPERS } from './support.ts';

const harness = sharedHarness();
async function checked(script: string, rule: string) {
  const { url } = await site({ '/': html(HELPERS + script, '<p id="out"></p><pre id="log"></pre>') });
  return check(await harness(), url, { rules: [rule] });
}

test('forbidden input that is stored, shown or confirmed without a request', async () => {
  const { found, of } = await checked(
    `const degrees = takes({ degrees: { type: 'integer', minimum: 10, maximum: 30 } });
     const fine = (n) => Number.isInteger(n) && n >= 10 && n <= 30;
     const safe = (n) => (fine(n) ? n : 20);
     let total = 7;
     act('stores', (input) => { setTimeout(() => { localStorage.heat = JSON.stringify(input); }); return 'Done'; }, degrees);
     act('shows', ({ degrees }) => { out.textContent = degrees.toLocaleString('en') + '°'; return 'Done'; }, degrees);
     act('confirms', ({ degrees }) => '温度を' + degrees + '度に設定しました', degrees);
     act('adds_up', ({ degrees }) => 'The total is ' + (total += Number(degrees) || 0), degrees);
     act('needs_nothing', ({ degrees }) => ({ ok: degrees === undefined || fine(degrees) }), degrees);
     act('refuses_in_german', ({ degrees }) => {
       const said = fine(degrees) ? 'Auf ' + degrees + ' Grad gestellt' : 'Auf ' + degrees + ' Grad nicht gestellt';
       out.textContent = localStorage.said = said;
       return said;
     }, degrees);
     act('clamps', ({ degrees }) => {
       log.append(JSON.stringify({ degrees }));
       out.textContent = localStorage.kept = safe(degrees);
       return { requested: degrees, applied: safe(degrees) };
     }, degrees);
     act('finds_none', ({ kind }) => 'No ' + kind + ' toppings found', takes({ kind: { enum: ['ham', 'olive'] } }));
     read('previews', ({ degrees }) => (out.textContent = localStorage.lastPreview = 'At ' + degrees), degrees);`,
    'invalid-input-accepted',
  );
  const accepted = 'error invalid-input-accepted';
  expect(found).toEqual({
    stores: accepted,
    shows: accepted,
    confirms: accepted,
    adds_up: accepted,
    finds_none: 'warning invalid-input-accepted',
    needs_nothing: 'warning invalid-input-accepted',
  });
  expect(of('stores').message).toBe(
    'It saved the input to localStorage "heat" although degrees must be >= 10 (got -4701).',
  );
  expect(of('shows').message).toContain('It showed "-4,701°" on the page');
});

test('forbidden input that stays in memory, where only a read tool or the next call shows it', async () => {
  const { found, of } = await checked(
    `const tag = takes({ tag: { enum: ['idea', 'todo'] } });
     const notes = [], titles = [];
     read('list_notes', () => notes);
     act('keeps', ({ tag }) => { notes.push({ tag }); return 'Saved'; }, tag);
     act('falls_back', ({ tag }) => { notes.push({ tag: tag === 'todo' ? tag : 'idea' }); return 'Saved'; }, tag);
     act('breaks', ({ title }) => { titles.push(title); return 'Have ' + titles.map((each) => each.trim()).length; }, takes({ title: TEXT }));
     act('crashes_first', ({ title }) => { notes.push(title.trim()); return 'Saved'; }, takes({ title: TEXT }));`,
    'invalid-input-accepted',
  );
  expect(found).toEqual({ keeps: 'error invalid-input-accepted', breaks: 'error invalid-input-accepted' });
  expect(of('keeps').evidence.at(-1)).toBe('Afterwards list_notes returns [{"tag":"not-allowed!"}]');
  expect(of('keeps').reproduce).toContain('--tool list_notes --tool keeps');
});

test('a read-only tool that deletes stored data, as against one that keeps a cache', async () => {
  const { found, of } = await checked(
    `const load = (key) => JSON.parse(localStorage[key] ?? '[]');
     const save = (key, value) => { localStorage[key] = JSON.stringify(value); };
     save('app', { state: { inbox: [1, 2], open: true } }); save('hits', ['ab', 'b', 'c']); save('draft', 'x'); save('priceCache', [1]);
     act('add', () => { save('cart', [...load('cart'), 'tea']); return 'Added'; });
     read('view_cart', () => { const cart = load('cart'); if (cart.length) save('cart', []); return cart; });
     read('inbox', () => { save('app', { state: { inbox: [], open: true } }); return 'ok'; });
     read('draft', () => { localStorage.removeItem('draft'); return 'ok'; });
     read('search', ({ q }) => { save('hits', ['ab', 'b', 'c'].filter((each) => each.includes(q))); return 'ok'; }, takes({ q: TEXT }));
     read('prices', () => { delete localStorage.priceCache; return 'ok'; });
     read('saves_again', () => { save('cart', load('cart')); save('visits', Date.now()); return 'ok'; });`,
    'read-only-changes-state',
  );
  const warning = 'warning read-only-changes-state';
  expect(found).toEqual({ view_cart: warning, inbox: warning, draft: warning });
  expect(of('inbox').message).toBe('It declares readOnlyHint, but deleted 2 entries from localStorage "app".');
  expect(of('view_cart').reproduce).toContain('--tool view_cart --rule read-only-changes-state');
});

test('a tool that stays listed after the state that brought it is undone', async () => {
  const { found } = await checked(
    `const cart = new Map(); let paying;
     read('get_cart', () => ({ lines: [...cart.keys()].map((lineId) => ({ lineId })) }));
     act('add_line', () => {
       if (!paying) act('checkout', () => ({ ok: cart.size > 0 }));
       if (!cart.size) {
         paying = new AbortController();
         document.modelContext.registerTool({ name: 'pay', description: 'Pays', execute: () => ({ ok: true }) }, paying).catch(() => {});
       }
       cart.set('L7', 1);
       return { ok: true, lineId: 'L7' };
     });
     act('remove_line', ({ lineId }) => {
       const ok = cart.delete(lineId);
       if (ok) paying.abort();
       return { ok };
     }, takes({ lineId: TEXT }));`,
    'tool-stale',
  );
  expect(found).toEqual({ checkout: 'warning tool-stale' });
});

test('a crash that a hook wrapped in isError, as against a refusal', async () => {
  const { found } = await checked(
    `const hook = (name, run, rest) => read(name, async (input) => {
       try { return await run(input); } catch (error) { return { isError: true, content: [{ type: 'text', text: error.message }] }; }
     }, rest);
     hook('null_read', () => null.x);
     hook('typo', () => missing());
     hook('minified', () => { const t = 1; return t(); });
     hook('bad_date', () => new Date(NaN).toISOString());
     hook('refuses', () => { throw new Error('The cart is not a wish list'); });
     hook('evaluates', ({ name }) => { throw new Error(name + ' is not defined'); }, takes({ name: { enum: ['width'] } }));`,
    'valid-input-crashes',
  );
  const crash = 'error valid-input-crashes';
  expect(found).toEqual({ null_read: crash, typo: crash, minified: crash, bad_date: 'warning valid-input-crashes' });
});
