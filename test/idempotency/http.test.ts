import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isKey, parseKeyHeader, quoteKey } from '../../src/idempotency/key.ts';
import { useShops } from './shop.ts';
import { gate } from './support.ts';

const newShop = useShops();
const request = (key, body: BodyInit = '{}', path = '/seats') =>
  new Request(`http://shop.test${path}`, { method: 'POST', body, headers: key ? { 'Idempotency-Key': key } : {} });
const read = async (pending) => ({ code: (await pending).status, ...(await (await pending).json()) });

test.each([
  ['"8e03978e-40d5"', '8e03978e-40d5'],
  [' 8e03978e-40d5 ', '8e03978e-40d5'],
  ['aGk/+==', 'aGk/+=='],
  ['"a, \\"b\\" \\\\"', 'a, "b" \\'],
  ['"a";v=1;note="x;y";flag', 'a'],
  ...['""', '"a', 'a"', '"a"b', '"a\\n"', 'a b', 'a, b', 'a,b', '"a", "b"', '"é"', 'x'.repeat(256)].map((bad) => [
    bad,
    undefined,
  ]),
])('the header %s holds the key %s', (header, key) => {
  expect(parseKeyHeader(header)).toBe(key);
});

test('every key that the page quotes, the server reads back', () => {
  const keys = fc.string({ minLength: 1, maxLength: 255, size: 'max' }).filter(isKey);
  fc.assert(
    fc.property(keys, (key) => parseKeyHeader(quoteKey(key)) === key),
    { seed: 1 },
  );
});

test('400 without a usable key, 409 in flight, 422 for other input, each with a link', async () => {
  const { create, state, count } = await newShop();
  const { reached, open, pass } = gate();
  state.beforeWrite = pass;
  const first = create(request('"k"'));
  await reached;
  const inFlight = await create(request('k'));
  open();
  expect(await read(first)).toMatchObject({ code: 200, requestId: 'k', seatId: 1, createdNow: true });
  expect(inFlight.headers.get('retry-after')).toBe('1');

  for (const [response, expected] of [
    [inFlight, { code: 409, status: 'processing' }],
    [await create(request(undefined)), { code: 400, reason: 'missing_key' }],
    [await create(request('"a", "b"')), { code: 400, reason: 'invalid_key' }],
    [await create(request('k', '{"n":1}')), { code: 422, reason: 'key_reused' }],
    [await create(request('k', '{}', '/seats/2')), { code: 422, reason: 'key_reused' }],
  ]) {
    expect(await read(response)).toMatchObject(expected);
    expect(response.headers.get('link')).toBe('</docs/keys>; rel="describedby"; type="text/html"');
  }
  expect(await read(create(request('k', '\ufeff{ }\r\n')))).toMatchObject({ code: 200, seatId: 1, createdNow: false });
  expect(await count()).toBe(1);
});

test('a repeat and a look-up are authorised like the first request', async () => {
  const { create, status, state } = await newShop();
  const ask = (query = '?requestId=k') => read(status(new Request(`http://shop.test/status${query}`)));
  await create(request('k'));
  expect(await ask()).toMatchObject({ code: 200, status: 'completed', seatId: 1 });
  expect(await ask('')).toMatchObject({ code: 400, reason: 'invalid_key' });

  state.account = Response.json({ reason: 'banned' }, { status: 403 });
  expect(await read(create(request('k')))).toEqual({ code: 403, reason: 'banned' });
  state.account = null;
  expect(await read(create(request('k')))).toEqual({ code: 401, reason: 'unauthorized' });
  expect(await ask()).toEqual({ code: 401, reason: 'unauthorized' });
  state.account = 'b';
  expect(await ask()).toMatchObject({ code: 200, status: 'unknown' });
});

test('a bad body is refused without using up the key', async () => {
  const { create } = await newShop();
  for (const body of ['{', Buffer.from([0x22, 0xff, 0x22]), '['.repeat(101) + ']'.repeat(101)]) {
    expect(await read(create(request('k', body)))).toMatchObject({ code: 400, reason: 'invalid_json' });
  }
  expect(await read(create(request('k', '1'.repeat(1_001))))).toMatchObject({ code: 413, reason: 'body_too_large' });
  expect(await read(create(request('k', '')))).toMatchObject({ code: 200, input: null, createdNow: true });
});
