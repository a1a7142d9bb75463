import { afterAll, beforeAll } from 'vitest';
import { openPGlite } from '../../examples/trainings/server/database.mjs';
import { createIdempotency, Rejection } from '../../src/idempotency/index.ts';
import { tablesIn } from './support.ts';

/** Gives each test the two Fetch-style handlers over tables of its own. `state` changes how they behave. */
export function useShops() {
  let db: Awaited<ReturnType<typeof openPGlite>>;
  beforeAll(async () => {
    db = await openPGlite();
  });
  afterAll(() => db.close());

  return async () => {
    const { table, book, count } = await tablesIn(db);
    const once = await createIdempotency({ db, table, documentationUrl: '/docs/keys' });
    const state = { account: 'a' as string | Response | null, beforeWrite: async () => {} };
    const authorize = () => state.account;
    const run = async (tx, { input }) => {
      await state.beforeWrite();
      if (input?.item === 'pony') throw new Rejection('sold_out');
      return { ...(await book(tx)), input };
    };
    const create = once.handler({ operation: 'book', authorize, run, maxBodyBytes: 1_000 });
    return { state, count, create, status: once.statusHandler({ authorize }) };
  };
}
