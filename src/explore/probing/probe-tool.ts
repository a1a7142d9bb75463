import type { Settle } from '../../browser/types.ts';
import { outputChars } from '../../model/output-size.ts';
import { succeeded } from '../../semantics/outcome.ts';
import { EXIT, ProofError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { plural } from '../../util/text.ts';
import type { Observation, Subject } from '../audit.ts';
import type { Probe, ProbeMaker } from '../inputs/probes.ts';
import { Caller, type Probing } from './caller.ts';
import { type Attempt, interpret } from './interpret.ts';

/** A slow tool gets no more probes of one kind once its answers, or all the waiting, have taken this long. */
const BUDGET = { answersMs: 5_000, totalMs: 30_000 };
/** A tool that answers with this much has shown what there is to see. */
const HUGE_OUTPUT = 1_000_000;

/** Whether a probe got past the tool's own checks. */
export function accepted({ call, writes }: Observation): boolean {
  return writes.length > 0 || call.status === 'awaiting_user' || succeeded(call);
}

/** Sends one tool its probes: ordinary input first, then changes of the input that it took best. */
export class ToolProbe {
  problem: ProofError | undefined;
  readonly #subject: Subject;
  readonly #probing: Probing;
  readonly #caller: Caller;
  #attempts: Attempt[] = [];
  /** Also those that a second try has replaced. */
  readonly #sent: Attempt[] = [];
  #settle: Settle = 'own';
  #stopped = false;
  #unsent = 0;

  constructor(subject: Subject, probing: Probing) {
    this.#subject = subject;
    this.#probing = probing;
    this.#caller = new Caller(subject, probing);
  }

  async run(newMaker: () => ProbeMaker, given: JsonObject[]): Promise<void> {
    const startedAt = performance.now();
    try {
      await this.#probe(newMaker, given);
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
    return this.#attempts.map((attempt) => this.#interpret(attempt));
  }

  /**
   * On a page with timers, the wait for late writes takes a second a call. So it is done once for all probes, and
   * only if a write turns up that leads back to none of them are they sent again, each with a wait of its own.
   */
  async #probe(newMaker: () => ProbeMaker, given: JsonObject[]): Promise<void> {
    await this.#sendAll(newMaker(), given);
    const written = await this.#caller.countWrites();
    // A form's writes have no stack to follow.
    const isForm = this.#subject.tool.kind === 'form';
    const placed = this.#sent.flatMap((attempt) =>
      this.#interpret(attempt).writes.filter(({ traced }) => traced || isForm),
    );
    if (written > placed.length && !this.#stopped) {
      await this.#caller.leave();
      [this.#attempts, this.#unsent, this.#settle] = [[], 0, 'all'];
      await this.#sendAll(newMaker(), given);
    }
    if (!this.#attempts.length) this.#subject.gaps.push('No input could be made that its schema allows.');
    if (this.#unsent) this.#subject.gaps.push(`It is slow, so ${plural(this.#unsent, 'probe')} of it were left out.`);
  }

  async #sendAll(maker: ProbeMaker, given: JsonObject[]): Promise<void> {
    const ordinary = [...given.map((input) => maker.given(input)), ...maker.ordinary()];
    if (!ordinary.length) return;
    await this.#send(ordinary);
    if (!this.observations().some(accepted)) await this.#send(maker.alternatives());

    const taken = this.observations().filter(accepted);
    const best = taken.find(({ probe }) => probe.kind === 'given') ?? taken.at(-1);
    const base = (best?.probe ?? (ordinary.at(-1) as Probe)).input;
    // Optional parameters are probed even if the tool turned down all of them together.
    const fullest = ordinary.filter(({ kind, input }) => kind === 'everything' && input !== base);
    await this.#send([base, ...fullest.map(({ input }) => input)].flatMap((input) => maker.markup(input)));
    if (best?.call.status === 'awaiting_user') return;
    await this.#send(maker.boundaries(base));

    // Bad input needs a page that can still write, and on which no queue tries an earlier write again.
    const last = this.observations().at(-1);
    if (this.#caller.hasBlockedWrite && (this.#settle === 'all' || !last?.writes.length)) await this.#caller.leave();
    await this.#send(maker.invalid(base));
  }

  async #send(probes: Probe[]): Promise<void> {
    const deadline = performance.now() + BUDGET.totalMs;
    let answersMs = 0;
    for (const probe of probes) {
      if (this.#stopped) return;
      if (answersMs > BUDGET.answersMs || performance.now() > deadline) this.#unsent++;
      else {
        const attempt = await this.#attempt(probe);
        this.#attempts.push(attempt);
        answersMs += attempt.call.durationMs;
      }
    }
  }

  async #attempt(probe: Probe): Promise<Attempt> {
    let attempt = await this.#caller.attempt(probe, this.#settle);
    this.#sent.push(attempt);
    if (this.#needsFreshPage(attempt)) {
      await this.#caller.leave();
      const again = await this.#caller.attempt(probe);
      this.#sent.push(again);
      if (attempt.history === 'blocked-write' || this.#failed(again)) attempt = again;
    }
    const { status, output } = attempt.call;
    this.#stopped = status === 'timed_out' || outputChars(output) > HUGE_OUTPUT;
    return attempt;
  }

  /** The first failure is tried again alone, to tell the input's doing from that of the probes before it. */
  #needsFreshPage(attempt: Attempt): boolean {
    if (attempt.history === 'none' || !this.#failed(attempt)) return false;
    if (attempt.call.status === 'timed_out') return attempt.history === 'blocked-write';
    return (
      attempt.probe.validity === 'valid' &&
      !this.#attempts.some((earlier) => this.#interpret(earlier).crash?.how === 'thrown' && this.#failed(earlier))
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
