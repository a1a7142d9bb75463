import { expect, test } from 'vitest';
import { readContract, writeContract } from '../../src/config/contract.ts';
import { buildContract } from '../../src/schema/contract.ts';
import { project } from '../support/project.ts';

const ORIGIN = 'http://127.0.0.1:4100';
const tool = (name, rest = {}) => ({
  name,
  description: `The tool ${name}`,
  origin: ORIGIN,
  frameId: String(Math.random()),
  kind: 'script',
  annotations: {},
  inputSchema: { type: 'object' },
  ...rest,
});
const home = { name: '/', url: '/' };

test.each(['tools.json', 'tools.yaml'])('%s reads back as it was written', async (name) => {
  const { path } = project();
  const cart = { name: 'full cart', url: '/', setup: [{ call: 'add' }] };
  const contract = buildContract(
    [
      { page: home, tools: [tool('add')] },
      { page: cart, tools: [tool('pay', { origin: 'https://pay.example', description: 'no: 010\n# x' }), tool('add')] },
    ],
    ORIGIN,
  );
  expect(contract.tools).toMatchObject([
    { name: 'add', origin: 'base' },
    { name: 'pay', origin: 'https://pay.example', pages: ['full cart'] },
  ]);
  await writeContract(path(name), contract);
  expect(await readContract(path(name))).toEqual(contract);
});

test('the order of tools, keys and options leaves no trace, but the order of a default does', () => {
  const text = (tools) => JSON.stringify(buildContract([{ page: home, tools }]));
  const schema = (size, rest) => ({ inputSchema: { properties: { size, enum: { default: ['b', 'a'] } }, ...rest } });
  const first = text([
    tool('b', { annotations: { readOnly: false } }),
    tool('a', schema({ type: 'number', enum: [10, 9] }, { required: ['size', 'enum'] })),
  ]);
  expect(text([tool('a', schema({ enum: [9, 10], type: 'number' }, { required: ['enum', 'size'] })), tool('b')])).toBe(
    first,
  );
  expect(first).toContain('"default":["b","a"]');
});

test.each([
  ['tools: [{ name: a, inputschema: {} }]', 'Did you mean "inputSchema"?'],
  ['tools: [{ name: a, pages: [cart] }]', 'No page is called "cart"'],
  ['pages: [{ url: / }, { url: / }]\ntools: []', 'Duplicate page name "/"'],
  ['formatVersion: 2\ntools: []', 'Update webmcp-proof'],
  ['tools: [{ name: a, origin: shop }]', 'must be "base" or an origin'],
])('%s is refused', async (content, message) => {
  await expect(readContract(project({ 'c.yaml': content }).path('c.yaml'))).rejects.toThrow(message);
});
