import { canonicalJson } from './canonical.ts';

/** A request that was sent and has had no definite answer. */
export interface OpenRequest {
  requestId: string;
  /** When it was first sent, in milliseconds since 1970. */
  startedAt: number;
  /** The `note` that was passed to `submit`. */
  note?: unknown;
}

export interface Entry extends OpenRequest {
  /** Digests: the input itself may be private, and is never stored. */
  intent: string;
  input: string;
  /** The caller supplied the key, and may have used it before. */
  given: boolean;
}

export type KeyStorage = Pick<Storage, 'length' | 'key' | 'getItem' | 'setItem' | 'removeItem'>;

/** 64-bit FNV-1a. `crypto.subtle` is missing on plain http, and is async, which would let two clicks race. */
export function digest(value: unknown): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(canonicalJson([value]))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16);
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * One storage item per request, so that tabs never overwrite each other. A tab also remembers every request it has
 * seen: storage may be unavailable, and a retry after "unknown" must keep its key even if another tab has closed it.
 */
export class OpenRequests {
  readonly #prefix: string;
  readonly #storage: KeyStorage | undefined;
  readonly #seen = new Map<string, Entry>();

  constructor(scope: string[], storage?: KeyStorage) {
    this.#prefix = `webmcp-proof:${JSON.stringify(scope)}:`;
    this.#storage = storage ?? attempt(() => globalThis.localStorage);
  }

  /** Oldest first. */
  all(): Entry[] {
    for (let index = 0; index < (attempt(() => this.#storage?.length) ?? 0); index++) {
      const entry = attempt(() => this.#read(index));
      if (typeof entry?.requestId === 'string' && typeof entry.startedAt === 'number') {
        this.#seen.set(entry.requestId, entry);
      }
    }
    return [...this.#seen.values()].sort((a, b) => a.startedAt - b.startedAt);
  }

  add(entry: Entry): void {
    const text = JSON.stringify({ formatVersion: 1, ...entry });
    this.#seen.set(entry.requestId, entry);
    attempt(() => this.#storage?.setItem(this.#prefix + entry.requestId, text));
  }

  remove(requestId: string): void {
    this.#seen.delete(requestId);
    attempt(() => this.#storage?.removeItem(this.#prefix + requestId));
  }

  #read(index: number): Entry | null {
    const name = this.#storage?.key(index);
    return name?.startsWith(this.#prefix) ? JSON.parse(this.#storage?.getItem(name) ?? 'null') : null;
  }
}
