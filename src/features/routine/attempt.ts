// One attempt at a run: from its journal's state to its end, or to the next thing that a person must decide.

import { matches } from '../../model/match.ts';
import type { Tool } from '../../model/records.ts';
import { referencesIn, type Scope } from '../../model/references.ts';
import type { RunRequest, StepReport } from '../../model/routine-run.ts';
import { mapOrigin } from '../../runtime/origins.ts';
import { checkAgainstSchema } from '../../schema/validate.ts';
import { messageOf, ProofError, usageError } from '../../util/errors.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { show } from '../../util/text.ts';
import { Account } from './account.ts';
import type { Consent, Proposal } from './consent.ts';
import { factsAt } from './facts.ts';
import { type CallStep, contractOf, isCheckpoint, nameOf, type RoutineTool, toolOf } from './format.ts';
import { Allowance } from './guard.ts';
import { resolveInput, resolveLink } from './inputs.ts';
import { type WriteResult, writeResultOf } from './outcome.ts';
import { pick } from './pick.ts';
import type { Progress } from './progress.ts';
import { SOCKET } from './shapes.ts';
import { blocked, failed, Stop } from './stop.ts';
import { PERSON_MS, Tab, type TabOptions } from './tab.ts';

interface AttemptOptions extends TabOptions {
  request: RunRequest;
  inputs: JsonObject;
  progress: Progress;
  consent: Consent;
}

/** Stops the run before a call that the tool's schema would refuse. */
export function requireValid({ name, inputSchema }: RoutineTool, input: JsonObject): void {
  const result = checkAgainstSchema(input, inputSchema, 'the input');
  if (result.kind !== 'invalid') return;
  throw usageError('webmcp_invalid_input', `${name} cannot take this input: ${result.errors.join('; ')}.`);
}

export class Attempt {
  readonly #run: AttemptOptions;
  readonly #account: Account;
  readonly #choices: Map<string, string>;
  #tab!: Tab;
  #urlBeforeWrite: string | undefined;

  constructor(options: AttemptOptions) {
    this.#run = options;
    this.#account = new Account(options.routine);
    this.#choices = new Map(Object.entries({ ...options.consent.choices, ...options.request.choices }));
  }

  async run(): Promise<void> {
    const { routine, progress, log } = this.#run;
    let { next, sending } = progress.journal.state;
    for (const step of routine.steps.slice(0, next)) {
      if (isCheckpoint(routine, step)) log.steps.push({ name: nameOf(step), tool: step.call, status: 'earlier' });
    }
    try {
      await this.#open();
      if (sending && (await this.#recover(sending.step, sending.at))) next = sending.step + 1;
      while (next < routine.steps.length) {
        const found = routine.steps.findIndex((step, at) => at >= next && isCheckpoint(routine, step));
        const end = found < 0 ? routine.steps.length : found;
        await (found < 0 ? this.#read(next, end) : this.#readAndWrite(next, end));
        next = end + 1;
      }
      await this.#tab.guard.requireNoLateWrite();
      progress.completed();
    } finally {
      await this.#tab?.page.close();
    }
  }

  get #scope(): Scope {
    const { inputs, progress } = this.#run;
    return { ...Object.fromEntries(progress.results), inputs, keys: progress.keys, account: this.#account.value };
  }

  /** A fresh page, as the last write left it. */
  async #open(): Promise<void> {
    const { routine, progress } = this.#run;
    const { place, hasWritten } = progress;
    await this.#tab?.page.close();
    const tab = await Tab.open(this.#run, place?.state);
    this.#tab = tab;
    // A write may have changed what the start page offers, so later each tool is compared just before its call.
    if (!hasWritten) await tab.require(routine.tools.filter(({ atStart }) => atStart));
    await this.#account.check(tab, 'start');
    if (place && place.url !== tab.page.url()) await tab.goto(place.url);
  }

  async #resolved<T>(resolve: (scope: Scope) => T | Promise<T>): Promise<T> {
    try {
      return await resolve(this.#scope);
    } catch (error) {
      if (!(error instanceof ProofError) || !/^(reference_missing|unknown_reference)$/.test(error.code)) throw error;
      throw blocked('reference_unclear', error.message);
    }
  }

  async #input({ inputSchema }: RoutineTool, written: JsonObject = {}): Promise<JsonObject> {
    const needsAccount =
      this.#account.value === undefined && referencesIn(written).some(({ name }) => name === 'account');
    if (needsAccount) await this.#account.check(this.#tab, 'write');
    return this.#resolved((scope) => resolveInput(written, inputSchema, scope));
  }

  #report(report: StepReport): void {
    const { progress, request } = this.#run;
    const { steps } = this.#run.log;
    if (report.value !== undefined) progress.results.set(report.name, report.value);
    const again = steps.findIndex(({ name }) => name === report.name);
    steps[again < 0 ? steps.length : again] = report;
    if (again < 0) request.onStep?.(structuredClone(report));
  }

  async #read(from: number, to: number): Promise<void> {
    const { routine, site, request } = this.#run;
    for (const step of routine.steps.slice(from, to)) {
      if ('goto' in step) {
        await this.#tab.goto(new URL(await this.#resolved((scope) => resolveLink(step.goto, scope)), site.url).href);
      } else if ('pick' in step) {
        const choices = this.#choices;
        const value = await this.#resolved((scope) => pick(step, { routine, scope, choices }, request.choose));
        this.#report({ name: step.as, status: 'read', value });
      } else {
        const input = await this.#input(toolOf(routine, step), step.input);
        const value = await this.#tab.read(toolOf(routine, step), input, step.reads);
        this.#report({ name: nameOf(step), tool: step.call, status: 'read', input, value });
      }
    }
  }

  /** Reads, asks, and reads again until the person has agreed to what is true now. Then it writes. */
  async #readAndWrite(from: number, index: number): Promise<void> {
    const { routine, consent } = this.#run;
    const onlyReads = routine.steps
      .slice(from, index)
      .every((step) => 'pick' in step || ('call' in step && toolOf(routine, step).annotations.readOnly));
    for (;;) {
      const url = this.#tab.page.url();
      await this.#read(from, index);
      const { proposal, tool } = await this.#propose(index);
      if (await consent.covers(proposal)) return this.#write(proposal, tool);
      // A step that changes the page, such as filling a cart, must not do so twice.
      if (!onlyReads || url !== this.#tab.page.url()) await this.#open();
    }
  }

  async #propose(index: number): Promise<{ proposal: Proposal; tool: Tool }> {
    const { routine, progress, site } = this.#run;
    const step = routine.steps[index] as CallStep;
    const contract = toolOf(routine, step);
    await this.#account.check(this.#tab, 'write');
    const [tool] = await this.#tab.require([contract]);
    const input = await this.#input(contract, step.input);
    requireValid(contract, input);
    this.#tab.guard.requireNoStrayWrite();
    const confirmation = {
      step: nameOf(step),
      origin: mapOrigin(contract.origin, site.origins),
      shows: { tool: step.call, input, facts: factsAt(routine, index, this.#scope) },
      writes: (step.writes ?? []).map(({ route, times }) => (times && times > 1 ? `${route} (${times} times)` : route)),
    };
    const choices = Object.fromEntries(this.#choices);
    return { proposal: { index, step, confirmation, keys: progress.keys, choices }, tool: tool as Tool };
  }

  async #write({ index, step, confirmation }: Proposal, tool: Tool): Promise<void> {
    const { progress, consent, harness, log } = this.#run;
    const { timeoutMs = DEFAULTS.timeoutMs, browser } = harness.settings;
    const { input } = confirmation.shows;
    const allowance = new Allowance(step, input);
    this.#urlBeforeWrite = this.#tab.page.url();
    progress.sending(index, 2 * timeoutMs + 60_000 + (browser.headed || browser.cdp ? PERSON_MS : 0), consent.use());

    let [result, value]: [WriteResult | undefined, Json] = [undefined, null];
    try {
      const record = await this.#tab.call(tool, allowance);
      [result, value] = [writeResultOf(step, record, allowance), record.value];
    } catch (error) {
      const wouldBeSeen = step.writes?.length && step.writes.every(({ route }) => !route.startsWith(SOCKET));
      if (wouldBeSeen && !allowance.sent.length) {
        progress.notWritten();
        throw error;
      }
      result = { kind: 'unknown', why: messageOf(error) };
    }
    log.sent.push(...allowance.sent);
    if (result.kind === 'done') return this.#done(index, { status: 'written', input, value });
    if (result.kind === 'unsent') {
      progress.notWritten();
      throw result.stop;
    }
    progress.unknown();
    if (result.kind === 'unknown') {
      if (result.stop) throw result.stop;
      return this.#learnOutcome(index, result.why);
    }
    const { outcome, answer } = result.serverAccepted ? await this.#askStatus(step) : {};
    if (outcome === 'done') return this.#done(index, { status: 'recovered', input, value: answer });
    progress.refused(index);
    throw result.stop;
  }

  /** The journal comes first, so that a listener that throws cannot make it forget the write. */
  async #done(index: number, report: Omit<StepReport, 'name'>): Promise<void> {
    const { routine, progress } = this.#run;
    const step = routine.steps[index] as CallStep;
    if (report.value !== undefined) progress.results.set(nameOf(step), report.value);
    await progress.written(index, this.#tab.page, this.#urlBeforeWrite ?? this.#tab.page.url());
    this.#report({ name: nameOf(step), tool: step.call, ...report });
  }

  /** Settles a write that an earlier attempt left open. False if it has to be confirmed and sent again. */
  async #recover(index: number, at: string): Promise<boolean> {
    const { progress, request } = this.#run;
    const why = `An earlier attempt, at ${at}, ended before its outcome was known.`;
    try {
      await this.#learnOutcome(index, why);
    } catch (error) {
      // The status tool's answer outranks --outcome.
      if (!request.outcome || !(error instanceof Stop) || error.ending.status !== 'outcome_unknown') throw error;
      if (request.outcome === 'written') await this.#done(index, { status: 'recovered' });
      else progress.notWritten();
      return request.outcome === 'written';
    }
    return true;
  }

  async #askStatus({ status }: CallStep): Promise<{ outcome?: 'done' | 'refused'; answer?: Json; error?: string }> {
    if (!status) return {};
    try {
      const reviewed = contractOf(this.#run.routine, status.call) as RoutineTool;
      // The write may have left us on an error page, or taken the page with it.
      if (!this.#tab.page.alive || !this.#tab.offers(reviewed)) await this.#open();
      const record = await this.#tab.ask(reviewed, await this.#input(reviewed, status.input), status.reads);
      if (record.status !== 'completed' && record.status !== 'refused') return { error: record.error ?? record.status };
      const answer = record.value;
      if (record.status === 'completed' && matches(answer, status.done)) return { outcome: 'done', answer };
      const isRefused = status.refused !== undefined && matches(answer, status.refused);
      return { outcome: isRefused ? 'refused' : undefined, answer };
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  /** Returns only if the site says that the write happened. It never writes again. */
  async #learnOutcome(index: number, why: string): Promise<void> {
    const { routine, progress } = this.#run;
    const step = routine.steps[index] as CallStep;
    const { outcome, answer, error } = await this.#askStatus(step);
    if (outcome === 'done') return this.#done(index, { status: 'recovered', value: answer });
    const asked = step.status?.call;
    if (outcome === 'refused') {
      progress.refused(index);
      throw failed(`${step.call} was refused, as ${asked} tells: ${show(answer, 400)}.`);
    }
    const lines = [
      `It is not known whether ${step.call} has written. ${why}`,
      asked && (error ? `${asked} could not tell: ${error}` : `${asked} answers ${show(answer, 400)}.`),
      `Nothing is sent again. ${asked ? 'Run it again to ask once more, or look' : 'Look'} on the site, ` +
        'and then say what you found with --outcome written or --outcome not-written.',
    ];
    const ending = { status: 'outcome_unknown' as const, keys: progress.keys, ...(answer !== undefined && { answer }) };
    throw new Stop(ending, lines.filter(Boolean).join('\n'));
  }
}
