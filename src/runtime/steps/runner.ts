import type { Page } from '../../browser/types.ts';
import type { Locate } from '../../config/document.ts';
import type { Step, StepList } from '../../config/steps.ts';
import { type Write, writesOf } from '../../model/calls.ts';
import type { Path } from '../../model/path.ts';
import { referencesIn, type Scope } from '../../model/references.ts';
import { type Failure, failureOf, type StepResult } from '../../model/step-result.ts';
import { Redactor } from '../../semantics/redact.ts';
import { asProofError, checkError, type ProofError } from '../../util/errors.ts';
import type { Json } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Settings } from '../settings.ts';
import { type WritePolicy, writeBlocked } from '../write-policy.ts';
import { effectsOf } from './expectations/effects.ts';
import { judgeLive, judgeRecorded } from './judge.ts';
import { kindOf, STEP_KINDS } from './kinds.ts';
import {
  countsRequests,
  type Drains,
  expectsWrites,
  judgeAfterDrain,
  mayWriteLater,
  needsNoWait,
} from './late-writes.ts';
import { followNavigation } from './load.ts';
import { expectOf, judgesEffects, namesOf, titleOf } from './plan.ts';
import type { FailedCheck, Observation, StartedCall, StepContext } from './types.ts';

export interface StepOptions {
  /** The names that references may use from the start. */
  scope?: Scope;
  /** What relative URLs start from; the page's URL by default. */
  baseUrl?: string;
  /** Deadline of one call or one wait. */
  timeoutMs?: number;
  /** Deadline of one wait, where it differs. */
  waitMs?: number;
  redactor?: Redactor;
  /** Where a `request` step may write; anywhere by default. */
  writes?: WritePolicy;
  /**
   * What a blocked write means for its step. With `accept`, its call may end in any way unless the step expects one.
   * With `stop`, only its `writes` are judged, and the steps then end with `write_blocked`.
   */
  blockedWrite?: 'accept' | 'stop';
  afterStep?(): void;
  /** The caller ends with `judgeLateWrites`. */
  drains?: Drains;
}

/** The options for steps that begin on the page at `baseUrl`. */
export function stepOptions({ timeoutMs, redactor, project }: Settings, baseUrl: string): StepOptions {
  return { baseUrl, timeoutMs, redactor, waitMs: project.config.test?.wait };
}

/** A step that ran, with all that is needed to judge it again. */
export interface TracedStep {
  step: Step;
  seen: Observation;
  result: StepResult;
}

/** What a step leaves for references: a call's value, a response's body, or what it read. */
export function bindResult(scope: Scope, step: Step, { call, response, value: read }: Observation): Scope {
  const value: Json | undefined = call ? call.value : (read ?? response?.body);
  return { ...scope, ...Object.fromEntries(namesOf(step).map((name) => [name, value])) };
}

const blockedWriteIn = (seen: Observation): Write | undefined => writesOf(effectsOf(seen)).find(({ held }) => held);

/** Telemetry or a token refresh is no write, so blocking it excuses nothing, but a tool may have awaited it. */
function withBlockedHint(failures: FailedCheck[], seen: Observation): FailedCheck[] {
  const blocked = effectsOf(seen)
    .filter((effect) => effect.kind === 'request')
    .find(({ held, write, via }) => held && !write && via !== 'beacon');
  if (!blocked) return failures;
  const message = `${blocked.method} ${blocked.url} was blocked. If the page needs it, list it under "reads" in the config.`;
  return [...failures, { at: [], message }];
}

function firstFailure([first, ...others]: FailedCheck[], locate: Locate): Failure | undefined {
  if (!first) return undefined;
  const { at, code = 'expectation_failed', message, ...values } = first;
  const failure = { ...failureOf(checkError(code, message), locate(at)), ...values };
  return others.length ? { ...failure, others: others.map((failed) => failed.message) } : failure;
}

/** The part of a step that an error is about. */
function placeOf({ code, message }: ProofError, step: Step): Path {
  if (code === 'webmcp_invalid_input') return ['input'];
  if (code !== 'reference_missing' && code !== 'invalid_operand') return [];
  return referencesIn(step).find(({ text }) => message.startsWith(text))?.at ?? [];
}

/** A call with `wait: false` may open its dialog at once, so the answers right after it are installed first. */
function inRunningOrder(steps: readonly Step[]): [number, Step][] {
  const ordered: [number, Step][] = [];
  for (const entry of steps.entries()) {
    const last = ordered.at(-1)?.[1];
    const early = 'dialog' in entry[1] && last && 'call' in last && last.wait === false;
    ordered.splice(ordered.length - (early ? 1 : 0), 0, entry);
  }
  return ordered;
}

/** Runs lists of steps on one page, with one scope. A failure is returned, never thrown. */
export class StepRunner {
  readonly trace: TracedStep[] = [];
  scope: Scope;
  readonly #page: Page;
  readonly #options: StepOptions;
  readonly #baseUrl: string;
  readonly #redactor: Redactor;
  readonly #started = new Map<string, StartedCall>();
  readonly #endChecks: (() => Promise<Failure | undefined>)[] = [];
  /** The steps that count requests and have passed so far. `undecided` ones have not had their writes judged. */
  readonly #counting: { traced: TracedStep; locate: Locate; scope: Scope; undecided: boolean }[] = [];
  readonly #disposers: (() => void)[] = [];

  constructor(page: Page, options: StepOptions = {}) {
    this.#page = page;
    this.#options = options;
    this.#baseUrl = options.baseUrl ?? page.url();
    this.#redactor = options.redactor ?? new Redactor();
    this.scope = options.scope ?? {};
  }

  /** Runs the steps up to the first that fails. */
  async run(list: StepList, phase?: StepResult['phase']): Promise<Failure | undefined> {
    for (const [index, step] of inRunningOrder(list.steps)) {
      const locate: Locate = (path) => list.locate([index, ...(path.length ? path : [kindOf(step)])]);
      const failure = await this.#runStep(step, locate, phase);
      if (failure) return failure;
    }
    return undefined;
  }

  /** Judges what is still open: calls that nobody awaited, faults that never fired, dialogs that never opened. */
  async finish(): Promise<Failure | undefined> {
    for (const check of this.#endChecks.splice(0)) {
      const failure = await check();
      if (failure) return failure;
    }
    return undefined;
  }

  /**
   * Drains the page, which cannot be used afterwards, and judges each step's writes again. A `failure` of a later step
   * stands unless it may follow from an earlier step's write, which came late or never.
   */
  async judgeLateWrites(failure?: Failure): Promise<Failure | undefined> {
    const failed = this.trace.find(({ result }) => result.status === 'failed');
    const isOpen = !failure || (failed !== undefined && countsRequests(failed.step));
    const steps = this.#counting.filter(({ undecided }) => undecided || isOpen);
    if (!steps.length || (failure && !this.#page.alive)) return failure;
    // A page that has crashed cannot show its late writes, so each attempt then fails.
    if (this.#page.alive) await this.#page.drain();
    for (const { traced, locate, scope } of steps) {
      const context = { scope, redactor: this.#redactor };
      const late = await this.#attempt(traced, locate, () => judgeAfterDrain(traced.step, traced.seen, context));
      if (late) return late;
    }
    return failure;
  }

  /** Removes faults and dialog answers, and forgets what `finish` would have judged. */
  dispose(): void {
    this.#endChecks.length = 0;
    for (const dispose of this.#disposers.splice(0)) dispose();
  }

  async #runStep(step: Step, locate: Locate, phase: StepResult['phase']): Promise<Failure | undefined> {
    const startedAt = performance.now();
    const title = titleOf(step);
    const result: StepResult = { title, line: locate([]).line, status: 'passed', durationMs: 0, phase };
    const traced: TracedStep = { step, seen: { subject: title }, result };
    this.trace.push(traced);
    const context = this.#contextFor(traced, locate);
    let undecided = false;
    const failure = await this.#attempt(traced, locate, async () => {
      const { drains } = this.#options;
      if (drains?.checkpoints) await this.#page.checkpoint();
      const observed = await STEP_KINDS[kindOf(step)].run(step, context);
      const { call, effects, response } = observed;
      traced.seen = context.observation({ subject: call?.toolName ?? title, ...observed });
      Object.assign(result, { call, effects, response: response && { status: response.status, body: response.body } });
      this.scope = context.scope = bindResult(this.scope, step, traced.seen);
      undecided =
        context.settle === 'deferred' ||
        (drains !== undefined && mayWriteLater(step, traced.seen, this.scope, step === drains.lastStep));
      const blocked = blockedWriteIn(traced.seen);
      if (blocked && this.#options.blockedWrite === 'stop') {
        const { writes } = expectOf(step);
        const failures = judgeRecorded({ writes }, traced.seen, context);
        if (failures.length) return failures;
        throw writeBlocked(blocked.kind === 'request' ? blocked.method : 'A message to', blocked.url);
      }
      const expect = undecided ? { ...expectOf(step), writes: undefined, requests: undefined } : expectOf(step);
      const failures = judgeRecorded(expect, traced.seen, context);
      if (failures.length) return withBlockedHint(failures, traced.seen);
      if (call && call.status !== 'pending') await followNavigation(context);
      return judgeLive(expectOf(step), context);
    });
    if (!failure && countsRequests(step)) this.#counting.push({ traced, locate, scope: this.scope, undecided });
    result.durationMs = Math.round(performance.now() - startedAt);
    this.#options.afterStep?.();
    return failure;
  }

  async #attempt(
    { step, result }: TracedStep,
    locate: Locate,
    work: () => FailedCheck[] | Promise<FailedCheck[]>,
  ): Promise<Failure | undefined> {
    let failure: Failure | undefined;
    try {
      failure = firstFailure(await work(), locate);
    } catch (error) {
      const problem = asProofError(error);
      failure = failureOf(problem, locate(placeOf(problem, step)));
    }
    // If the page crashed during a step, neither a pass nor a failure says anything about the site.
    if (!this.#page.alive && failure?.kind !== 'environment') {
      const message = 'The page or its browser crashed or was closed during this step. Run it again.';
      failure = { kind: 'environment', code: 'page_crashed', message, location: locate([]) };
    }
    if (failure) result.status = 'failed';
    return failure;
  }

  #contextFor(traced: TracedStep, locate: Locate): StepContext {
    const { step } = traced;
    const { timeoutMs, waitMs, blockedWrite, drains } = this.#options;
    const own = step.timeout;
    return {
      page: this.#page,
      scope: this.scope,
      redactor: this.#redactor,
      baseUrl: this.#baseUrl,
      writes: this.#options.writes ?? 'allow',
      timeoutMs: own ?? timeoutMs ?? DEFAULTS.timeoutMs,
      loadMs: own ?? Math.max(timeoutMs ?? DEFAULTS.timeoutMs, DEFAULTS.waitMs),
      waitMs: own ?? waitMs ?? timeoutMs ?? DEFAULTS.waitMs,
      toolWaitMs: Math.max(own ?? 0, waitMs ?? DEFAULTS.waitMs),
      started: this.#started,
      expectsWrites: expectsWrites(step),
      settle: step === drains?.lastStep && blockedWrite !== 'stop' && needsNoWait(step) ? 'deferred' : undefined,
      observation: (seen) => (blockedWrite && blockedWriteIn(seen) ? { ...seen, defaultStatus: undefined } : seen),
      act: async (action) => {
        // A click or a key often starts a write, which must have finished before the next step runs.
        if (judgesEffects(step) || 'click' in step || 'press' in step) return this.#page.observe(action);
        await action();
        return undefined;
      },
      atEnd: (check) => void this.#endChecks.push(() => this.#attempt(traced, locate, check)),
      onDispose: (dispose) => void this.#disposers.push(dispose),
    };
  }
}
