import { writesOf } from '../../model/calls.ts';
import type { CallRecord, Effect, Tool } from '../../model/records.ts';
import { classifyOutcome } from '../../semantics/outcome.ts';
import { soundsLikeReading } from '../../semantics/words.ts';
import { deferred, Signal, TIMED_OUT, within } from '../../util/async.ts';
import { checkError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { duration } from '../../util/text.ts';
import type { Session } from '../cdp/connection.ts';
import type { Span } from '../effects/span.ts';
import type { Parts } from '../page/parts.ts';
import type { Report } from '../probe/kit.ts';
import type { Call, CallOptions, Settle } from '../types.ts';
import { type Answer, type Circumstances, noAnswer } from './answer.ts';
import { checkOutput } from './schemas.ts';

/** How long a page may take to confirm a cancel before we take its script for one that never yields. */
const CANCEL_MS = 1_500;
/** How long the browser may take to say that it has filled a form. */
const FILL_MS = 2_000;

/** We launch with RenderDocument off, which keeps such an answer. Visitors have it on. */
const RACED_NAVIGATION =
  "The tool started a navigation before it returned. A visitor's browser sometimes loses such an answer, " +
  'and gives the JSON-LD of the new page instead. Return first and navigate from a timer, or put the result into that JSON-LD.';

type Leftovers = Extract<Report, { type: 'left' }>['work'];

function outcomeUnknown(answer: Answer | undefined, effects: Effect[]): boolean {
  const sent = writesOf(effects).filter(({ held }) => !held);
  if (!answer || !sent.length) return false;
  // A gateway that gave up says nothing of what the server behind it did.
  const lost = sent.some(
    (write) => write.kind === 'request' && (write.failure || [null, 502, 504].includes(write.status)),
  );
  return lost || ['canceled', 'timed_out', 'interrupted'].includes(answer.status);
}

/** One call, from its start to its final record. */
export class Invocation implements Call {
  id = '';
  readonly tool: Tool;
  readonly session: Session;
  readonly span: Span;
  readonly seen: Circumstances;
  readonly warnings: string[] = [];
  /** Resolves once the answer's late effects are in. */
  readonly finished: Promise<CallRecord>;
  readonly #parts: Parts;
  readonly #input: JsonObject;
  readonly #timeoutMs: number;
  readonly #settle: Settle;
  readonly #progress = new Signal();
  readonly #final = deferred<CallRecord>();
  #form: 'filling' | 'filled' | 'submitted' = 'filling';
  #left: Leftovers | undefined;
  #answer: Answer | undefined;
  #durationMs: number | undefined;
  #record: CallRecord | undefined;
  #stopping: Promise<unknown> | undefined;

  constructor(parts: Parts, session: Session, tool: Tool, input: JsonObject, options: CallOptions) {
    this.tool = tool;
    this.session = session;
    this.span = parts.timeline.begin(input);
    this.seen = { executed: false, refusals: parts.options.refusals ?? [] };
    this.finished = this.#final.promise;
    this.#parts = parts;
    this.#input = input;
    this.#timeoutMs = options.timeoutMs ?? parts.options.timeoutMs ?? DEFAULTS.timeoutMs;
    this.#settle = options.settle ?? parts.options.settle ?? 'all';
    this.span.provisional = this.#settle === 'deferred';
    if (options.expectsWrites) this.span.intent = 'writes';
    else if (tool.annotations.readOnly || soundsLikeReading(tool.name)) this.span.intent = 'reads';
    if (tool.kind !== 'form' || tool.annotations.autosubmit) this.#form = 'submitted';
  }

  get hasAnswer(): boolean {
    return this.#answer !== undefined;
  }

  noteForm(state: 'filled' | 'submitted'): void {
    if (this.#form === 'submitted') return;
    this.#form = state;
    this.span.waiting = false;
    this.#progress.emit();
  }

  noteLeft(work: Leftovers): void {
    this.#left = work;
    this.#progress.emit();
  }

  /** The first answer stands: a tool that navigates as it returns is answered twice. */
  end(answer: Answer): void {
    if (this.#answer) return;
    this.#answer = answer;
    this.#durationMs = performance.now() - this.span.startedAt;
    this.span.waiting = false;
    this.#progress.emit();
    // Not at once, so that whoever ended the call has begun to stop the tool.
    Promise.resolve()
      .then(() => this.#finish(answer))
      .then(this.#final.resolve, this.#final.reject);
  }

  /** Ends the call with our own answer, and stops the tool. */
  stop(answer: Answer): void {
    if (this.#answer) return;
    this.end(answer);
    const cancel = this.session.attempt('WebMCP.cancelInvocation', { invocationId: this.id });
    this.#stopping = within(CANCEL_MS, cancel).then(async (done) => {
      if (done === TIMED_OUT) await within(CANCEL_MS, this.session.attempt('Runtime.terminateExecution'));
    });
  }

  record(): CallRecord {
    if (this.#record) {
      this.#parts.lateWrites.deliverTraced(this.span);
      return this.#record;
    }
    const { effects, background } = this.#parts.timeline.effectsOf(this.span);
    const { status, output, value, error, ...details } =
      this.#answer ?? noAnswer(this.span.waiting ? 'awaiting_user' : 'pending', null);
    const { name: toolName, frameId, origin } = this.tool;
    const pageChanges = this.span.document.net();
    const answered = { toolName, input: this.#input, status, value, effects, returned: details.returned };
    return {
      invocationId: this.id,
      toolName,
      frameId,
      origin,
      input: this.#input,
      status,
      outcome: classifyOutcome(answered, this.tool.annotations.readOnly),
      output,
      value,
      error,
      durationMs: Math.round(this.#durationMs ?? performance.now() - this.span.startedAt),
      effects,
      background,
      ...(pageChanges && { pageChanges }),
      outcomeUnknown: outcomeUnknown(this.#answer, effects),
      ...details,
      ...(this.span.pending.length > 0 && { pending: this.span.pending }),
      ...(this.span.omitted > 0 && { effectsOmitted: this.span.omitted }),
      ...(this.warnings.length > 0 && { warnings: this.warnings }),
    };
  }

  async result(options?: { timeoutMs?: number; throughUser?: boolean }): Promise<CallRecord> {
    await this.#awaitAnswer(options);
    if (!this.#answer) return this.#handOut(this.record());
    await this.finished;
    return this.record();
  }

  async #awaitAnswer({ timeoutMs = this.#timeoutMs, throughUser = false } = {}): Promise<void> {
    let deadline = performance.now() + timeoutMs;
    const until = (condition: () => boolean, ms = deadline - performance.now()): Promise<boolean> =>
      this.#progress.until(() => this.hasAnswer || condition(), ms);
    const waitsForPerson = (): boolean => !this.hasAnswer && this.#form !== 'submitted';

    if (waitsForPerson()) {
      await until(() => this.#form !== 'filling', FILL_MS);
      if (throughUser) await until(() => !waitsForPerson());
      // The page may yet submit the form by itself, or write as it is filled.
      if (waitsForPerson()) await this.#parts.settler.afterSpan(this.span, this.#settle, true);
      this.span.waiting = waitsForPerson();
      if (this.span.waiting && this.#settle === 'all') await this.#parts.timeline.classifyTimerWrites(this.span);
      if (waitsForPerson()) return;
      deadline = Math.max(deadline, performance.now() + Math.min(timeoutMs, DEFAULTS.lateWriteMs));
    }
    if (!(await until(() => false))) this.stop(noAnswer('timed_out', `No answer within ${duration(timeoutMs)}.`));
  }

  async cancel(): Promise<CallRecord> {
    if (this.#answer) {
      const message = `The call ${this.id} has ended already, as ${this.#answer.status}.`;
      throw checkError('webmcp_invocation_not_active', message, this.record());
    }
    this.stop(noAnswer('canceled', 'It was canceled before it answered.'));
    return this.finished;
  }

  /** Spares the usual call a round trip: its probe says unasked whether anything is pending. */
  async #leftNothing({ status }: Answer): Promise<boolean> {
    const { frames, network, probes } = this.#parts;
    const simple = (): boolean => !this.span.observedEffects.length && !frames.isLoading();
    if (status !== 'completed' || !this.seen.executed || !simple()) return false;
    await this.#progress.until(() => this.#left !== undefined, 100);
    if (this.#settle !== 'all') return simple() && (this.#left === 'none' || this.#left === 'others');
    return simple() && this.#left === 'none' && probes.alone && !network.open().length;
  }

  #racedNavigation({ status, navigated, returned }: Answer): boolean {
    if (!this.seen.navigating || status !== 'completed' || navigated || returned) return false;
    const { effects } = this.#parts.timeline.effectsOf(this.span);
    return effects.some((effect) => effect.kind === 'navigation' && effect.target !== 'popup' && !effect.sameDocument);
  }

  async #finish(answer: Answer): Promise<CallRecord> {
    const { settler, timeline } = this.#parts;
    const { span, tool } = this;
    await this.#stopping;
    if (!this.#parts.gone && !(await this.#leftNothing(answer))) {
      await settler.afterSpan(span, this.#settle, !this.#stopping && answer.status !== 'interrupted');
    }
    timeline.end(span);
    if (!this.#parts.gone && this.#settle === 'all') await timeline.classifyTimerWrites(span);

    if (this.#racedNavigation(answer)) this.warnings.push(RACED_NAVIGATION);
    const checkable = tool.outputSchema && answer.status === 'completed' && !answer.navigated;
    const outputErrors = checkable ? await checkOutput(tool, answer, this.seen.text, this.warnings) : undefined;
    this.#record = this.#handOut({ ...this.record(), ...(outputErrors && { outputErrors }) });
    return this.#record;
  }

  #handOut(record: CallRecord): CallRecord {
    this.span.result = record;
    return record;
  }
}
