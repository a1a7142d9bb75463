import type { Settle } from '../../browser/types.ts';
import { EXIT, ProofError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { plural, show } from '../../core/text.ts';
import type { Observation, Subject } from '../audit.ts';
import type { Probe, ProbeMaker } from '../inputs/probes.ts';
import { outputChars } from '../rules/output-too-large.ts';
import { Caller, type Probing } from './caller.ts';
import { saysNo } from './crashes.ts';
import { type Attempt, interpret } from './interpret.ts';

/** A slow tool gets no more probes of one kind once its answers, or all the waiting, have taken this long. */
const BUDGET = { answersMs: 5_000, totalMs: 30_000 };
/** A tool that answers with this much has shown what there is to see. */
const HUGE_OUTPUT = 1_000_000;

/** Whether a probe got past the tool's own checks. */
export function accepted({ call, writes }: Observation): boolean {
  return writes.length > 0 || call.status === 'awaiting_user' || (call.status === 'completed' && !saysNo(call));
}

/** Sends one tool its probes: ordinary input first, then changes of the input that it took best. */
export class ToolProbe {
  readonly attempts: Attempt[] = [];
  problem: ProofError | undefined;
  readonly #subject: Subject;
  readonly #probing: Probing;
  readonly #caller: Caller;
  #stopped = false;
  #unsent = 0;

  constructor(subject: Subject, probing: Probing) {
    this.#subject = subject;
    this.#probing = probing;
    this.#caller = new Caller(subject, probing);
  }

  async run(maker: ProbeMaker, given: JsonObject[]): Promise<void> {
    const startedAt = performance.now();
    try {
      await this.#probe(maker, given);
    } catch (error) {
      // A tool that does not come back leaves a gap. A page that is lost also keeps the check from passing.
      if (!(error instanceof ProofError)) throw error;
      if (error.code === 'site_unreachable' || error.code === 'page_crashed') this.problem = error;
      else if (error.exitCode !== EXIT.failed) throw error;
      this.#subject.gaps.push(error.message);
    } finally {
      await this.#caller.leave();
      this.#subject.durationMs = Math.round(performance.now() - startedAt);
    }
  }

  /** What the attempts show, by what is known now. */
  observations(): Observation[] {
    return this.attempts.map((attempt) => this.#interpret(attempt));
  }

  async #probe(maker: ProbeMaker, given: JsonObject[]): Promise<void> {
    const ordinary = [...given.map((input) => maker.given(input)), ...maker.ordinary()];
    if (!ordinary.length) return void this.#subject.gaps.push('No input could be made that its schema allows.');
    await this.#send(ordinary);
    if (!this.observations().some(accepted)) await this.#send(maker.alternatives());

    const taken = this.observations().filter(accepted);
    const best = taken.find(({ probe }) => probe.kind === 'given') ?? taken.at(-1);
    const base = (best?.probe ?? (ordinary.at(-1) as Probe)).input;
    // Optional parameters are probed even if the tool turned down all of them together.
    const bases = [
      base,
      ...ordinary.filter(({ kind, input }) => kind === 'everything' && input !== base).map(({ input }) => input),
    ];
    await this.#send(bases.flatMap((input) => maker.markup(input)));
    if (best?.call.status === 'awaiting_user') return;
    await this.#sendQuickly(maker.boundaries(base));
    // A queue that tries an earlier write again must not count against bad input.
    if (this.#caller.upset) await this.#caller.leave();
    await this.#sendQuickly(maker.invalid(base));
    if (this.#unsent) this.#subject.gaps.push(`It is slow, so ${plural(this.#unsent, 'probe')} of it were left out.`);
  }

  async #send(probes: Probe[], settle: Settle = 'all'): Promise<void> {
    const deadline = performance.now() + BUDGET.totalMs;
    let answersMs = 0;
    for (const probe of probes) {
      if (this.#stopped) return;
      if (answersMs > BUDGET.answersMs || performance.now() > deadline) this.#unsent++;
      else {
        const attempt = await this.#attempt(probe, settle);
        this.attempts.push(attempt);
        answersMs += attempt.call.durationMs;
      }
    }
  }

  /**
   * On a page with timers, the wait for late writes takes a second a call. So it is done once for all these probes,
   * and only if a write turns up that leads back to none of them are they sent again one by one.
   */
  async #sendQuickly(probes: Probe[]): Promise<void> {
    if (this.#subject.tool.kind === 'form' || probes.length < 2) return this.#send(probes);
    const [from, unsent] = [this.attempts.length, this.#unsent];
    const written = await this.#caller.countWrites(() => this.#send(probes, 'own'));
    const traced = this.attempts
      .slice(from)
      .flatMap((attempt) => this.#interpret(attempt).writes.filter(({ traced }) => traced));
    if (written <= traced.length || this.#stopped) return;
    this.attempts.length = from;
    this.#unsent = unsent;
    await this.#caller.leave();
    await this.#send(probes);
  }

  async #attempt(probe: Probe, settle: Settle): Promise<Attempt> {
    let attempt = await this.#caller.attempt(probe, settle);
    if (this.#needsFreshPage(attempt)) {
      await this.#caller.leave();
      const again = await this.#caller.attempt(probe);
      if (attempt.history === 'upset' || this.#failed(again)) attempt = again;
    }
    const { status, output } = attempt.call;
    this.#stopped = status === 'timed_out' || outputChars(output) > HUGE_OUTPUT;
    return attempt;
  }

  /** The first failure is tried again alone, to tell the input's doing from that of the probes before it. */
  #needsFreshPage(attempt: Attempt): boolean {
    if (attempt.history === 'none' || !this.#failed(attempt)) return false;
    if (attempt.call.status === 'timed_out') return attempt.history === 'upset';
    return (
      attempt.probe.validity === 'valid' &&
      !this.attempts.some((earlier) => this.#interpret(earlier).crash?.how === 'thrown' && this.#failed(earlier))
    );
  }

  #failed(attempt: Attempt): boolean {
    const { crash, writes, call } = this.#interpret(attempt);
    return !writes.length && (crash?.how === 'thrown' || call.status === 'timed_out');
  }

  #interpret(attempt: Attempt): Observation {
    return interpret(attempt, this.#probing.background, this.#probing.site.secrets);
  }
}

/** What the probes of a tool could not show. */
export function gapsIn(observations: Observation[], pageOrigin: string): string[] {
  const [first] = observations;
  if (!first) return [];
  const gaps: string[] = [];
  const excused = observations.find(
    ({ excuse, writes, probe }) => excuse && !writes.length && probe.validity !== 'invalid',
  );
  if (excused?.excuse) gaps.push(excused.excuse);
  if (first.probe.validity === 'unchecked')
    gaps.push('Its schema cannot be applied, so no input is known to be valid or invalid.');
  if (observations.some(({ call }) => call.status === 'awaiting_user')) {
    gaps.push('Its form waits for a person, so what it does once submitted was not seen.');
  } else if (observations.some(({ writes, probe }) => writes.length && probe.validity !== 'invalid')) {
    gaps.push('Its write was held back, so what it does with the answer was not seen.');
  }
  const faulty = observations.some(
    ({ crash, call, excuse }) => crash || excuse || call.returned || call.status === 'timed_out',
  );
  if (!faulty && !observations.some(accepted)) {
    const answer = show(first.call.error ?? first.call.value, 100);
    gaps.push(
      `It turned down every input, as with ${answer}. Give it one under check.tools.${first.call.toolName}.inputs in the config.`,
    );
  }
  if (first.call.origin !== pageOrigin && observations.some(({ probe }) => probe.kind === 'markup')) {
    gaps.push('Markup was not looked for in its frame, which has another origin.');
  }
  return gaps;
}
