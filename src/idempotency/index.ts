// webmcp-proof/idempotency: the server's half.
import type { Answer } from './answer.ts';
import { type Database, driverFor, type Transaction } from './database.ts';
import {
  type Handler,
  type HandlerOptions,
  type HeaderRequest,
  HttpDoor,
  type Reply,
  type StatusHandlerOptions,
} from './http.ts';
import { Ledger, type LogEntry, type RunRequest, type StatusRequest, type Work } from './ledger.ts';
import { Table } from './table.ts';

export { Rejection } from './rejection.ts';
export type { Answer, LogEntry, Transaction };

export interface IdempotencyOptions {
  /** Your `pg` pool or PGlite instance. It stays yours to close. */
  db: Database;
  /** `idempotency_keys` by default; may have a schema in front. */
  table?: string;
  /** How long `prune` keeps an outcome; seven days by default. */
  retentionMs?: number;
  /** Your page on how to use keys, which error responses link to. */
  documentationUrl?: string;
  log?(entry: LogEntry): void;
}

export interface Idempotency<Tx = Transaction> {
  /** Runs `work` unless this account has used this key. Its writes and its outcome commit together, or not at all. */
  run<Result>(request: RunRequest, work: Work<Result, Tx>): Promise<Answer<Result>>;
  /** How this account's request with this key ended. */
  status(request: StatusRequest): Promise<Answer>;
  /** Forgets outcomes older than the retention, and says how many. */
  prune(): Promise<number>;
  /** `run` with the key taken from the header, and the answer given its status code and headers. */
  reply<Result>(request: HeaderRequest, work: Work<Result, Tx>): Promise<Reply<Result>>;
  /** A Fetch-style handler for the write. */
  handler(options: HandlerOptions<Tx>): Handler;
  /** A Fetch-style handler for `GET …?requestId=KEY`. */
  statusHandler(options: StatusHandlerOptions): Handler;
}

const WEEK_MS = 7 * 24 * 3_600_000;

/** Makes the table if it is missing. `Tx` is the type that operations get, such as `pg.PoolClient`. */
export async function createIdempotency<Tx = Transaction>(options: IdempotencyOptions): Promise<Idempotency<Tx>> {
  const { db, table: name = 'idempotency_keys', retentionMs = WEEK_MS, documentationUrl, log } = options;
  if (!(Number.isFinite(retentionMs) && retentionMs > 0)) {
    throw new TypeError(`"retentionMs" must be a number of milliseconds above 0, not ${retentionMs}.`);
  }
  const driver = driverFor(db);
  const table = new Table(name);
  const ledger = new Ledger(driver, table, log);
  const door = new HttpDoor(ledger, documentationUrl);
  await table.prepare(driver);

  const idempotency: Idempotency = {
    run: (request, work) => ledger.run(request, work),
    status: (request) => ledger.status(request),
    prune: () => table.deleteOlderThan(driver.db, retentionMs),
    reply: (request, work) => door.reply(request, work),
    handler: (handlerOptions) => door.handler(handlerOptions),
    statusHandler: (handlerOptions) => door.statusHandler(handlerOptions),
  };
  return idempotency as Idempotency<Tx>;
}
