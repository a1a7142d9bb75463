import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Answer,
  completed,
  invalidKey,
  keyReused,
  processing,
  RESERVED_FIELDS,
  rejected,
  unknown,
} from './answer.ts';
import { canonicalJson } from './canonical.ts';
import { type Driver, SAVEPOINT, type Transaction } from './database.ts';
import { isKey } from './key.ts';
import { Rejection } from './rejection.ts';
import type { Outcome, Table } from './table.ts';
import { withGuard } from './transaction-guard.ts';

export interface StatusRequest {
  /** The authenticated account. */
  account: string;
  key: string;
  /** Names the request in the log. By default a hash of account and key, which all its retries share. */
  correlationId?: string;
}

export interface RunRequest extends StatusRequest {
  /** Keeps a key that was used for one operation from answering for another. */
  operation: string;
  input: unknown;
}

export type Operation<Result, Tx = Transaction> = (tx: Tx) => Result | Promise<Result>;

/** All that is ever logged: no account, key, input or result. */
export interface LogEntry {
  correlationId: string;
  step: 'begin' | 'lookup' | 'work' | 'record' | 'commit' | 'retry' | 'answer' | 'status';
  outcome: string;
}
type LogStep = (step: LogEntry['step'], outcome: string) => void;

export interface StoreOptions {
  retries: number;
  log?(entry: LogEntry): void;
}

/** A serialization failure or a deadlock. */
const CONFLICT = /^(40001|40P01)$/;
const FIRST_BACKOFF_MS = 10;
const LONGEST_BACKOFF_MS = 500;

/** Runs each operation once per account and key, and stores its outcome. */
export class IdempotencyStore {
  readonly #driver: Driver;
  readonly #table: Table;
  readonly #log: ((entry: LogEntry) => void) | undefined;
  readonly #retries: number;
  /** The locks of this process's running operations. Their retries are answered without taking a connection. */
  readonly #running = new Set<bigint>();

  constructor(driver: Driver, table: Table, { log, retries }: StoreOptions) {
    this.#retries = retries;
    this.#driver = driver;
    this.#table = table;
    this.#log = log;
  }

  async run<Result>(request: RunRequest, work: Operation<Result>): Promise<Answer<Result>> {
    const { lock, logStep } = this.#prepare(request);
    if (typeof request.operation !== 'string' || !request.operation) {
      throw new TypeError('"operation" must be a non-empty string, like "book".');
    }
    try {
      const answer = !isKey(request.key)
        ? invalidKey()
        : this.#running.has(lock)
          ? processing(request.key)
          : await this.#retrying(() => this.#attempt(request, work, lock, logStep), logStep);
      logStep('answer', answer.status);
      return answer as Answer<Result>;
    } catch (error) {
      logStep('answer', 'error');
      throw error;
    }
  }

  async status(request: StatusRequest): Promise<Answer> {
    const { lock, logStep } = this.#prepare(request);
    const answer = isKey(request.key) ? await this.#lookUp(request, lock) : invalidKey();
    logStep('status', answer.status);
    return answer;
  }

  /** The database has rolled back a transaction that conflicted with another, so it is safe to run it again. */
  async #retrying(attempt: () => Promise<Answer>, logStep: LogStep): Promise<Answer> {
    for (let retried = 0; ; retried++) {
      try {
        return await attempt();
      } catch (error) {
        if (retried >= this.#retries || !CONFLICT.test(sqlStateOf(error))) throw error;
        logStep('retry', sqlStateOf(error));
        await sleep(Math.random() * Math.min(FIRST_BACKOFF_MS * 2 ** retried, LONGEST_BACKOFF_MS));
      }
    }
  }

  async #attempt(request: RunRequest, work: Operation<unknown>, lock: bigint, logStep: LogStep): Promise<Answer> {
    const { account, key, operation, input } = request;
    const fingerprint = createHash('sha256')
      .update(canonicalJson([operation, input]))
      .digest('hex');
    const replay = (found: Outcome): Answer =>
      found.fingerprint === fingerprint ? answerOf(key, found, false) : keyReused(key);
    const reached = { work: false, commit: false };
    try {
      const answer = await this.#driver.transact(lock, async (tx, { locked, serializable }) => {
        logStep('begin', locked ? 'locked' : 'busy');
        const unused = locked && serializable && (await this.#table.isUnused(tx, account, key));
        const found = unused ? undefined : await this.#table.find(tx, account, key);
        logStep('lookup', found ? 'found' : 'absent');
        if (found) return replay(found);
        if (!locked) return processing(key);

        reached.work = true;
        this.#running.add(lock);
        const outcome = { fingerprint, ...(await perform(work, tx)) };
        logStep('work', outcome.status);
        await this.#table.insert(tx, account, key, outcome);
        logStep('record', outcome.status);
        reached.commit = true;
        return answerOf(key, outcome, true);
      });
      if (reached.commit) logStep('commit', answer.status);
      return answer;
    } catch (error) {
      if (reached.commit && !wasRolledBack(error)) return unknown(key, 'no_answer');
      // Above READ COMMITTED the lookup can miss an outcome that has just committed. The primary key catches that.
      const winner = wasRolledBack(error) && (await this.#table.find(this.#driver.db, account, key));
      if (winner) return replay(winner);
      throw error;
    } finally {
      if (reached.work) this.#running.delete(lock);
    }
  }

  async #lookUp({ account, key }: StatusRequest, lock: bigint): Promise<Answer> {
    if (this.#running.has(lock)) return processing(key);
    const find = (): Promise<Outcome | undefined> => this.#table.find(this.#driver.db, account, key);
    let found = await find();
    if (!found && (await this.#driver.isLocked(lock))) return processing(key);
    // It may have committed, and released its lock, between those two queries.
    found ??= await find();
    return found ? answerOf(key, found, false) : unknown(key, 'not_found');
  }

  #prepare({ account, key, correlationId }: StatusRequest): { lock: bigint; logStep: LogStep } {
    // A lone surrogate reaches the database as U+FFFD, which would merge two accounts.
    if (typeof account !== 'string' || !account || account.includes('\0') || /\p{Surrogate}/u.test(account)) {
      throw new TypeError('"account" must be the signed-in account, as a non-empty string.');
    }
    const lock = this.#table.lockFor(account, isKey(key) ? key : '');
    const id = correlationId ?? BigInt.asUintN(64, lock).toString(16).padStart(16, '0');
    const logStep: LogStep = (step, outcome) => {
      try {
        this.#log?.({ correlationId: id, step, outcome });
      } catch {
        // A broken logger must not make a committed write look failed.
      }
    };
    return { lock, logStep };
  }
}

async function perform(work: Operation<unknown>, tx: Transaction): Promise<Omit<Outcome, 'fingerprint'>> {
  try {
    return { status: 'completed', result: serialize((await withGuard(tx, work)) ?? {}) };
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    await tx.query(`ROLLBACK TO SAVEPOINT ${SAVEPOINT}`);
    return { status: 'rejected', result: serialize({ ...error.details, reason: error.reason }) };
  }
}

function serialize(result: unknown): string {
  if (!canonicalJson(result)?.startsWith('{')) {
    throw new TypeError('An operation must return an object, like { bookingId }, or nothing. Nothing was stored.');
  }
  const text = JSON.stringify(result);
  const clash = Object.keys(JSON.parse(text)).find((field) => RESERVED_FIELDS.includes(field));
  if (clash) {
    throw new TypeError(
      `The field "${clash}" is reserved for the answer. Rename it in your result. Nothing was stored.`,
    );
  }
  return text;
}

/** The first answer is read from the stored text too, so that it equals every repeat. */
function answerOf(key: string, { status, result }: Outcome, createdNow: boolean): Answer {
  return status === 'completed' ? completed(key, JSON.parse(result), createdNow) : rejected(key, JSON.parse(result));
}

/** Whether the database itself rolled back: a constraint, a serialization failure, a deadlock or a trigger. */
function wasRolledBack(error: unknown): boolean {
  return /^(23...|40001|40P01|P0001)$/.test(sqlStateOf(error));
}

/** A query builder may wrap the driver's error in its own. */
function sqlStateOf(error: unknown): string {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: { code?: unknown } | null };
  return String(code ?? cause?.code ?? '');
}
