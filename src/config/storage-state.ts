import { z } from 'zod';
import { ProofError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { parseJsonDocument } from './parse-json.ts';
import { readText } from './read-text.ts';
import { validate } from './validate.ts';

const cookie = z
  .object({
    name: z.string(),
    value: z.string(),
    url: z.string().optional(),
    domain: z.string().optional(),
    path: z.string().optional(),
    expires: z.number().optional(),
    httpOnly: z.boolean().optional(),
    secure: z.boolean().optional(),
    sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
  })
  .refine(({ url, domain }) => url || domain, 'needs a domain');

const origin = z.object({
  origin: z.string().refine((text) => URL.canParse(text), 'must be an origin, like https://shop.example'),
  localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  indexedDB: z
    .array(z.unknown())
    .max(0, 'cannot be restored. Save the state without indexedDB, and log in with set-up steps')
    .optional(),
});

const schema = z
  .object({ cookies: z.array(cookie).optional(), origins: z.array(origin).optional() })
  .refine(({ cookies, origins }) => cookies || origins, 'is no storage state: it has neither "cookies" nor "origins"')
  .transform(({ cookies = [], origins = [] }) => ({ cookies, origins }));

/** Playwright's format. */
export type StorageState = z.output<typeof schema>;

export function readStorageState(file: string): StorageState {
  try {
    return validate(parseJsonDocument(readText(file), displayPath(file)), schema);
  } catch (error) {
    // No excerpt: the lines hold cookies.
    if (error instanceof ProofError) error.message = error.message.split('\n\n')[0] as string;
    throw error;
  }
}
