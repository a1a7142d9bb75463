import { expect, test } from 'vitest';
import { classifyMessage, classifyRequest } from '../../../src/semantics/request-class.ts';

const SITE = 'https://shop.example';
const rules = { reads: ['POST /search'], writes: ['/logout'], ignore: ['/log/**'] };
const graphql = (query, operationName) => JSON.stringify({ query, operationName });
const word = (verdict) =>
  verdict === 'ignored' ? verdict : `${verdict.certain ? '' : 'likely '}${verdict.write ? 'write' : 'read'}`;

test.each([
  ['GET', '/items', undefined, 'read'],
  ['DELETE', '/items/1', undefined, 'write'],
  ['POST', '/items', '{"query":"red shoes"}', 'likely write'],
  ['POST', '/items', '{}', 'likely write'],
  ['POST', '/items', '{id:1}garbage', 'likely write'],
  ['POST', '/items', '{ "id": 1, }', 'likely write'],
  ['POST', '/gql', graphql('{ items { id } }'), 'read'],
  ['POST', '/gql', graphql('# mutation\nquery Find($q: In = {a: 1}) { find(q: "mutation { }") { mutation } }'), 'read'],
  ['POST', '/gql', graphql('fragment F on Item { id } mutation Buy { buy { ...F } }'), 'write'],
  ['POST', '/gql', graphql('query A { a } mutation B { b }', 'A'), 'read'],
  ['POST', '/gql', graphql('query A { a } mutation B { b }', 'B'), 'write'],
  ['POST', '/gql', `[${graphql('{ a }')},${graphql('mutation { b }')}]`, 'write'],
  ['POST', '/gql', '{"operationName":"Buy","extensions":{"persistedQuery":{}}}', 'likely write'],
  ['GET', '/gql?query=mutation{buy}', undefined, 'write'],
  ['POST', 'https://www.google-analytics.com/g/collect', '', 'likely read'],
  ['POST', '/collect', '', 'likely write'],
  ['POST', 'https://api.shop.example/orders', '', 'likely write'],
  ['POST', '/search', '', 'read'],
  ['GET', '/logout', undefined, 'write'],
  ['POST', '/log/a/b', '', 'ignored'],
])('%s %s %s is a %s', (method, path, body, expected) => {
  const request = { method, url: new URL(path, SITE).href, body, beacon: false };
  expect(word(classifyRequest(request, rules, () => [SITE]))).toBe(expected);
});

test('a beacon is telemetry only on its way to another origin', () => {
  const beacon = (url) => word(classifyRequest({ method: 'POST', url, body: '', beacon: true }, {}, () => [SITE]));
  expect([beacon(`${SITE}/save`), beacon('https://stats.example/e')]).toEqual(['likely write', 'likely read']);
});

test('a socket message writes, unless it is a ping or a GraphQL query', () => {
  const messages = ['buy', 'ping', `{"type":"subscribe","payload":${graphql('subscription { seats }')}}`];
  expect(messages.map((data) => word(classifyMessage('wss://shop.example/', data, {})))).toEqual([
    'likely write',
    'likely read',
    'read',
  ]);
});
