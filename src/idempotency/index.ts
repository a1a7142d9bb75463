// webmcp-proof/idempotency: the server side.
import type { Answer } from './answer.ts';
import { type Database, driverFor, type Isolation, type Transaction } from './database.ts';
import {
  type Handler,
  type HandlerOptions,
  type HeaderRequest,
  HttpAdapter,
  type Reply,
  type StatusHandlerOptions,
} from './http.ts';
import { IdempotencyStore, type LogEntry, type Operation, type RunRequest, type StatusRequest } from './store.ts';
import { Table } from './table.ts';

export { Rejection } from './rejection.ts';
export type { Answer, LogEntry, Transaction };

export interface IdempotencyOptions {
  /** Your `pg` pool or PGlite instance. It is never closed here. */
  db: Database;
  /** `idempotency_keys` by default; may have a schema in front. */
  table?: string;
  /** How long `prune` keeps an outcome; seven days by default. */
  retentionMs?: number;
  /** The isolation level of every operation; the database's default if left out. */
  isolation?: Isolation;
  /** How often an operation runs again after a serialization failure or a deadlock; 10 by default. */
  retries?: number;
  /** Your page on how to use keys, which error responses link to. */
  documentationUrl?: string;
  log?(entry: LogEntry): void;
}

export interface Idempotency<Tx = Transaction> {
  /** Runs `work` unless this account has used this key. Its writes and its outcome commit together, or not at all. */
  run<Result>(request: RunRequest, work: Operation<Result, Tx>): Promise<Answer<Result>>;
  /** How this account's request with this key ended. */
  status(request: StatusRequest): Promise<Answer>;
  /** Deletes outcomes older than the retention, and returns their number. */
  prune(): Promise<number>;
  /** `run` with the key taken from the header, as an HTTP status, headers and body. */
  reply<Result>(request: HeaderRequest, work: Operation<Result, Tx>): Promise<Reply<Result>>;
  /** A Fetch-style handler for the write. */
  handler(options: HandlerOptions<Tx>): Handler;
  /** A Fetch-style handler for `GET …?requestId=KEY`. */
  statusHandler(options: StatusHandlerOptions): Handler;
}

const WEEK_MS = 7 * 24 * 3_600_000;

/** Creates the table if it is missing. `Tx` is the type that operations get, such as `pg.PoolClient`. */
export async function createIdempotency<Tx = Transaction>(options: IdempotencyOptions): Promise<Idempotency<Tx>> {
  const {
    db,
    table: name = 'idempotency_keys',
    retentionMs = WEEK_MS,
    documentationUrl,
    isolation,
    retries = 10,
    log,
  } = options;
  if (!(Number.isFinite(retentionMs) && retentionMs > 0)) {
    throw new TypeError(`"retentionMs" must be a number of milliseconds above 0, not ${retentionMs}.`);
  }
  if (!(Number.isInteger(retries) && retries >= 0)) {
    throw new TypeError(`"retries" must be a whole number from 0, not ${retries}.`);
  }
  const driver = driverFor(db, isolation);
  const table = new Table(name);
  const store = new IdempotencyStore(driver, table, { log, retries });
  const http = new HttpAdapter(store, documentationUrl);
  await table.prepare(driver);

  const idempotency: Idempotency = {
    run: (request, work) => store.run(request, work),
    status: (request) => store.status(request),
    prune: () => table.deleteOlderThan(driver.db, retentionMs),
    reply: (request, work) => http.reply(request, work),
    handler: (handlerOptions) => http.handler(handlerOptions),
    statusHandler: (handlerOptions) => http.statusHandler(handlerOptions),
  };
  return idempotency as Idempotency<Tx>;
}
