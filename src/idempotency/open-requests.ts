import { canonicalJson } from './canonical.ts';

/** A request that was sent and has had no definite answer. */
export interface OpenRequest {
  requestId: string;
  /** When it was first sent, in milliseconds since 1970. */
  startedAt: number;
  /** What the page chose to keep with it. */
  note?: unknown;
}

export interface Entry extends OpenRequest {
  /** Digests: the input itself may be private, and is never stored. */
  intent: string;
  input: string;
}

export type KeyStorage = Pick<Storage, 'length' | 'key' | 'getItem' | 'setItem' | 'removeItem'>;

/** 64-bit FNV-1a. `crypto.subtle` is missing on plain http, and would let two clicks pass each other as it waits. */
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

/** One storage item per request, so that tabs never overwrite each other. Where storage fails, memory stands in. */
export class OpenRequests {
  readonly #prefix: string;
  readonly #storage: KeyStorage | undefined;
  readonly #unstored = new Map<string, Entry>();

  constructor(scope: string[], storage?: KeyStorage) {
    this.#prefix = `webmcp-proof:${JSON.stringify(scope)}:`;
    this.#storage = storage ?? attempt(() => globalThis.localStorage);
  }

  /** Oldest first. */
  all(): Entry[] {
    const names = Array.from({ length: this.#storage?.length ?? 0 }, (_, index) => this.#storage?.key(index) ?? '');
    const stored = names
      .filter((name) => name.startsWith(this.#prefix))
      .map((name) => attempt(() => JSON.parse(this.#storage?.getItem(name) ?? '') as Entry | null))
      .filter((entry): entry is Entry => typeof entry?.requestId === 'string' && typeof entry.startedAt === 'number');
    return [...stored, ...this.#unstored.values()].sort((a, b) => a.startedAt - b.startedAt);
  }

  add(entry: Entry): void {
    const text = JSON.stringify({ formatVersion: 1, ...entry });
    const name = this.#prefix + entry.requestId;
    attempt(() => this.#storage?.setItem(name, text));
    if (this.#storage?.getItem(name) !== text) this.#unstored.set(entry.requestId, entry);
  }

  remove(requestId: string): void {
    this.#unstored.delete(requestId);
    this.#storage?.removeItem(this.#prefix + requestId);
  }
}
