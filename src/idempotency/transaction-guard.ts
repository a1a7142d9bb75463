// Keeps an operation from ending the transaction, which would commit its writes without its key.
import { SAVEPOINT, type Transaction } from './database.ts';

const TOKEN = new RegExp(
  [
    String.raw`--[^\n\r]*|/\*`,
    String.raw`e'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"`,
    String.raw`(\$(?:[a-z_\x80-\uffff][\w\x80-\uffff]*)?\$).*?\1`,
    String.raw`[a-z_\x80-\uffff][\w$\x80-\uffff]*|;`,
  ].join('|'),
  'gis',
);
const CONTROL = new RegExp(
  `^(begin|start|commit|end|abort|prepare transaction|rollback(?! (work |transaction )?to )|(savepoint|release|rollback) .*${SAVEPOINT})( |$)`,
);
/** Methods of a `pg` client or a PGlite transaction. */
const RUNS_SQL = ['query', 'exec', 'sql'];
const ENDS_TRANSACTION = ['rollback', 'release', 'end'];

/** Block comments nest. */
function endOfComment(sql: string, from: number): number {
  let depth = 1;
  for (const { 0: mark, index } of sql.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (!depth) return from + index + mark.length;
  }
  return sql.length;
}

/** Each statement as its words in lower case, without comments and with `?` for a literal. */
function statementsOf(sql: string): string[] {
  const words: string[] = [];
  const tokens = new RegExp(TOKEN);
  for (let token = tokens.exec(sql)?.[0]; token; token = tokens.exec(sql)?.[0]) {
    if (token === '/*') tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
    else if (!token.startsWith('--')) words.push(/^(e?'|"|\$)/i.test(token) ? '?' : token.toLowerCase());
  }
  // The body of a function in standard SQL has semicolons and an END of its own.
  return words
    .join(' ')
    .replace(/(?<=\bcreate [^;]*)\bbegin atomic (?:.*?; )??end\b/g, '?')
    .split(';')
    .map((statement) => statement.trim());
}

/** The first statement that would begin or end a transaction. An operation's own savepoints are allowed. */
export function transactionControlIn(sql: string): string | undefined {
  return statementsOf(sql).find((statement) => CONTROL.test(statement));
}

/** SQL comes as a string, as a query object of `pg`, or as the parts of a template. */
function sqlOf(first: unknown): string {
  if (Array.isArray(first)) return first.join(' ? ');
  const text = typeof first === 'string' ? first : (first as { text?: unknown } | undefined)?.text;
  return typeof text === 'string' ? text : '';
}

/** Runs `work` on a `tx` that refuses transaction control. It then throws, even if `work` caught the refusal. */
export async function withGuard<T>(tx: Transaction, work: (guarded: Transaction) => T | Promise<T>): Promise<T> {
  let refusal: TypeError | undefined;
  // A wrapper that `work` has put around `tx.query` stays on the connection, and must not refuse our own COMMIT.
  let running = true;
  const refuse = (what: string): never => {
    refusal ??= new TypeError(
      `An operation cannot run ${what}: "tx" is already a transaction, which commits together with the key. ` +
        'Return to commit, throw to roll back, or use a SAVEPOINT. Nothing was stored.',
    );
    throw refusal;
  };
  const guarded = new Proxy(tx, {
    get(target, name): unknown {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function' || typeof name !== 'string') return member;
      if (ENDS_TRANSACTION.includes(name)) return () => refuse(`tx.${name}()`);
      if (!RUNS_SQL.includes(name)) return member;
      return (...args: unknown[]): unknown => {
        const control = running && transactionControlIn(sqlOf(args[0]));
        return control ? refuse(control.toUpperCase()) : member.apply(target, args);
      };
    },
  });
  const [outcome] = await Promise.allSettled([(async () => work(guarded))()]);
  running = false;
  if (refusal) throw refusal;
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
