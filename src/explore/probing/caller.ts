import type { Call, Settle } from '../../browser/types.ts';
import { type Write, writesOf } from '../../model/calls.ts';
import type { CallRecord, Tool } from '../../model/records.ts';
import { marksIn } from '../../schema/sample/markup.ts';
import { ignore, TIMED_OUT, within } from '../../util/async.ts';
import { checkError } from '../../util/errors.ts';
import type { Json } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Subject } from '../audit.ts';
import type { Probe } from '../inputs/probes.ts';
import type { Background } from './background.ts';
import { type Attempt, isHeldMessage } from './interpret.ts';
import { findMarks, VISIBLE_PROMPTS, WATCH_ELEMENTS } from './page-scripts.ts';
import { type Site, Stage } from './stage.ts';

export interface Probing {
  site: Site;
  background: Background;
  timeoutMs: number;
  /** Told of the catalog after each call. */
  sawCatalog(subject: Subject, call: CallRecord, tools: Tool[]): void;
}

/** A tool whose write we hold may wait for its answer, or try again, for as long as it likes. */
const AFTER_HELD_WRITE_MS = 300;
const LOOK_MS = 3_000;
const SAYS_IT_ASKS = /\b(waits? (for|until)|asks|until|once) (the |a )?(user|person|customer|human)\b/i;

/** Calls one tool again and again, each time on a page that offers it. */
export class Caller {
  readonly #subject: Subject;
  readonly #probing: Probing;
  #stage: Stage | undefined;
  #prompts: Json | undefined;
  /** The writes on its pages, also those between two calls. */
  readonly #writes: [Write, Stage][] = [];
  /** The last call took the page elsewhere. */
  #wentAway = false;

  constructor(subject: Subject, probing: Probing) {
    this.#subject = subject;
    this.#probing = probing;
  }

  /** Whether a write of the tool was held back on the present page. */
  get hasBlockedWrite(): boolean {
    return this.#stage?.hasBlockedWrite ?? false;
  }

  async attempt(probe: Probe, settle: Settle = 'all'): Promise<Attempt> {
    const { stage, tool } = await this.ready();
    const { page } = stage;
    const history = stage.hasBlockedWrite
      ? 'blocked-write'
      : stage.calls > this.#subject.after.length
        ? 'calls'
        : 'none';
    stage.probed = true;
    const marks = marksIn(probe.input);
    if (marks.length) await this.#look(stage, WATCH_ELEMENTS);

    const call = await this.#call(stage, tool, probe.input, settle);
    const attempt: Attempt = { probe, call, stage, history };
    const markup = marks.length ? await this.#look(stage, findMarks(marks)) : undefined;
    if (typeof markup === 'string') attempt.markup = markup;
    if (call.status === 'timed_out') {
      const [before, now] = [this.#prompts, await this.#look(stage, VISIBLE_PROMPTS)];
      const prompted = Array.isArray(before) && Array.isArray(now) && now.length > before.length;
      attempt.askedPerson = prompted || SAYS_IT_ASKS.test(tool.description);
    }

    const left = call.effects.some(
      (effect) => effect.kind === 'navigation' && effect.target === 'page' && !effect.sameDocument,
    );
    // The page that a held form post leads to is the browser's own error page.
    if (left && !stage.hasBlockedWrite) await page.listTools({ waitMs: 300 }).catch(ignore);
    if (page.alive) this.#probing.sawCatalog(this.#subject, call, page.tools());
    this.#wentAway = left;
    if (!page.alive || ['timed_out', 'interrupted'].includes(call.status)) await this.leave();
    return attempt;
  }

  /** How many writes the tool has caused, once the late ones are in. */
  async countWrites(): Promise<number> {
    if (this.#stage?.page.alive && !this.#wentAway) await this.#stage.page.observe(async () => {});
    const { background } = this.#probing;
    return background.ownWrites({ effects: this.#writes.map(([write, stage]) => background.withChanges(write, stage)) })
      .length;
  }

  /** Closes the page; the next attempt gets a fresh one. */
  async leave(): Promise<void> {
    const stage = this.#stage;
    this.#stage = undefined;
    this.#wentAway = false;
    if (!stage) return;
    await within(LOOK_MS, this.#probing.site.secrets.collect(stage.page).catch(ignore));
    await stage.page.close();
  }

  async ready(): Promise<{ stage: Stage; tool: Tool }> {
    const { site } = this.#probing;
    const { tool: wanted, after } = this.#subject;
    if (this.#stage && this.#wentAway) await this.#goBack(this.#stage);
    const present = await this.#stage?.find(wanted, 0);
    if (this.#stage && present) return { stage: this.#stage, tool: present };

    await this.leave();
    const stage = await Stage.open(site);
    this.#stage = stage;
    const find = async (tool: Tool): Promise<Tool> => {
      const found = await stage.find(tool, Math.max(site.waitMs ?? 0, DEFAULTS.waitMs));
      if (found) return found;
      throw checkError('webmcp_tool_not_found', `On a fresh page, ${tool.name} did not appear again.`);
    };
    for (const { tool, input } of after) await this.#call(stage, await find(tool), input);
    await find(wanted);
    // What the page does as it starts is not the tool's doing, and the tool may need it.
    await stage.page.listTools({ waitMs: DEFAULTS.lateWriteMs });
    this.#prompts = await this.#look(stage, VISIBLE_PROMPTS);
    stage.page.events.on((event) => {
      const [write] = event.type === 'effect' ? writesOf([event.effect]) : [];
      if (write) this.#writes.push([write, stage]);
    });
    return { stage, tool: await find(wanted) };
  }

  /** Loading the page again costs a fraction of a fresh context, but does not replay calls or leave a hash. */
  async #goBack({ page }: Stage): Promise<void> {
    const { url } = this.#probing.site;
    this.#wentAway = false;
    if (this.#subject.after.length || url.includes('#')) return this.leave();
    await page.goto(url);
    await page.listTools({ waitMs: DEFAULTS.lateWriteMs });
  }

  async #call(stage: Stage, { name, frameId }: Tool, input: Probe['input'], settle?: Settle): Promise<CallRecord> {
    const { timeoutMs, background } = this.#probing;
    stage.calls++;
    const call = await stage.page.start(name, input, { frameId, validate: false, timeoutMs, settle });
    const record = await this.#outcome(call);
    if (record.status === 'awaiting_user') {
      const waiting = structuredClone(record);
      await call.cancel().catch(ignore);
      return waiting;
    }
    stage.hasBlockedWrite ||= background.ownWrites(record).length > 0;
    return record;
  }

  async #outcome(call: Call): Promise<CallRecord> {
    const result = call.result({ timeoutMs: this.#probing.timeoutMs });
    while ((await within(AFTER_HELD_WRITE_MS, result)) === TIMED_OUT) {
      const record = call.record();
      const waitsInVain = this.#probing.background.ownWrites(record).length || record.effects.some(isHeldMessage);
      if (record.status === 'pending' && waitsInVain) await call.cancel().catch(ignore);
    }
    return result;
  }

  /** Undefined if the page is busy or gone. */
  async #look({ page }: Stage, expression: string): Promise<Json | undefined> {
    const seen = await within(LOOK_MS, page.evaluate(expression).catch(ignore));
    return seen === TIMED_OUT ? undefined : seen;
  }
}
