// webmcp-proof/idempotency in Express. Start it with:
//   DATABASE_URL=postgres://localhost/shop node examples/express-idempotency/server.mjs
import express from 'express';
import pg from 'pg';
import { createIdempotency, Rejection } from 'webmcp-proof/idempotency';

if (!process.env.DATABASE_URL) {
  console.error('Set DATABASE_URL to a PostgreSQL database, like postgres://localhost/shop.');
  process.exit(1);
}
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on('error', console.error);
await pool.query(
  'CREATE TABLE IF NOT EXISTS orders (id serial PRIMARY KEY, account text NOT NULL, item text NOT NULL)',
);
const idempotency = await createIdempotency({ db: pool });

const app = express();
app.use(express.json());

// A stand-in for your log-in. It runs before every request, so a repeat is authorised like the first.
app.use((request, response, next) => {
  response.locals.account = request.get('x-demo-account');
  if (response.locals.account) next();
  else response.status(401).json({ reason: 'unauthorized' });
});

app.post('/orders', async (request, response) => {
  const { account } = response.locals;
  const item = request.body?.item;
  const { status, headers, body } = await idempotency.reply(
    {
      account,
      header: request.get('idempotency-key'),
      accountHeader: request.get('idempotency-account'),
      operation: 'order',
      input: request.body,
    },
    async (tx) => {
      if (item !== 'book' && item !== 'poster') throw new Rejection('unknown_item');
      const { rows } = await tx.query('INSERT INTO orders (account, item) VALUES ($1, $2) RETURNING id', [
        account,
        item,
      ]);
      return { orderId: rows[0]?.id };
    },
  );
  response.status(status).set(headers).json(body);
});

app.get('/orders/status', async (request, response) => {
  const key = String(request.query.requestId ?? '');
  response.set('cache-control', 'no-store').json(await idempotency.status({ account: response.locals.account, key }));
});

const server = app.listen(Number(process.env.PORT || 4200), '127.0.0.1', (error) => {
  if (error) throw error;
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.log(`Orders are at http://127.0.0.1:${port}/orders`);
});
