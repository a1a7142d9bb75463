import { expect, test } from 'vitest';
import { transactionControlIn } from '../../../src/idempotency/transaction-guard.ts';

test.each([
  'COMMIT',
  '  commit and chain;',
  'BEGIN ISOLATION LEVEL SERIALIZABLE',
  'start transaction',
  'END',
  'abort',
  'ROLLBACK',
  "PREPARE TRANSACTION 'x'",
  "INSERT INTO t VALUES (';'); COMMIT",
  "SELECT '\\'; COMMIT",
  '-- why\nCOMMIT',
  "/* a /* b */ it's */ COMMIT",
  'SELECT a$b$ FROM t WHERE x = $1; COMMIT; SELECT c$b$',
  'RELEASE SAVEPOINT webmcp_proof_operation',
  'CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END; COMMIT',
])('%j controls the transaction', (sql) => {
  expect(transactionControlIn(sql)).toBeDefined();
});

test.each([
  "INSERT INTO notes VALUES ('a; COMMIT')",
  "SELECT 'it''s; COMMIT', E'\\'; COMMIT'",
  'SELECT "a; commit" FROM commits',
  'SELECT 1 -- ; COMMIT',
  'SELECT /* /* */ ; COMMIT */ 1',
  'SELECT CASE WHEN true THEN 1\nEND',
  'DO $x$ BEGIN PERFORM $$; END$$; END $x$',
  'DO $$ BEGIN PERFORM 1; END $$',
  'SAVEPOINT mine; ROLLBACK TO mine; ROLLBACK WORK TO SAVEPOINT mine; RELEASE mine',
  'PREPARE transactions AS SELECT 1',
  'CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END',
])('%j does not', (sql) => {
  expect(transactionControlIn(sql)).toBeUndefined();
});
