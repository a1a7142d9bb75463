import { expect, test } from 'vitest';
import { storageChangesOf } from '../../src/model/storage-changes.ts';
import { sharedHarness } from '../support/harness.ts';
import { html, site } from '../support/site.ts';

const harness = sharedHarness();
async function open(script: string, body = '') {
  const { url } = await site({ '/': html(script, body) });
  return (await harness()).openPage(url);
}

test('records the net change to the document, and nothing for content that is rendered again', async () => {
  const page = await open(
    `const Text = () => {};
    const root = host.attachShadow({ mode: 'closed' });
    const render = (items) => { list.innerHTML = items.map((item) => '<li>' + item + '</li>').join(''); };
    render(['Milk']);
    tool('same', () => { render(['Milk']); list.hidden = true; list.hidden = false; return 1; });
    tool('add', () => { setTimeout(() => render(['Milk', 'Eggs']), 20); count.firstChild.data = '2'; return 1; });
    tool('mark', () => { list.className = 'done'; root.append('Saved'); secret.setAttribute('value', 'hunter22'); return 1; });`,
    '<ul id="list"></ul><b id="count">1</b><div id="host"></div><input id="secret" type="password">',
  );
  expect((await page.call('same', {})).pageChanges).toBeUndefined();
  const added = await page.call('add', {});
  expect(added.pageChanges).toEqual({ added: ['2', 'Eggs', '<li>'], removed: ['1'], attributes: [] });
  expect(added.effects).toEqual([]);
  expect((await page.call('mark', {})).pageChanges).toEqual({
    added: ['Saved'],
    removed: [],
    attributes: [{ element: 'ul#list', name: 'class', before: null, after: 'done' }],
  });
});

test("a clock is not the call's change", async () => {
  const page = await open(
    `let ticks = 0, onTick = () => {};
    setInterval(() => { clock.textContent = ++ticks; onTick(); }, 30);
    tool('wait', () => new Promise((resolve) => { onTick = () => resolve(1); }));`,
    '<b id="clock"></b>',
  );
  expect((await page.call('wait', {}, { settle: 'own' })).pageChanges).toBeUndefined();
});

test('knows stored values before and after, and keeps them out of JSON', async () => {
  const page = await open(`
    localStorage.cart = '["private"]'; localStorage.same = 1; sessionStorage.draft = 'private'; document.cookie = 'c=1';
    const request = indexedDB.open('db'); request.onupgradeneeded = () => request.result.createObjectStore('notes');
    request.onsuccess = () => tool('change', () => {
      localStorage.setItem('cart', '[]'); localStorage.setItem('cart', '[2]'); localStorage.setItem('same', 1);
      localStorage.setItem('key', 'private');
      sessionStorage.clear(); document.cookie = 'c=private';
      request.result.transaction('notes', 'readwrite').objectStore('notes').put({ text: 'private' }, 1);
      requestAnimationFrame(() => { localStorage.late = 'private'; });
      return 1;
    });`);
  const call = await page.call('change', {});
  expect(storageChangesOf(call.effects)).toEqual([
    { area: 'local', key: 'cart', before: ['private'], after: [2], changed: true },
    { area: 'local', key: 'key', after: 'private', changed: true },
    { area: 'session', key: 'draft', before: 'private', changed: true },
    { area: 'cookie', key: 'c', before: 1, after: 'private', changed: true },
    { area: 'indexeddb', key: 'notes', after: [{ text: 'private' }], changed: true },
    { area: 'local', key: 'late', after: 'private', changed: true },
  ]);
  expect(JSON.stringify(call)).not.toContain('private');
});
