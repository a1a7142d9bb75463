import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../../src/semantics/redact.ts';
import { credentialsIn, isSecretVariable, secretKindOf } from '../../../src/semantics/sensitive.ts';
import { SEEDED } from '../../support/properties.ts';

const SECRET =
  'password|password 2|password confirmation|new pw|ssn|card number|cvv|cvv 2|card pin|api key|secret key|secret key base|subscription key|csrf token|next auth session token|session id|client secret'.split(
    '|',
  );
const PLAIN =
  'next page token|continuation token|cursor|idempotency token|tokens|passport|compass|boarding pass|password hint|gift card number|card last 4|key|pin|author'.split(
    '|',
  );

test('a name means the same in any spelling, to the rules and to the redactor', () => {
  const spellings = fc.constantFrom(
    (name) => name.replaceAll(' ', '_'),
    (name) => name.replaceAll(' ', '-').toUpperCase(),
    (name) => name.replace(/ (.)/g, (_, letter) => letter.toUpperCase()),
  );
  const redactor = new Redactor();
  fc.assert(
    fc.property(fc.constantFrom(...SECRET, ...PLAIN), spellings, (words, spell) => {
      const [name, isSecret] = [spell(words), SECRET.includes(words)];
      expect(secretKindOf(name) !== undefined).toBe(isSecret);
      expect(redactor.value({ [name]: 'v-1' })[name]).toBe(isSecret ? '[redacted]' : 'v-1');
    }),
    SEEDED,
  );
});

test.each([
  ['STRIPE_SECRET_KEY', 'anything', true],
  ['PGPASSWORD', 'anything', true],
  ['OPENAI_KEY', 'sk-4f9a1c77aa88', true],
  ['TOKEN_STAGING', 'sk-4f9a1c77aa88', true],
  ['SORT_KEY', 'created_at', false],
  ['TOKEN_FILE', '/run/secrets/token-2', false],
  ['PWD', '/home/ada/shop2', false],
])('the variable %s=%s is a secret: %s', (name, value, isSecret) => {
  expect(isSecretVariable(name, value)).toBe(isSecret);
});

test('credentials are found inside a storage entry, and cached data is none', () => {
  const entry = { session: { access_token: 'at-77aa88bb' }, coin: { token: 'Ethereum' }, nextPageToken: 'page-0002' };
  expect(credentialsIn('persist:root', JSON.stringify({ app: JSON.stringify(entry) }))).toEqual(['at-77aa88bb']);
  expect(credentialsIn('authorization', 'Bearer undefined')).toEqual([]);
  expect(credentialsIn('auth', 'loggedin')).toEqual([]);
});
