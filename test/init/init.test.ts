import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Ajv } from 'ajv';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { readEvals } from '../../src/features/eval/format/read.ts';
import { HELPERS } from '../check/support.ts';
import { CLI, project, ROOT } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const QUICK = ['--wait', '300'];
const validator = (file) => new Ajv({ strict: false }).compile(JSON.parse(readFileSync(file, 'utf8')));

/** `bugs` names the regressions that the page and its server have for now. */
async function shop() {
  const bugs = new Set<string>();
  let teas = [];
  const restock = () => {
    teas = [
      { id: randomUUID(), name: 'Assam leaf', kind: 'black', price: 4 },
      { id: randomUUID(), name: 'Sencha leaf', kind: 'green', price: 5 },
    ];
  };
  restock();
  const page = (script, body?) => () =>
    html(`${HELPERS} const bug = (name) => ${JSON.stringify([...bugs])}.includes(name); ${script}`, body);
  const server = await site({
    '/': page(
      `read('list_teas', ({ kind = '' }) => send('GET', '/api/teas?kind=' + kind), takes({ kind: { enum: ['black', 'green'] } }, []));
       read('list_orders', () => send('GET', '/api/orders'));
       read('get_clock', () => ({ zone: Intl.DateTimeFormat().resolvedOptions().timeZone, day: new Date().getDate(),
         hours: bug('hours') ? 12 : 24, text: '\${env.HOME}', accessToken: 'abcdef123456' }));
       act('order', ({ teaId, quantity = 1, requestId }) => {
         if (typeof teaId !== 'string' || !(bug('unchecked') || (Number.isInteger(quantity) && quantity > 0))) return { isError: true };
         return send('POST', '/api/orders', { teaId, quantity: bug('quantity') ? 1 : quantity, requestId });
       }, takes({ teaId: TEXT, quantity: { type: 'integer', minimum: 1 }, requestId: TEXT }, ['teaId']));`,
      '<a href="/account?from=${env.HOME}">Account</a>',
    ),
    '/account': page(
      `act('set_nickname', ({ nickname }) => { if (!bug('unsaved')) localStorage.nickname = nickname; return 'Saved'; }, takes({ nickname: TEXT }));
       read('find_help', ({ words }) => send('POST', '/api/help', { words }), takes({ words: TEXT }));`,
      '<form toolname="reserve" tooldescription="Reserves a table" action="/reserve" method="post"><label>Guest <input name="guest" required></label><button>Go</button></form>',
    ),
    '/api/teas': ({ query }) => teas.filter(({ kind }) => bugs.has('filter') || kind.includes(query.get('kind'))),
    '/api/orders': { items: [] },
  });
  return { ...server, bugs, restock };
}

test('from a home page it writes a suite that passes with fresh ids, and fails for each regression', async () => {
  const server = await shop();
  const { json, path, read } = project({ 'package.json': { scripts: { build: 'make', start: 'node server.js' } } });
  const made = await json(['init', server.url, ...QUICK]);
  expect(made).toMatchObject({ code: 0, data: { untested: [], firstRun: { skipped: 0 } } });
  expect(made.data.firstRun.share).toBeGreaterThan(0.8);

  server.restock();
  for (const bug of ['hours', 'unchecked', 'quantity', 'unsaved', 'filter']) server.bugs.add(bug);
  const { data } = await json(['test', '--workers', '2'], { env: { TZ: 'America/St_Johns' } });
  expect(data.tests.map(({ name, status }) => `${status}: ${name}`).sort()).toEqual([
    'failed: get_clock answers',
    'failed: list_teas responds to kind',
    'failed: order passes on quantity, requestId',
    'failed: order refuses invalid input',
    'failed: set_nickname handles other values',
    'failed: set_nickname passes on nickname',
    'failed: set_nickname stores its change',
    'passed: / offers its tools',
    'passed: /account?from=${env.HOME} offers its tools',
    'passed: find_help passes on words',
    'passed: find_help sends its request',
    'passed: list_orders answers',
    'passed: list_teas answers',
    'passed: order handles other values',
    'passed: order sends its request',
    'passed: reserve passes on guest',
    'passed: reserve waits for the user, then sends its request',
    'skipped: order writes once, whatever the network does',
  ]);
  expect(server.writes()).toEqual([]);
  expect(new Set(server.hits.flatMap(({ query }) => query.get('from') ?? []))).toEqual(new Set(['${env.HOME}']));
  expect((await json(['contract', 'diff', 'webmcp/tools.contract.json'])).code).toBe(0);

  expect(parse(read('webmcp-proof.config.yaml'))).toMatchObject({
    servers: [{ command: 'npm run build && npm run start', url: server.url, reuse: true }],
    check: { urls: ['/', '/account?from=$%7Benv.HOME}'], crawl: true },
  });
  expect(read('webmcp-proof.config.yaml')).toContain('# reads:\n#   - POST /api/help\n');
  expect((await readEvals(path('webmcp/evals.yaml'), { config: {} })).cases).toHaveLength(8);
  expect(parse(read('webmcp/drills.webmcp.yaml')).tests.map(({ drill }) => drill)).toMatchObject([
    { tool: 'order', params: { requestId: '${key}' }, countTool: 'list_orders', countPath: 'items' },
  ]);
  expect(made.data.todo.join('\n')).toContain('No drill for reserve');

  const ours = made.data.files.map(({ file }) => file).filter((file) => !/schemas|\.github|baseline/.test(file));
  expect(ours).toHaveLength(5);
  for (const file of ours) {
    const [, schema] = /\$schema(?:=|": ")([^"\s]+)/.exec(read(file));
    const validate = validator(join(dirname(path(file)), schema));
    expect(validate(parse(read(file))), `${file}: ${JSON.stringify(validate.errors)}`).toBe(true);
    expect(validate({ ...parse(read(file)), misspelt: 1 })).toBe(false);
    expect(read(file)).not.toContain('abcdef123456');
  }
}, 240_000);

test('it pins no refusal as an answer, drills no calculator, and --add tests only new tools', async () => {
  const page = (more = '') =>
    html(
      `${HELPERS}
       act('water_plant', ({ plantId }) => (plantId === 'fern-77' ? 'Done.' : 'Pflanze unbekannt.'), takes({ plantId: TEXT }));
       document.forms[0].onsubmit = (event) => { event.preventDefault(); event.respondWith(Promise.resolve({ litres: event.target.area.value / 8 })); };
       ${more}`,
      '<form toolname="paint_needed" tooldescription="Works out the litres"><label>Area <input name="area" type="number" required></label><button>Go</button></form>',
    );
  const { json, read, write, path } = project({ 'index.html': page() });
  const { data } = await json(['init', './', ...QUICK]);
  const suite = read('webmcp/tools.webmcp.yaml');
  expect(data.untested.map(({ tool }) => tool)).toEqual(['water_plant']);
  expect(suite).toMatch(/awaiting_user[\s\S]*litres/);
  expect(suite).not.toContain('Pflanze');
  expect(existsSync(path('webmcp/drills.webmcp.yaml'))).toBe(false);

  write('index.html', page(`read('get_hours', () => 'Open 09:00 to 17:30');`));
  await json(['init', '--add', ...QUICK]);
  expect(read('webmcp/tools.webmcp.yaml')).toBe(suite);
  expect(parse(read('webmcp/tools-2.webmcp.yaml')).tests).toEqual([
    { name: 'get_hours answers', steps: [{ call: 'get_hours', expect: { value: 'Open 09:00 to 17:30', writes: 0 } }] },
  ]);
}, 120_000);

test('the workflow passes as written, with a server that it starts; the drill and --add work as the to-do list says', async () => {
  const page = html(
    `${HELPERS} send('POST', '/visit', {}).then(async () => {
       const { id } = await send('GET', '/board');
       document.body.innerHTML = '<p data-board-id="' + id + '">Notes</p>';
       read('list_notes', () => send('GET', '/notes'));
       read('find_help', () => send('POST', '/help', {}));
       act('add_note', ({ boardId, requestId }) => boardId === id
         ? send('POST', '/notes', { boardId, requestId }) : { isError: true }, takes({ boardId: TEXT, requestId: TEXT }));
     });`,
    '<body>',
  );
  const { dir, json, read, write, path } = project({
    'package.json': { scripts: { start: 'node server.js' }, devDependencies: { 'webmcp-proof': '*' } },
    'server.js': `const [notes, id] = [[], require('node:crypto').randomUUID()];
      require('node:http').createServer(({ method, url }, response) => {
        if (url === '/') return response.setHeader('content-type', 'text/html').end(${JSON.stringify(page)});
        if (method === 'POST' && url === '/notes') notes.push({});
        const answer = { '/notes': method === 'POST' ? { id: notes.length } : notes, '/board': { id }, '/help': ['Ask us'] }[url];
        response.setHeader('content-type', 'application/json').end(JSON.stringify(answer ?? {}));
      }).listen(process.env.PORT ?? 0, '127.0.0.1', function () { console.log(this.address().port); });`,
    'node_modules/.bin/webmcp-proof': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"`,
  });
  chmodSync(path('node_modules/.bin/webmcp-proof'), 0o755);
  const server = spawn(process.execPath, ['server.js'], { cwd: dir, env: {} });
  onTestFinished(() => void server.kill());
  const url = `http://127.0.0.1:${Number(String((await once(server.stdout, 'data'))[0]))}/`;
  const made = await json(['init', url, '--allow-load-writes']);
  expect(made.data).toMatchObject({ untested: [], firstRun: { skipped: 0 } });
  expect(await (await fetch(`${url}notes`)).json()).toEqual([]);
  server.kill();
  await once(server, 'close');

  const { steps } = parse(read('.github/workflows/webmcp-proof.yml')).jobs.tools;
  const commands = steps.map(({ run }) => run).filter((run) => run?.includes('webmcp-proof'));
  expect(commands).toHaveLength(4);
  await promisify(execFile)('sh', ['-c', commands.join(' && ')], { cwd: dir });
  expect(readdirSync(path('reports')).sort()).toEqual(['check.sarif', 'test.junit.xml']);

  // The restarted server has another board id, and it ignores idempotency keys.
  const drills = read('webmcp/drills.webmcp.yaml').replace(/.*skip:.*\n/, '');
  write('webmcp/drills.webmcp.yaml', `${drills}      scenarios: [lost-response]\n`);
  const drilled = await json(['test', 'webmcp/drills.webmcp.yaml']);
  expect(drilled.data.tests[0].failure.message).toContain('lost-response: Duplicate write');

  write('webmcp-proof.config.yaml', read('webmcp-proof.config.yaml').replace(/# (reads:\n)# /, '$1'));
  await json(['init', '--add', '--allow-load-writes']);
  expect(parse(read('webmcp/tools-2.webmcp.yaml')).tests).toMatchObject([
    { steps: [{ expect: { value: ['Ask us'] } }] },
  ]);
}, 240_000);

test('it overwrites nothing, and points at the schemas of an installed package', async () => {
  const mine = { 'webmcp-proof.config.json': '{}', 'webmcp/evals.yaml': '# mine' };
  const { json, read, path } = project({
    ...mine,
    'site/index.html': html(`${HELPERS} read('hello', () => 'hi');`),
    ...Object.fromEntries(
      ['suite', 'contract', 'evals'].map((name) => [`node_modules/webmcp-proof/dist/schemas/${name}.json`, {}]),
    ),
  });
  const { data } = await json(['init', './site/', ...QUICK]);
  expect(data.files.filter(({ status }) => status === 'kept').map(({ file }) => file)).toEqual(Object.keys(mine));
  for (const [file, content] of Object.entries(mine)) expect(read(file)).toBe(content);
  expect(read('webmcp/tools.webmcp.yaml')).toContain('$schema=../node_modules/webmcp-proof/dist/schemas/suite.json');
  expect([existsSync(path('webmcp/schemas')), existsSync(path('webmcp-proof.config.yaml'))]).toEqual([false, false]);
  expect(data.firstRun).toMatchObject({ passed: 2, skipped: 0 });
});

test('for a page without tools it writes nothing', async () => {
  const { json, dir } = project({ 'page.html': html('') });
  expect(await json(['init', './page.html', ...QUICK])).toMatchObject({ code: 1, errorCode: 'no_tools' });
  expect(readdirSync(dir)).toEqual(['page.html']);
});

test("the editor schemas accept the example's files, and refuse a misspelt step", () => {
  const schema = (name) => validator(join(ROOT, `dist/schemas/${name}.json`));
  const example = join(ROOT, 'examples/trainings');
  const files = readdirSync(example, { recursive: true }).filter(
    (file) => /\.ya?ml$/.test(file) && !file.startsWith('.'),
  );
  const kinds = { config: /config/, suite: /\.webmcp\./, evals: /evals/, routine: /routine/ };
  expect(files.length).toBeGreaterThan(0);
  for (const file of files) {
    const kind = Object.keys(kinds).find((name) => kinds[name].test(file));
    const validate = kind && schema(kind);
    if (validate) expect(validate(parse(readFileSync(join(example, file), 'utf8'))), file).toBe(true);
  }
  const suite = (step) => ({ tests: [{ name: 'a', steps: [step] }] });
  expect(
    [{ call: 'a' }, { cal: 'a' }, { call: 'a', expect: { writs: 0 } }].map(suite).map((file) => schema('suite')(file)),
  ).toEqual([true, false, false]);
  expect(schema('routine')({ url: '/', steps: [{ call: 'a' }], tools: [] })).toBe(true);
});
