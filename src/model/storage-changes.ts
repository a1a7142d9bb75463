// What a call did to stored values. They are often personal or secret, so they live in memory only: on a property
// that JSON.stringify, a spread and the redactor all skip.
import { groupBy } from '../util/group.ts';
import { type Json, tryParseJson } from '../util/json.ts';
import type { Effect, StorageEffect } from './records.ts';

/** One write to one key, as text. */
export interface StoredEntry {
  key: string;
  before?: string;
  after?: string;
  /** The value is too long or cannot be copied. */
  unread?: 'same' | 'changed';
  /** A cookie from a response. Its earlier value is not known. */
  byServer?: true;
}

/** The net result for one key. Values are parsed where they are JSON, and undefined where the key does not exist. */
export interface StorageChange {
  area: StorageEffect['area'];
  /** For IndexedDB, the object store. */
  key: string;
  /** Not known for IndexedDB. */
  before?: Json;
  /** For IndexedDB, the list of the records that were written. */
  after?: Json;
  /** False where the key was written and holds what it held. */
  changed: boolean;
  unread?: true;
  byServer?: true;
}

interface Write extends StoredEntry {
  order: number;
}

const WRITES = Symbol.for('webmcp-proof.storage-writes');
let order = 0;

const writesIn = (effect: Effect): Write[] => (effect as { [WRITES]?: Write[] })[WRITES] ?? [];
const attach = <T extends Effect>(effect: T, value: Write[]): T =>
  Object.defineProperty(effect, WRITES, { value, configurable: true });

export function withStoredValues(effect: StorageEffect, entries: StoredEntry[]): StorageEffect {
  return attach(
    effect,
    entries.map((entry) => ({ ...entry, order: order++ })),
  );
}

/** Adds the values of `from` to `to`, which is its copy or stands for its repeats. */
export function carryStoredValues<T extends Effect>(from: Effect, to: T): T {
  return from.kind === 'storage' ? attach(to, [...writesIn(to), ...writesIn(from)]) : to;
}

function parsed(text: string | undefined): Json | undefined {
  const value = text === undefined ? undefined : tryParseJson(text);
  return value === undefined ? text : value;
}

/** Every key that these effects wrote or removed. Effects that were read from a file have none. */
export function storageWritesOf(effects: readonly Effect[]): StorageChange[] {
  const all = effects.flatMap((effect) =>
    effect.kind === 'storage' ? writesIn(effect).map((write) => ({ ...write, area: effect.area })) : [],
  );
  all.sort((a, b) => a.order - b.order);
  return groupBy(all, ({ area, key }) => `${area} ${key}`).flatMap(([, writes]): StorageChange[] => {
    const [first, last = first] = [writes[0], writes.at(-1)];
    const { area, key, byServer } = last;
    if (writes.some(({ unread }) => unread))
      return [{ area, key, unread: true, changed: writes.some(({ unread }) => unread !== 'same') }];
    if (area === 'indexeddb') {
      const records = writes.flatMap(({ after }) => (after === undefined ? [] : [parsed(after) as Json]));
      return [{ area, key, changed: true, ...(records.length > 0 && { after: records }) }];
    }
    const [before, after] = [parsed(first.before), parsed(last.after)];
    return [{ area, key, before, after, changed: first.before !== last.after, ...(byServer && { byServer }) }];
  });
}

/** The keys whose value the page's own code changed. A server may renew a cookie with every response. */
export function storageChangesOf(effects: readonly Effect[]): StorageChange[] {
  return storageWritesOf(effects).filter(({ changed, byServer }) => changed && !byServer);
}

export const STORAGE_NAMES = {
  local: 'localStorage',
  session: 'sessionStorage',
  cookie: 'cookie',
  indexeddb: 'IndexedDB',
} as const;

export const describeStorageKey = ({ area, key }: Pick<StorageChange, 'area' | 'key'>): string =>
  `${STORAGE_NAMES[area]} ${JSON.stringify(key.slice(0, 200))}`;
