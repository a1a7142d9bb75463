import { expect, test } from 'vitest';
import { diffContracts } from '../../../src/features/contract/diff.ts';
import { buildContract } from '../../../src/schema/contract.ts';

const SITE = 'https://shop.example';
const [A, B] = ['https://a.example', 'https://b.example'];

function contract(exposedTo) {
  const tool = { name: 'pay', description: 'Pays', origin: SITE, kind: 'script', annotations: {}, inputSchema: {} };
  return buildContract([{ page: { name: '/', url: '/' }, tools: [{ ...tool, exposedTo }] }], SITE);
}
const changes = (...args) => diffContracts(...args).map(({ kind, level }) => `${level} ${kind}`);

test('an origin that joins exposedTo needs review, and one that leaves is breaking', () => {
  expect(changes(contract(undefined), contract([A]))).toEqual(['review exposure_added']);
  expect(changes(contract([A]), contract([B]))).toEqual(['breaking exposure_removed', 'review exposure_added']);
  expect(changes(contract([A, B]), contract([B, A]))).toEqual([]);
  expect(changes(contract([A]), contract([B]), new Map([[A, B]]))).toEqual([]);
});

test('a file that does not record exposedTo is not compared on it', () => {
  const { pages, tools } = contract([A]);
  const older = { pages, tools: tools.map(({ exposedTo, ...tool }) => tool) };
  expect(changes(older, contract([A]))).toEqual([]);
});
