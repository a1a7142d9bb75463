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
    // Playwright writes the top-level site. Older versions passed on the object of the DevTools protocol.
    partitionKey: z
      .union([z.string(), z.object({ topLevelSite: z.string(), hasCrossSiteAncestor: z.boolean().optional() })])
      .nullish(),
    _crHasCrossSiteAncestor: z.boolean().optional(),
  })
  .refine(({ url, domain }) => url || domain, 'needs a domain');

const keyPath = { keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const any = z.unknown().optional();
const store = z.object({
  name: z.string(),
  autoIncrement: z.boolean().default(false),
  ...keyPath,
  indexes: z
    .array(z.object({ name: z.string(), unique: z.boolean(), multiEntry: z.boolean(), ...keyPath }))
    .default([]),
  records: z.array(z.object({ key: any, keyEncoded: any, value: any, valueEncoded: any })),
});
const database = z.object({ name: z.string(), version: z.int().positive(), stores: z.array(store) });

const origin = z.looseObject({
  origin: z.string().refine((text) => URL.canParse(text), 'must be an origin, like https://shop.example'),
  localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  indexedDB: z.array(database).optional(),
  opfs: z
    .array(z.object({ path: z.string(), type: z.enum(['file', 'directory']), base64: z.string().optional() }))
    .optional(),
});

const schema = z
  .looseObject({ cookies: z.array(cookie).optional(), origins: z.array(origin).optional() })
  .refine(({ cookies, origins }) => cookies || origins, 'is no storage state: it has neither "cookies" nor "origins"')
  .transform(({ cookies = [], origins = [], formatVersion: _, $schema: __, ...others }) => {
    const unknown = [others, ...origins]
      .flatMap(Object.entries)
      .filter(([key, value]) => !(key in origin.shape) && Object.keys(value ?? {}).length)
      .map(([key]) => key);
    return { cookies, origins, ...(unknown.length > 0 && { unsupported: [...new Set(unknown)] }) };
  });

export type Cookie = z.output<typeof cookie>;
export type Database = z.output<typeof database>;
export type OriginState = z.output<typeof origin>;

/** Playwright's format. */
export interface StorageState {
  cookies: Cookie[];
  origins: OriginState[];
  /** The file's fields that hold something which we cannot restore, such as `credentials` (passkeys). */
  unsupported?: string[];
}

export function readStorageState(file: string): StorageState {
  try {
    return validate(parseJsonDocument(readText(file), displayPath(file)), schema);
  } catch (error) {
    // No excerpt: the lines hold cookies.
    if (error instanceof ProofError) error.message = error.message.split('\n\n')[0] as string;
    throw error;
  }
}
