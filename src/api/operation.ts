// What every operation takes and returns, whether the CLI, the library or a server calls it.
import type { ExecuteOptions } from '../runtime/execute.ts';
import type { Overrides } from '../runtime/settings.ts';
import type { Redactor } from '../semantics/redact.ts';
import type { ProofError } from '../util/errors.ts';
import type { Style } from '../util/style.ts';

/** An operation prints nothing itself. */
export interface CommonOptions extends Overrides, ExecuteOptions {
  signal?: AbortSignal;
  /** Learns the secrets of the config, so that the caller can hide them in its own output. */
  redactor?: Redactor;
  failOnSkip?: boolean;
  /** Asks for the outcome's `text`, in these colours. */
  style?: Style;
  /** Receives status lines, which may hold text from a page. */
  log?(line: string): void;
  /** Receives output to pass on unchanged: that of gates, and CI annotations when there is no `text`. */
  echo?(text: string): void;
}

/** What stops an operation before it has anything to report is thrown as a ProofError instead. */
export interface Outcome<Data = unknown> {
  /** The `data` of `--json`, free of secrets. */
  data: Data;
  /** Why it does not pass. */
  problem?: ProofError;
  /** The result for a person, safe for a terminal. */
  text?: string;
  /** `text` already explains the problem. */
  explained?: boolean;
}
