import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Redactor } from '../../../src/semantics/redact.ts';
import { SEEDED } from '../../support/properties.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['https://ada:s3cr3t@shop.test/', 'https://ada:[redacted]@shop.test/'],
  [
    'https://shop.test/?q=1&access_token=abc#id_token=def',
    'https://shop.test/?q=1&access_token=[redacted]#id_token=[redacted]',
  ],
  ['https://shop.test/?key=abc', 'https://shop.test/?key=[redacted]'],
  ['user=ada&password=abc', 'user=ada&password=[redacted]'],
  ['{"user":"ada","apiKey":"a\\"b"}', '{"user":"ada","apiKey":"[redacted]"}'],
  ['name="password"\r\n\r\nabc\r\n--', 'name="password"\r\n\r\n[redacted]\r\n--'],
])('hides a secret by its place: %j', (text, hidden) => expect(new Redactor().text(text)).toBe(hidden));

test('leaves look-alikes alone', () => {
  const value = {
    passengers: '2 adults',
    tokens: 12,
    key: 'seat-12',
    author: 'Ada Lovelace',
    url: 'http://a.test:80/?page=2&a@b',
  };
  expect(new Redactor().value(value)).toEqual(value);
});

test('a secret under a telling name is hidden wherever else it stands, and the original stays whole', () => {
  const value = {
    message: 'Wrong: hunter2-long',
    login: { Password: 'hunter2-long', pwd: 'abc' },
    byKey: { 'hunter2-long': 1 },
  };
  expect(new Redactor().value(value)).toEqual({
    message: 'Wrong: [redacted]',
    login: { Password: '[redacted]', pwd: '[redacted]' },
    byKey: { '[redacted]': 1 },
  });
  expect(value.login.Password).toBe('hunter2-long');
});

test('a list under a telling name is hidden too', () => {
  expect(new Redactor().value({ 'set-cookie': ['id=abcdefgh', 'b=1'] })).toEqual({
    'set-cookie': ['[redacted]', '[redacted]'],
  });
});

test("the environment's secrets and the config's list are known from the start", () => {
  vi.stubEnv('SHOP_API_KEY', 'from-the-environment');
  const redactor = new Redactor(['customerNumber', 'literal-value']);
  expect(redactor.value({ customer_number: 'C1', note: 'from-the-environment, literal-value' })).toEqual({
    customer_number: '[redacted]',
    note: '[redacted], [redacted]',
  });
});

test('of secrets that start alike the longest is hidden, and a listed name stays where it is a name', () => {
  const redactor = new Redactor(['abcdef', 'abcdef-more', 'memberId']);
  expect(redactor.text('abcdef-moreabcdefabcde')).toBe('[redacted][redacted]abcde');
  expect(redactor.text('{"memberId":"7"} memberId=7')).toBe('{"memberId":"[redacted]"} memberId=7');
});

test('a very long secret is hidden to its end', () => {
  const redactor = new Redactor();
  redactor.addSecret(`${'a1'.repeat(5_000)}the-end`);
  expect(redactor.text(`<${'a1'.repeat(5_000)}the-end>`)).toBe('<[redacted]>');
});

test('a secret that is one of our own words leaves a verdict as it is', () => {
  const redactor = new Redactor(['failed', 'expect', 'webmcp', 'result']);
  const entry = {
    result: { status: 'failed', failure: { kind: 'expectation', code: 'webmcp_failed', message: 'It failed' } },
  };
  expect(redactor.value(entry)).toEqual({
    result: { status: 'failed', failure: { kind: 'expectation', code: 'webmcp_failed', message: 'It [redacted]' } },
  });
  expect(redactor.value({ status: 'expect', code: 'webmcp' })).toEqual({ status: '[redacted]', code: '[redacted]' });
});

test('any known secret is hidden plain, in JSON, in a URL and in a form', () => {
  const secret = fc.string({ minLength: 8, unit: fc.constantFrom(...'XYZ19 +/=&%"\\$.*()é!~') });
  fc.assert(
    fc.property(secret, (value) => {
      const redactor = new Redactor();
      redactor.addSecret(value);
      const form = String(new URLSearchParams({ v: value })).slice(2);
      for (const written of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), form]) {
        expect(redactor.text(`<${written}>`)).toBe('<[redacted]>');
      }
    }),
    SEEDED,
  );
});
