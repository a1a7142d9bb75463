// The building blocks of our file formats.
import { z } from 'zod';
import { patternProblems } from '../model/match.ts';
import { ROUTE } from '../model/routes.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';

/** Any value. Unlike z.json() it passes data through untouched, a key named `__proto__` included. */
export const json = z.unknown().refine((value) => value !== undefined, 'is missing') as z.ZodType<Json>;

export const jsonObject = z
  .unknown()
  .refine(isObject, 'must be an object, like { name: value }')
  .meta({ type: 'object' }) as z.ZodType<JsonObject>;

/** A matcher pattern whose operators are all known. */
export const pattern: z.ZodType<Json> = json.superRefine((value, context) => {
  for (const { path, message } of patternProblems(value)) context.addIssue({ code: 'custom', path, message });
});

const WORDS: Record<string, boolean> = { yes: true, on: true, true: true, no: false, off: false, false: false };

/** A boolean. Where only a boolean is allowed, YAML's `yes`, `no`, `on` and `off` are not ambiguous. */
export const flag = z.preprocess(
  (value) =>
    typeof value === 'string' && Object.hasOwn(WORDS, value.toLowerCase()) ? WORDS[value.toLowerCase()] : value,
  z.boolean(),
);

export const text = z.string().min(1);
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
/** For a header or a variable, where YAML users leave out the quotes. */
export const scalarText = scalar.transform(String);
export const route = z.string().regex(ROUTE, 'must be a route, like "POST /api/bookings"');
export const count = z.int().min(0);
export const milliseconds = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);

/** One value or a list of them, read as a list. */
export function oneOrMany<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.union([z.array(item), item.transform((value) => [value])]);
}

/** Keys that every file of ours may have at its top. A file without `formatVersion` is version 1. */
export function fileHeader(newest: number): {
  $schema: z.ZodOptional<z.ZodString>;
  formatVersion: z.ZodOptional<z.ZodInt>;
} {
  const tooNew = `is newer than this webmcp-proof reads (${newest}). Update webmcp-proof`;
  return { $schema: z.string().optional(), formatVersion: z.int().min(1).max(newest, tooNew).optional() };
}
