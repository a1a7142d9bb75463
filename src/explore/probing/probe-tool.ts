import type { Tool } from '../../model/records.ts';
import { succeeded } from '../../semantics/outcome.ts';
import { EXIT, ProofError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { type Plan, Planner } from '../inputs/plans.ts';
import { MOST_PROBES, type Probe, ProbeMaker } from '../inputs/probes.ts';
import type { RecipeStep } from '../recipe.ts';
import type { KnownValues, Producer } from '../values/known.ts';
import { Attempts } from './attempts.ts';
import type { Probing } from './caller.ts';
import { changedState, GRADE, type Grade, isSimilarAnswer, onlyReads } from './grade.ts';
import type { Attempt } from './interpret.ts';
import { Search } from './search.ts';

export interface ToolProbeOptions {
  tool: Tool;
  /** The catalog that it is part of, and the calls that make it appear. */
  beside: Tool[];
  after: RecipeStep[];
  seed: number;
  /** Input from the config. */
  given: JsonObject[];
  known: KnownValues;
}

/** A tool whose fastest answer takes longer than `slowMs` gets only `probes` of each kind, and that is reported. */
const SLOW_TOOL = { slowMs: 1_000, probes: 4 };
/** Boundary probes for a tool that needs a fresh page for each. */
const MOST_ONE_SHOT_BOUNDARIES = 8;

/** Probes one tool: it finds input that gets a real answer, and then sends variations of that input. */
export class ToolProbe {
  readonly attempts: Attempts;
  /** What kept the tool from being probed to the end. */
  error: ProofError | undefined;
  /** Probes that were left out because the tool is slow. */
  unsent = 0;
  durationMs = 0;
  readonly #options: ToolProbeOptions;
  /** The grade of the input that was varied last. */
  #variedAt: Grade | undefined;
  #tried = new Set<string>();
  /** A call uses up what the setup made, as deleting does. */
  #isOneShot = false;

  constructor(options: ToolProbeOptions, probing: Probing) {
    this.#options = options;
    this.attempts = new Attempts(options.tool, probing);
  }

  get grade(): Grade {
    const best = this.attempts.best();
    return best ? this.attempts.grade(best) : GRADE.refused;
  }

  /** One round. A later one tries only what has become known since. `states` are what other tools can create. */
  async run(states: Producer[]): Promise<void> {
    const startedAt = performance.now();
    try {
      await this.#probeUntilWritesArePlaced(states);
    } catch (error) {
      const isAboutPage = error instanceof ProofError && (error.exitCode === EXIT.failed || isPageLost(error));
      if (!isAboutPage) throw error;
      this.error = error;
    } finally {
      await this.attempts.caller.leave();
      this.durationMs += Math.round(performance.now() - startedAt);
    }
  }

  /**
   * On a page with timers, the wait for late writes takes a second a call. So it is done once for all probes, and
   * only if a write turns up that leads back to none of them are they sent again, each with a wait of its own.
   */
  async #probeUntilWritesArePlaced(states: Producer[]): Promise<void> {
    const { attempts } = this;
    const before = { count: attempts.all.length, tried: new Set(this.#tried), variedAt: this.#variedAt };
    attempts.sent = [];
    await this.#probe(states);
    if (!attempts.sent.length || attempts.stopped || attempts.settle === 'all') return;
    // A form's writes have no stack to follow.
    const isForm = this.#options.tool.kind === 'form';
    const placed = attempts.sent.flatMap((each) =>
      attempts.interpret(each).writes.filter(({ traced }) => traced || isForm),
    );
    if ((await attempts.caller.countWrites()) <= placed.length) return;
    await attempts.caller.leave();
    [attempts.all.length, attempts.settle] = [before.count, 'all'];
    [this.#tried, this.#variedAt, this.unsent] = [before.tried, before.variedAt, 0];
    await this.#probe(states);
  }

  async #probe(states: Producer[]): Promise<void> {
    const { tool, after, seed, given, known } = this.#options;
    const maker = new ProbeMaker(tool.inputSchema, {
      seed: `${seed}:${tool.name}`,
      today: new Date(),
      isForm: tool.kind === 'form',
    });
    const planner = new Planner(this.#options, known, maker);
    const planOf = (probe: Probe): Plan => ({ probe, setup: after, bindings: [] });
    const configured = given.map((input) => planOf(maker.given(input)));
    const ordinary = maker.ordinary().map(planOf);
    await new Search(tool, this.attempts, planner, this.#tried).run(configured, ordinary, states);

    // A variation may be the first input that the tool takes, and is then varied in turn.
    while (!this.attempts.stopped && this.#isWorthVarying()) {
      const best = this.attempts.best() as Attempt;
      this.#variedAt = this.grade;
      await this.#vary(await this.#repeatable(best, planner), ordinary.at(-1), maker, planner);
    }
  }

  #isWorthVarying(): boolean {
    const best = this.attempts.best();
    if (!best || this.#variedAt === undefined) return best !== undefined;
    const wasRefused = this.#variedAt < GRADE.empty;
    return this.grade > this.#variedAt && this.grade >= GRADE.empty && (wasRefused || !best.probe.change);
  }

  /** The plan with which the tool can be called again and again, as far as there is one. */
  async #repeatable(best: Attempt, planner: Planner): Promise<Plan> {
    const { attempts } = this;
    const { tool } = this.#options;
    const plan: Plan = { probe: { ...best.probe, change: undefined }, setup: best.setup, bindings: best.bindings };
    this.#isOneShot = false;
    const leavesNoState = onlyReads(tool) || attempts.interpret(best).writes.length > 0 || best.submitted;
    const moves = best.call.effects.filter((effect) => effect.kind === 'navigation');
    // A new document is loaded afresh anyway. After a route change, the next call meets another view.
    const changesRoute = moves.length > 0 && moves.every(({ sameDocument }) => sameDocument);
    const isRepeatable = !changesRoute && (leavesNoState || moves.length > 0);
    if (isRepeatable || this.grade < GRADE.empty || !Object.keys(best.probe.input).length) return plan;

    const works = async (each: Plan): Promise<boolean> => {
      if (attempts.stopped) return true;
      const again = await attempts.send(each);
      if (attempts.interpret(again).writes.length && changesRoute) return true;
      if (!succeeded(again.call)) return false;
      const isSimilar = isSimilarAnswer(best.call, again.call) || typeof again.call.value !== 'string';
      return changedState(again.call, tool) || (isSimilar && attempts.grade(again) >= GRADE.empty);
    };
    // The first call on a page that the search has left says nothing about a second one.
    const isUsed = attempts.caller.hasRun(best);
    if ((isUsed || (await works(plan))) && (await works(plan))) return plan;
    for (const fresh of changesRoute ? [] : planner.withFreshValues(plan)) {
      if (!(await works(fresh))) continue;
      best.bindings = fresh.bindings;
      return fresh;
    }
    this.#isOneShot = true;
    await attempts.caller.leave();
    return plan;
  }

  async #vary(taken: Plan, everything: Plan | undefined, maker: ProbeMaker, planner: Planner): Promise<void> {
    const { attempts } = this;
    const optional = Object.entries(everything?.probe.input ?? {}).filter(([name]) => !(name in taken.probe.input));
    const extended = (added: typeof optional): Plan => {
      const input = { ...taken.probe.input, ...Object.fromEntries(added) };
      const plan = { ...taken, probe: maker.judge('everything', input) };
      const bound = planner.withIdentifiers(
        plan,
        added.map(([name]) => name),
      );
      return bound.setup.length === plan.setup.length ? bound : plan;
    };
    // Optional parameters are probed one by one if the tool refuses all of them together.
    let bases: [Plan, string?][] = [[taken]];
    if (optional.length) {
      const fullest = extended(optional);
      const [sent] = fullest.probe.validity === 'invalid' ? [] : await this.#send([fullest]);
      const isTaken = sent && attempts.grade(sent) >= Math.min(this.grade, GRADE.empty);
      const singles = optional.map((entry): [Plan, string] => [extended([entry]), entry[0]]);
      bases = isTaken
        ? [[await this.#repeatable(sent, planner)]]
        : [...bases, ...singles.filter(([{ probe }]) => probe.validity !== 'invalid')];
    }
    const variations = (kind: 'markup' | 'boundaries' | 'invalid', most: number): Plan[] =>
      bases
        .flatMap(([base, only]) => maker[kind](base.probe.input, only).map((probe) => planner.varied(base, probe)))
        .slice(0, most);

    await this.#send(variations('markup', MOST_PROBES.markup));
    if (attempts.best()?.call.status === 'awaiting_user') return;
    await this.#send(variations('boundaries', this.#isOneShot ? MOST_ONE_SHOT_BOUNDARIES : MOST_PROBES.boundary));

    // Bad input needs a page that can still write, and on which no queue retries an earlier write.
    const last = attempts.all.at(-1);
    const hasStalled = attempts.settle === 'all' || !last || !attempts.interpret(last).writes.length;
    if (attempts.caller.hasBlockedWrite && hasStalled) await attempts.caller.leave();
    const invalid = variations('invalid', MOST_PROBES.invalid);
    await this.#send(invalid);

    // Where nothing has been created yet, a missing id may equal the missing record's.
    const { after, tool } = this.#options;
    if (onlyReads(tool) || taken.setup.slice(after.length).every((step) => onlyReads(step.tool))) return;
    const omissions = invalid.filter(({ probe, bindings }) => probe.change?.value === undefined && !bindings.length);
    await this.#send(omissions.slice(0, 1).map((plan) => ({ ...plan, setup: after })));
  }

  async #send(plans: Plan[]): Promise<Attempt[]> {
    const { attempts } = this;
    const sent: Attempt[] = [];
    for (const plan of plans) {
      if (attempts.stopped) break;
      if (sent.length >= SLOW_TOOL.probes && sent.every(({ call }) => call.durationMs > SLOW_TOOL.slowMs)) {
        this.unsent++;
        continue;
      }
      const attempt = await attempts.send(plan);
      sent.push(attempt);
      if (this.#isOneShot && attempts.grade(attempt) >= GRADE.empty) await attempts.caller.leave();
    }
    return sent;
  }
}

/** Such an error also keeps the check from passing. */
export const isPageLost = ({ code }: ProofError): boolean => code === 'site_unreachable' || code === 'page_crashed';
