// A routine's page: guarded from before its first load, and used through reviewed tools only.
import type { OutgoingRequest, Page } from '../../browser/types.ts';
import type { StorageState } from '../../config/storage-state.ts';
import type { CallRecord, Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { catalogWith } from '../../runtime/catalog.ts';
import type { Harness } from '../../runtime/harness.ts';
import { awaitLateWrite } from '../../runtime/late-writes.ts';
import { loadPage } from '../../runtime/load.ts';
import { applyWritePolicy } from '../../runtime/write-policy.ts';
import { outcomeProblem } from '../../semantics/outcome.ts';
import { ignore } from '../../util/async.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { type Drift, driftOf, driftStop, findAgain } from './drift.ts';
import type { RoutineTool, WriteShape } from './format.ts';
import { Allowance, Guard, type GuardOptions, messageOfRequest } from './guard.ts';
import { matching } from './shapes.ts';
import type { FoundSite } from './site.ts';
import { awaitingStop, blocked, failed, violationStop } from './stop.ts';

/** How long a form in a visible window waits for its person. */
export const PERSON_MS = 10 * 60_000;

export interface TabOptions extends GuardOptions {
  harness: Harness;
  site: FoundSite;
  /** Told of changed tools before they stop the run. */
  onDrift(drifts: Drift[]): void;
}

export class Tab {
  readonly page: Page;
  readonly guard: Guard;
  readonly #options: TabOptions;

  private constructor(page: Page, options: TabOptions) {
    this.page = page;
    this.guard = new Guard(page, options);
    this.#options = options;
  }

  /** Opens the start page in a fresh context, with `state` in place of the configured log-in if it is given. */
  static async open(options: TabOptions, state?: StorageState): Promise<Tab> {
    const { harness, site, routine } = options;
    // For the page on which the log-in is checked. This page gets the guard.
    const except = (request: OutgoingRequest): boolean =>
      matching(routine.onLoad, messageOfRequest(request), site).length > 0;
    const page = await harness.newPage(site.url, { settle: 'all', storageState: state, writes: 'block', except });
    const tab = new Tab(page, options);
    try {
      await applyWritePolicy(page, 'block', { except: (request) => tab.guard.mayLeave(request) });
      await tab.goto(site.url);
      return tab;
    } catch (error) {
      await page.close();
      throw error;
    }
  }

  async goto(url: string): Promise<void> {
    const { page } = this;
    const { onLoad: reads } = this.#options.routine;
    await this.guard.allowing(new Allowance({ reads }), async () => {
      await (reads?.length ? page.observe(() => loadPage(page, url)) : loadPage(page, url));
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
    const names = contracts.map(({ name }) => name);
    const offered = await catalogWith(this.page, names);
    // A page that was sent on to another site, such as a log-in host, explains its missing tools.
    const [{ origin }, now] = [this.#options.site, originOf(this.page.url())];
    if (now !== origin && names.some((name) => !offered.some((tool) => tool.name === name))) {
      const fact = `The page went on to ${now}, and the routine was reviewed for ${origin}.`;
      throw blocked('origin_changed', `${fact} If that is a log-in page, pass a fresh --storage-state.`);
    }
    const { tools, drifts } = look(offered);
    if (!drifts.length) return tools;
    this.#options.onDrift(drifts);
    throw driftStop(drifts);
  }

  offers({ name }: RoutineTool): boolean {
    return this.page.tools().some((tool) => tool.name === name);
  }

  /** Calls a tool that `require` has just given. `allowance` is filled as it goes, also if the call throws. */
  async call({ name, frameId, kind }: Tool, allowance: Allowance): Promise<CallRecord> {
    const { timeoutMs, browser } = this.#options.harness.settings;
    allowance.isForm = kind === 'form';
    const record = await this.guard.allowing(allowance, async () => {
      allowance.call = this.page.start(name, allowance.input, { frameId, waitMs: 0 });
      const call = await allowance.call;
      let result = await call.result();
      if (result.status === 'awaiting_user' && (browser.headed || browser.cdp)) {
        result = await call.result({ throughUser: true, timeoutMs: PERSON_MS });
      }
      if (result.status === 'awaiting_user') await call.cancel().catch(ignore);
      else if (allowance.writes.length) await awaitLateWrite(this.page, call, timeoutMs);
      return result;
    });
    this.guard.settle(allowance, record);
    return record;
  }

  /** Calls a tool that may not write, and gives its record whatever its status. */
  async ask(reviewed: RoutineTool, input: JsonObject, reads?: WriteShape[]): Promise<CallRecord> {
    const [tool] = await this.require([reviewed]);
    const allowance = new Allowance({ reads }, input);
    const record = await this.call(tool as Tool, allowance);
    if (allowance.violations.length) throw violationStop(reviewed.name, allowance.violations);
    return record;
  }

  /** `ask`, for a step: anything but an answer stops the run. */
  async read(reviewed: RoutineTool, input: JsonObject, reads?: WriteShape[]): Promise<Json> {
    const record = await this.ask(reviewed, input, reads);
    if (record.status === 'awaiting_user') throw awaitingStop(reviewed.name);
    const problem = outcomeProblem({ ...record, outcomeUnknown: false });
    if (problem) throw failed(problem.message);
    return record.value;
  }
}
