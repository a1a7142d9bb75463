// What only a real server shows: several processes, crashes and dropped connections.
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { createIdempotency, Rejection } from '../../src/idempotency/index.ts';
import { gate, post, serve, tablesIn, usePostgres } from './support.ts';

const postgres = usePostgres();
const REQUEST = { account: 'a', key: 'k', operation: 'book', input: null };
const eventually = (look) => expect.poll(look, { timeout: 60_000 });

/** A pool and an instance of their own, as another process would have. */
function another(table, poolOptions = {}) {
  const db = new pg.Pool({ connectionString: postgres.url, ...poolOptions }).on('error', () => {});
  onTestFinished(() => db.end());
  return createIdempotency({ db, table });
}

test('200 simultaneous requests with one key, to two server processes, make one booking', async () => {
  const start = () => serve('examples/trainings/server.mjs', { DATABASE_URL: postgres.url });
  const servers = await Promise.all([start(), start()]);
  const burst = (key) =>
    Promise.all(
      Array.from({ length: 200 }, (_, n) =>
        post(new URL('/api/bookings', servers[n % 2].url), key, { trainingId: 'T1' }),
      ),
    );
  const stored = async () => (await postgres.pool.query('SELECT id FROM bookings')).rows;

  const answers = await burst('one');
  expect(await stored()).toEqual([{ id: 1001 }]);
  expect(answers.filter(({ createdNow }) => createdNow)).toHaveLength(1);
  const kinds = answers.map(({ code, status, bookingId }) => `${code} ${status} ${bookingId ?? ''}`.trim());
  expect(kinds.filter((kind) => kind !== '200 completed B1001' && kind !== '409 processing')).toEqual([]);

  // The same burst without the protection shows that nothing else was keeping the count down.
  for (const { url } of servers) await post(new URL('/api/demo', url), undefined, { protection: false });
  await burst('two');
  expect(await stored()).toHaveLength(201);
});

test.each([
  ['begin', 0],
  ['lookup', 0],
  ['write', 0],
  ['work', 0],
  ['record', 0],
  ['commit', 1],
  ['answer', 1],
])('a server killed after the step %s leaves %i of each half, and a retry exactly one', async (step, left) => {
  const { table, seats, count } = await tablesIn(postgres.pool);
  const env = { DATABASE_URL: postgres.url, TABLE: table, SEATS: seats };
  const start = (more = {}) => serve('test/idempotency/dying-server.mjs', { ...env, ...more });
  const [dying, healthy] = await Promise.all([start({ KILL_AT: step }), start()]);

  await expect(post(dying.url, 'k', {})).rejects.toThrow('fetch failed');
  await dying.ended;
  expect([await count(), await count(table)]).toEqual([left, left]);

  // The key is in flight until PostgreSQL has noticed that its connection is gone.
  await eventually(() => post(healthy.url, 'k', {})).toMatchObject({ status: 'completed', createdNow: !left });
  const { rows } = await postgres.pool.query(`SELECT id FROM ${seats}`);
  expect(rows).toEqual([{ id: (await post(healthy.url, 'k', {})).seatId }]);
});

test('another process sees a key in flight, for that account only', async () => {
  const { table, book } = await tablesIn(postgres.pool);
  const [here, there] = [await another(table), await another(table)];
  // Several keys, so that locks above and below zero are both met.
  for (const key of ['1', '2', '3', '4', '5', '6']) {
    const { reached, open, pass } = gate();
    const first = here.run({ ...REQUEST, key }, pass);
    await reached;
    expect(await there.run({ ...REQUEST, key }, book)).toMatchObject({ status: 'processing' });
    expect(await there.status({ account: 'a', key })).toMatchObject({ status: 'processing' });
    expect(await there.status({ account: 'b', key })).toMatchObject({ status: 'unknown' });
    open();
    await first;
    expect(await there.status({ account: 'a', key })).toMatchObject({ status: 'completed' });
  }
});

test('the primary key holds where the lock does not', async () => {
  const { table, book, count } = await tablesIn(postgres.pool);
  // Two spellings of one table take different locks.
  const [slow, quick] = [await another(table), await another(`public.${table}`)];
  const { reached, open, pass } = gate();
  const late = slow.run(REQUEST, (tx) => pass().then(() => book(tx)));
  await reached;
  expect(await quick.run(REQUEST, book)).toMatchObject({ seatId: 1, createdNow: true });
  open();
  expect(await late).toMatchObject({ status: 'completed', seatId: 1, createdNow: false });
  expect(await count()).toBe(1);
});

test.each(['repeatable\\ read', 'serializable'])('a burst writes once at the isolation level %s', async (level) => {
  const { table, book, count } = await tablesIn(postgres.pool);
  const start = () => another(table, { options: `-c default_transaction_isolation=${level}` });
  const servers = [await start(), await start()];
  await Promise.all(Array.from({ length: 60 }, (_, n) => servers[n % 2].run(REQUEST, book)));
  expect(await count()).toBe(1);
});

/** Runs 24 keys, whose operations are all open before any goes on. */
async function overlapping(options, first, then) {
  const db = new pg.Pool({ connectionString: postgres.url, max: 24 });
  onTestFinished(() => db.end());
  const once = await createIdempotency({ db, isolation: 'serializable', ...options });
  const { open, pass } = gate();
  let arrived = 0;
  const work = async (tx) => {
    const read = await first(tx);
    if (++arrived === 24) open();
    await pass();
    return then(tx, read);
  };
  const results = await Promise.allSettled(
    Array.from({ length: 24 }, (_, n) => once.run({ ...REQUEST, key: `k${n}` }, work)),
  );
  return results.map((result) => result.value?.status ?? result.reason.code);
}

test('unrelated keys do not conflict under SERIALIZABLE, even without retries', async () => {
  const { table, book, count } = await tablesIn(postgres.pool);
  expect(await overlapping({ table, retries: 0 }, () => {}, book)).toEqual(Array(24).fill('completed'));
  expect(await count()).toBe(24);
});

test('operations that do conflict run again, and keep their invariant', async () => {
  const race = async (options) => {
    const { table, book, seats, count } = await tablesIn(postgres.pool);
    const taken = async (tx) => (await tx.query(`SELECT id FROM ${seats}`)).rows.length;
    const bookIfFree = (tx, seatsTaken) => (seatsTaken < 3 ? book(tx) : Promise.reject(new Rejection('sold_out')));
    return { statuses: await overlapping({ table, ...options }, taken, bookIfFree), booked: await count() };
  };
  expect((await race({ retries: 0 })).statuses).toContain('40001');
  const { statuses, booked } = await race({});
  expect([statuses.sort(), booked]).toEqual([[...Array(3).fill('completed'), ...Array(21).fill('rejected')], 3]);
});

test('a connection that drops during the work is an error, and the pool recovers', async () => {
  const { table, book, count } = await tablesIn(postgres.pool);
  const once = await another(table, { max: 1 });
  const cutOff = async (tx) => {
    await book(tx);
    const closed = new Promise((resolve) => tx.once('end', resolve));
    await postgres.pool.query('SELECT pg_terminate_backend($1)', [tx.processID]);
    await closed;
  };
  await expect(once.run(REQUEST, cutOff)).rejects.toThrow(/connection/i);
  await eventually(() => once.run(REQUEST, book)).toMatchObject({ status: 'completed', createdNow: true });
  expect(await count()).toBe(1);
});

test('a COMMIT that gets no reply is unknown, not failed', async () => {
  const { table, book, count } = await tablesIn(postgres.pool);
  const once = await another(table);
  const reply = await once.reply({ ...REQUEST, header: 'k' }, (tx) => {
    const query = tx.query.bind(tx);
    tx.query = async (text, values) => {
      const result = await query(text, values);
      if (text !== 'COMMIT') return result;
      tx.connection.stream.destroy();
      throw new Error('Connection terminated unexpectedly');
    };
    return book(tx);
  });
  expect(reply).toMatchObject({ status: 503, body: { status: 'unknown', next: 'ask_status' } });
  expect(await once.status(REQUEST)).toMatchObject({ status: 'completed', seatId: 1 });
  expect(await count()).toBe(1);
});

test('a single client is refused', async () => {
  await expect(createIdempotency({ db: new pg.Client(postgres.url) })).rejects.toThrow('With a single pg.Client');
});

test('the Express example speaks the draft', async () => {
  const { url } = await serve('examples/express-idempotency/server.mjs', { DATABASE_URL: postgres.url });
  const headers = { 'x-demo-account': 'a' };
  const order = (key, item = 'book') => post(url, key, { item }, headers);

  expect(await order(undefined)).toMatchObject({ code: 400, reason: 'missing_key' });
  expect(await order('"k"')).toMatchObject({ code: 200, orderId: 1, createdNow: true });
  expect(await order('k')).toMatchObject({ code: 200, orderId: 1, createdNow: false });
  expect(await order('k', 'poster')).toMatchObject({ code: 422, reason: 'key_reused' });
  expect(await order('other', 'pony')).toMatchObject({ code: 422, reason: 'unknown_item' });
  expect(await post(url, 'k', { item: 'book' })).toEqual({ code: 401, reason: 'unauthorized' });

  const blocker = await postgres.pool.connect();
  await blocker.query('BEGIN; LOCK TABLE orders');
  const slow = order('slow');
  const status = async () => (await fetch(`${url}/status?requestId=slow`, { headers })).json();
  await eventually(status).toMatchObject({ status: 'processing' });
  expect(await order('slow')).toMatchObject({ code: 409, status: 'processing' });
  await blocker.query('COMMIT');
  blocker.release();
  expect(await slow).toMatchObject({ code: 200, orderId: 2 });
});
