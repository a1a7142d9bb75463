import type { Call, HttpResponse, Page, Settle } from '../../browser/types.ts';
import type { Path } from '../../model/path.ts';
import type { CallRecord, Effect } from '../../model/records.ts';
import type { Scope } from '../../model/references.ts';
import type { Redactor } from '../../semantics/redact.ts';
import type { Json } from '../../util/json.ts';
import type { WritePolicy } from '../write-policy.ts';

/** What a step saw. Expectations other than `tools` and `page` are judged from this alone. */
export interface Observation {
  call?: CallRecord;
  /** The status that the call must have where `expect` names none. Absent: any. */
  defaultStatus?: CallRecord['status'];
  /** Of a step other than a call. */
  effects?: Effect[];
  response?: Pick<HttpResponse, 'status'> & Partial<Pick<HttpResponse, 'body' | 'headers'>>;
  /** What a `read` step found. It may be a token, so no result stores it. */
  value?: Json;
  /** Who acted, for messages: a tool's name, or `click #save`. */
  subject: string;
}

/** One thing that did not hold. */
export interface FailedCheck {
  /** Where in the step it was asked for. */
  at: Path;
  message: string;
  /** `expectation_failed` by default. */
  code?: string;
  expected?: string;
  actual?: Json;
}

export interface JudgeContext {
  scope: Scope;
  redactor: Redactor;
}

export interface StartedCall {
  call: Call;
  /** Whether a step has judged how it went. */
  judged: boolean;
  timeoutMs?: number;
}

export interface StepContext extends JudgeContext {
  page: Page;
  /** What relative URLs start from. */
  baseUrl: string;
  /** Where a `request` step may write. */
  writes: WritePolicy;
  /** This step's deadline for an answer. */
  timeoutMs: number;
  /** Its deadline for a page load, which a short deadline for calls does not cut off. */
  loadMs: number;
  /** This step's deadline for an element or a retried expectation. */
  waitMs: number;
  /** How long a named tool is awaited. */
  toolWaitMs: number;
  /** How its call waits for late effects, if not as the page does. */
  settle?: Settle;
  expectsWrites?: boolean;
  /** The calls that have a name. */
  started: Map<string, StartedCall>;
  /** An observation as it is to be judged: without a default status where a blocked write excuses the call. */
  observation(seen: Observation): Observation;
  /** Runs an action on the page, and returns its effects if they were collected. */
  act(action: () => Promise<unknown>): Promise<Effect[] | undefined>;
  /** A check for the end of the steps, reported at this step's line. */
  atEnd(check: () => FailedCheck[] | Promise<FailedCheck[]>): void;
  /** Undoes what this step installed, whether or not the steps pass. */
  onDispose(dispose: () => void): void;
}
