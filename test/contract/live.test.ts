import { expect, test } from 'vitest';
import { compareContract } from '../../src/features/contract/compare.ts';
import { saveContract } from '../../src/features/contract/save.ts';
import { parseOriginMap } from '../../src/runtime/origins.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const harness = sharedHarness();
const search = (properties, rest = {}) =>
  `tool('search', () => 1, ${JSON.stringify({ inputSchema: { type: 'object', properties }, ...rest })});`;
const topic = { topic: { type: 'string' } };
const kinds = ({ changes }) => changes.map(({ tool, kind, pages }) => [tool, kind, ...(pages ?? [])].join(' '));

test('save and diff: exit codes, and the files that a change touches', async () => {
  const { url, routes } = await site({ '/': html(search(topic)) });
  const { run, json, read, write } = project({
    'shop.webmcp.yaml':
      'tests:\n  - name: finds\n    steps: [{ call: search }]\n  - name: other\n    steps: [{ call: x, input: { tool: search } }]',
    'evals.json': [{ name: 'asks', messages: [], expectedCall: [{ unordered: [{ functionName: 'search' }] }] }],
    'find.yaml': 'url: /\nsteps: [{ call: search }]\ntools: [{ name: search }]',
    'broken.yaml': 'search: [',
  });
  expect(await run(['contract', 'save', `${url}?token=planted-secret`, '-o', 'c.json'])).toMatchObject({ code: 0 });
  expect(read('c.json')).not.toContain('planted-secret');

  routes['/'] = html(search({}));
  const broken = await json(['contract', 'diff', 'c.json', url]);
  expect(broken).toMatchObject({
    code: 1,
    data: { changes: [{ tool: 'search', kind: 'input_removed', level: 'breaking' }] },
  });
  expect(broken.data.changes[0].touches).toMatchObject([
    { kind: 'eval', file: 'evals.json', name: 'asks' },
    { kind: 'routine', file: 'find.yaml', line: 2 },
    { kind: 'suite', file: 'shop.webmcp.yaml', name: 'finds', line: 3 },
  ]);

  write('new.json', read('c.json').replace('The tool search', 'Now \\u001b[2J'));
  const reworded = await run(['contract', 'diff', 'c.json', 'new.json']);
  expect(reworded).toMatchObject({ code: 4, stdout: expect.stringContaining('changed its description') });
  expect(reworded.stdout).not.toContain('\u001b');
});

test('another origin is breaking unless it is mapped, and a tool that registers late is not gone', async () => {
  const { url, crossSiteUrl, routes } = await site({ '/shop': html(`${search(topic)} tool('late', () => 1)`) });
  const file = project().path('c.yaml');
  await saveContract(await harness(), file, { urls: [`${url}shop`] });
  const compare = async (options) => kinds(await compareContract(await harness(), file, options));
  expect(await compare({ target: crossSiteUrl })).toEqual(['late origin_changed', 'search origin_changed']);
  routes['/shop'] = html(`${search({ ...topic, month: {} })} setTimeout(() => tool('late', () => 1), 700)`);
  expect(await compare({ origins: parseOriginMap([`${url}=${crossSiteUrl}`]) })).toEqual(['search input_added']);
});

test('states that setup steps reach are compared too, and saving again changes nothing', async () => {
  const page = (pay) => html(`tool('add', () => { ${pay}; return 1; })`);
  const { path, read, write } = project({
    'site/index.html': page(`tool('pay', () => 1)`),
    'pages.yaml': 'pages:\n  - url: /\n  - { name: full cart, url: /, setup: [{ call: add }] }',
  });
  const [file, target] = [path('c.json'), path('site')];
  const { tools } = await saveContract(await harness(), file, { urls: [target], pagesFile: path('pages.yaml') });
  expect(tools).toMatchObject([
    { name: 'add', origin: 'base' },
    { name: 'pay', pages: ['full cart'] },
  ]);
  const first = read('c.json');
  await saveContract(await harness(), file, { urls: [target], pagesFile: file });
  expect(read('c.json')).toBe(first);
  write('site/index.html', page(''));
  expect(kinds(await compareContract(await harness(), file, { target, waitMs: 300 }))).toEqual([
    'pay tool_removed full cart',
  ]);
});

test('a page without tools gives no contract, which every diff would pass', async () => {
  const { url } = await site({ '/': '<p>Nothing' });
  const { path, write } = project();
  await expect(saveContract(await harness(), path('c.json'), { urls: [url], waitMs: 100 })).rejects.toThrow(
    'offers no tools',
  );
  write('c.json', { tools: [] });
  await expect(compareContract(await harness(), path('c.json'), { target: url })).rejects.toThrow('holds no tools');
});
