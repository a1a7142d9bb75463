/** The open transaction that an operation must make its writes through: a `pg` client or a PGlite transaction. */
export interface Transaction {
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<{ rows: Row[] }>;
}

/** A `pg` pool or a PGlite instance. */
export type Database = { query(text: string): Promise<unknown> } & (
  | { connect(): Promise<unknown> }
  | { transaction(body: never): Promise<unknown> }
);

interface PoolClient extends Transaction {
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
  release(discard: boolean): void;
}
type Pool = Transaction & { connect(): Promise<PoolClient> };
type Embedded = Transaction & { transaction<T>(body: (tx: Transaction) => Promise<T>): Promise<T> };

export const SAVEPOINT = 'webmcp_proof_operation';

export const ISOLATION_LEVELS = ['read committed', 'repeatable read', 'serializable'] as const;
export type Isolation = (typeof ISOLATION_LEVELS)[number];

/** How a transaction began. */
export interface Begun {
  locked: boolean;
  /** It runs beside others at SERIALIZABLE, so what it reads can make them fail. */
  serializable: boolean;
}

/** What differs between a pool and PGlite. A lock is a signed 64-bit number that stands for a key. */
export interface Driver {
  db: Transaction;
  /** Tries to take the lock without waiting, sets SAVEPOINT, runs `body` and commits. */
  transact<T>(lock: bigint, body: (tx: Transaction, begun: Begun) => Promise<T>): Promise<T>;
  /** Whether another connection holds the lock. It does not take the lock, so it never blocks a request. */
  isLocked(lock: bigint): Promise<boolean>;
}

export function driverFor(db: Database, isolation?: Isolation): Driver {
  if (isolation !== undefined && !ISOLATION_LEVELS.includes(isolation)) {
    throw new TypeError(`"isolation" must be one of "${ISOLATION_LEVELS.join('", "')}", not "${isolation}".`);
  }
  const mode = isolation ? `ISOLATION LEVEL ${isolation}` : '';
  if (typeof db === 'object' && db !== null) {
    if ('transaction' in db && 'exec' in db) return embeddedDriver(db as Embedded, mode);
    // A pg.Client has `connect` too, but requests would share its one transaction.
    if ('connect' in db && !('escapeLiteral' in db)) return poolDriver(db as Pool, mode);
  }
  throw new TypeError(
    '"db" must be a pg.Pool or a PGlite instance. With a single pg.Client, requests would share one transaction.',
  );
}

/** PGlite runs one transaction at a time, in one process, so no lock is needed. */
function embeddedDriver(db: Embedded, mode: string): Driver {
  return {
    db,
    transact: (_lock, body) =>
      db.transaction(async (tx) => {
        if (mode) await tx.query(`SET TRANSACTION ${mode}`);
        await tx.query(`SAVEPOINT ${SAVEPOINT}`);
        return body(tx, { locked: true, serializable: false });
      }),
    isLocked: async () => false,
  };
}

function poolDriver(pool: Pool, mode: string): Driver {
  return {
    db: pool,
    async transact(lock, body) {
      const client = await pool.connect();
      let broken = false;
      // Without a listener, a connection that drops while it is checked out would end the process.
      const markBroken = (): void => {
        broken = true;
      };
      client.on('error', markBroken);
      try {
        // One round trip. The lock ends with the transaction, so a crash cannot leave a key stuck.
        const begin = `BEGIN ${mode};
          SELECT pg_try_advisory_xact_lock('${lock}'::bigint) AS locked,
            current_setting('transaction_isolation') = 'serializable' AS serializable;
          SAVEPOINT ${SAVEPOINT}`;
        const results = (await client.query(begin)) as unknown as { rows: Begun[] }[];
        const value = await body(client, results[1]?.rows[0] ?? { locked: false, serializable: false });
        await client.query('COMMIT');
        return value;
      } catch (error) {
        await client.query('ROLLBACK').catch(markBroken);
        throw error;
      } finally {
        client.release(broken);
        client.off('error', markBroken);
      }
    },
    async isLocked(lock) {
      const { rows } = await pool.query(
        `SELECT 1 FROM pg_locks
         WHERE locktype = 'advisory' AND objsubid = 1 AND granted AND classid = $1 AND objid = $2
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
        [String(BigInt.asUintN(32, lock >> 32n)), String(BigInt.asUintN(32, lock))],
      );
      return rows.length > 0;
    },
  };
}
