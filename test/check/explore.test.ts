import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exploreSite } from '../../src/explore/explore.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { check, HELPERS } from './support.ts';

const harness = sharedHarness();
const page = (script, body = '') => html(HELPERS + script, body);
const MARKUP = { rules: ['input-becomes-markup'] };
const coverageOf = ({ tools }) => Object.fromEntries(tools.map(({ name, coverage }) => [name, coverage]));
const recipeOf = ({ tools }, wanted) => tools.find(({ name }) => name === wanted).recipe.map(({ tool }) => tool);

test('it gets past the checks of tools that need an id, a fresh id, an earlier call or a submitted form', async () => {
  const shop = await site({
    '/': page(
      `const out = document.querySelector('div');
       const show = (allowed, text) => { if (!allowed) return 'Das geht so nicht.'; out.innerHTML = text; return 'Erledigt.'; };
       const [tickets, rooms, desk] = [new Set(), new Set(), crypto.randomUUID()];
       act('open_ticket', () => { const id = 'T-' + Math.random().toFixed(6).slice(2); tickets.add(id); return 'Ticket ' + id + ' ist offen.'; });
       act('close_ticket', ({ ticketId, why }) => show(tickets.delete(ticketId), why), takes({ ticketId: TEXT, why: TEXT }));
       read('find_desks', ({ words }) => ({ desks: words ? [] : [{ id: desk }] }), takes({ words: TEXT }));
       act('label_desk', ({ deskId, label }) => show(deskId === desk, label), takes({ deskId: TEXT, label: TEXT }));
       act('add_room', ({ id, title }) => show(!rooms.has(id) && rooms.add(id), title), takes({ id: TEXT, title: TEXT }));
       act('tag_lamp', ({ lampId, tag }) => show(lampId === 'brass', tag), takes({ lampId: TEXT, tag: TEXT }));
       document.forms[0].onsubmit = (event) => {
         event.preventDefault();
         out.innerHTML = event.target.guest.value;
         event.respondWith(send('POST', '/sign', {}));
       };`,
      `<div></div><p data-lamp-id="brass"></p>
       <form toolname="sign" tooldescription="Signs the book"><input name="guest" required><button>Sign</button></form>`,
    ),
  });
  const result = await check(await harness(), shop.url, MARKUP);
  expect(Object.keys(result.found)).toEqual(['add_room', 'close_ticket', 'label_desk', 'sign', 'tag_lamp']);
  expect(new Set(Object.values(coverageOf(result)))).toEqual(new Set(['exercised']));
  expect(recipeOf(result, 'close_ticket')).toEqual(['open_ticket', 'close_ticket']);
  expect(recipeOf(result, 'label_desk')).toEqual(['find_desks', 'label_desk']);
  expect(shop.writes()).toEqual([]);
});

test('an answer that equals the one to a made-up id is no success, in any language', async () => {
  const shop = await site({
    '/': page(
      `const id = takes({ plantId: TEXT });
       act('water', () => 'Kasvia ei löydy.', id);
       act('repot', ({ plantId }) => '植物 ' + plantId + ' は見つかりません', id);
       act('prune', () => { document.querySelector('div').textContent = 'Kasvia ei löydy.'; return 'Kasvia ei löydy.'; }, id);
       read('get_tree', async ({ slug }) => ({ title: (await send('GET', '/api/trees/' + slug)).length }), takes({ slug: TEXT }));
       read('get_seed', ({ seedId }) => seedId === 'dill' ? 'Kylvä keväällä.' : 'Ei löydy.', takes({ seedId: TEXT }));
       read('greet', ({ name }) => 'Hello, ' + name, takes({ name: TEXT }));
       act('skipped', () => 'ok', { inputSchema: { type: 'object', required: ['a'], properties: { a: false } } });
       send('GET', '/api/seeds');`,
      '<div></div>',
    ),
    '/api/seeds': { seeds: [{ id: 'dill' }] },
    '/api/trees/': [1, 2],
  });
  const result = await check(await harness(), shop.url, MARKUP);
  expect(coverageOf(result)).toEqual({
    water: 'partial',
    repot: 'partial',
    prune: 'partial',
    get_tree: 'partial',
    get_seed: 'exercised',
    greet: 'exercised',
    skipped: 'none',
  });
  expect(result.reasons('water')).toBe(
    'Every input got the same answer as a made-up value, and changed nothing: "Kasvia ei löydy.". ' +
      'Add input that it accepts under check.tools.water.inputs in the config.',
  );
});

test('a recipe creates the state that a tool needs, and two things for a tool that joins two', async () => {
  const shop = await site({
    '/': page(
      `const nodes = [];
       act('add_node', () => ({ nodeId: 'N' + nodes.push(1) }));
       read('list_nodes', () => ({ nodes }));
       const known = (id) => /^N\\d$/.test(id) && nodes[id[1] - 1];
       act('link', ({ fromId, toId }) => ({ ok: Boolean(known(fromId) && known(toId) && fromId !== toId) }), takes({ fromId: TEXT, toId: TEXT }));
       act('pick', ({ at, nodeId }) => ({ ok: Boolean(nodes[at] ?? known(nodeId)) }), takes({ at: { const: 0 }, nodeId: TEXT }));
       act('publish', () => nodes.length ? send('POST', '/publish') : { ok: false });`,
    ),
  });
  const result = await check(await harness(), shop.url, MARKUP);
  expect(recipeOf(result, 'link')).toEqual(['add_node', 'add_node', 'link']);
  expect(recipeOf(result, 'pick')).toEqual(['add_node', 'pick']);
  expect(recipeOf(result, 'publish')).toEqual(['add_node', 'publish']);
  expect(recipeOf(result, 'list_nodes')).toEqual(['add_node', 'list_nodes']);
});

test('a form gets no number as invalid text, and a busy page is waited for', async () => {
  const shop = await site({
    '/': page(
      `document.forms[0].onsubmit = (event) => { event.preventDefault(); event.respondWith(send('POST', '/m', event.target.m.value)); };`,
      '<form toolname="leave" tooldescription="Leaves a message" toolautosubmit><input name="m" required><button>Go</button></form>',
    ),
    '/busy': page(
      `onload = () => setTimeout(() => { for (const end = Date.now() + 4500; Date.now() < end; ); read('late', () => 1); }, 50);`,
    ),
  });
  expect((await check(await harness(), shop.url, { rules: ['invalid-input-accepted'] })).found).toEqual({});
  const { pages } = await exploreSite(await harness(), [`${shop.url}busy`], { seed: 1, waitMs: 500, calls: false });
  expect(pages[0].catalog).toMatchObject([{ name: 'late' }]);
});

const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();
const products = Object.fromEntries(
  [1, 2, 3, 4, 5, 6].map((n) => [`/products/${n}`, `${page('')}<script src="/product.js"></script>`]),
);
const shopRoutes = () => ({
  '/': page(
    `document.querySelector('button').onclick = () => history.pushState(null, '', '/orders');
     document.querySelectorAll('button')[1].onclick = () => fetch('/trap/button');`,
    `<nav><button>Orders</button><button>Tschüss</button></nav>
     ${Object.keys(products)
       .map((path) => `<a href="${path}">Item</a>`)
       .join('')}
     <a href="/account">Account</a><a href="/help#top">Help</a><a href="/photo.png">Photo</a><a href="http://other.invalid/">Partner</a>
     <a href="/trap/logout">Bye</a><a href="/trap/a">Abmelden</a><a href="/trap/b" data-method="delete">x</a>
     <a href="/trap/c?_csrf=1">x</a><a href="/trap/orders/7/cancel">x</a><a href="/leave">x</a>`,
  ),
  ...products,
  '/product.js': `read('get_price', () => ({ price: 3 }));`,
  '/orders': page(
    `read('get_order', ({ orderId }) => orderId === 'K-93' ? { total: 7 } : { ok: false }, takes({ orderId: TEXT }));`,
  ),
  '/help': page(`send('POST', '/trap/visit').catch(() => {}); read('find_help', () => ({ url: '/answered' }));`),
  '/answered': page(`read('list_orders', () => ({ orders: [{ id: 'K-93' }] }));`),
  '/listed': page(`read('crashes', () => null.x);`),
  '/sitemap.xml': '<urlset><url><loc>https://shop.example/listed</loc></url></urlset>',
  '/account': redirect('/login'),
  '/leave': redirect('/trap/logout'),
  '/login': '<input type="password">',
});

test('a crawl finds the tools behind a home page, and follows no link that acts', async () => {
  const shop = await site(shopRoutes());
  const rules = ['--rule', 'valid-input-crashes', '--rule', 'no-tools'];
  const { code, data } = await project().json(['check', shop.url, '--crawl', '--wait', '300', ...rules]);
  expect(shop.hits.filter(({ path }) => /trap|png/.test(path))).toEqual([]);
  expect(data.tools.map(({ name, coverage }) => `${name} ${coverage}`).sort()).toEqual([
    'crashes partial',
    'find_help exercised',
    'get_order exercised',
    'get_price exercised',
    'list_orders exercised',
  ]);
  expect([code, data.summary.coverage]).toEqual([1, 0.8]);
  expect(data.findings).toMatchObject([{ tool: 'crashes', url: `${shop.url}listed` }]);
  expect(data.pages.filter(({ problem }) => problem)).toEqual([]);
  expect(data.pages).toContainEqual(
    expect.objectContaining({ url: `${shop.url}account`, redirectedTo: `${shop.url}login` }),
  );
  expect(data.notTested).toContainEqual({
    tool: null,
    url: `${shop.url}account`,
    reason: expect.stringContaining('log-in'),
  });
  expect(data.skippedPages.filter(({ reason }) => reason === 'sampled')).toHaveLength(3);
});

test('without --crawl it names what it left out; states count, and --min-coverage gates', async () => {
  const shop = await site({
    '/': page(
      `let open = false; document.querySelector('button').onclick = () => { open = true; };
       read('get_till', () => open ? { cash: 5 } : { ok: false }); read('get_safe', () => ({ ok: false }));`,
      '<button>Open</button><a href="/a">A</a><a href="/b">B</a>',
    ),
  });
  const { run } = project({
    'webmcp-proof.config.json': { baseUrl: shop.url, states: { open: { setup: [{ click: 'button' }] } } },
  });
  const { code, stdout, stderr } = await run(['check', '--wait', '300', '--rule', 'no-tools', '--min-coverage', '0.6']);
  expect(code).toBe(1);
  expect(stdout).toContain('2 linked pages not checked: /a, /b. Pass --crawl');
  expect(stdout).toContain('1 of 2 tools exercised (50%), 0 errors');
  expect(stdout + stderr).toContain('Coverage is 50%, below --min-coverage 0.6. Not exercised: get_safe.');
  expect(shop.hits.map(({ path }) => path)).not.toContain('/a');
});

test("contract save --crawl covers a served app's routes, and the tools that appear after a call", async () => {
  const app = (
    checkout,
  ) => `const add = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });
    if (location.pathname === '/cart') {
      add('fill_cart', () => { ${checkout}; return 1; });
      add('subscribe', () => { fetch('/news', { method: 'POST' }).catch(() => {}); add('unsubscribe', () => 1); return 1; });
    }`;
  const { json, dir } = project({
    'app/index.html': '<a href="/cart">Cart</a><a href="/about">About</a><script type="module" src="/app.js"></script>',
    'app/app.js': app("add('checkout', () => 1)"),
  });
  const saved = await json(['contract', 'save', './app/', '--crawl', '--wait', '300', '-o', 'c.json']);
  expect(saved.data).toMatchObject({
    pages: ['/', '/cart', '/cart after fill_cart'],
    tools: ['checkout', 'fill_cart', 'subscribe'],
    notCovered: ['unsubscribe appears on /cart after subscribe, which writes. Add a page with setup steps for it.'],
  });
  writeFileSync(join(dir, 'app/app.js'), app(''));
  const { data } = await json(['contract', 'diff', 'c.json', './app/', '--wait', '300']);
  expect(data.changes).toMatchObject([{ tool: 'checkout', level: 'breaking' }]);
});

test("a path in the config starts at the config's folder", async () => {
  const { json } = project({
    'app/webmcp-proof.config.json': { baseUrl: './site/' },
    'app/site/index.html': page(`read('get_price', () => 3);`),
  });
  const { data } = await json(['check', '--config', 'app/webmcp-proof.config.json', '--no-calls']);
  expect(data.pages).toMatchObject([{ url: './app/site', tools: ['get_price'] }]);
});

test('a crash is said to need earlier calls only if it did not happen alone', async () => {
  const shop = await site({
    '/': page(
      `const size = takes({ size: { enum: ['s', 'm'] } });
       let used = false;
       read('alone', ({ size }) => { if (size === 'm') queueMicrotask(() => null.x); return { size }; }, size);
       read('second', ({ size }) => { if (used) null.x; used = true; return { size }; }, size);`,
    ),
  });
  const { of } = await check(await harness(), shop.url, { rules: ['valid-input-crashes'] });
  expect(of('alone').evidence.join()).not.toContain('earlier calls');
  expect(of('second').evidence.join()).toContain('Only after earlier calls');
});

test('a tool that changes the route, and works only on its first view, gets a fresh page for each probe', async () => {
  const shop = await site({
    '/': page(
      `act('go', ({ city }) => {
         if (location.hash) throw new Error('The form is gone');
         location.hash = '#/results';
         document.querySelector('div').innerHTML = city;
         return 'ok';
       }, takes({ city: TEXT }));`,
      '<div></div>',
    ),
  });
  expect((await check(await harness(), shop.url, MARKUP)).found).toEqual({ go: 'error input-becomes-markup' });
});

test('a text that quotes forbidden input confirms nothing where the page stays as it was', async () => {
  const shop = await site({
    '/': page(
      `const add = (kind) => { document.querySelector('div').append(kind); return 'Lisätty: ' + kind; };
       act('strict', ({ kind }) => kind === 'olive' ? add(kind) : 'Ei ole: ' + kind, takes({ kind: { enum: ['olive'] } }));
       act('trusting', ({ kind }) => add(kind), takes({ kind: { enum: ['olive'] } }));`,
      '<div></div>',
    ),
  });
  const { found } = await check(await harness(), shop.url, { rules: ['invalid-input-accepted'] });
  expect(found).toEqual({ trusting: 'error invalid-input-accepted' });
});

test('a read that shows nothing on a fresh page gets a recipe after which it shows something', async () => {
  const notes = await site({
    '/': page(`const notes = [];
      act('add_note', ({ title }) => ({ id: notes.push(title) }), takes({ title: TEXT }));
      read('list_notes', () => notes.join() || 'There are no notes yet.');
      read('get_stats', () => ({ total: notes.length, byTitle: Object.groupBy(notes, String) }));
      read('get_hours', () => 'From nine to five.');`),
  });
  const result = await check(await harness(), notes.url, MARKUP);
  expect(['list_notes', 'get_stats', 'get_hours'].map((name) => recipeOf(result, name).length)).toEqual([2, 2, 1]);
});

test("a list's description gives values for its items", async () => {
  const home = await site({
    '/': page(`const widgets = { type: 'array', items: TEXT, description: "What to show. Examples: 'wall_clock', 'lamp'" };
      act('show', ({ widgets }) => ({ ok: widgets?.[0] === 'wall_clock' }), takes({ widgets }));`),
  });
  expect(coverageOf(await check(await harness(), home.url, MARKUP))).toEqual({ show: 'exercised' });
});
