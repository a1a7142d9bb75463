import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';

/** @typedef {import('webmcp-proof/idempotency').Transaction} Queryable */
/** @typedef {Queryable & Parameters<typeof import('webmcp-proof/idempotency').createIdempotency>[0]['db']} Database */

const BOOKINGS = `CREATE TABLE IF NOT EXISTS bookings (
  id integer GENERATED ALWAYS AS IDENTITY (START WITH 1001) PRIMARY KEY,
  account text NOT NULL,
  training_id text NOT NULL,
  price integer NOT NULL)`;

/**
 * PostgreSQL if there is a URL, otherwise PGlite in memory.
 * @param {string | undefined} url
 * @returns {Promise<Database>}
 */
export async function openDatabase(url) {
  if (!url) {
    const db = await openPGlite();
    await db.query(BOOKINGS);
    return db;
  }
  const { default: pg } = await import('pg');
  const pool = new pg.Pool({ connectionString: url });
  pool.on('error', (error) => console.error(`An idle database connection ended: ${error.message}`));
  try {
    // The lock lets several servers start at once.
    await pool.query(`SELECT pg_advisory_xact_lock(hashtext('bookings')); ${BOOKINGS}`);
  } catch (error) {
    const { message, code } = /** @type {NodeJS.ErrnoException} */ (error);
    throw new Error(`The database of DATABASE_URL cannot be used: ${message || code}. Unset it to use PGlite.`);
  }
  return pool;
}

/**
 * Most of PGlite's start goes into making an empty database, so a copy of one is kept for the next start.
 * @returns {Promise<import('@electric-sql/pglite').PGlite>}
 */
export async function openPGlite() {
  const { PGlite } = await import('@electric-sql/pglite');
  const { size } = await stat(new URL('pglite.wasm', import.meta.resolve('@electric-sql/pglite')));
  const copy = new URL(`../.cache/empty-${size}.tar`, import.meta.url);
  try {
    return await PGlite.create({ loadDataDir: new Blob([await readFile(copy)]) });
  } catch {
    const db = await PGlite.create();
    const draft = new URL(`${copy}.${process.pid}`);
    const content = Buffer.from(await (await db.dumpDataDir('none')).arrayBuffer());
    await mkdir(new URL('.', copy), { recursive: true })
      .then(() => writeFile(draft, content))
      .then(() => rename(draft, copy))
      .catch((error) => console.error(`The next start will be slow too: ${error.message}`));
    return db;
  }
}
