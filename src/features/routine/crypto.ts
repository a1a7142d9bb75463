// Hashes, idempotency keys and encryption for the journal.
import { createCipheriv, createDecipheriv, createHash, randomBytes, randomInt, randomUUID, scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { stableJson } from '../../util/json.ts';
import type { KeyForm } from './format.ts';

export function digestOf(...parts: unknown[]): string {
  return createHash('sha256').update(stableJson(parts)).digest('hex');
}

/** Account ids are easy to guess, so the hash is a slow one. The number 7 and the text "7" are one account. */
export async function fingerprintOf(account: unknown, salt: string): Promise<string> {
  const text = typeof account === 'object' ? stableJson(account) : String(account);
  return ((await promisify(scrypt)(text, salt, 16)) as Buffer).toString('base64url');
}

export function newKey(form: KeyForm): string | number {
  if (form === 'number') return randomInt(2 ** 47);
  return form === 'uuid' ? randomUUID() : randomBytes(form === 'hex32' ? 16 : 8).toString('hex');
}

const CIPHER = 'aes-256-gcm';

/** Encrypts a value, so that it opens only with the same `secret`, which is a `digestOf` something. */
export function seal(value: unknown, secret: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, Buffer.from(secret, 'hex'), nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
}

export function unseal<T>(sealed: string | undefined, secret: string): T | undefined {
  try {
    const bytes = Buffer.from(sealed ?? '', 'base64');
    const cipher = createDecipheriv(CIPHER, Buffer.from(secret, 'hex'), bytes.subarray(0, 12));
    cipher.setAuthTag(bytes.subarray(12, 28));
    return JSON.parse(Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString()) as T;
  } catch {
    return undefined;
  }
}
