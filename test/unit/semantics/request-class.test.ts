import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classifyRequest, isCertainRead } from '../../../src/semantics/request-class.ts';

const SITE = 'https://shop.example';
const SEEDED = { seed: 12, numRuns: 300 };
const graphql = (query, operationName?) => ({ query, operationName });
const persisted = (operationName) => ({ operationName, extensions: { persistedQuery: { sha256Hash: 'ab' } } });
const rpc = (method, params?) => ({ jsonrpc: '2.0', id: 1, method, params });

/** `line` is like `POST /items`; the method BEACON is a POST by sendBeacon. */
function classify(line, data?, rules = {}, headers = {}) {
  const [method, path] = line.split(' ');
  const body = typeof data === 'string' ? data : JSON.stringify(data);
  const beacon = method === 'BEACON';
  const request = { method: beacon ? 'POST' : method, url: new URL(path, SITE).href, body, beacon, headers };
  return classifyRequest(request, rules, [SITE]);
}
const summary = ({ certain, class: kind, operation }) => [certain ? kind : `${kind}?`, operation].join(' ').trim();

test.each([
  ['GET /items', undefined, 'read'],
  ['DELETE /items/1', undefined, 'write'],
  ['POST /items', {}, 'write?'],
  ['POST /items', '{id:1}garbage', 'write?'],
  ['POST /items', '{ "id": 1, }', 'write?'],
  ['POST /gql', graphql('{ items }'), 'read items'],
  ['POST /api', graphql('{ items { ...onSale } } fragment onSale on Item { id }'), 'read items'],
  ['POST /api', 'query Items { items { id } }', 'read Items'],
  [
    'POST /gql',
    graphql('# mutation\nquery Find($q: In = {a: 1}) { find(q: "mutation { }") { mutation } }'),
    'read Find',
  ],
  ['POST /gql', graphql('fragment F on Item { id } mutation Buy { buy { ...F } }'), 'write Buy'],
  ['POST /gql', graphql('query A { a } mutation B { b }', 'A'), 'read A'],
  ['POST /gql', graphql('query A { a } mutation B { b }', 'B'), 'write B'],
  ['POST /gql', graphql('query A { a } mutation B { b }'), 'write A,B'],
  ['POST /gql', [graphql('{ a }'), graphql('mutation { b }')], 'write a,b'],
  ['POST /gql', [graphql('{ a }'), { sku: 1 }], 'write? a'],
  ['POST /gql?query=mutation{buy}', graphql('{ a }'), 'write a,buy'],
  ['POST /gql?query={a}', { sku: 1 }, 'write? a'],
  ['GET /gql?query=mutation{buy}', undefined, 'write buy'],
  ['POST /gql', persisted('Buy'), 'write? Buy'],
  ['POST /searches', { query: 'red shoes' }, 'write?'],
  ['POST /searches', { query: '{shoes}' }, 'write?'],
  ['POST /searches', { name: 'errors', query: '{app="shop"}' }, 'write?'],
  ['POST /reports', { title: 'mine', query: 'query { me { id } }' }, 'write?'],
  ['POST /reports', { id: 7, query: 'query { me { id } }' }, 'write?'],
  ['PUT /reports/7', graphql('query { me { id } }'), 'write me'],
  ['POST /mcp', rpc('tools/list'), 'read tools/list'],
  ['POST /mcp', rpc('initialize', { protocolVersion: '2025-06-18' }), 'read initialize'],
  ['POST /rpc', rpc('initialize', { wallet: 1 }), 'write? initialize'],
  ['POST /mcp', [rpc('tools/list'), rpc('tools/call', { name: 'buy' })], 'write? tools/list,tools/call:buy'],
  ['POST /mcp', { method: 'tools/list' }, 'write? tools/list'],
  ['POST /api/trpc/cart.add,cart.clear?batch=1', { 0: {}, 1: {} }, 'write? cart.add,cart.clear'],
  ['GET /api/trpc/cart.get?input=1', undefined, 'read cart.get'],
  ['POST /cart?/remove', 'sku=1', 'write? remove'],
  ['POST /admin-ajax.php', 'action=empty_cart', 'write? empty_cart'],
  ['POST /socket.io/?EIO=4&transport=polling', '42/shop,7["buy",{}]\x1e42["pay"]', 'write? buy,pay'],
  ['SEND /socket.io/?EIO=4', '3', 'heartbeat?'],
  ['SEND /votes', '3', 'write?'],
  ['SEND /live', 'buy', 'write?'],
  ['SEND /live', 'ping', 'heartbeat?'],
  ['SEND /live', { type: 'ping', ts: 1 }, 'heartbeat? ping'],
  ['SEND /live', { type: 'ping', user: 'ada' }, 'write? ping'],
  ['SEND /live', { type: 'subscribe', payload: graphql('subscription { seats }') }, 'read seats'],
  ['POST /api/heartbeat', {}, 'heartbeat?'],
  ['POST /api/heartbeat', { draft: 'x' }, 'write?'],
  ['POST /u/ping', {}, 'write?'],
  ['POST /users/7/ping', {}, 'write?'],
  ['POST https://www.google-analytics.com/g/collect', '', 'telemetry?'],
  ['POST /g/collect?v=2&tid=G-1&cid=1.2', '', 'telemetry?'],
  ['POST /monitoring', '{"dsn":"https://k@o.example/1","sent_at":"now"}\n{"type":"event"}\n{}', 'telemetry?'],
  ['POST /api/event', { n: 'search', u: SITE, d: 'shop.example' }, 'telemetry?'],
  ['POST /api/vitals', { name: 'LCP', value: 812 }, 'telemetry?'],
  ['POST /api/vitals', { name: 'pulse', value: 72 }, 'write?'],
  ['POST /api/v1/analytics/events', { tool: 'search' }, 'telemetry?'],
  ['POST /api/settings/analytics', { enabled: false }, 'write?'],
  ['POST /api/webhooks', { api_key: 'k', events: ['paid'] }, 'write?'],
  ['POST /api/invitations', { event_id: 7, sent_at: 'now' }, 'write?'],
  ['POST /api/sites', { name: 'Shop', url: SITE, domain: 'shop.example' }, 'write?'],
  ['POST /api/analytics/reports', { title: 'Q3' }, 'write?'],
  ['POST /api/track', { event: 'tool_called' }, 'telemetry? tool_called'],
  ['POST /api/shipments/track', { event: 'delivered' }, 'write? delivered'],
  ['POST /api/events', { event: 'Birthday', date: 'May 1' }, 'write? Birthday'],
  ['POST /collect', { amount: 50 }, 'write?'],
  ['POST https://api.example/invoices/7/collect', { amount: 50 }, 'write?'],
  ['BEACON /save', '', 'write?'],
  ['BEACON https://stats.example/e', '', 'telemetry?'],
  ['BEACON https://api.example/notes/draft', { text: 'x' }, 'write?'],
  ['BEACON https://api.example/payments/collect', { amount: 50 }, 'write?'],
  ['POST /oauth/token', 'grant_type=refresh_token&refresh_token=r', 'token-refresh?'],
  ['POST /api/auth/refresh', undefined, 'token-refresh?'],
  ['POST /api/refresh', { refreshToken: 'r' }, 'token-refresh?'],
  ['POST /api/auth/logout', { refreshToken: 'r' }, 'write?'],
  ['POST /api/feeds/refresh', undefined, 'write?'],
])('%s %j is %s', (line, data, expected) => {
  expect(summary(classify(line, data))).toBe(expected);
});

test('a server action is named by its header, or by its form field', () => {
  const form = '--b\r\nContent-Disposition: form-data; name="$ACTION_ID_7f3a"\r\n\r\n\r\n--b--\r\n';
  expect(classify('POST /cart', '[1]', {}, { 'next-action': '7f3a' }).operation).toBe('7f3a');
  expect(classify('POST /cart', form).operation).toBe('7f3a');
});

describe('the config', () => {
  const rules = {
    reads: ['POST /search', 'POST /gql#Get*', '/trpc/*#cart.get', '/log/read'],
    writes: ['/logout', '/gql#GetCoupon', '/analytics'],
    ignore: ['/log/**', 'POST /gql#Track'],
  };

  test.each([
    ['POST /search', '', 'read'],
    ['GET /logout', undefined, 'write'],
    ['POST /analytics', {}, 'write'],
    ['POST /log/a/b', '', 'ignored?'],
    ['GET /log/a/b', undefined, 'ignored'],
    ['POST /log/read', '', 'ignored'],
    ['POST /gql', persisted('GetCart'), 'read GetCart'],
    ['POST /gql', graphql('query GetCoupon { coupon }'), 'write GetCoupon'],
    ['POST /gql', [persisted('GetCart'), persisted('Buy')], 'write? GetCart,Buy'],
    ['POST /gql', graphql('mutation Track { track }'), 'ignored? Track'],
    ['POST /gql', [persisted('GetCart'), persisted('Track')], 'read? GetCart,Track'],
    ['POST /gql', [persisted('Track'), persisted('Buy')], 'write? Track,Buy'],
    ['POST /trpc/cart.get?batch=1', {}, 'read cart.get'],
    ['POST /trpc/cart.get,cart.clear?batch=1', {}, 'write? cart.get,cart.clear'],
  ])('makes %s %j %s', (line, data, expected) => {
    expect(summary(classify(line, data, rules))).toBe(expected);
  });
});

describe('a fingerprint', () => {
  const same = (a, b) => classify(...a).fingerprint === classify(...b).fingerprint;

  test('leaves out ids, times and the order of keys', () => {
    expect(same(['POST /presence/1700000000001'], ['POST /presence/1700000000402'])).toBe(true);
    expect(same(['POST /p?t=1', { a: 1, b: 'x' }], ['POST /p?t=2', { b: 'y', a: 2 }])).toBe(true);
  });

  test('tells apart operations, versions, and an empty queue from a filled one', () => {
    expect(same(['POST /rpc', { op: 'ping' }], ['POST /rpc', { op: 'empty_cart' }])).toBe(false);
    expect(same(['POST /v1/a'], ['POST /v2/a'])).toBe(false);
    expect(same(['POST /sync', { ops: [] }], ['POST /sync', { ops: [1] }])).toBe(false);
  });
});

describe('for any request', () => {
  const paths = fc.constantFrom('/gql', '/collect', '/analytics', '/auth/refresh', '/trpc/a.b', '/x?query={a{b}}');
  const reading = fc.constantFrom(graphql('query A { a { b } }'), rpc('tools/list'));

  test('nothing throws, and arbitrary data never passes a block', () => {
    const body = fc.oneof(fc.json(), fc.string({ unit: 'binary', minLength: 1 }));
    const methods = fc.constantFrom('POST', 'PUT', 'DELETE', 'SEND', 'BEACON');
    const passes = (method, path, text) => isCertainRead(classify(`${method} ${path}`, text));
    fc.assert(
      fc.property(methods, paths, body, (...request) => !passes(...request)),
      SEEDED,
    );
  });

  test('a read stops passing once anything else is in its batch', () => {
    fc.assert(
      fc.property(reading, fc.jsonValue(), (read, other) => {
        expect(isCertainRead(classify('POST /gql', [read, read]))).toBe(true);
        expect(isCertainRead(classify('POST /gql', [read, other]))).toBe(false);
        expect(isCertainRead(classify('POST /gql', `${JSON.stringify(read)}\nx${JSON.stringify(other)}`))).toBe(false);
      }),
      SEEDED,
    );
  });

  test('other values leave the fingerprint alone', () => {
    const of = (n, text) => classify(`POST /orders/${n}?at=${n}`, { note: text, lines: [{ n }] }).fingerprint;
    fc.assert(
      fc.property(fc.nat(), fc.string(), (n, text) => of(n, text) === of(1, 'a')),
      SEEDED,
    );
  });
});

test('values that cannot be turned into text do not throw', () => {
  const odd = { toString: 1 };
  for (const data of [{ name: odd }, { type: odd }, persisted(odd), `42[${JSON.stringify(odd)}]`]) {
    expect([classify('POST /a', data).class, classify('SEND /a', data).class]).toEqual(['write', 'write']);
  }
});
