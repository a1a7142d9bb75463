// Looks for input and setup steps with which a tool gives a real answer.
import type { Tool } from '../../model/records.ts';
import { ProofError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import type { Plan, Planner } from '../inputs/plans.ts';
import { stepsKey } from '../recipe.ts';
import type { Producer } from '../values/known.ts';
import type { Attempts } from './attempts.ts';
import { answerText, changedState, GRADE, isSimilarAnswer, onlyReads } from './grade.ts';
import type { Attempt } from './interpret.ts';

/** Alternatives to try in one round: for a tool that has refused everything, and for one that gave an empty answer. */
const MOST_TRIES = { refused: 18, empty: 6 };

export class Search {
  /** The keys of the plans that earlier rounds have sent. */
  readonly #tried: Set<string>;
  readonly #tool: Tool;
  readonly #attempts: Attempts;
  readonly #planner: Planner;

  constructor(tool: Tool, attempts: Attempts, planner: Planner, tried: Set<string>) {
    this.#tried = tried;
    this.#tool = tool;
    this.#attempts = attempts;
    this.#planner = planner;
  }

  /** One round, with what is known by now. `given` are all sent. `states` are what other tools can create. */
  async run(given: Plan[], ordinary: Plan[], states: Producer[]): Promise<void> {
    for (const plan of given) await this.#try(plan);
    const bound = ordinary.map((plan) => this.#planner.withIdentifiers(plan));
    if (await this.#tryUntilReal(bound.flatMap((plan, at) => [plan, ordinary[at] as Plan]))) return;

    const [least, fullest = least] = given.length ? given : bound;
    if (!least || !fullest) return;
    const best = this.#attempts.best();
    if (!best) return;
    const isEmpty = this.#attempts.grade(best) === GRADE.empty;
    const hasInput = Object.keys(least.probe.input).length > 0;
    const count = this.#attempts.all.length;
    const starts = hasInput || isEmpty ? [least] : [least, fullest];
    const plans = starts.flatMap((plan) => this.#planner.alternatives(plan, answerText(best.call), states));
    if ((await this.#tryAlternatives(plans, isEmpty ? MOST_TRIES.empty : MOST_TRIES.refused, least)) || isEmpty) return;

    // Another complaint means that one value was right, so the search goes on from there.
    const further = this.#attempts.all.slice(count).find((each) => !each.probe.madeUp && isOtherRefusal(each, best));
    if (!further) return;
    const next = this.#planner.alternatives(further, answerText(further.call), []);
    await this.#tryAlternatives(next, MOST_TRIES.refused / 2, further);
  }

  /** Plans with one setup go together, since they share a page. */
  #tryAlternatives(plans: Plan[], most: number, start: Plan): Promise<boolean> {
    const byKey = new Map(plans.toReversed().map((plan) => [this.#attempts.keyOf(plan), plan]));
    const unique = plans.filter((plan) => byKey.get(this.#attempts.keyOf(plan)) === plan);
    const untried = unique.filter((plan) => !this.#tried.has(this.#attempts.keyOf(plan))).slice(0, most);
    const groups = groupBy(untried, ({ setup }) => stepsKey(setup));
    return this.#tryUntilReal(
      groups.flatMap(([, group]) => group),
      start,
    );
  }

  async #tryUntilReal(plans: Plan[], start?: Plan): Promise<boolean> {
    const isSolved = (): boolean => {
      const best = this.#attempts.best();
      return best !== undefined && this.#attempts.grade(best) === GRADE.real;
    };
    for (const plan of plans) {
      if (this.#attempts.stopped || isSolved()) return true;
      await this.#try(plan).catch((error) => {
        // A setup of our own choosing may take the tool away. That rules out the plan and not the tool.
        const isOurs = start ? plan.setup.length > start.setup.length : plan.bindings.length > 0;
        if (!(isOurs && error instanceof ProofError && error.code === 'webmcp_tool_not_found')) throw error;
      });
    }
    return this.#attempts.stopped || isSolved();
  }

  async #try(plan: Plan): Promise<void> {
    const attempts = this.#attempts;
    const key = attempts.keyOf(plan);
    if (this.#tried.has(key) || attempts.stopped) return;
    this.#tried.add(key);
    const attempt = await attempts.send(plan);
    if (attempts.interpret(attempt).writes.length || changedState(attempt.call, this.#tool)) return;
    if (attempts.grade(attempt) < GRADE.empty || attempt.submitted) return;
    const isFirst = !attempts.all.some(({ probe }) => probe.madeUp);
    // An answer that matched an earlier control needs no new one.
    if (!isFirst && attempts.grade(attempt) === GRADE.empty) return;
    for (const control of this.#planner.controls(attempt)) if (!attempts.stopped) await attempts.send(control);

    // A tool that creates something in memory under any id shows that by refusing the id a second time.
    if (isFirst && !attempts.stopped && attempts.grade(attempt) === GRADE.indistinct && !onlyReads(this.#tool)) {
      const again = await attempts.send(attempt);
      if (!isSimilarAnswer(attempt.call, again.call)) attempt.changedMemory = true;
    }
  }
}

function isOtherRefusal(attempt: Attempt, first: Attempt): boolean {
  const wording = ({ call }: Attempt): string =>
    Object.values(call.input).reduce<string>((text, value) => text.replaceAll(String(value), ''), answerText(call));
  return wording(attempt).replace(/\d/g, '') !== wording(first).replace(/\d/g, '');
}
