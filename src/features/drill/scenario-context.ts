import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OutgoingRequest, Page } from '../../browser/types.ts';
import type { StepList } from '../../config/steps.ts';
import { parsePath } from '../../model/path.ts';
import { referencesIn, resolveReferences, type Scope } from '../../model/references.ts';
import { type Count, readCount } from '../../runtime/count.ts';
import { loadPage } from '../../runtime/load.ts';
import { runSetup } from '../../runtime/steps/run.ts';
import type { StepOptions } from '../../runtime/steps/runner.ts';
import { applyWritePolicy } from '../../runtime/write-policy.ts';
import { ignore } from '../../util/async.ts';
import { ProofError } from '../../util/errors.ts';
import { type JsonObject, tryParseJson } from '../../util/json.ts';
import { listOf, plural, show } from '../../util/text.ts';
import { identityAt } from './answer.ts';
import { callTool, type Pending, pressButton, readPage, shownIdentities } from './attempts.ts';
import { type StepsKey, stepsOf } from './format.ts';
import { type Reply, RequestRecorder } from './request-recorder.ts';
import { isSocketMessage, SocketRoute, socketMessage } from './socket-route.ts';
import type { Timeline } from './timeline.ts';
import type { Answer, DrillContext, Verdict } from './types.ts';

/** A second write that a server commits just after its response must still be counted. */
const MIN_SETTLE_MS = 50;
const POLL_MS = 50;
const LATE_COMMIT_MS = 1_000;
const MAX_NAMED = 20;
/** How an attempt ends if the page no longer offers its tool, its button or the fields that `prepare` fills. */
const NOT_OFFERED = /^(webmcp_tool_not_found|step_timed_out)$/;

interface AttemptOptions {
  changed?: JsonObject;
  /** How long a button may stay disabled. */
  clickTimeoutMs?: number;
}

/** One account's page for the length of one scenario, with a key of its own. */
export class ScenarioContext {
  readonly drill: DrillContext;
  readonly page: Page;
  readonly timeline: Timeline;
  readonly key: string;
  readonly recorder: RequestRecorder;
  readonly answers: Answer[] = [];
  /** What the server answered to requests that did not come from the page. */
  readonly replies: Reply[] = [];
  /** Every WebSocket message that the page has sent. */
  readonly socketMessages: OutgoingRequest[] = [];
  scope: Scope;
  /** The count before the first attempt. */
  before: Count = { value: 0, asked: [] };
  /** By how much the count had risen when it was last read. */
  made: number | undefined;
  /** The identities that the page showed before the first press. */
  shownBefore: string[] | undefined;
  /** Where set-up left the page. */
  #startUrl: string;
  #sockets: SocketRoute | undefined;
  #attempts = 0;
  #writesAtLoad = 0;

  constructor(drill: DrillContext, page: Page, timeline: Timeline, key: string = randomUUID()) {
    this.drill = drill;
    this.page = page;
    this.timeline = timeline;
    this.key = key;
    this.recorder = new RequestRecorder(timeline, key, (reply) => this.identitiesIn(reply)[0]);
    this.scope = { ...drill.options.scope, key };
    this.#startUrl = drill.options.url;
  }

  async open(): Promise<void> {
    const { page, drill, recorder } = this;
    // Before the page loads, so that a service worker is covered from its start.
    await applyWritePolicy(page, drill.options.writes, {
      isWrite: (request) => recorder.watches(request),
      onBlocked: (request) => (request.write || recorder.watches(request)) && recorder.forbidden.push(request),
    });
    await page.intercept(recorder.decide);
    page.events.on((event) => {
      if (event.type !== 'effect' || event.effect.kind !== 'socket') return;
      this.socketMessages.push({ ...socketMessage(event.effect.url, event.effect.data), write: event.effect.write });
    });
    const write = drill.baseline?.request;
    if (write && isSocketMessage(write)) {
      this.#sockets = new SocketRoute(recorder.decide);
      await this.#sockets.install(page, write.url);
    }
    page.onDialog(({ type }) => (type === 'confirm' ? { accept: true } : undefined));
    await loadPage(page, this.#startUrl);
    await this.#run('setup', drill.around?.setup);
    await this.#run('setup', stepsOf(this.drill, 'setup'));
    this.#startUrl = page.url();
    if (!drill.settings.tool) this.shownBefore = await shownIdentities(this);
    if (drill.baseline?.isWrite) this.recorder.watches = drill.baseline.isWrite;
  }

  stepOptions(): StepOptions {
    const { url, timeoutMs, waitMs, redactor } = this.drill.options;
    return { scope: this.scope, baseUrl: url, timeoutMs, waitMs, redactor };
  }

  /** Makes an attempt without waiting for its answer. */
  async begin({ changed, clickTimeoutMs }: AttemptOptions = {}): Promise<Pending> {
    const { tool, button, params } = this.drill.settings;
    // What the page still shows of the first record would be read as the answer to other input.
    await (changed && this.drill.confirms && this.#attempts ? this.reopen() : this.returnToPage(tool));
    await this.#sockets?.ready();
    await this.#run('prepare', stepsOf(this.drill, 'prepare'));
    const how = changed ? ` with ${show(changed, 60)}` : this.#attempts ? ' again' : '';
    this.#attempts++;
    this.timeline.add('action', `${tool ? `call ${tool}` : `press ${button}`}${how}`);
    const input = resolveReferences({ ...params, ...changed }, this.scope) as JsonObject;
    this.drill.options.redactor?.learn(input);
    const pending = await (tool ? callTool(this, input, clickTimeoutMs) : pressButton(this, clickTimeoutMs));
    const answer = pending.answer.then((given) => this.addAnswer(given));
    answer.catch(ignore);
    return { ...pending, answer };
  }

  async attempt(options?: AttemptOptions): Promise<Answer> {
    return (await this.begin(options)).answer;
  }

  /** Like `begin`, but undefined if the page no longer offers the tool or the button. */
  async beginAgain(options?: AttemptOptions): Promise<Pending | undefined> {
    // A person who has meanwhile been shown the record does not press again.
    const { settings, confirms, keyed } = this.drill;
    const byPerson = !settings.tool || (confirms && !keyed && !options?.changed && this.#attempts > 0);
    const shown = byPerson ? await readPage(this) : undefined;
    if (shown?.kind === 'definite') return { answer: Promise.resolve(this.addAnswer(shown)) };
    try {
      return await this.begin(options);
    } catch (error) {
      if (!(error instanceof ProofError && NOT_OFFERED.test(error.code))) throw error;
      this.timeline.add('answer', 'the page does not offer it now');
      return undefined;
    }
  }

  addAnswer(answer: Answer): Answer {
    this.answers.push(answer);
    const { kind, identity, quote } = answer;
    const made = identity === undefined ? `made: ${quote}` : `made ${identity}`;
    this.timeline.add('answer', kind === 'definite' ? made : `${kind}: ${quote}`);
    return answer;
  }

  /** Opens the page again if an attempt has taken us away from it, or from `tool`. */
  async returnToPage(tool?: string): Promise<void> {
    const posted = this.recorder.writes.slice(this.#writesAtLoad).some(({ request }) => request.navigation);
    const moved = this.page.url() !== this.#startUrl;
    const offered = tool !== undefined && this.page.tools().some(({ name }) => name === tool);
    if (this.#attempts && (posted || (moved && !offered))) await this.reopen();
  }

  async reopen(url = this.#startUrl): Promise<void> {
    this.timeline.add('action', 'open the page again');
    this.#writesAtLoad = this.recorder.writes.length;
    await loadPage(this.page, url);
  }

  async count(): Promise<Count> {
    const { countTool } = this.drill.settings;
    if (countTool) await this.returnToPage(countTool);
    return this.countHere();
  }

  /** Counts without leaving the page that is shown. */
  async countHere(): Promise<Count> {
    const { countUrl: url, countTool: tool, countParams: input, countPath = '' } = this.drill.settings;
    const keys = { url: 'countUrl', tool: 'countTool', path: 'countPath' } as const;
    const nameOf = (key: keyof typeof keys): string => this.drill.nameOf(keys[key]);
    return readCount(this.page, { url, tool, input, path: parsePath(countPath), nameOf }, this.stepOptions());
  }

  /** The identities in the definite answers. */
  namedRecords(): string[] {
    return [...new Set(this.answers.flatMap(({ kind, identity }) => (kind === 'definite' && identity) || []))];
  }

  /** Gives queued commits their time: as declared, and at least twice what the baseline's needed. */
  settle(): Promise<void> {
    const { settings, baseline, options } = this.drill;
    const ms = Math.max(settings.settle ?? MIN_SETTLE_MS, 2 * (baseline?.lagMs ?? 0));
    return sleep(ms, undefined, { signal: options.signal });
  }

  /** Counts until the count has moved, for at most `ms`. */
  async awaitRise(ms: number): Promise<number> {
    for (const deadline = performance.now() + ms; ; await sleep(POLL_MS)) {
      const made = (await this.count()).value - this.before.value;
      if (made !== 0 || performance.now() >= deadline) return made;
    }
  }

  /** By how much the count has risen, once commits have settled. `expected` is false where no rise is due. */
  async tally(expected = true): Promise<number> {
    await this.settle();
    const { baseline } = this.drill;
    const startedAt = performance.now();
    this.made = await this.awaitRise(0);
    // A commit that is slower than the baseline's is late, not missing, and a second one may be behind it.
    if (this.made === 0 && expected && baseline && (await this.awaitRise(4 * baseline.lagMs + LATE_COMMIT_MS))) {
      baseline.lagMs += performance.now() - startedAt;
      await this.settle();
      this.made = await this.awaitRise(0);
    }
    const change = this.made < 0 ? `${-this.made} fewer than before` : plural(this.made, 'new record');
    this.timeline.add('count', `the server holds ${change}${this.#describeRecords(this.made)}`);
    return this.made;
  }

  /** The identities that a response of the server may be naming; more than one where the baseline left it open. */
  identitiesIn(reply: Reply | undefined): string[] {
    const body = reply && reply.status < 400 ? tryParseJson(reply.text) : undefined;
    return (this.drill.baseline?.identityPaths ?? []).flatMap((path) => identityAt(body, path) ?? []);
  }

  async tearDown(): Promise<void> {
    const { settings, around } = this.drill;
    this.recorder.watches = () => false;
    this.recorder.offline = false;
    if (!settings.teardown?.length && !around?.teardown?.steps.length) return;
    await this.returnToPage();
    const perRecord = referencesIn(settings.teardown).some(({ name }) => name === 'identity');
    for (const identity of perRecord ? this.#identities() : [undefined]) {
      if (identity) this.scope = { ...this.scope, identity };
      await this.#run('teardown', stepsOf(this.drill, 'teardown'));
    }
    await this.#run('teardown', around?.teardown);
  }

  /** Whether the page was going to send the drilled write once more, after the last count. It ends the page's use. */
  async hasPendingResend(): Promise<boolean> {
    const fingerprint = this.drill.baseline?.request?.fingerprint;
    const late = fingerprint && this.page.alive ? await this.page.drain() : [];
    return late.some((write) => write.held && write.fingerprint === fingerprint);
  }

  /** Names each new record, or says that nothing did. */
  #describeRecords(made: number): string {
    const named = [...this.#identities()];
    const unnamed = made - named.length;
    if (made < 2 || unnamed < 0) return '';
    if (!named.length) return ', which no response identified';
    return `: ${listOf(named, MAX_NAMED)}${unnamed ? `, and ${unnamed} that no response identified` : ''}`;
  }

  /** Everything that was named as made, also in responses that the page never got. */
  #identities(): Set<string> {
    const replies = [...this.recorder.writes.map(({ reply }) => reply), ...this.replies];
    return new Set([...replies.flatMap((reply) => this.identitiesIn(reply).slice(0, 1)), ...this.namedRecords()]);
  }

  async #run(purpose: StepsKey, list: StepList | undefined): Promise<void> {
    if (!list?.steps.length) return;
    this.scope = await runSetup(this.page, list, { ...this.stepOptions(), purpose });
  }
}

/** Runs `work` between set-up and tear-down, on a page that is closed afterwards. */
export async function withScenario<T>(
  drill: DrillContext,
  timeline: Timeline,
  work: (context: ScenarioContext) => Promise<T>,
  other?: { account: string; key: string },
  beforeClose?: (context: ScenarioContext) => Promise<void>,
): Promise<T> {
  const context = new ScenarioContext(drill, await drill.options.newPage(other?.account), timeline, other?.key);
  try {
    await context.open();
    const result = await work(context).catch(async (error: unknown) => {
      await context.tearDown().catch(ignore);
      throw error;
    });
    await context.tearDown();
    await beforeClose?.(context);
    return result;
  } finally {
    await context.page.close().catch(ignore);
  }
}

export interface Scenario {
  /** Why it cannot be run, where that is known beforehand. */
  skipReason?(drill: DrillContext): string | undefined;
  run(context: ScenarioContext): Promise<Verdict | Inconclusive>;
}

/** A skip with another way to try, which gets a fresh page, key and set-up. */
export interface Inconclusive extends Verdict {
  fallback: Scenario['run'];
}
