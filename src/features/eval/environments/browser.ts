import { catalogChanges } from '../../../agents/offer.ts';
import type { AgentProfile } from '../../../agents/profile.ts';
import type { Page } from '../../../browser/types.ts';
import type { StepList } from '../../../config/steps.ts';
import type { Tool } from '../../../model/records.ts';
import type { Scope } from '../../../model/references.ts';
import { errorOf } from '../../../model/step-result.ts';
import { readCount } from '../../../runtime/count.ts';
import type { Harness } from '../../../runtime/harness.ts';
import { type ArmedFault, armFault } from '../../../runtime/steps/faults.ts';
import { runSteps, type StepsOutcome } from '../../../runtime/steps/run.ts';
import { type StepOptions, stepOptions } from '../../../runtime/steps/runner.ts';
import { blockedDependency } from '../../../semantics/blocked.ts';
import { ignore } from '../../../util/async.ts';
import { EXIT, environmentError, ProofError } from '../../../util/errors.ts';
import type { Json, JsonObject } from '../../../util/json.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { formatLocation } from '../../../util/source.ts';
import { type EvalCase, hasEndState, type RecordCount, type Turn } from '../format/cases.ts';
import type { OfferedTool } from '../format/tools.ts';
import { wasBlocked } from '../grading/call-checks.ts';
import type { TrialCall } from '../result.ts';
import { type Catalog, filterTools } from '../tool-filter.ts';
import { domProblem, readDom } from './dom-assertions.ts';
import { type Environment, syntheticCall } from './environment.ts';

const BLOCKED_HINT = " A request of the case's steps was blocked; pass --allow-writes.";

/** One trial's page, in a context of its own. */
export class BrowserEnvironment implements Environment {
  named: Record<string, Json> = {};
  readonly #case: EvalCase;
  readonly #harness: Harness;
  readonly #page: Page;
  readonly #stepOptions: StepOptions;
  readonly #awaited = new Set<string>();
  #agent: AgentProfile | undefined;
  /** The catalogs that were listed in the current document. */
  #listings: Tool[][] = [];
  #errors: string[] = [];
  #calling = false;
  /** A write that a call leaves for later would change the grade. */
  #needsDrain = false;
  /** Whose writes were blocked. */
  readonly #blocked = { model: false, steps: false };
  #fault: ArmedFault | undefined;
  #countBefore = 0;

  static async open(
    evalCase: EvalCase,
    harness: Harness,
    url: string,
    worker: number,
    agent?: AgentProfile,
  ): Promise<BrowserEnvironment> {
    const options = { worker, writes: harness.writePolicy(url) };
    const environment = await harness.openPageWith(
      url,
      options,
      (page) => new BrowserEnvironment(evalCase, harness, page, url),
    );
    environment.#agent = agent;
    try {
      await environment.#prepare();
      return environment;
    } catch (error) {
      await environment.close().catch(ignore);
      throw error;
    }
  }

  private constructor(evalCase: EvalCase, harness: Harness, page: Page, url: string) {
    this.#case = evalCase;
    this.#harness = harness;
    this.#page = page;
    this.#stepOptions = { ...stepOptions(harness.settings, url), writes: harness.writePolicy(url) };
    page.events.on((event) => {
      if (event.type !== 'effect') return;
      const { effect } = event;
      if (effect.kind === 'navigation' && effect.target === 'page' && !effect.sameDocument) this.#listings = [];
      if (effect.kind === 'page-error' && !this.#calling && this.#errors.length < 20) this.#errors.push(effect.message);
    });
  }

  async tools(due: readonly string[]): Promise<Catalog> {
    const page = this.#page;
    const offered = (): boolean => !page.alive || page.tools().some(({ name }) => due.includes(name));
    if (due.some((name) => !this.#awaited.has(name)) && !offered()) {
      // Without WebMCP this throws at once, instead of after the wait.
      await page.listTools({ waitMs: 0 });
      const came = await page.events.until(offered, this.#harness.settings.timeoutMs ?? DEFAULTS.waitMs);
      if (!came) for (const name of due) this.#awaited.add(name);
    }
    const tools = await page.listTools();
    this.#listings.push(tools);
    const all = tools.map((tool, at): OfferedTool => {
      const isShared = tools[at - 1]?.name === tool.name || tools[at + 1]?.name === tool.name;
      return { ...tool, readOnly: !!tool.annotations.readOnly, frameId: isShared ? tool.frameId : undefined };
    });
    return filterTools(all, this.#agent, page.url(), this.#agent && catalogChanges(this.#agent, this.#listings));
  }

  async call({ name, frameId, readOnly }: OfferedTool, input: JsonObject, turn: Turn): Promise<TrialCall> {
    this.#needsDrain ||= readOnly || turn.noWrites || hasEndState(this.#case);
    const hits = this.#fault?.hits.length;
    this.#calling = true;
    try {
      // An agent's browser checks no input either, so the tool gets what the model wrote.
      const call = await this.#page.call(name, input, { frameId, validate: false });
      this.#blocked.model ||= wasBlocked(call);
      return this.#fault?.hits.length === hits ? call : { ...call, faulted: true };
    } catch (error) {
      if (!(error instanceof ProofError) || error.code !== 'webmcp_tool_not_found') throw error;
      return syntheticCall(name, input, { status: 'failed', error: error.message, notSent: 'unknown_tool' });
    } finally {
      this.#calling = false;
    }
  }

  async act({ steps }: Turn, scope: Scope): Promise<string | undefined> {
    return this.#problemOf(await this.#run(steps, scope));
  }

  pageErrors(): string[] {
    return this.#errors.splice(0);
  }

  async endState(scope: Scope): Promise<{ problem: string | null } | undefined> {
    const { endState, assertions, count } = this.#case;
    this.#fault?.disarm();
    if (this.#blocked.model || !hasEndState(this.#case)) return undefined;
    // Before the steps, which may change the page.
    const inDom = await domProblem(this.#page, assertions, scope);
    if (inDom) return { problem: this.#unlessBlocked(inDom) };
    const problem = this.#problemOf(await this.#run(endState, scope));
    if (problem || !count) return { problem: problem ?? null };
    const after = await this.#count(count);
    const wrong = `The count went from ${this.#countBefore} to ${after}, but had to grow by ${count.grows}.`;
    return { problem: after - this.#countBefore === count.grows ? null : this.#unlessBlocked(wrong) };
  }

  async close(): Promise<void> {
    try {
      this.#fault?.disarm();
      for (const list of this.#page.alive ? this.#case.teardown : []) await this.#require(list, 'teardown');
      if (this.#needsDrain) await this.#page.drain();
    } finally {
      await this.#page.close();
    }
  }

  async #prepare(): Promise<void> {
    const { setup, assertions, count, fault } = this.#case;
    // An invalid selector is reported before any model is asked.
    await readDom(this.#page, assertions);
    for (const list of setup) this.named = (await this.#require(list, 'setup')) as Record<string, Json>;
    if (count) this.#countBefore = await this.#count(count);
    if (fault) this.#fault = await armFault(this.#page, fault.fault, { ...fault, delayMs: fault.delay });
  }

  async #run(list: StepList, scope: Scope): Promise<StepsOutcome> {
    const outcome = await runSteps(this.#page, list, { ...this.#stepOptions, scope });
    this.#blocked.steps ||= outcome.steps.some(
      ({ call, effects = [] }) => wasBlocked(call ?? { effects }) || (call && blockedDependency(call)),
    );
    return outcome;
  }

  /** Steps that say nothing of the model when they fail. */
  async #require(list: StepList, purpose: string): Promise<Scope> {
    const { failure, scope } = await this.#run(list, this.named);
    if (!failure) return scope;
    const { message, code, exitCode } = errorOf(
      { ...failure, location: failure.location && { ...failure.location, excerpt: [] } },
      `A ${purpose} step failed: `,
    );
    if (exitCode !== EXIT.failed) throw new ProofError(code, message, exitCode);
    throw environmentError('step_failed', message + (this.#blocked.steps ? BLOCKED_HINT : ''));
  }

  #problemOf({ failure }: StepsOutcome): string | undefined {
    if (!failure) return undefined;
    if (failure.kind === 'environment') throw errorOf(failure);
    const place = failure.location ? ` (${formatLocation(failure.location)})` : '';
    const problem = [failure.message + place, ...(failure.others ?? [])].join('\n');
    return this.#unlessBlocked(problem);
  }

  /** What goes wrong after we blocked a write of the case's own steps is not the model's fault. */
  #unlessBlocked(problem: string): string {
    if (this.#blocked.steps) throw environmentError('step_failed', problem + BLOCKED_HINT);
    return problem;
  }

  /** A count that cannot be read ends this trial as an error, not the whole run. */
  async #count(count: RecordCount): Promise<number> {
    const source = { ...count, nameOf: (key: string) => `count.${key}` };
    try {
      return (await readCount(this.#page, source, { ...this.#stepOptions, scope: this.named })).value;
    } catch (error) {
      throw error instanceof ProofError ? environmentError(error.code, error.message) : error;
    }
  }
}
