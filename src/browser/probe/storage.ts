import type { StorageEffect } from '../../model/records.ts';
import type { StoredEntry } from '../../model/storage-changes.ts';
import type { Cause, Kit } from './kit.ts';

/** The protocol reports storage changes late or not at all, so they could land in the wrong call. */
export function watchStorage(kit: Kit): void {
  type Area = StorageEffect['area'];
  // LIMITS.storageValueChars; a part of the probe can import nothing.
  const longest = 512 * 1024;
  const { stringify } = JSON;
  const soon = queueMicrotask.bind(globalThis);

  const entry = (key: string, before: string | undefined, after: string | undefined): StoredEntry =>
    Math.max(before?.length ?? 0, after?.length ?? 0) > longest
      ? { key, unread: before === after ? 'same' : 'changed' }
      : { key, before, after };
  const note = (
    area: Area,
    action: StorageEffect['action'],
    key: string,
    entries: StoredEntry[],
    cause = kit.cause,
  ): void => kit.report({ type: 'storage', area, action, key: key.slice(0, 200), entries, cause });
  const after = (className: string, name: string, tell: (args: unknown[], self: never) => void): void =>
    kit.wrap(kit.prototypeOf(className), name, (call, args, self) => {
      const result = call(...args);
      tell(args, self as never);
      return result;
    });

  const recordEntry = (store: string, record: unknown): StoredEntry => {
    try {
      return entry(store, undefined, stringify(record));
    } catch {
      return { key: store, unread: 'changed' };
    }
  };
  for (const name of ['put', 'add']) {
    after('IDBObjectStore', name, ([record], { name: store }: IDBObjectStore) =>
      note('indexeddb', 'set', store, [recordEntry(store, record)]),
    );
  }
  for (const [name, action] of Object.entries({ delete: 'remove', clear: 'clear' } as const)) {
    after('IDBObjectStore', name, (_, { name: store }: IDBObjectStore) =>
      note('indexeddb', action, store, [{ key: store }]),
    );
  }

  const cookie = globalThis.Document && Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  const readCookies = cookie?.get;
  const cookieValue = (name: string): string | undefined =>
    String(readCookies?.call(document) ?? '')
      .split('; ')
      .find((pair) => pair.startsWith(`${name}=`))
      ?.slice(name.length + 1);
  for (const [name, action] of Object.entries({ set: 'set', delete: 'remove' } as const)) {
    after('CookieStore', name, ([first, second]) => {
      const key = String(Object(first).name ?? first);
      const value = action === 'set' ? String(Object(first).value ?? second) : undefined;
      note('cookie', action, key, [entry(key, cookieValue(key), value)]);
    });
  }
  // A worker has neither document.cookie nor Web Storage.
  if (!cookie) return;
  kit.wrap(cookie, 'set', (call, [text]) => {
    const [, name = ''] = /^\s*([^=;]*)=/.exec(String(text)) ?? [];
    const before = cookieValue(name);
    call(text);
    const now = cookieValue(name);
    note('cookie', now === undefined ? 'remove' : 'set', name, [entry(name, before, now)]);
  });
  Object.defineProperty(Document.prototype, 'cookie', cookie);

  // Opening a storage area costs a trip to the browser, so only those that the page has opened are watched.
  const areas = new Map<Storage, { area: Area; known: Map<string, string> }>();
  const { getItem, key: keyAt } = Storage.prototype;
  // A page may declare its own Map.
  const [NativeMap, NativeSet] = [Map, Set];
  const read = (storage: Storage, key: string): string | undefined => getItem.call(storage, key) ?? undefined;
  // Not Object.keys, which leaves out a key that is named like a method, such as "key".
  const keysOf = (storage: Storage): string[] =>
    Array.from({ length: storage.length }, (_, index) => keyAt.call(storage, index) ?? '');
  const snapshot = (storage: Storage): Map<string, string> =>
    new NativeMap(keysOf(storage).map((key) => [key, read(storage, key) ?? '']));
  /** `localStorage.cart = …` calls no method, so it shows only as a difference. */
  const reportDifferences = (cause: Cause): void => {
    for (const [storage, watched] of areas) {
      const { area, known } = watched;
      const now = snapshot(storage);
      watched.known = now;
      for (const key of new NativeSet([...now.keys(), ...known.keys()])) {
        if (known.get(key) === now.get(key)) continue;
        note(area, now.has(key) ? 'set' : 'remove', key, [entry(key, known.get(key), now.get(key))], cause);
      }
    }
  };
  const onOtherDocument = ({ storageArea, isTrusted }: StorageEvent): void => {
    const watched = isTrusted && storageArea && areas.get(storageArea);
    if (watched) watched.known = snapshot(storageArea);
  };

  // Reads of `localStorage` that no method call has followed. Only those can have been assignments.
  let unexplained = 0;
  let scheduled = false;
  for (const area of ['local', 'session'] as const) {
    const property = Object.getOwnPropertyDescriptor(globalThis, `${area}Storage`) as PropertyDescriptor;
    kit.wrap(property, 'get', (call) => {
      const storage = call() as Storage;
      if (!areas.has(storage)) {
        areas.set(storage, { area, known: snapshot(storage) });
        addEventListener('storage', onOtherDocument);
      }
      unexplained = Math.max(0, unexplained) + 1;
      if (scheduled) return storage;
      scheduled = true;
      const { cause } = kit;
      soon(() => {
        if (unexplained > 0) reportDifferences(cause);
        [unexplained, scheduled] = [0, false];
      });
      return storage;
    });
    Object.defineProperty(globalThis, `${area}Storage`, property);
  }
  after('Storage', 'getItem', () => unexplained--);
  for (const [name, action] of Object.entries({ setItem: 'set', removeItem: 'remove', clear: 'clear' } as const)) {
    kit.wrap(Storage.prototype, name, (call, args, self) => {
      const storage = self as Storage;
      const { area = 'local', known = undefined } = areas.get(storage) ?? {};
      const keys = action === 'clear' ? keysOf(storage) : [String(args[0])];
      const before = keys.map((key) => (known ? known.get(key) : read(storage, key)));
      const result = call(...args);
      unexplained--;
      const entries = keys.map((key, index) => {
        const now = read(storage, key);
        if (now === undefined) known?.delete(key);
        else known?.set(key, now);
        return entry(key, before[index], now);
      });
      note(area, action, action === 'clear' ? '' : String(args[0]), entries);
      return result;
    });
  }

  // A page that keeps a reference to the area assigns without reading `localStorage` again.
  kit.beforeCall.push(() => {
    if (unexplained > 0) reportDifferences(kit.cause);
    else for (const [storage, watched] of areas) watched.known = snapshot(storage);
  });
  kit.afterCall.push(() => reportDifferences(kit.cause));
}
