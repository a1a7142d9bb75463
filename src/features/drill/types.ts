import type { OutgoingRequest, Page } from '../../browser/types.ts';
import type { DrillResult } from '../../model/drill-result.ts';
import type { Path } from '../../model/path.ts';
import type { StepOptions } from '../../runtime/steps/runner.ts';
import type { WritePolicy } from '../../runtime/write-policy.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import type { Drill } from './format.ts';
import type { Reply } from './request-recorder.ts';

export interface DrillOptions extends Omit<StepOptions, 'baseUrl'> {
  /** The page, as an absolute URL. */
  url: string;
  /**
   * A blank page in a fresh context, with `settle: 'all'`. It is the user's, or that of the storage state named by
   * `otherAccount`. The drill closes it.
   */
  newPage(otherAccount?: string): Promise<Page>;
  writes: WritePolicy;
  /** How the user allows writes to other hosts, for messages. */
  allowWritesHint: string;
  /** Receives each scenario as it ends. */
  onResult?(result: DrillResult): void;
  signal?: AbortSignal;
}

/** What the baseline showed. */
export interface Baseline {
  /** Whether a request is the write that makes the record. Absent if no request could be seen to make it. */
  isWrite?(request: OutgoingRequest): boolean;
  /** That write, and the server's response to it. A form post has `navigation`, and takes the page with it. */
  request?: OutgoingRequest;
  reply?: Reply;
  /** How many like it went first and committed nothing, such as one with an expired token. */
  writesBefore: number;
  /** The key that it carried, the caller's or the page's own. */
  key?: string;
  /** Where the server's JSON response names the record. */
  identityPaths: Path[];
  /** What success looks like. */
  answer: Json;
  /** How long an undisturbed attempt took. */
  attemptMs: number;
  /** How long the count lagged behind the answer. */
  lagMs: number;
}

/** One drill as it runs. */
export interface DrillContext extends Drill {
  options: DrillOptions;
  /** The deadline of one wait. */
  timeoutMs: number;
  /** The caller passes the key. Otherwise the page keeps it, or there is none. */
  keyed: boolean;
  /** The tool only prepares, so the button writes and the page gives the answer. */
  confirms?: boolean;
  baseline?: Baseline;
}

/** What one attempt told its caller. */
export interface Answer {
  /** `definite`: the record exists. `failed`: it does not. `unknown`: anything else. */
  kind: 'definite' | 'failed' | 'unknown';
  value: Json;
  identity?: string;
  /** As a message quotes it. */
  quote: string;
}

export interface Verdict extends Pick<DrillResult, 'verdict' | 'reason' | 'cause'> {
  /** The verdict holds only if an undisturbed attempt still creates a record. Otherwise the scenario is skipped. */
  control?: { changed?: JsonObject; otherwise: string };
}
