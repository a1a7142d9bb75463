import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { learnHeaders, learnState } from '../../../src/browser/page/secrets.ts';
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

test('the environment counts as it was when the redactor was made', () => {
  vi.stubEnv('SHOP_API_KEY', 'from-the-environment');
  vi.stubEnv('CITY', 'Lisbon');
  const redactor = new Redactor();
  vi.stubEnv('SHOP_API_KEY', '');
  redactor.addName('city');
  expect(redactor.text('from-the-environment in Lisbon')).toBe('[redacted] in Lisbon');
});

test('of secrets that start alike the longest is hidden, and a listed name stays where it is a name', () => {
  const redactor = new Redactor(['abcdef', 'abcdef-more', 'memberId']);
  expect(redactor.text('abcdef-moreabcdefabcde')).toBe('[redacted][redacted]abcde');
  expect(redactor.text('{"memberId":"7"} memberId=7')).toBe('{"memberId":"[redacted]"} memberId=[redacted]');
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

const KEY = 'Zq4f9a1c77aa88bb99cc5e6f';

test.each([
  `{"refresh":"${KEY}"}`,
  `{"credentials":{"user":"a","value":"${KEY}"}}`,
  `{"password1":"${KEY}","cut off`,
  `{"query":"mutation { login(user: \\"a\\", password: \\"${KEY}\\") { ok } }"}`,
  `{"query":"mutation { login(password: \\"${KEY}\\") { cut off`,
  `42["hello",{"secret_key":"${KEY}"}]`,
  `https://shop.test/callback?code=${KEY}&state=1`,
  `https://shop.test/maps?subscription-key=${KEY}`,
  `401 for Authorization: Bearer ${KEY}`,
  `first line\nexport STRIPE_SECRET_KEY=${KEY}`,
  `{ apiKey: '${KEY}' }`,
  `x-api-key: ${KEY}`,
  `?token=${'a'.repeat(5_000)}${KEY}`,
  `redis://:${KEY}@cache.test`,
  `/events/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.${KEY}`,
])('hides the secret in %j, also in a second pass', (text) => {
  const hidden = new Redactor().text(text);
  expect(hidden).not.toContain(KEY);
  expect(new Redactor().text(hidden)).toBe(hidden);
});

test.each([
  `{ "nextPageToken": "${KEY}",  "access": "read-only" }`,
  `https://shop.test/?pageToken=${KEY}&code=SUMMER24&token=undefined`,
  'https://shop.test/?cursor=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.abc',
  'Invalid token: expired. Basic authentication failed.',
  '{"token":"null","password":""}',
  'password: "${env.SHOP_PASSWORD}"',
])('leaves %j alone', (text) => expect(new Redactor().value({ text })).toEqual({ text }));

test('everything under a sensitive parent is hidden, at any depth, but a schema is not', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom('a', 'user', 'items', 0), { maxLength: 5 }), (path) => {
      const nested = path.reduce((inner, key) => (key === 0 ? [inner] : { [key]: inner }), KEY);
      const value = { said: `Not ${KEY}`, credentials: nested, body: JSON.stringify({ secret: nested }) };
      expect(JSON.stringify(new Redactor().value(value))).not.toContain(KEY);
    }),
    SEEDED,
  );
  const schema = { properties: { password: { type: 'string', description: 'Yours' } } };
  expect(new Redactor().value(schema)).toEqual(schema);
  expect(new Redactor().value({ ssn: 123456789, pass: 3 })).toEqual({ ssn: '[redacted]', pass: 3 });
});

test('a variable is a secret by its name, or by the name that a suite reads it under', () => {
  for (const [name, value] of Object.entries({ SHOP_LOGIN: 'open-sesame', SHOP_PIN: '4821', CITY: 'Lisbon' })) {
    vi.stubEnv(name, value);
  }
  const redactor = new Redactor();
  redactor.learn({ password: '${env.SHOP_LOGIN}', digits: '${env.SHOP_PIN}', city: '${env.CITY}' });
  expect(redactor.value(['Not open-sesame', '4821', 'Lisbon 48210'])).toEqual([
    'Not [redacted]',
    '[redacted]',
    'Lisbon 48210',
  ]);
});

test('each line of a private key is hidden in a log', () => {
  vi.stubEnv('DEPLOY_PRIVATE_KEY', `-----BEGIN-----\n${KEY}\n-----END-----`);
  expect(new Redactor().text(`${KEY}\n`)).toBe('[redacted]\n');
});

test('a placeholder or a common word never hides a finding', () => {
  const redactor = new Redactor();
  learnHeaders(redactor, { 'x-csrf-token': 'undefined', authorization: 'Bearer undefined', cookie: 'sid=deleted' });
  const error = 'Cannot read properties of undefined: the password was deleted';
  expect(redactor.value({ password: 'password', error })).toEqual({ password: '[redacted]', error });
});

test('values nested in the storage state are known, but not its ids and settings', () => {
  const redactor = new Redactor();
  const stored = { grant: { t: KEY }, userId: 'a1b2c3d4e5f6a7b8c9d0e1f2', theme: 'solarized-dark' };
  learnState(redactor, { cookies: [], origins: [{ localStorage: [{ name: 'app', value: JSON.stringify(stored) }] }] });
  expect(redactor.text(`${KEY} ${stored.userId} ${stored.theme}`)).toBe(`[redacted] ${stored.userId} ${stored.theme}`);
});
