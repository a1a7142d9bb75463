import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { HELPERS } from '../check/support.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

test('the suite notices a fault that needs another value, another record or a look at the document', async () => {
  let [broken, notes] = [false, []];
  const reseed = () => {
    notes = ['Milk', 'Eggs'].map((title) => ({ id: randomUUID(), title }));
  };
  reseed();
  const page = (script, body) => html(`${HELPERS} const broken = ${broken}; ${script}`, body);
  const notePage = () =>
    page(
      `act('pin_note', ({ noteId, days }) => {
         if (!(days > 0) && !(broken && days === 0)) return { isError: true };
         return send('POST', '/api/notes/' + noteId, { days });
       }, takes({ noteId: TEXT, days: { type: 'number' } }));`,
      '',
    );
  const server = await site({
    '/': () =>
      page(
        `read('list_notes', () => send('GET', '/api/notes'));
         read('find_notes', ({ exact }) => send('POST', '/api/find', { exact: broken ? exact || undefined : exact }), takes({ exact: { type: 'boolean' } }, []));
         read('get_quota', () => ({ content: [{ type: 'text', text: broken ? 'Two left' : 'Nine left' }], structuredContent: { left: 9 } }));
         act('wipe', async () => {
           const button = document.body.appendChild(Object.assign(document.createElement('button'), { textContent: 'Confirm' }));
           if (!broken) await new Promise((clicked) => { button.onclick = clicked; });
           button.remove();
           return send('POST', '/api/wipe', {});
         });
         act('add_star', () => {
           if (broken) stars.replaceChildren();
           stars.insertAdjacentHTML('beforeend', '<i class="star">*</i>');
           return 'Added';
         });
         act('add_moons', ({ count }) => { for (let n = 0; n < count; n++) stars.after('o'); return 'Added ' + count; }, takes({ count: { type: 'integer', minimum: 1, maximum: 2 } }));
         act('light_lamp', () => {
           lamp.hidden = broken;
           const toast = document.body.appendChild(Object.assign(document.createElement('p'), { className: 'toast', textContent: '!' }));
           setTimeout(() => toast.remove(), 60_000);
           return 'Lit';
         });`,
        `<p id="stars"></p><p id="lamp" hidden>o</p><a href="/note?id=${notes[0].id}">Milk</a>`,
      ),
    '/note': notePage,
    '/api/notes': () => notes,
  });
  const { json, read } = project({});
  const made = await json(['init', server.url, '--wait', '300']);
  expect(made).toMatchObject({ code: 0, data: { untested: [], firstRun: { skipped: 0 } } });
  const suite = read('webmcp/tools.webmcp.yaml');
  expect(suite).not.toContain('toast');
  for (const at of [0, 1]) expect(suite).toContain(`POST /api/notes/\${found[${at}].id}`);

  expect(suite).not.toContain('Added -');

  reseed();
  broken = true;
  const { data } = await json(['test', '--workers', '2', '--wait', '2000']);
  expect(data.tests.flatMap(({ name, status }) => (status === 'failed' ? name : [])).sort()).toEqual([
    'add_star handles other values',
    'find_notes handles other values',
    'get_quota answers',
    'light_lamp answers',
    'light_lamp handles other values',
    'light_lamp works after add_moons',
    'pin_note refuses invalid input',
    'wipe sends its request',
    'wipe waits for the user',
  ]);
  expect(server.writes()).toEqual([]);
}, 240_000);

test('the suite notices a fault that needs a filled page or a large number, whatever the hints claim', async () => {
  let broken = false;
  const server = await site({
    '/': () =>
      html(`${HELPERS} const broken = ${broken}; let [nodes, edges] = [[], []];
        const hinted = (name, execute, rest) => act(name, execute, { annotations: { readOnlyHint: 'false' }, ...rest });
        const has = (id) => nodes.includes(id);
        const refuse = { isError: true, content: [{ type: 'text', text: 'No such node' }] };
        read('get_graph', () => ({ nodes, edges }));
        read('get_fare', ({ km }) => ({ cents: km * 30 - Math.max(0, km - 20) * (broken ? 5 : 10) }), takes({ km: { type: 'integer', minimum: 1 } }));
        hinted('add_node', ({ name }) => { if (!has(name)) nodes.push(name); return { id: name }; }, takes({ name: TEXT }));
        hinted('add_edge', ({ sourceId, targetId }) => {
          if (!has(sourceId) || !has(targetId)) return refuse;
          edges.push(broken ? [targetId, sourceId] : [sourceId, targetId]);
          return 'Linked';
        }, takes({ sourceId: TEXT, targetId: TEXT }));
        hinted('remove_node', ({ id }) => {
          if (!has(id)) return refuse;
          nodes = broken ? [] : nodes.filter((each) => each !== id);
          edges = edges.filter((edge) => !edge.includes(id));
          return 'Removed';
        }, takes({ id: TEXT }));
        hinted('clear_graph', () => { edges = []; if (!broken) nodes = []; return 'Cleared'; });`),
  });
  const { json } = project({});
  const made = await json(['init', server.url, '--wait', '300']);
  expect(made).toMatchObject({ code: 0, data: { untested: [], firstRun: { skipped: 0 } } });

  broken = true;
  const { data } = await json(['test', '--workers', '2', '--wait', '2000']);
  const failed = data.tests.flatMap(({ name, status }) => (status === 'failed' ? name : []));
  expect(failed).toEqual(
    expect.arrayContaining([
      'add_edge answers',
      'clear_graph works after add_node, add_edge',
      'get_fare responds to km',
      'remove_node works after add_node, add_edge',
    ]),
  );
  expect(failed.filter((name) => name.startsWith('add_node'))).toEqual([]);
}, 240_000);

test('the suite notices a tool that removes every record in place of one', async () => {
  let broken = false;
  const server = await site({
    '/': () =>
      html(`${HELPERS} let notes = [];
        read('list_notes', () => ({ notes }));
        act('add_note', ({ title }) => { notes.push({ id: crypto.randomUUID(), title }); return notes.at(-1); }, takes({ title: TEXT }));
        act('remove_note', ({ id }) => {
          if (!notes.some((note) => note.id === id)) return { isError: true };
          notes = notes.filter((note) => !${broken} && note.id !== id);
          return 'Removed';
        }, takes({ id: TEXT }));`),
  });
  const { json } = project({});
  const made = await json(['init', server.url, '--wait', '300']);
  expect(made).toMatchObject({ code: 0, data: { untested: [], firstRun: { skipped: 0 } } });

  broken = true;
  const { data } = await json(['test', '--wait', '2000']);
  const failed = data.tests.flatMap(({ name, status }) => (status === 'failed' ? name : []));
  expect(failed).toEqual(['remove_note handles other values']);
}, 120_000);
