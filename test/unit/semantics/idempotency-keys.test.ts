import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findIdempotencyKey, isIdempotencyKey } from '../../../src/semantics/idempotency-keys.ts';
import { wordsOf } from '../../../src/util/words.ts';
import { SEEDED } from '../../support/properties.ts';

const NAMES = ['operationId', 'requestId', 'idempotencyKey', 'dedupeToken', 'clientMutationId', 'clientRequestId'];
const post = (rest) => ({ method: 'POST', url: 'http://shop.test/orders', ...rest });

test('a parameter is a key in any spelling', () => {
  for (const name of NAMES) {
    for (const spelled of [name, wordsOf(name).join('_'), wordsOf(name).join('-').toUpperCase()]) {
      expect(isIdempotencyKey(spelled), spelled).toBe(true);
    }
  }
  expect(['orderId', 'key', 'dedupe', 'submissionId', 'pullRequestId', 'operation'].filter(isIdempotencyKey)).toEqual(
    [],
  );
});

test('a key is found wherever it travels', () => {
  fc.assert(
    fc.property(fc.constantFrom(...NAMES), fc.uuid(), (name, key) => {
      const requests = [
        { headers: { [wordsOf(name).join('-')]: `"${key}"` } },
        { url: `http://shop.test/orders?${name}=${key}` },
        { url: `http://shop.test/orders/${key}` },
        { body: JSON.stringify({ variables: { input: [{ seats: 2, [name]: key }] } }) },
        { body: `seats=2&${name}=${key}` },
        { body: `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${key}\r\n--b--\r\n` },
        { body: `42${JSON.stringify(['book', { [name]: key }])}` },
      ];
      for (const request of requests) expect(findIdempotencyKey(post(request))?.value).toBe(key);
    }),
    { ...SEEDED, numRuns: 50 },
  );
});

test('a tracing header and a flag are no keys, and the given key needs no telling name', () => {
  const request = post({ headers: { 'x-request-id': 'abcdef123456' }, body: '{"dedupe":true,"ref":"k-1"}' });
  expect(findIdempotencyKey(request)).toBeUndefined();
  expect(findIdempotencyKey(request, 'k-1')).toEqual({ value: 'k-1', place: 'the body field ref' });
});

test('the key is not taken from a companion header that comes first', () => {
  const headers = { 'idempotency-account': 'demo-a', 'idempotency-key': '"k1"' };
  expect(findIdempotencyKey({ method: 'POST', url: 'http://shop.test/', headers })?.value).toBe('k1');
});
