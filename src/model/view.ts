import type { ProofError } from '../util/errors.ts';
import type { SourceLocation } from '../util/source.ts';
import type { Style } from '../util/style.ts';
import type { RunKind, RunOf } from './run.ts';

/** One test, drill scenario or eval case, in the terms that every reporter shares. */
export interface ReportCase {
  /** The file or tool that it belongs to. */
  group: string;
  name: string;
  status: 'passed' | 'failed' | 'error' | 'skipped';
  durationMs: number;
  /** One line: why it failed or was skipped. */
  message?: string;
  /** The whole story, as plain text. */
  details?: string;
  location?: SourceLocation;
}

/** How one kind of run reads. Reporters know runs only through this. */
export interface RunView<Kind extends RunKind> {
  /** The `data` of `--json`. */
  data(run: RunOf<Kind>): object;
  terminal(run: RunOf<Kind>, style: Style): string;
  /** Everything that was planned; what never ran is an `error`, never left out. */
  cases(run: RunOf<Kind>): ReportCase[];
  /** Why the results do not pass, or undefined. */
  problem(run: RunOf<Kind>): ProofError | undefined;
}
