// What the library adds to the bare transaction, on PostgreSQL that waits for the disk as in production.
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { createIdempotency } from 'webmcp-proof/idempotency';
import { postgresMissing, startPostgres } from '../../test/support/postgres.mjs';

const BOOKINGS = 500;
const NAME = `${BOOKINGS} writes through the idempotency library`;

export default async function bench({ compare, notMeasured }) {
  if (postgresMissing) {
    if (process.env.CI) throw new Error(postgresMissing);
    return notMeasured('features', NAME, postgresMissing);
  }
  const cluster = await startPostgres({ durable: true });
  const pool = new pg.Pool({ connectionString: cluster.url }).on('error', () => {});
  try {
    await pool.query('CREATE TABLE bookings (id serial PRIMARY KEY, seat text NOT NULL)');
    const idempotency = await createIdempotency({ db: pool });
    const book = async (tx) => (await tx.query('INSERT INTO bookings (seat) VALUES ($1) RETURNING id', ['A1'])).rows[0];
    const repeatedly = (work) => async () => {
      for (let done = 0; done < BOOKINGS; done++) await work();
    };
    const bare = repeatedly(async () => {
      const client = await pool.connect();
      await client.query('BEGIN');
      await book(client);
      await client.query('COMMIT');
      client.release();
    });
    const guarded = repeatedly(async () => {
      const request = { account: 'a', key: randomUUID(), operation: 'book', input: { seat: 'A1' } };
      if (!(await idempotency.run(request, book)).createdNow) throw new Error('A fresh key did not book.');
    });
    const row = {
      name: NAME,
      ours: guarded,
      peer: { name: 'a bare transaction of one INSERT each', run: bare },
    };
    await compare({ table: 'features', rounds: 5, rows: [row] });
  } finally {
    await pool.end();
    await cluster.stop();
  }
}
