// An origin's storage in Playwright's format. These functions run in the page, so they use nothing outside themselves.
import type { Database, OriginState } from '../../config/storage-state.ts';

/** Playwright's encoding of a value that JSON cannot hold. Older versions wrote arrays as `a` and objects as `o`. */
interface Encoded {
  v?: string;
  d?: string;
  bi?: string;
  r?: { p: string; f: string };
  ab?: { b: string };
  ta?: { b: string; k: string };
  a?: unknown[];
  o?: { k: string; v: unknown }[];
  id?: number;
  ref?: number;
}

/** Returns what could not be restored, each with the reason. */
export async function restoreOrigin({
  localStorage: items,
  indexedDB: databases,
  opfs,
}: OriginState): Promise<string[]> {
  const bytesOf = (base64: string): ArrayBuffer => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)).buffer;
  const arrayNames: Record<string, string> = { i: 'Int', ui: 'Uint', f: 'Float', bi: 'BigInt', bui: 'BigUint' };

  function decodeCollection(tag: unknown, members: unknown[], seen: unknown[], id = seen.length + 1): unknown {
    const made = tag === 'a' ? [] : tag === 's' ? new Set() : tag === 'm' ? new Map() : {};
    seen[id - 1] = made;
    const values = members.map((member) => decode(member, seen));
    for (const [at, value] of values.entries()) {
      if (Array.isArray(made)) made.push(value);
      else if (made instanceof Set) made.add(value);
      else if (at % 2 && made instanceof Map) made.set(values[at - 1], value);
      else if (at % 2) Reflect.set(made, String(values[at - 1]), value);
    }
    return made;
  }

  function decode(value: unknown, seen: unknown[] = []): unknown {
    if (typeof value !== 'object' || !value) return value;
    if (Array.isArray(value) && /^[aosm]$/.test(value[0])) return decodeCollection(value[0], value.slice(1), seen);
    const { v, d, bi, r, ab, ta, a, o, id, ref } = value as Encoded;
    if (a) return decodeCollection('a', a, seen, id);
    if (o)
      return decodeCollection(
        'o',
        o.flatMap(({ k, v }) => [k, v]),
        seen,
        id,
      );
    if (ref) return seen[ref - 1];
    if (v) return v === 'undefined' ? undefined : v === 'null' ? null : Number(v);
    if (d) return new Date(d);
    if (bi) return BigInt(bi);
    if (r) return new RegExp(r.p, r.f);
    if (ab) return bytesOf(ab.b);
    if (!ta) throw new Error('it holds a kind of value that is not supported');
    const [, kind = '', bits, clamped] = /^(\D+)(\d+)(c?)$/.exec(ta.k) ?? [];
    return new (Reflect.get(globalThis, `${arrayNames[kind]}${bits}${clamped && 'Clamped'}Array`))(bytesOf(ta.b));
  }

  function restoreDatabase({ name, version, stores }: Database): Promise<void> {
    return new Promise((resolve, reject) => {
      const opening = indexedDB.open(name, version);
      opening.onerror = () => reject(opening.error);
      opening.onsuccess = () => resolve(opening.result.close());
      opening.onupgradeneeded = () => {
        try {
          for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
            const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
            for (const index of indexes)
              store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
            for (const { key, keyEncoded, value, valueEncoded } of records) {
              store.add(value === undefined ? decode(valueEncoded) : value, (key ?? decode(keyEncoded)) as IDBValidKey);
            }
          }
        } catch (error) {
          reject(error);
          opening.transaction?.abort();
        }
      };
    });
  }

  async function restoreFile(path: string, type: string, base64 = ''): Promise<void> {
    const folders = path.split('/');
    const name = type === 'file' ? folders.pop() : undefined;
    let folder = await navigator.storage.getDirectory();
    for (const each of folders) folder = await folder.getDirectoryHandle(each, { create: true });
    if (name === undefined) return;
    const file = await (await folder.getFileHandle(name, { create: true })).createWritable();
    await file.write(bytesOf(base64));
    await file.close();
  }

  const lost: string[] = [];
  const attempt = async (what: string, restore: () => unknown): Promise<void> => {
    try {
      await restore();
    } catch (error) {
      lost.push(`${what} (${(error as Error).message})`);
    }
  };
  for (const { name, value } of items) await attempt(`localStorage "${name}"`, () => localStorage.setItem(name, value));
  for (const database of databases ?? [])
    await attempt(`IndexedDB "${database.name}"`, () => restoreDatabase(database));
  for (const { path, type, base64 } of opfs ?? [])
    await attempt(`file "${path}"`, () => restoreFile(path, type, base64));
  return lost;
}

/** `lost` names the databases that hold something which cannot be saved, such as a Blob or a CryptoKey. */
export async function readDatabases(): Promise<{ databases: Database[]; lost: string[] }> {
  const result = <T>(request: IDBRequest<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const base64Of = (bytes: Uint8Array): string => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  const pathOf = ({ keyPath }: IDBObjectStore | IDBIndex): { keyPath?: string; keyPathArray?: string[] } =>
    Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };

  /** In the older encoding, which every version of Playwright reads. */
  function encode(value: unknown, seen = new Map<unknown, number>()): unknown {
    if (Object.is(value, -0)) return { v: '-0' };
    if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
    if (typeof value === 'bigint') return { bi: String(value) };
    if (typeof value !== 'object' || !value) return { v: String(value) };
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof ArrayBuffer) return { ab: { b: base64Of(new Uint8Array(value)) } };
    if (value instanceof Uint8Array) return { ta: { b: base64Of(value), k: 'ui8' } };
    if (seen.has(value)) return { ref: seen.get(value) };
    const id = seen.set(value, seen.size + 1).size;
    if (Array.isArray(value)) return { a: value.map((member) => encode(member, seen)), id };
    const type = Object.prototype.toString.call(value).slice(8, -1);
    if (type !== 'Object') throw new Error(`it holds a value of type ${type}`);
    return { o: Object.entries(value).map(([k, v]) => ({ k, v: encode(v, seen) })), id };
  }

  async function readStore(store: IDBObjectStore): Promise<Database['stores'][number]> {
    const indexes = Array.from(store.indexNames, (name) => {
      const index = store.index(name);
      return { name, unique: index.unique, multiEntry: index.multiEntry, ...pathOf(index) };
    });
    const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
    const records = values.map((value, at) => ({
      ...(store.keyPath === null && { keyEncoded: encode(keys[at]) }),
      valueEncoded: encode(value),
    }));
    return { name: store.name, autoIncrement: store.autoIncrement, ...pathOf(store), indexes, records };
  }

  const [databases, lost]: [Database[], string[]] = [[], []];
  for (const { name = '' } of await indexedDB.databases()) {
    const database = await result(indexedDB.open(name));
    const stores = Array.from(database.objectStoreNames, (each) => database.transaction(each).objectStore(each));
    await Promise.all(stores.map(readStore)).then(
      (read) => databases.push({ name, version: database.version, stores: read }),
      (error: Error) => lost.push(`IndexedDB "${name}" (${error.message})`),
    );
    database.close();
  }
  return { databases, lost };
}
