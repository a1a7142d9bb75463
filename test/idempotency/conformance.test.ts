// What the server's half promises, on both databases.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openPGlite } from '../../examples/trainings/server/database.mjs';
import { createIdempotency, Rejection } from '../../src/idempotency/index.ts';
import { gate, tablesIn, usePostgres } from './support.ts';

const REQUEST = { account: 'a', key: 'k', operation: 'book', input: { seat: 1, row: 'A' } };

describe('PostgreSQL', () => {
  const postgres = usePostgres();
  conformance(() => postgres.pool);
});

describe('PGlite', () => {
  let db: Awaited<ReturnType<typeof openPGlite>>;
  beforeAll(async () => {
    db = await openPGlite();
  });
  afterAll(() => db.close());
  conformance(() => db);
});

function conformance(database) {
  async function setUp(options = {}) {
    const db = database();
    const tables = await tablesIn(db);
    const once = await createIdempotency({ db, table: tables.table, ...options });
    const run = (changes = {}, work = tables.book) => once.run({ ...REQUEST, ...changes }, work);
    return { db, once, run, ...tables };
  }

  test('a repeat gets the first answer and writes nothing, whatever the order of its fields', async () => {
    const { run, once, count } = await setUp();
    const same = { requestId: 'k', status: 'completed', seatId: 1, next: 'done' };
    expect(await run()).toEqual({ ...same, createdNow: true, advice: 'It is done.' });
    expect(await run({ input: { row: 'A', seat: 1 } })).toMatchObject({ ...same, createdNow: false });
    expect(await once.status(REQUEST)).toMatchObject({ ...same, createdNow: false });
    expect(await count()).toBe(1);
    expect(await run({ key: 'K' })).toMatchObject({ seatId: 2, createdNow: true });
  });

  test.each([{ input: { seat: '1', row: 'A' } }, { input: undefined }, { operation: 'cancel' }])(
    'the same key with %j is refused, and the old result is not shown',
    async (changes) => {
      const { run, count } = await setUp();
      await run();
      const answer = await run(changes);
      expect(answer).toMatchObject({ status: 'rejected', reason: 'key_reused', next: 'choose_again' });
      expect(answer).not.toHaveProperty('seatId');
      expect(await count()).toBe(1);
      expect(await run()).toMatchObject({ status: 'completed', seatId: 1 });
    },
  );

  test('another account cannot tell a used key from an unused one', async () => {
    const { run, once } = await setUp();
    const before = await once.status({ account: 'b', key: 'k' });
    expect(before).toMatchObject({ status: 'unknown', reason: 'not_found', next: 'retry' });
    await run();
    expect(await once.status({ account: 'b', key: 'k' })).toEqual(before);
    expect(await run({ account: 'b' })).toMatchObject({ seatId: 2, createdNow: true });
  });

  test('a key in flight says so at once', async () => {
    const { run, once, book, count } = await setUp();
    const { reached, open, pass } = gate();
    const first = run({}, (tx) => pass().then(() => book(tx)));
    await reached;
    expect(await run()).toMatchObject({ status: 'processing', next: 'wait', createdNow: false });
    expect(await once.status(REQUEST)).toMatchObject({ status: 'processing' });
    open();
    expect(await first).toMatchObject({ status: 'completed', createdNow: true });
    expect(await count()).toBe(1);
  });

  test('of many at once one writes, and once it is done none is told to wait', async () => {
    const { run, count } = await setUp();
    const burst = () => Promise.all(Array.from({ length: 40 }, () => run()));
    expect((await burst()).filter(({ createdNow }) => createdNow)).toHaveLength(1);
    expect(new Set((await burst()).map(({ seatId }) => seatId))).toEqual(new Set([1]));
    expect(await count()).toBe(1);
  });

  test('an error leaves neither half, and the key can be tried again', async () => {
    const { run, once, book, count, table } = await setUp();
    await expect(run({}, (tx) => book(tx).then(() => Promise.reject(new Error('boom'))))).rejects.toThrow('boom');
    expect([await count(), await count(table)]).toEqual([0, 0]);
    expect(await once.status(REQUEST)).toMatchObject({ status: 'unknown', next: 'retry' });
    expect(await run()).toMatchObject({ status: 'completed', createdNow: true });
  });

  test('transaction control never reaches the database, also where the operation catches the refusal', async () => {
    const { run, book, count } = await setUp();
    const ways = [
      (tx) => tx.query('COMMIT'),
      (tx) => tx.query({ text: 'SELECT 1; END' }),
      (tx) => (tx.exec ? tx.exec('commit') : tx.release()),
      (tx) => (tx.sql ? tx.sql`COMMIT` : tx.query('BEGIN')),
    ];
    for (const way of ways) {
      const committing = (tx) => book(tx).then(() => way(tx));
      await expect(run({}, committing)).rejects.toThrow('An operation cannot run');
      await expect(run({}, (tx) => committing(tx).catch(() => ({})))).rejects.toThrow('An operation cannot run');
    }
    expect(await count()).toBe(0);
    await run({}, async (tx) => {
      await tx.query('SAVEPOINT mine');
      await book(tx);
      await tx.query('ROLLBACK TO mine');
      return book(tx);
    });
    expect(await count()).toBe(1);
  });

  test('operations run at the isolation level that is set', async () => {
    const { run } = await setUp({ isolation: 'serializable' });
    const level = async (tx) => (await tx.query('SHOW transaction_isolation')).rows[0];
    expect(await run({}, level)).toMatchObject({ transaction_isolation: 'serializable', createdNow: true });
    expect(await run({}, level)).toMatchObject({ transaction_isolation: 'serializable', createdNow: false });
    await expect(setUp({ isolation: 'strict' })).rejects.toThrow('"isolation" must be one of');
    await expect(setUp({ retries: -1 })).rejects.toThrow('"retries" must be');
  });

  test('an SQL error that the operation swallows, or one that comes at commit, is no success', async () => {
    const { run, book, count, table, seats } = await setUp();
    const swallowing = (tx) => book(tx).then((seat) => tx.query('SELECT 1/0').catch(() => seat));
    await expect(run({}, swallowing)).rejects.toThrow('current transaction is aborted');
    const clashing = async (tx) => void (await tx.query(`INSERT INTO ${seats} (code) VALUES ('x'), ('x')`));
    await expect(run({}, clashing)).rejects.toThrow('duplicate key');
    expect([await count(), await count(table)]).toEqual([0, 0]);
  });

  test('a rejection undoes its writes, even after an SQL error, and is the answer from then on', async () => {
    const { run, once, book, count } = await setUp();
    const first = await run({}, async (tx) => {
      await book(tx);
      await tx.query('SELECT 1/0').catch(() => Promise.reject(new Rejection('sold_out', { left: 0 })));
    });
    expect(first).toMatchObject({ status: 'rejected', reason: 'sold_out', left: 0, createdNow: false });
    expect(await run()).toEqual(first);
    expect(await once.status(REQUEST)).toEqual(first);
    expect(await count()).toBe(0);
  });

  test('any text stays text in account, key and result', async () => {
    const { run } = await setUp();
    const odd = { account: `'); DROP TABLE x; -- é😀`, key: `'"\\ $1 %` };
    const result = { z: 'nul\0 \ud800', a: [1.5, null], at: new Date(0) };
    const first = await run(odd, () => result);
    expect(first).toMatchObject({ requestId: odd.key, ...result, at: '1970-01-01T00:00:00.000Z' });
    expect(await run(odd)).toEqual({ ...first, createdNow: false, advice: expect.any(String) });
  });

  test.each([
    [{ status: 'confirmed' }, 'The field "status" is reserved for the answer'],
    [[1], 'must return an object'],
    ['B1', 'must return an object'],
    [{ seats: new Set([1]) }, 'A Set cannot be serialized as JSON'],
  ])('the result %j is refused before anything commits', async (result, message) => {
    const { run, book, count } = await setUp();
    await expect(run({}, (tx) => book(tx).then(() => result))).rejects.toThrow(message);
    expect(await count()).toBe(0);
  });

  test('a bad key is an answer; a missing account or opaque input is a mistake in the code', async () => {
    const { run, once, count } = await setUp();
    for (const key of ['', ' ', 'é', 'a\0', 'x'.repeat(256), undefined, 7]) {
      expect(await run({ key })).toMatchObject({ status: 'rejected', reason: 'invalid_key' });
      expect(await once.status({ account: 'a', key })).toMatchObject({ reason: 'invalid_key' });
    }
    for (const account of ['', undefined, 7, '\ud800']) await expect(run({ account })).rejects.toThrow('"account"');
    await expect(run({ operation: undefined })).rejects.toThrow('"operation"');
    await expect(run({ input: new FormData() })).rejects.toThrow('A FormData cannot be serialized as JSON');
    expect(await count()).toBe(0);
  });

  test('prune forgets only what is past the retention, and until then an old key still holds', async () => {
    const { db, run, once, table } = await setUp({ retentionMs: 3_600_000 });
    for (const [key, age] of Object.entries({ old: '61 minutes', young: '30 minutes' })) {
      await run({ key });
      await db.query(`UPDATE ${table} SET created_at = now() - $1::interval WHERE request_id = $2`, [age, key]);
    }
    expect(await run({ key: 'old' })).toMatchObject({ createdNow: false });
    expect(await once.prune()).toBe(1);
    expect(await once.status({ account: 'a', key: 'old' })).toMatchObject({ status: 'unknown' });
    expect(await once.status({ account: 'a', key: 'young' })).toMatchObject({ status: 'completed' });
  });

  test('the log holds correlation ID, step and outcome, and a broken logger changes nothing', async () => {
    const entries = [];
    const log = (entry) => {
      entries.push(entry);
      throw new Error('disk full');
    };
    const { run } = await setUp({ log });
    expect(await run()).toMatchObject({ status: 'completed' });
    await run();
    const { correlationId } = entries[0];
    expect(correlationId).toMatch(/^[0-9a-f]{16}$/);
    const first = 'begin:locked lookup:absent work:completed record:completed commit:completed answer:completed';
    const steps = `${first} begin:locked lookup:found answer:completed`.split(' ').map((pair) => pair.split(':'));
    expect(entries).toEqual(steps.map(([step, outcome]) => ({ correlationId, step, outcome })));
    await run({ correlationId: 'trace-1' });
    expect(entries.at(-1).correlationId).toBe('trace-1');
  });

  test('servers that start together share one table, which has a version', async () => {
    const db = database();
    await db.query('CREATE SCHEMA shop');
    const start = () => createIdempotency({ db, table: 'shop.order' });
    await Promise.all([start(), start(), start(), start()]);
    const { rows } = await db.query(`SELECT obj_description('shop.order'::regclass) AS label`);
    expect(rows).toEqual([{ label: 'webmcp-proof idempotency, formatVersion 1' }]);
    await db.query(`COMMENT ON TABLE shop.order IS 'webmcp-proof idempotency, formatVersion 2'`);
    await expect(start()).rejects.toThrow('has formatVersion 2, and this release reads 1. Upgrade webmcp-proof.');
  });

  test('a table of formatVersion 1 is read, also from a backup without comments', async () => {
    const db = database();
    await db.query(`CREATE TABLE restored (account text, request_id text, fingerprint text, status text, result text,
      created_at timestamptz DEFAULT now(), PRIMARY KEY (account, request_id))`);
    await db.query(
      `INSERT INTO restored VALUES ('a', 'k', '013ade7f356df3b1ac6b5d60fb90d0b58d4d550d5d310a7e3910d21a85914071', 'completed', '{"seatId":7}')`,
    );
    const once = await createIdempotency({ db, table: 'restored' });
    expect(await once.run(REQUEST, () => ({}))).toMatchObject({ seatId: 7, createdNow: false });
  });

  test('wrong settings name themselves', async () => {
    const { db, seats } = await setUp();
    await expect(createIdempotency({ db, table: seats })).rejects.toThrow('is not an idempotency table');
    await expect(createIdempotency({ db, table: 'a"; DROP' })).rejects.toThrow('"table" must be a lower-case name');
    await expect(createIdempotency({ db, retentionMs: 0 })).rejects.toThrow('"retentionMs" must be');
    await expect(createIdempotency({ db, documentationUrl: 'a\nb' })).rejects.toThrow('"documentationUrl" must be');
    await expect(createIdempotency({ db: 'postgres://' })).rejects.toThrow('"db" must be a pg.Pool or a PGlite');
  });
}
