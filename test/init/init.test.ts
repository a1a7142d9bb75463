import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { patternFor } from '../../src/draft/pattern.ts';
import { readEvals } from '../../src/features/eval/format/read.ts';
import { Redactor } from '../../src/semantics/redact.ts';
import { HELPERS } from '../check/support.ts';
import { project, ROOT } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const QUICK = ['--wait', '300'];
const validator = (file) => new Ajv({ strict: false }).compile(JSON.parse(readFileSync(file, 'utf8')));

const SHOP = html(
  `${HELPERS}
   read('delivery', () => send('GET', '/api/delivery'));
   read('list_orders', () => send('GET', '/api/orders'));
   read('odd', () => ({ $ref: 1, text: '\${env.HOME}', id: Math.random(), accessToken: 'abcdef123456' }));
   act('open_cart', () => { read('cart', () => ({ size: 0 })).catch(() => {}); return 'open'; });
   act('order', ({ item, requestId }) => ['tea', 'mate'].includes(item) && typeof (requestId ?? '') === 'string' ? send('POST', '/api/orders', { item, requestId }) : { isError: true },
     takes({ item: { enum: ['tea', 'mate'] }, requestId: TEXT }, ['item']));`,
  '<form toolname="reserve" tooldescription="Reserves a table" method="post"><label>Guest <input name="guest"></label><button>Go</button></form>',
);

test('in an empty folder it writes files that pass, can fail, and point at schemas which accept them', async () => {
  const shop = await site({ '/shop': SHOP, '/api/delivery': { days: 3 }, '/api/orders': { items: [] } });
  const { json, path, read } = project();
  const made = await json(['init', `${shop.url}shop`, ...QUICK]);
  expect(made.code).toBe(0);

  const passed = await json(['test']);
  expect(passed.data.tests.map(({ name, status }) => `${status}: ${name}`).sort()).toEqual([
    'passed: cart answers',
    'passed: delivery answers',
    'passed: list_orders answers',
    'passed: odd answers',
    'passed: open_cart answers',
    'passed: order refuses input that its schema forbids',
    'passed: reserve waits for a person',
    'passed: the page offers its tools',
    'skipped: order happens once, whatever the network does',
    'skipped: reserve happens once, whatever the network does',
  ]);
  expect([passed.code, shop.writes()]).toEqual([0, []]);
  expect((await json(['contract', 'diff', 'webmcp/tools.contract.json'])).code).toBe(0);
  expect((await readEvals(path('webmcp/evals.yaml'), { config: {} })).cases).toHaveLength(7);
  expect(parse(read('webmcp/drills.webmcp.yaml')).tests[0].drill).toEqual({
    tool: 'order',
    params: { item: 'tea', requestId: '${key}' },
    countTool: 'list_orders',
    countPath: 'items',
  });

  const ours = made.data.files.map(({ file }) => file).filter((file) => !/schemas|\.github/.test(file));
  expect(ours).toHaveLength(5);
  for (const file of ours) {
    const [, schema] = /\$schema(?:=|": ")([^"\s]+)/.exec(read(file));
    const validate = validator(join(dirname(path(file)), schema));
    expect(validate(parse(read(file))), `${file}: ${JSON.stringify(validate.errors)}`).toBe(true);
    expect(validate({ ...parse(read(file)), misspelt: 1 })).toBe(false);
    expect(read(file)).not.toContain('abcdef123456');
  }
  const commands = parse(read('.github/workflows/webmcp-proof.yml')).jobs.tools.steps.flatMap(({ run }) => run ?? []);
  expect(commands.filter((line) => !line.startsWith('node_modules/.bin/webmcp-proof '))).toEqual([
    'npm ci',
    'npm run build --if-present',
  ]);

  shop.routes['/api/delivery'] = { days: 5 };
  expect((await json(['test', '--grep', 'delivery'])).code).toBe(1);
});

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
  expect((await json(['test'])).code).toBe(0);
});

test('for a page without tools it writes nothing', async () => {
  const { json, dir } = project({ 'page.html': html('') });
  expect(await json(['init', './page.html', ...QUICK])).toMatchObject({ code: 1, errorCode: 'no_tools' });
  expect(readdirSync(dir)).toEqual(['page.html']);
});

test('a pattern keeps what stays, and only the type of what moves', () => {
  const answer = (id) => ({ id, price: 3, seatsLeft: 9, due: '2030-01-01', items: [{ name: 'a' }], none: [] });
  expect(patternFor([answer(1), answer(2)], new Redactor())).toEqual({
    id: { $type: 'number' },
    price: 3,
    seatsLeft: { $type: 'number' },
    due: { $type: 'string' },
    items: { $some: { name: 'a' } },
    none: { $type: 'array' },
  });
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
