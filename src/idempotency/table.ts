import { createHash } from 'node:crypto';
import { type Driver, SAVEPOINT, type Transaction } from './database.ts';

const FORMAT_VERSION = 1;
const LABEL = 'webmcp-proof idempotency, formatVersion';
const COLUMNS = ['account', 'request_id', 'fingerprint', 'status', 'result', 'created_at'];

export interface Outcome {
  fingerprint: string;
  status: 'completed' | 'rejected';
  /** JSON as text, since jsonb would reorder its keys and reject some strings. */
  result: string;
}

/** The table of outcomes, and all SQL that touches it. */
export class Table {
  readonly #name: string;

  constructor(name: string) {
    if (typeof name !== 'string' || !/^([a-z_][a-z0-9_]{0,62}\.)?[a-z_][a-z0-9_]{0,62}$/.test(name)) {
      throw new TypeError(`"table" must be a lower-case name like idempotency_keys or shop.keys, not "${name}".`);
    }
    this.#name = name.replace(/\w+/g, '"$&"');
  }

  /** Servers of different releases share these locks, so this hash must never change. */
  lockFor(...parts: string[]): bigint {
    return createHash('sha256')
      .update(JSON.stringify([this.#name, ...parts]))
      .digest()
      .readBigInt64BE();
  }

  /** Creates the table if it is missing. An existing one needs no privilege beyond reading and writing rows. */
  async prepare(driver: Driver): Promise<void> {
    if (await this.#exists(driver.db)) return;
    const lock = this.lockFor();
    try {
      await driver.transact(lock, async (tx) => {
        await tx.query(`CREATE TABLE ${this.#name} (
          account text NOT NULL,
          request_id text NOT NULL,
          fingerprint text NOT NULL,
          status text NOT NULL,
          result text NOT NULL,
          created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
          PRIMARY KEY (account, request_id))`);
        await tx.query(`CREATE INDEX ON ${this.#name} (created_at)`);
        await tx.query(`COMMENT ON TABLE ${this.#name} IS '${LABEL} ${FORMAT_VERSION}'`);
      });
    } catch (error) {
      // Another server that started at the same moment may have created it.
      if (!(await this.#exists(driver.db))) throw error;
    }
  }

  async find(db: Transaction, account: string, key: string): Promise<Outcome | undefined> {
    const sql = `SELECT fingerprint, status, result FROM ${this.#name} WHERE account = $1 AND request_id = $2`;
    return (await db.query<Outcome>(sql, [account, key])).rows[0];
  }

  /**
   * Asks the primary key instead of reading. At SERIALIZABLE a read locks a whole index page, and so conflicts with
   * the inserts of unrelated keys.
   */
  async isUnused(tx: Transaction, account: string, key: string): Promise<boolean> {
    const { rows } = await tx.query(
      `INSERT INTO ${this.#name} (account, request_id, fingerprint, status, result) VALUES ($1, $2, '', '', '')
       ON CONFLICT DO NOTHING RETURNING 1`,
      [account, key],
    );
    await tx.query(`ROLLBACK TO SAVEPOINT ${SAVEPOINT}`);
    return rows.length > 0;
  }

  async insert(tx: Transaction, account: string, key: string, outcome: Outcome): Promise<void> {
    await tx.query(
      `INSERT INTO ${this.#name} (account, request_id, fingerprint, status, result) VALUES ($1, $2, $3, $4, $5)`,
      [account, key, outcome.fingerprint, outcome.status, outcome.result],
    );
  }

  async deleteOlderThan(db: Transaction, ms: number): Promise<number> {
    const { rows } = await db.query<{ count: number }>(
      `WITH gone AS (DELETE FROM ${this.#name} WHERE created_at < now() - make_interval(secs => $1) RETURNING 1)
       SELECT count(*)::int AS count FROM gone`,
      [ms / 1000],
    );
    return rows[0]?.count ?? 0;
  }

  /** Throws if a table of this name is not one that this release can use. */
  async #exists(db: Transaction): Promise<boolean> {
    const { rows } = await db.query<{ label: string | null; columns: string[] }>(
      `SELECT obj_description(oid, 'pg_class') AS label,
         ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = pg_class.oid) AS columns
       FROM pg_class WHERE oid = to_regclass($1)`,
      [this.#name],
    );
    const found = rows[0];
    if (!found) return false;
    // Some backups drop comments, so a table without one is known by its columns.
    const version = found.label?.startsWith(LABEL) ? Number(found.label.slice(LABEL.length)) : 1;
    if (version > FORMAT_VERSION) {
      throw new Error(
        `The table ${this.#name} has formatVersion ${version}, and this release reads ${FORMAT_VERSION}. Upgrade webmcp-proof.`,
      );
    }
    if (!COLUMNS.every((column) => found.columns.includes(column))) {
      throw new Error(
        `The table ${this.#name} exists but is not an idempotency table. Choose another name with "table".`,
      );
    }
    return true;
  }
}
