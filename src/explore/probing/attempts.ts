import type { Settle } from '../../browser/types.ts';
import { outputChars } from '../../model/output-size.ts';
import { valueAt } from '../../model/path.ts';
import type { Tool } from '../../model/records.ts';
import { withValue } from '../../schema/sample/slots.ts';
import { succeeded, successFlagOf } from '../../semantics/outcome.ts';
import { type Json, type JsonObject, sameJson } from '../../util/json.ts';
import type { Observation } from '../audit.ts';
import type { Plan } from '../inputs/plans.ts';
import { stepKey, stepsKey } from '../recipe.ts';
import { Caller, type Probing } from './caller.ts';
import { answerText, changedState, GRADE, type Grade, gradeOf, isSimilarAnswer, onlyReads } from './grade.ts';
import { type Attempt, interpret } from './interpret.ts';

/** A tool that answers with this much has shown what there is to see. */
const HUGE_OUTPUT = 1_000_000;

/** Whether an agent might have sent this input. */
export const isRecipeMaterial = ({ probe }: Attempt): boolean =>
  probe.validity !== 'invalid' && probe.kind !== 'markup' && !probe.madeUp && !probe.spoilsIdentifier;

/** The calls that were made of one tool, and what they show by what is known now. */
export class Attempts {
  readonly caller: Caller;
  all: Attempt[] = [];
  /** Also those that a second try has replaced. */
  sent: Attempt[] = [];
  settle: Settle = 'own';
  /** It timed out or answered with too much, so it gets no more probes. */
  stopped = false;
  #hasTriedChoices = false;
  readonly #tool: Tool;
  readonly #probing: Probing;

  constructor(tool: Tool, probing: Probing) {
    this.#tool = tool;
    this.#probing = probing;
    this.caller = new Caller(tool, probing);
  }

  keyOf({ probe, setup, bindings }: Plan): string {
    return `${stepsKey(setup)}\n${stepKey({ tool: this.#tool, input: probe.input, bindings })}`;
  }

  async send(plan: Plan): Promise<Attempt> {
    let attempt = await this.#attempt(plan, this.settle);
    if (attempt.choices && !this.#hasTriedChoices) attempt = (await this.#findConfirmation(plan, attempt)) ?? attempt;
    if (this.#needsFreshPage(attempt)) {
      await this.caller.leave();
      const again = await this.#attempt(plan);
      if (attempt.history === 'blocked-write' || this.#failed(again)) attempt = again;
      else attempt.passesAlone = true;
    }
    const { status, output } = attempt.call;
    this.stopped = status === 'timed_out' || outputChars(output) > HUGE_OUTPUT;
    this.all.push(attempt);
    return attempt;
  }

  interpret(attempt: Attempt): Observation {
    return interpret(attempt, this.#probing.background, this.#probing.site.secrets);
  }

  grade(attempt: Attempt): Grade {
    if (attempt.changedMemory) return GRADE.real;
    const controls = this.all.filter(({ probe }) => probe.madeUp).map((each) => this.interpret(each));
    const grade = gradeOf(this.interpret(attempt), this.#tool, controls);
    if (grade === GRADE.indistinct && this.#succeedsOnlyAfterSetup(attempt)) return GRADE.real;
    if (grade >= GRADE.empty && this.#ignoredBadInput(attempt)) return GRADE.indistinct;
    return grade === GRADE.empty && !controls.length && this.#showsMoreAfterSetup(attempt) ? GRADE.real : grade;
  }

  /** The attempt with valid input that showed the most; among equals, one with ordinary input, then the first. */
  best(): Attempt | undefined {
    const rank = (attempt: Attempt): number => this.grade(attempt) * 2 + Number(!attempt.probe.change);
    const usable = this.all.filter(isRecipeMaterial);
    const ranks = usable.map(rank);
    return usable[ranks.indexOf(Math.max(...ranks))];
  }

  async #attempt(plan: Plan, settle?: Settle): Promise<Attempt> {
    const attempt = await this.caller.attempt(plan, settle);
    this.sent.push(attempt);
    return attempt;
  }

  /**
   * Clicks each button that came up, on a page of its own. The one that confirms is known by behaviour: only after
   * it does the tool answer and write, change something, or succeed where another button makes it refuse.
   */
  async #findConfirmation(plan: Plan, { choices = 0 }: Attempt): Promise<Attempt | undefined> {
    this.#hasTriedChoices = true;
    const trials: Attempt[] = [];
    for (let position = 0; position < choices; position++) {
      this.caller.choice = position;
      trials.push(await this.#attempt(plan));
      await this.caller.leave();
    }
    const wrote = (trial: Attempt): boolean => this.interpret(trial).writes.length > 0;
    // A call that is still waiting soon after its blocked write is canceled by us.
    const answered = trials.filter(
      (trial) => trial.confirmed && (wrote(trial) || !/timed_out|canceled/.test(trial.call.status)),
    );
    const signs: ((trial: Attempt) => boolean)[] = [
      wrote,
      ({ call }) => succeeded(call) && changedState(call, this.#tool),
      ({ call }) => succeeded(call) && answered.length > 1,
    ];
    const [found] = signs.map((sign) => answered.filter(sign)).find(({ length }) => length === 1) ?? [];
    this.caller.choice = found?.confirmed?.position;
    return found;
  }

  /** A tool whose work shows has not done it if nothing shows, whatever its text says: "No x toppings found". */
  #ignoredBadInput(attempt: Attempt): boolean {
    const { probe, call } = attempt;
    if (probe.validity !== 'invalid' || typeof call.value !== 'string' || onlyReads(this.#tool)) return false;
    const shows = (each: Attempt): boolean => each.call.pageChanges !== undefined || each.call.effects.length > 0;
    return !shows(attempt) && this.all.some((each) => isRecipeMaterial(each) && shows(each));
  }

  /** A tool that takes a position or an id may ignore the made-up id. Its flag is true to life if it can be false. */
  #succeedsOnlyAfterSetup(attempt: Attempt): boolean {
    const { probe, setup, bindings, call } = attempt;
    // Without the setup, the ids that it makes are not there to be sent.
    const unbound = ({ input }: Attempt['probe']): JsonObject =>
      bindings.reduce((rest, { at }) => (valueAt(rest, at) === undefined ? rest : withValue(rest, at, null)), input);
    const wasRefused = (each: Attempt): boolean =>
      each.setup.length < setup.length &&
      successFlagOf(each.call.value) === false &&
      sameJson(unbound(each.probe), unbound(probe));
    return isRecipeMaterial(attempt) && successFlagOf(call.value) === true && this.all.some(wasRefused);
  }

  /** Whether the same input got another answer without the last setup steps, like "The cart is empty". */
  #showsMoreAfterSetup({ probe, setup, call }: Attempt): boolean {
    const plain = this.all.find((each) => each.setup.length < setup.length && sameJson(each.probe.input, probe.input));
    if (!plain) return false;
    if (!onlyReads(this.#tool)) return !isSimilarAnswer(plain.call, call);
    const [now, before] = [answerText(call), answerText(plain.call)];
    const isNew = (given: Json): boolean => typeof given === 'string' && now.includes(given) && !before.includes(given);
    const showsSetup = setup.some(({ input }) => Object.values(input).some(isNew));
    return typeof call.value === 'string' && (now.length > before.length || showsSetup);
  }

  /** The first failure of each kind is tried again alone, to tell the input's doing from that of the probes before it. */
  #needsFreshPage(attempt: Attempt): boolean {
    if (attempt.history === 'none' || !this.#failed(attempt)) return false;
    if (attempt.call.status === 'timed_out') return attempt.history === 'blocked-write';
    const counts = ({ probe }: Attempt): boolean => probe.validity === 'valid' && probe.kind !== 'markup';
    const { how } = this.interpret(attempt).crash ?? {};
    const crashedAlike = (earlier: Attempt): boolean =>
      counts(earlier) && this.interpret(earlier).crash?.how === how && this.#failed(earlier);
    return counts(attempt) && !this.all.some(crashedAlike);
  }

  #failed(attempt: Attempt): boolean {
    const { crash, writes, call } = this.interpret(attempt);
    return !writes.length && (crash !== undefined || call.status === 'timed_out');
  }
}
