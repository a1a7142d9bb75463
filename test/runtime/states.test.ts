import { expect, test } from 'vitest';
import { call, modelServer, say } from '../eval/model-server.ts';
import { loadSuite } from '../suite/support.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const states = {
  cart: { url: '/cart', setup: [{ call: 'add', as: 'added' }] },
  anywhere: { setup: [{ call: 'add' }] },
};
const steps = 'steps: [{ call: pay }]';

test.each([
  ['url: /a', 'state: cart', '/cart'],
  ['url: /a', 'state: anywhere', '/a'],
  ['state: cart', 'description: none', '/cart'],
  ['state: cart', 'url: /b', '/b'],
  ['state: cart\nurl: /a', 'description: none', '/a'],
])('a suite with %j and a test with %j start at %s', async (suite, own, url) => {
  const text = `${suite}\nsetup: [{ call: own }]\ntests: [{ name: t, ${own}, ${steps} }]`;
  const { tests } = await loadSuite(text, { config: { states, baseUrl: 'http://127.0.0.1/' } });
  expect([tests[0].url.value, tests[0].setup.steps.map((step) => step.call)]).toEqual([url, ['add', 'own']]);
});

test('an unknown state is an error at its line', async () => {
  const loading = loadSuite(`tests:\n  - { name: t, state: crat, ${steps} }`, { config: { states } });
  await expect(loading).rejects.toThrow(/:2:\d+: No state is named "crat". Did you mean "cart"/);
});

test('one state serves a suite, a drill, an eval, its replay and a contract', async () => {
  const web = await site({
    '/': html("tool('home', () => 1)"),
    '/cart': html(`tool('add', async () => {
      await tool('pay', () => fetch('/orders', { method: 'POST' }).then(() => ({ id: 'O1' })));
      return { item: 'lamp' };
    })`),
    'POST /orders': {},
    'GET /orders': () => web.writes().map(() => 1),
  });
  const model = await modelServer(({ step }) => (step ? say('Done.') : call('pay', {})));
  const folder = project({
    'webmcp-proof.config.json': { baseUrl: web.url, states },
    'a.webmcp.json': {
      state: 'cart',
      tests: [{ name: 'pays', steps: [{ call: 'pay', input: { item: '${added.item}' } }] }],
    },
    'evals.json': [{ prompt: 'Pay', state: 'cart', expectedCall: ['pay'] }],
    'pages.json': { pages: [{ url: '/' }, { state: 'cart' }] },
  });
  for (const args of [
    ['test', 'a.webmcp.json', 'evals.json'],
    ['drill', '/cart', 'pay', '--state', 'cart', '--count-url', '/orders', '--scenarios', 'baseline'],
    ['eval', 'evals.json', '--url', web.url, ...model.flags],
    ['contract', 'save', '--pages', 'pages.json', '-o', 'contract.json'],
    ['contract', 'diff', 'contract.json'],
  ]) {
    expect((await folder.json(args)).error, args.join(' ')).toBeNull();
  }
  const { pages, tools } = JSON.parse(folder.read('contract.json'));
  expect(pages[1]).toEqual({ name: 'cart', url: '/cart', state: 'cart' });
  expect(tools.find(({ name }) => name === 'pay').pages).toEqual(['cart']);
});
