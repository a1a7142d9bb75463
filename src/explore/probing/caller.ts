import type { Call, Settle } from '../../browser/types.ts';
import { type Write, writesOf } from '../../model/calls.ts';
import { catalogChange } from '../../model/catalog.ts';
import type { CallRecord, Tool } from '../../model/records.ts';
import { marksIn } from '../../schema/sample/markup.ts';
import { slotsOf, withValue } from '../../schema/sample/slots.ts';
import { unusedValue } from '../../schema/sample/unused.ts';
import { ignore, TIMED_OUT, within } from '../../util/async.ts';
import { checkError } from '../../util/errors.ts';
import { type Json, type JsonObject, sameJson } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Plan } from '../inputs/plans.ts';
import { type Binding, type CompletedCall, mergeSteps, type RecipeStep, renumber } from '../recipe.ts';
import { readAnswer } from '../values/answers.ts';
import { type PageValue, readPageValues } from '../values/page-values.ts';
import type { Background } from './background.ts';
import { changedState, onlyReads } from './grade.ts';
import { type Attempt, isBlockedMessage } from './interpret.ts';
import { findMarks, LOOK_MS, look, submitForm, WATCH_ELEMENTS } from './page-scripts.ts';
import { choicesSince, choose, type Prompt, readPrompts } from './prompts.ts';
import { type Site, Stage } from './stage.ts';

export interface Probing {
  site: Site;
  background: Background;
  timeoutMs: number;
}

/** A page, and what has been done on it. */
interface Visit {
  stage: Stage;
  /** The setup steps, as they ran here. */
  steps: RecipeStep[];
  /** Read once the setup has run. */
  pageValues?: PageValue[];
  prompts: Prompt[];
  probes: number;
  /** A probe changed its state, so it serves no other setup. */
  changed: boolean;
  /** The last probe loaded another document. */
  navigated: boolean;
  /** While true, a write is the setup's or the page's own. */
  preparing: boolean;
}

/** A tool whose write we block may wait for its answer, or retry, for as long as it likes. */
const AFTER_BLOCKED_WRITE_MS = 300;
const NEW_CATALOG_MS = 300;
const PROMPT_POLL_MS = 50;
const SAYS_IT_ASKS = /\b(waits? (for|until)|asks|until|once) (the |a )?(user|person|customer|human)\b/i;

const navigations = ({ effects }: CallRecord): { sameDocument: boolean }[] =>
  effects.flatMap((effect) => (effect.kind === 'navigation' && effect.target === 'page' ? [effect] : []));

/** Calls one tool again and again, each time on a page on which the setup of its plan has run. */
export class Caller {
  /** The position of the button that confirms the tool's calls, among those that come up. */
  choice: number | undefined;
  readonly #tool: Tool;
  readonly #probing: Probing;
  #visit: Visit | undefined;
  /** The writes on its pages, also those between two calls. */
  readonly #writes: [Write, Stage][] = [];
  #serial = 0;

  constructor(tool: Tool, probing: Probing) {
    this.#tool = tool;
    this.#probing = probing;
  }

  /** Whether a write of the tool was blocked on the present page. */
  get hasBlockedWrite(): boolean {
    return this.#visit?.stage.hasBlockedWrite ?? false;
  }

  /** Whether an attempt was made on the present page. */
  hasRun({ stage }: Attempt): boolean {
    return this.#visit?.stage === stage;
  }

  /** Brings a page to where the plan's probe can be sent. The steps and the input are those of this page. */
  async prepare(plan: Plan): Promise<{ stage: Stage; tool: Tool; setup: RecipeStep[]; input: JsonObject }> {
    const visit = await this.#visitFor(plan.setup);
    const { steps, positions } = mergeSteps(visit.steps, plan.setup);
    const missing = steps.slice(visit.steps.length);
    visit.preparing ||= missing.length > 0;
    for (const step of missing) {
      const tool = await this.#find(visit, step.tool);
      const input = await this.#resolve(visit, step.input, step.bindings);
      const made = await this.#call(visit.stage, tool, input, step.confirmed?.position);
      visit.steps.push({ tool, input, bindings: step.bindings, ...made });
      visit.pageValues = undefined;
    }
    if (visit.preparing) {
      await this.#find(visit, this.#tool);
      // What the page does as it starts is not the tool's doing, and the tool may need it.
      await visit.stage.page.listTools({ waitMs: DEFAULTS.lateWriteMs });
      visit.prompts = await readPrompts(visit.stage.page);
      // Otherwise a setup step that may write would be given whatever a read-only tool queues after it.
      if (visit.steps.length) await visit.stage.page.checkpoint();
      visit.preparing = false;
    }
    const bindings = plan.bindings.map(({ at, source }) => ({ at, source: renumber(source, positions) }));
    return {
      stage: visit.stage,
      tool: await this.#find(visit, this.#tool),
      setup: plan.setup.map((step, at) => ({
        ...(visit.steps[positions[at] as number] as RecipeStep),
        bindings: step.bindings,
      })),
      input: await this.#resolve(visit, plan.probe.input, bindings),
    };
  }

  async attempt(plan: Plan, settle: Settle = 'all'): Promise<Attempt> {
    const { stage, tool, setup, input } = await this.prepare(plan);
    const visit = this.#visit as Visit;
    const { page } = stage;
    const history = stage.hasBlockedWrite ? 'blocked-write' : visit.probes ? 'calls' : 'none';
    visit.probes++;
    stage.probed = true;
    const marks = marksIn(input);
    if (marks.length) await look(page, WATCH_ELEMENTS);

    const before = page.tools();
    const made = await this.#call(stage, tool, input, this.choice, settle);
    const { call } = made;
    const sent = { probe: { ...plan.probe, input }, setup, bindings: plan.bindings };
    const attempt: Attempt = { ...sent, ...made, stage, history, appeared: [], catalog: before };
    const markup = marks.length ? await look(page, findMarks(marks)) : undefined;
    if (typeof markup === 'string') attempt.markup = markup;
    if (call.status === 'timed_out') {
      const now = await readPrompts(page);
      attempt.askedPerson = now.length > visit.prompts.length || SAYS_IT_ASKS.test(tool.description);
      attempt.choices = choicesSince(visit.prompts, now).length;
    }

    const isOrdinary = !plan.probe.change;
    visit.navigated = navigations(call).some(({ sameDocument }) => !sameDocument);
    visit.changed ||= changedState(call, tool) || (!onlyReads(tool) && call.outcome === 'ok');
    // The page that a blocked form post leads to is the browser's own error page.
    const hasMoved = visit.navigated ? !stage.hasBlockedWrite : isOrdinary && navigations(call).length > 0;
    if (hasMoved) await page.listTools({ waitMs: NEW_CATALOG_MS }).catch(ignore);
    const change = page.alive && catalogChange(before, page.tools());
    if (change) {
      attempt.catalog = page.tools();
      attempt.appeared = attempt.catalog.filter(({ name }) => [...change.added, ...change.changed].includes(name));
    }
    if (isOrdinary && (hasMoved || call.pageChanges)) attempt.pageValues = await readPageValues(page);
    if (!page.alive || ['timed_out', 'interrupted'].includes(call.status)) await this.leave();
    return attempt;
  }

  /** How many writes the tool has caused since the last count, once the late ones are in. */
  async countWrites(): Promise<number> {
    const visit = this.#visit;
    if (visit?.stage.page.alive && !visit.navigated) await visit.stage.page.awaitLateEffects();
    const { background } = this.#probing;
    const effects = this.#writes.splice(0).map(([write, stage]) => background.withChanges(write, stage));
    return background.ownWrites({ effects }).length;
  }

  /** Closes the page; the next attempt gets a fresh one. */
  async leave(): Promise<void> {
    const visit = this.#visit;
    this.#visit = undefined;
    if (!visit) return;
    const { page, probed, hasBlockedWrite } = visit.stage;
    await within(LOOK_MS, this.#probing.site.secrets.collect(page).catch(ignore));
    // Draining adds each late write to the record of its call, so none is counted here.
    visit.preparing = true;
    if (probed && page.alive && (!hasBlockedWrite || this.#tool.annotations.readOnly)) await page.drain();
    await page.close();
  }

  /** The present page if it can serve `setup`, as it can where earlier steps only read. Otherwise a fresh one. */
  async #visitFor(setup: RecipeStep[]): Promise<Visit> {
    const { site } = this.#probing;
    const present = this.#visit;
    if (present) {
      const { stage, steps } = present;
      const merged = mergeSteps(steps, setup);
      const [next] = merged.steps.slice(steps.length);
      const others = steps.filter((_, at) => !merged.positions.includes(at));
      const isInert = ({ tool, call }: RecipeStep): boolean => onlyReads(tool) && !changedState(call, tool);
      // Loading the page again costs a fraction of a fresh context, but does not replay steps or leave a hash.
      if (present.navigated && !steps.length && !setup.length && !site.state && !site.url.includes('#')) {
        await site.pace();
        await stage.page.goto(site.url);
        await stage.page.listTools({ waitMs: DEFAULTS.lateWriteMs });
        Object.assign(present, { navigated: false, pageValues: undefined });
      }
      const fits = others.every(isInert) && !present.navigated && !(next && present.changed);
      if (fits && stage.has(next?.tool ?? this.#tool)) return present;
    }
    await this.leave();
    const stage = await Stage.open(site);
    const visit: Visit = {
      stage,
      steps: [],
      prompts: [],
      probes: 0,
      changed: false,
      navigated: false,
      preparing: true,
    };
    this.#visit = visit;
    stage.page.events.on((event) => {
      const [write] = event.type === 'effect' && !visit.preparing ? writesOf([event.effect]) : [];
      if (write) this.#writes.push([write, stage]);
    });
    return visit;
  }

  async #find({ stage }: Visit, tool: Tool): Promise<Tool> {
    const found = await stage.find(tool);
    if (found) return found;
    throw checkError('webmcp_tool_not_found', `On a fresh page, ${tool.name} did not appear again.`);
  }

  /** A value whose source has none on this page stays as it was recorded. */
  async #resolve(visit: Visit, recorded: JsonObject, bindings: Binding[]): Promise<JsonObject> {
    let input = recorded;
    for (const { at, source } of bindings) {
      const slot = slotsOf(input, this.#tool.inputSchema).find(({ path }) => sameJson(path, at));
      if (!slot) continue;
      let value: Json | undefined;
      if (source.kind === 'answer') value = readAnswer(visit.steps[source.step]?.call.value, source);
      else if (source.kind === 'fresh') value = unusedValue(slot, ++this.#serial);
      else {
        visit.pageValues ??= await readPageValues(visit.stage.page);
        value = visit.pageValues.find(({ key }) => key === source.key)?.value;
      }
      if (typeof value !== 'string' && typeof value !== 'number') continue;
      // A site may give as a number what it takes as text.
      const typed = typeof slot.value === 'number' ? Number(value) : String(value);
      if (!Number.isNaN(typed)) input = withValue(input, at, typed);
    }
    return input;
  }

  async #call(
    stage: Stage,
    { name, frameId }: Tool,
    input: JsonObject,
    choice: number | undefined,
    settle?: Settle,
  ): Promise<CompletedCall> {
    const { timeoutMs, background } = this.#probing;
    const shown = choice === undefined ? [] : await readPrompts(stage.page);
    const started = await stage.page.start(name, input, { frameId, validate: false, timeoutMs, settle });
    const outcome = this.#outcome(started);
    let confirmed: CompletedCall['confirmed'];
    while (choice !== undefined && !confirmed && (await within(PROMPT_POLL_MS, outcome)) === TIMED_OUT) {
      const label = started.record().status === 'pending' && (await choose(stage.page, shown, choice));
      if (label) confirmed = { position: choice, label };
    }
    let call = await outcome;
    const waiting = call.status === 'awaiting_user' ? structuredClone(call) : undefined;
    if (waiting) {
      // A click that navigates may get no reply, so the call's own state tells whether the form was submitted.
      const clicked = await look(stage.page, submitForm(name));
      if (clicked !== false) call = await this.#outcome(started);
      if (call.status === 'awaiting_user') {
        await started.cancel().catch(ignore);
        return { call: waiting };
      }
    }
    stage.hasBlockedWrite ||= background.ownWrites(call).length > 0;
    return waiting ? { call, submitted: true } : { call, confirmed };
  }

  async #outcome(call: Call): Promise<CallRecord> {
    const result = call.result({ timeoutMs: this.#probing.timeoutMs });
    while ((await within(AFTER_BLOCKED_WRITE_MS, result)) === TIMED_OUT) {
      const record = call.record();
      const waitsInVain = this.#probing.background.ownWrites(record).length || record.effects.some(isBlockedMessage);
      if (record.status === 'pending' && waitsInVain) await call.cancel().catch(ignore);
    }
    return result;
  }
}
