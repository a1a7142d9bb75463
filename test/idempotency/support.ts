import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, onTestFinished } from 'vitest';
import { postgresMissing, startPostgres } from '../support/postgres.mjs';
import { ROOT } from '../support/project.ts';

/** One cluster and pool for the enclosing block. Without PostgreSQL its tests are skipped, but in CI they fail. */
export function usePostgres() {
  const postgres = { url: '', pool: undefined as pg.Pool };
  if (postgresMissing && !process.env.CI) {
    console.warn(`Skipped: ${postgresMissing}`);
    beforeEach(({ skip }) => skip(postgresMissing));
    return postgres;
  }
  let cluster: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    cluster = await startPostgres();
    postgres.url = cluster.url;
    postgres.pool = new pg.Pool({ connectionString: cluster.url }).on('error', () => {});
  });
  afterAll(async () => {
    await postgres.pool?.end();
    await cluster?.stop();
  });
  return postgres;
}

/** Runs a server script of this repository on a free port, until `stop`. It is ready when it prints its URL. */
export async function startScript(file: string, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [join(ROOT, file)], { env: { ...process.env, PORT: '0', ...env } });
  const ended = once(child, 'close');
  let output = '';
  child.stderr.on('data', (text) => {
    output += text;
  });
  const url = await Promise.race([
    once(child.stdout, 'data').then(([text]) => /http\S+/.exec(String(text))[0]),
    ended.then(([code]) => Promise.reject(new Error(`It exited with ${code}: ${output}`))),
  ]);
  const stop = async () => {
    child.kill();
    await ended;
  };
  return { url, ended, stop };
}

/** `startScript`, for one test. */
export async function serve(file: string, env: Record<string, string> = {}) {
  const server = await startScript(file, env);
  onTestFinished(server.stop);
  return server;
}

export async function post(url: string | URL, key: string | undefined, input: unknown, headers = {}) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(key !== undefined && { 'idempotency-key': key }), ...headers },
    body: JSON.stringify(input),
  });
  return { code: response.status, ...(await response.json()) };
}

/** A place where work stops until the test opens it. */
export function gate() {
  const ends = { arrive: () => {}, open: () => {} };
  const reached = new Promise<void>((resolve) => Object.assign(ends, { arrive: resolve }));
  const opened = new Promise<void>((resolve) => Object.assign(ends, { open: resolve }));
  const pass = () => {
    ends.arrive();
    return opened;
  };
  return { reached, open: ends.open, pass };
}

let shops = 0;

/** Tables of a test's own: one for outcomes, and one that `book` writes to. */
export async function tablesIn(db) {
  const [table, seats] = [`keys_${++shops}`, `seats_${shops}`];
  await db.query(`CREATE TABLE ${seats} (id serial, code text UNIQUE DEFERRABLE INITIALLY DEFERRED)`);
  return {
    table,
    seats,
    book: async (tx) => (await tx.query(`INSERT INTO ${seats} DEFAULT VALUES RETURNING id AS "seatId"`)).rows[0],
    count: async (name = seats) => (await db.query(`SELECT count(*)::int AS n FROM ${name}`)).rows[0].n,
  };
}
