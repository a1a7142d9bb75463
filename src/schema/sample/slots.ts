import type { Path } from '../../model/path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { flatten, itemSchema, propertySchema } from '../flatten.ts';
import { requiredOf } from '../walk.ts';

/** One place in an input. */
export interface Slot {
  path: Path;
  /** The nearest property name. */
  name: string;
  value: Json;
  /** Flat, and as written. */
  schema: JsonObject;
  written: Json | undefined;
  required: boolean;
}

const MAX_SLOTS = 200;

/** The places in an input, outer ones first. Of a list, only the first element counts. */
export function slotsOf(input: JsonObject, root: JsonObject): Slot[] {
  const slots: Slot[] = [];
  const add = (place: Omit<Slot, 'schema'>): void =>
    void slots.push({ ...place, schema: flatten(place.written, root) });
  add({ path: [], name: '', value: input, written: root, required: true });
  for (const { path, name, value, schema } of slots) {
    if (slots.length > MAX_SLOTS) break;
    if (Array.isArray(value) && value[0] !== undefined) {
      add({ path: [...path, 0], name, value: value[0], written: itemSchema(schema, 0), required: false });
    }
    for (const [key, child] of isObject(value) ? Object.entries(value) : []) {
      const required = requiredOf(schema).includes(key);
      add({ path: [...path, key], name: key, value: child, written: propertySchema(schema, key), required });
    }
  }
  return slots.slice(1, MAX_SLOTS);
}

/** A copy with another value at one place, or without that property. */
export function withValue<T extends Json>(whole: T, [key, ...rest]: Path, value: Json | undefined): T {
  const replace = (child: Json): Json | undefined => (rest.length ? withValue(child, rest, value) : value);
  if (Array.isArray(whole)) return whole.map((child, at) => (at === key ? replace(child) : child)) as T;
  const entries = Object.entries(whole as JsonObject).map(([name, item]) => [
    name,
    name === key ? replace(item) : item,
  ]);
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined)) as T;
}
