import type { StorageEffect } from '../../model/records.ts';
import type { Kit } from './kit.ts';

/** The protocol tells of storage late or not at all, so a change could land in the wrong call. Values stay here. */
export function watchStorage(kit: Kit): void {
  const note = (area: StorageEffect['area'], action: StorageEffect['action'], key: unknown = ''): void =>
    kit.report({ type: 'storage', area, action, key: String(key).slice(0, 200), cause: kit.cause });
  const after = (className: string, name: string, tell: (args: unknown[], self: never) => void): void =>
    kit.wrap(kit.prototypeOf(className), name, (call, args, self) => {
      const result = call(...args);
      tell(args, self as never);
      return result;
    });

  for (const [name, action] of Object.entries({ put: 'set', add: 'set', delete: 'remove', clear: 'clear' } as const)) {
    after('IDBObjectStore', name, (_, store: IDBObjectStore) => note('indexeddb', action, store.name));
  }
  for (const [name, action] of Object.entries({ set: 'set', delete: 'remove' } as const)) {
    after('CookieStore', name, ([cookie]) => note('cookie', action, Object(cookie).name ?? cookie));
  }

  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie') as PropertyDescriptor;
  kit.wrap(cookie, 'set', (call, [text]) => {
    call(text);
    const [, name = ''] = /^\s*([^=;]*)=/.exec(String(text)) ?? [];
    const kept = document.cookie.split('; ').some((pair) => pair.startsWith(`${name}=`));
    note('cookie', kept ? 'set' : 'remove', name);
  });
  Object.defineProperty(Document.prototype, 'cookie', cookie);

  // Opening a storage area costs a trip to the browser, so only those that the page has opened are looked at.
  const areas = new Map<Storage, { area: 'local' | 'session'; before?: Map<string, unknown> }>();
  const snapshot = (storage: Storage): Map<string, unknown> => new Map(Object.entries(storage));
  for (const area of ['local', 'session'] as const) {
    const property = Object.getOwnPropertyDescriptor(globalThis, `${area}Storage`) as PropertyDescriptor;
    kit.wrap(property, 'get', (call) => {
      const storage = call() as Storage;
      if (!areas.has(storage)) areas.set(storage, { area, before: kit.running ? snapshot(storage) : undefined });
      return storage;
    });
    Object.defineProperty(globalThis, `${area}Storage`, property);
  }
  for (const [name, action] of Object.entries({ setItem: 'set', removeItem: 'remove', clear: 'clear' } as const)) {
    after('Storage', name, ([key, value], storage: Storage) => {
      const { area, before } = areas.get(storage) ?? { area: 'local' };
      if (action === 'set') before?.set(String(key), String(value));
      else if (action === 'remove') before?.delete(String(key));
      else before?.clear();
      note(area, action, key);
    });
  }

  // `localStorage.cart = …` passes no method, so it shows only as a difference.
  kit.beforeCall.push(() => {
    for (const [storage, known] of areas) known.before = snapshot(storage);
  });
  kit.afterCall.push(() => {
    for (const [storage, known] of areas) {
      const { area, before } = known;
      if (!before) continue;
      const now = snapshot(storage);
      for (const [key, value] of now) if (before.get(key) !== value) note(area, 'set', key);
      for (const key of before.keys()) if (!now.has(key)) note(area, 'remove', key);
      known.before = kit.running ? now : undefined;
    }
  });
}
