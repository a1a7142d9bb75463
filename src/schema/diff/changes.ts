import { type ChangeKind, LEVELS, type Level } from '../../model/changes.ts';

/** A change inside a schema. `predicate` follows the name of what changed: "is now required". */
export interface SchemaChange {
  kind: ChangeKind;
  /** From the schema's root; `[]` stands for every element of a list, and `*` for every undeclared field. */
  path: string[];
  predicate: string;
}

const RANKS: Record<Level, number> = { safe: 0, review: 1, breaking: 2 };

/** 0 for safe, 1 for review, 2 for breaking. */
export function rankOf({ kind }: { kind: ChangeKind }): number {
  return RANKS[LEVELS[kind]];
}

export function schemaChange(kind: ChangeKind, predicate: string): SchemaChange {
  return { kind, path: [], predicate };
}
