// A routine's page: guarded from before its first load, and used through reviewed tools only.
import type { Call, Page } from '../../browser/types.ts';
import type { StorageState } from '../../config/storage-state.ts';
import type { CallRecord, Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { catalogWith } from '../../runtime/catalog.ts';
import type { Harness } from '../../runtime/harness.ts';
import { awaitLateWrite } from '../../runtime/late-writes.ts';
import { loadPage } from '../../runtime/load.ts';
import { outcomeProblem } from '../../semantics/outcome.ts';
import { ignore } from '../../util/async.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { type Drift, driftOf, driftStop, findAgain } from './drift.ts';
import type { Routine, RoutineTool, WriteShape } from './format.ts';
import { Guard, isLoadWrite, type Traffic } from './guard.ts';
import type { FoundSite } from './site.ts';
import { blocked, Stop } from './stop.ts';

/** How long a form in a visible window waits for its person. */
export const PERSON_MS = 10 * 60_000;

export interface TabOptions {
  routine: Routine;
  harness: Harness;
  site: FoundSite;
  /** Gets every write that is blocked. */
  held: string[];
  /** Told of changed tools before they stop the run. */
  onDrift(drifts: Drift[]): void;
}

export function violationStop(tool: string, { violations }: Traffic): Stop {
  const advice =
    'If that is intended, save the routine again from a new session. ' +
    'If a request only reads or reports, list it under "reads" or "ignore" in the config.';
  const lines = violations.map((violation) => `  ${violation}.`).join('\n');
  return blocked('effects_changed', `${tool} does not do what it did when it was reviewed:\n${lines}\n${advice}`);
}

export function awaitingStop(tool: string): Stop {
  const message = `${tool} is a form that the site wants a person to submit. Run the routine with --headed and press its button.`;
  return new Stop({ status: 'awaiting_user' }, message);
}

export class Tab {
  readonly page: Page;
  readonly #options: TabOptions;
  readonly #guard: Guard;

  private constructor(page: Page, options: TabOptions) {
    const { routine, site, held } = options;
    const guarded = routine.steps.flatMap((step) => ('call' in step && step.writes) || []);
    this.page = page;
    this.#options = options;
    this.#guard = new Guard(
      page,
      site,
      { onLoad: routine.onLoad ?? [], incidental: routine.incidental ?? [], guarded },
      held,
    );
  }

  /** Opens the start page in a fresh context, with `state` in place of the configured log-in if it is given. */
  static async open(options: TabOptions, state?: StorageState): Promise<Tab> {
    const { harness, site, routine } = options;
    const except = isLoadWrite(routine.onLoad ?? [], site);
    const page = await harness.newPage(site.url, { settle: 'all', storageState: state, writes: 'block', except });
    const tab = new Tab(page, options);
    try {
      await tab.#guard.install();
      await tab.goto(site.url);
      return tab;
    } catch (error) {
      await tab.close();
      throw error;
    }
  }

  async goto(url: string): Promise<void> {
    const { page } = this;
    const loadsWrite = Boolean(this.#options.routine.onLoad?.length);
    await this.#guard.whileLoading(async () => {
      const load = (): Promise<void> => loadPage(page, url);
      await (loadsWrite ? page.observe(load) : load());
      await page.listTools();
    });
  }

  /** Compares tools with their contracts, and gives them as they are on the page. */
  async require(contracts: readonly RoutineTool[]): Promise<Tool[]> {
    const look = (offered: Tool[]): { tools: Tool[]; drifts: Drift[] } => {
      const tools = contracts.map((reviewed) => findAgain(reviewed, offered, this.#options.site.origins));
      return { tools, drifts: contracts.flatMap((reviewed, at) => driftOf(reviewed, tools[at] as Tool) ?? []) };
    };
    try {
      const { tools, drifts } = look(this.page.tools());
      if (!drifts.length) return tools;
    } catch {
      // The catalog may still be on its way, so it is read again.
    }
    const offered = await catalogWith(
      this.page,
      contracts.map(({ name }) => name),
    );
    this.#requireOrigin(contracts, offered);
    const { tools, drifts } = look(offered);
    if (!drifts.length) return tools;
    this.#options.onDrift(drifts);
    throw driftStop(drifts);
  }

  offers({ name }: RoutineTool): boolean {
    return this.page.tools().some((tool) => tool.name === name);
  }

  /** Stops the run if the page has tried one of its writes while its step was not running. */
  requireNoStray(): void {
    const { stray } = this.#guard;
    if (stray)
      throw violationStop('The page', { sent: [], violations: [`${stray} was blocked: its step was not running`] });
  }

  /** Stops the run if a step has left a write for later, which would be lost with the page. It ends the page's use. */
  async requireNoLateWrite(): Promise<void> {
    const reads = this.#options.routine.steps.flatMap((step) => ('call' in step && step.reads) || []);
    const violations = await this.#guard.lateViolations(reads);
    if (violations.length) throw violationStop('The page', { sent: [], violations });
  }

  /** Calls a tool that `require` has just given. */
  call(
    { name, frameId, kind }: Tool,
    input: JsonObject,
    shapes: { reads?: WriteShape[]; writes?: WriteShape[] },
    traffic: Traffic,
  ): Promise<CallRecord> {
    const { timeoutMs, browser } = this.#options.harness.settings;
    const { headed, cdp } = browser;
    const { reads = [], writes = [] } = shapes;
    const start = (): Promise<Call> => this.page.start(name, input, { frameId, waitMs: 0 });
    return this.#guard.during({ input, reads, writes, isForm: kind === 'form' }, traffic, start, async (call) => {
      let record = await call.result();
      if (record.status === 'awaiting_user' && (headed || cdp)) {
        record = await call.result({ throughUser: true, timeoutMs: PERSON_MS });
      }
      if (record.status === 'awaiting_user') await call.cancel().catch(ignore);
      else if (writes.length) await awaitLateWrite(this.page, call, timeoutMs);
      return record;
    });
  }

  /** Calls a tool that may not write, and gives its record whatever its status. */
  async ask(reviewed: RoutineTool, input: JsonObject, reads?: WriteShape[]): Promise<CallRecord> {
    const [tool] = await this.require([reviewed]);
    const traffic: Traffic = { sent: [], violations: [] };
    const record = await this.call(tool as Tool, input, { reads }, traffic);
    if (traffic.violations.length) throw violationStop(reviewed.name, traffic);
    return record;
  }

  /** `ask`, for a step: anything but an answer stops the run. */
  async read(reviewed: RoutineTool, input: JsonObject, reads?: WriteShape[]): Promise<Json> {
    const record = await this.ask(reviewed, input, reads);
    if (record.status === 'awaiting_user') throw awaitingStop(reviewed.name);
    const problem = outcomeProblem({ ...record, outcomeUnknown: false });
    if (problem) throw new Stop({ status: 'failed' }, problem.message);
    return record.value;
  }

  close(): Promise<void> {
    return this.page.close();
  }

  /** A page that was sent on to another site, such as a log-in host, explains its missing tools. */
  #requireOrigin(contracts: readonly RoutineTool[], offered: Tool[]): void {
    const [{ origin }, now] = [this.#options.site, originOf(this.page.url())];
    if (now === origin || contracts.every(({ name }) => offered.some((tool) => tool.name === name))) return;
    const advice = 'If that is a log-in page, pass a fresh --storage-state.';
    throw blocked(
      'origin_changed',
      `The page went on to ${now}, and the routine was reviewed for ${origin}. ${advice}`,
    );
  }
}
