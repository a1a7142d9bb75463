import type { JsonObject } from '../util/json.ts';
import type { SourcePosition } from './records.ts';

/** What a rule of `check` found. It is part of the package's types. */
export interface Finding {
  rule: string;
  severity: 'error' | 'warning' | 'info';
  /** Null if it is about the page as a whole. */
  tool: string | null;
  /** The page, as the user named it. */
  url: string;
  message: string;
  /** What was seen, one fact a line. */
  evidence: string[];
  fix: string;
  reproduce: string;
  /** The input of the call that showed it. */
  input?: JsonObject;
  /** In the original source where there is a source map. `file` is set where that was found on disk. */
  source?: SourcePosition & { file?: string };
  /** The baseline lists it, so it does not fail the check. */
  known?: true;
}
