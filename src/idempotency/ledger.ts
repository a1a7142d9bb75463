import { createHash } from 'node:crypto';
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

export interface StatusRequest {
  /** Who asks, as your own log-in established it. */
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

export type Work<Result, Tx = Transaction> = (tx: Tx) => Result | Promise<Result>;

/** All that is ever logged: no account, key, input or result. */
export interface LogEntry {
  correlationId: string;
  step: 'begin' | 'lookup' | 'work' | 'record' | 'commit' | 'answer' | 'status';
  outcome: string;
}
type Note = (step: LogEntry['step'], outcome: string) => void;

/** Runs each operation once per account and key, and remembers how it ended. */
export class Ledger {
  readonly #driver: Driver;
  readonly #table: Table;
  readonly #log: ((entry: LogEntry) => void) | undefined;
  /** The locks of this process's running operations. Their retries are answered without taking a connection. */
  readonly #running = new Set<bigint>();

  constructor(driver: Driver, table: Table, log?: (entry: LogEntry) => void) {
    this.#driver = driver;
    this.#table = table;
    this.#log = log;
  }

  async run<Result>(request: RunRequest, work: Work<Result>): Promise<Answer<Result>> {
    const { lock, note } = this.#open(request);
    if (typeof request.operation !== 'string' || !request.operation) {
      throw new TypeError('"operation" must name what is done, like "book".');
    }
    try {
      const answer = !isKey(request.key)
        ? invalidKey()
        : this.#running.has(lock)
          ? processing(request.key)
          : await this.#attempt(request, work, lock, note);
      note('answer', answer.status);
      return answer as Answer<Result>;
    } catch (error) {
      note('answer', 'error');
      throw error;
    }
  }

  async status(request: StatusRequest): Promise<Answer> {
    const { lock, note } = this.#open(request);
    const answer = isKey(request.key) ? await this.#lookUp(request, lock) : invalidKey();
    note('status', answer.status);
    return answer;
  }

  async #attempt(request: RunRequest, work: Work<unknown>, lock: bigint, note: Note): Promise<Answer> {
    const { account, key, operation, input } = request;
    const fingerprint = createHash('sha256')
      .update(canonicalJson([operation, input]))
      .digest('hex');
    const replay = (found: Outcome): Answer =>
      found.fingerprint === fingerprint ? answerOf(key, found, false) : keyReused(key);
    const reached = { work: false, commit: false };
    try {
      const answer = await this.#driver.transact(lock, async (tx, locked) => {
        note('begin', locked ? 'locked' : 'busy');
        const found = await this.#table.find(tx, account, key);
        note('lookup', found ? 'found' : 'absent');
        if (found) return replay(found);
        if (!locked) return processing(key);

        reached.work = true;
        this.#running.add(lock);
        const outcome = { fingerprint, ...(await perform(work, tx)) };
        note('work', outcome.status);
        await this.#table.insert(tx, account, key, outcome);
        note('record', outcome.status);
        reached.commit = true;
        return answerOf(key, outcome, true);
      });
      if (reached.commit) note('commit', answer.status);
      return answer;
    } catch (error) {
      if (reached.commit && !wasRolledBack(error)) return unknown(key, 'no_answer');
      // Above READ COMMITTED the look-up can miss an outcome that has just committed. The primary key catches that.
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
    // It may have committed, and let go of its lock, between those two looks.
    found ??= await find();
    return found ? answerOf(key, found, false) : unknown(key, 'not_found');
  }

  #open({ account, key, correlationId }: StatusRequest): { lock: bigint; note: Note } {
    // A lone surrogate reaches the database as U+FFFD, which would merge two accounts.
    if (typeof account !== 'string' || !account || account.includes('\0') || /\p{Surrogate}/u.test(account)) {
      throw new TypeError('"account" must be the signed-in account, as text that is not empty.');
    }
    const lock = this.#table.lockFor(account, isKey(key) ? key : '');
    const id = correlationId ?? BigInt.asUintN(64, lock).toString(16).padStart(16, '0');
    const note: Note = (step, outcome) => {
      try {
        this.#log?.({ correlationId: id, step, outcome });
      } catch {
        // A broken logger must not make a committed write look failed.
      }
    };
    return { lock, note };
  }
}

async function perform(work: Work<unknown>, tx: Transaction): Promise<Omit<Outcome, 'fingerprint'>> {
  try {
    return { status: 'completed', result: serialize((await work(tx)) ?? {}) };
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
    throw new TypeError(`The field "${clash}" belongs to the answer. Rename it in your result. Nothing was stored.`);
  }
  return text;
}

/** The first answer is read from the stored text too, so that it equals every repeat. */
function answerOf(key: string, { status, result }: Outcome, createdNow: boolean): Answer {
  return status === 'completed' ? completed(key, JSON.parse(result), createdNow) : rejected(key, JSON.parse(result));
}

/** Whether the database itself refused: a constraint, a serialization failure, a deadlock or a trigger. */
function wasRolledBack(error: unknown): boolean {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' && /^(23...|40001|40P01|P0001)$/.test(code);
}
