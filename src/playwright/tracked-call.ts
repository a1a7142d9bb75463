import type { AttachedPage } from '../browser/attached/types.ts';
import type { Call } from '../browser/types.ts';
import { unexpectedResultError } from '../library/errors.ts';
import type { CallOptions, EndStatus } from '../library/types.ts';
import type { CallRecord } from '../model/records.ts';
import type { StepResult } from '../model/step-result.ts';
import { isRefusal } from '../semantics/outcome.ts';
import type { Redactor } from '../semantics/redact.ts';
import { checkError, type ProofError } from '../util/errors.ts';

/** Maps the record or started call that a test holds to its call. */
export const TRACKED_CALLS: WeakMap<object, TrackedCall> = new WeakMap();

/** One call of a test, and the state of the assertions on it. */
export class TrackedCall {
  readonly page: AttachedPage;
  readonly call: Call;
  readonly redactor: Redactor;
  /** The last status that the test expected and got. */
  accepted: EndStatus | undefined;
  /** The test has named the call's outcome, or pinned a value of its refusal. */
  expectsRefusal = false;
  /** An assertion on it failed. */
  failed = false;
  /** Passed assertions that a later write could still fail. Each returns its failure message, if any. */
  readonly rechecks: (() => string | undefined)[] = [];
  readonly #line: number;

  constructor(page: AttachedPage, call: Call, redactor: Redactor, line: number) {
    this.page = page;
    this.call = call;
    this.redactor = redactor;
    this.#line = line;
  }

  /** The record, with the writes that the call's code has started since it was closed, and with what it may lack. */
  withLateWrites(record: CallRecord = this.call.record()): CallRecord {
    // Asking for the record adds them to it.
    this.call.record();
    const blindSpot = this.page.blindSpot(this.call);
    return {
      ...record,
      ...(blindSpot && { warnings: [...(record.warnings ?? []), blindSpot] }),
    };
  }

  /** Gives the record to the test, if the call ended as wanted. */
  accept(record: CallRecord, wanted: CallOptions): CallRecord {
    const problem = unexpectedResultError(record, wanted, this.redactor);
    this.failed ||= problem !== undefined;
    if (problem) throw problem;
    this.accepted = record.status as EndStatus;
    this.expectsRefusal ||= wanted.outcome !== undefined;
    const copy = structuredClone(this.withLateWrites(record));
    TRACKED_CALLS.set(copy, this);
    return copy;
  }

  /** For the end of a test: a started call that it never came back to must still end well. */
  async unawaitedProblem(): Promise<ProofError | undefined> {
    if (this.failed || (this.accepted && this.accepted !== 'awaiting_user')) return undefined;
    const record = await this.call.result();
    // A test may leave a form waiting, reset it or go elsewhere.
    if (this.accepted && ['awaiting_user', 'canceled', 'interrupted'].includes(record.status)) return undefined;
    const problem = unexpectedResultError(
      record,
      { status: 'completed', ...(isRefusal(record) && { outcome: 'ok' }) },
      this.redactor,
    );
    if (!problem) return undefined;
    this.failed = true;
    const why = `Nothing awaits or cancels the call of line ${this.#line}, so it had to complete by the end of the test.`;
    return checkError(problem.code, `${problem.message}\n${why}`);
  }

  lateWriteProblem(): ProofError | undefined {
    const failure = this.rechecks.map((check) => check()).find(Boolean);
    if (!failure) return undefined;
    this.failed = true;
    return checkError('expectation_failed', `The call of line ${this.#line} wrote after its check.\n${failure}`);
  }

  step(): StepResult {
    const call = this.withLateWrites();
    const status = this.failed ? 'failed' : 'passed';
    return { title: `call ${call.toolName}`, line: this.#line, status, durationMs: call.durationMs, call };
  }
}
