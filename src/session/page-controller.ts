import type { Page } from '../browser/types.ts';
import { callProblem } from '../model/calls.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { originOf } from '../model/routes.ts';
import { Harness } from '../runtime/harness.ts';
import { requireLoaded } from '../runtime/load.ts';
import { loadSettings, type Settings } from '../runtime/settings.ts';
import { parseTarget } from '../runtime/target.ts';
import { Redactor } from '../semantics/redact.ts';
import { ignore, Signal, taskQueue } from '../util/async.ts';
import {
  asProofError,
  checkError,
  environmentError,
  interruptedError,
  ProofError,
  usageError,
} from '../util/errors.ts';
import { DEFAULTS, LIMITS } from '../util/limits.ts';
import { show } from '../util/text.ts';
import { CallLog } from './call-log.ts';
import { CatalogUpdates } from './catalog-updates.ts';
import { acceptingDialogs, performGesture } from './gestures.ts';
import { secretsIn } from './history-secrets.ts';
import type {
  Channel,
  ChannelEvent,
  History,
  Invoke,
  Listing,
  Opened,
  Operation,
  Reply,
  Request,
  RequestOf,
  SerializedError,
} from './protocol.ts';
import { redactCall } from './redact-call.ts';
import { SharedScreencast } from './screencast.ts';

/** Effects within this time after `open` count as part of the page load. */
const START_MS = 2_000;

/** The options of `open` that need a new browser when they change; empty if there are none. */
function launchKey({ overrides }: Request<'open'>, { project }: Settings): string {
  const { timeoutMs, allowWrites, headers = {}, config, ...others } = overrides;
  const key = JSON.stringify({ ...others, ...headers, config: project.source?.file });
  return key === '{}' ? '' : key;
}

/** Handles requests for one page. One-shot commands use it directly, sessions through a socket. */
export class PageController implements Channel {
  readonly events: Signal<ChannelEvent> = new Signal();
  readonly #redactor = new Redactor();
  readonly #log = new CallLog();
  readonly #screencast = new SharedScreencast();
  readonly #signal: AbortSignal | undefined;
  /** In a session, replies carry `webmcp` when the catalog has changed. */
  readonly #isSession: boolean;
  #harness: Harness | undefined;
  #page: Page | undefined;
  #launchKey = '';
  #origin = '';
  #start: Omit<History, 'calls'> = { startUrl: '', startTools: [], startEffects: [] };
  readonly #catalogUpdates = new CatalogUpdates();
  readonly #enqueue = taskQueue();
  readonly #queuedTickets = new Set<string>();
  #running: Invoke | undefined;

  constructor({ signal, isSession = false }: { signal?: AbortSignal; isSession?: boolean } = {}) {
    this.#signal = signal;
    this.#isSession = isSession;
  }

  get page(): Page {
    if (this.#page) return this.#page;
    throw environmentError('session_lost', 'The session has no page. Open one with: webmcp-proof open URL');
  }

  async send<Op extends Operation>(given: RequestOf<Op>): Promise<Reply<Op>> {
    const request = given as Request;
    try {
      const data = await this.#handle(request);
      if (this.#signal?.aborted) throw interruptedError();
      if (['history', 'describe', 'gesture', 'withdraw'].includes(request.op)) return { data } as Reply<Op>;
      const webmcp = this.#isSession && this.#page?.alive && this.#catalogUpdates.next(this.#page.tools());
      const metadata = { browser: this.#harness?.browserInfo, ...(webmcp && { webmcp }) };
      if (!('invocationId' in data)) return { data: { ...data, ...metadata } } as Reply<Op>;
      const call = data as CallRecord;
      const problem = await this.#problemOf(call);
      // The page emits events only for a call's start and end.
      if (call.status === 'awaiting_user') this.events.emit({ type: 'call', call: this.#redact(call) });
      return {
        data: { ...this.#redact(call), ...metadata },
        problem: problem && this.#serialize(problem),
      } as Reply<Op>;
    } catch (error) {
      const problem = this.#signal?.aborted ? interruptedError() : asProofError(error);
      return { problem: this.#serialize(problem), details: this.#redactor.value(problem.data) };
    }
  }

  /** Returns the function that unsubscribes. */
  async watch(listener: (event: ChannelEvent) => void, { screencast = false } = {}): Promise<() => void> {
    const { page } = this;
    const tools = page.tools();
    listener({ type: 'catalog', change: { added: tools.map(({ name }) => name), removed: [], changed: [] }, tools });
    const stops = [this.events.on(listener)];
    if (screencast) stops.push(await this.#screencast.watch((jpeg) => listener({ type: 'screencast', jpeg })));
    return () => {
      for (const stop of stops) stop();
    };
  }

  async close(): Promise<void> {
    const harness = this.#harness;
    this.#harness = this.#page = undefined;
    await harness?.close();
  }

  #handle(request: Request): Promise<object> | object {
    switch (request.op) {
      case 'open':
        return this.#enqueue(() => this.#open(request));
      case 'reload':
        return this.page.reload().then(({ status }) => this.#opened(status, request));
      case 'goto':
        return this.#goto(request.url);
      case 'gesture':
        return performGesture(this.page, request, this.#redactor);
      case 'list':
        return this.#list(request);
      case 'invoke':
        return this.#invokeInTurn(request);
      case 'withdraw':
        return { withdrawn: this.#queuedTickets.delete(request.ticket) };
      case 'result':
        return this.#log.find(request.id).result({ timeoutMs: request.timeoutMs, throughUser: !!request.timeoutMs });
      case 'cancel':
        return this.#log.find(request.id).cancel();
      case 'history': {
        const history = { ...this.#start, calls: this.#log.history() };
        return request.hidden ? { ...history, hidden: secretsIn(history, this.#redactor, request.others) } : history;
      }
      case 'describe': {
        const page = this.#page;
        const url = this.#redactor.text(page?.url() ?? '');
        return { url, tools: page?.tools().length ?? 0, calls: this.#log.total, alive: page?.alive ?? false };
      }
    }
  }

  async #open(request: Request<'open'>): Promise<Opened> {
    const { overrides, cwd } = request;
    const settings = await loadSettings(overrides, this.#redactor);
    const key = launchKey(request, settings);
    if (key && key !== this.#launchKey) await this.close();
    if (!this.#harness) this.#launchKey = key;
    this.#harness ??= new Harness(settings, this.#signal);
    const url = await this.#harness.resolveUrl(request.url, cwd);
    // Headers belong to one origin, so passing them for another origin needs a new page.
    const movesHeaders = Object.keys(overrides.headers ?? {}).length > 0 && originOf(url) !== this.#origin;
    if (!this.#page?.alive || movesHeaders) await this.#replacePage(this.#harness, url);

    const { page } = this;
    const base = /^https?:/i.test(request.url ?? '') && !this.#isConfigured(url) ? undefined : originOf(url);
    const target = parseTarget(request.url ?? '', cwd, true);
    const served = target.kind === 'path' ? target.path : undefined;
    const start: Omit<History, 'calls'> = { startUrl: url, base, served, startTools: [], startEffects: [] };
    const stop = page.events.on((event) => {
      if (event.type === 'call') stop();
      if (event.type === 'effect' && start.startEffects.length < LIMITS.effectsPerCall)
        start.startEffects.push(event.effect);
    });
    const { status } = await page.goto(url).finally(() => setTimeout(stop, START_MS).unref());
    this.#log.startNewHistory();
    this.#start = start;
    const opened = await this.#opened(status, request);
    start.startTools = page.tools();
    return opened;
  }

  async #goto(written: string): Promise<Opened> {
    const from = this.page.url().startsWith('http') ? this.page.url() : this.#start.startUrl;
    const url = URL.canParse(written, from) ? new URL(written, from).href : '';
    if (!/^https?:/.test(url)) {
      throw usageError(
        'invalid_url',
        `${show(written)} is not an HTTP URL. Use a path like /cart, or a URL like http://localhost:3000/.`,
      );
    }
    // Headers stay with the origin that they were given for.
    if (!this.page.alive && this.#harness) await this.#replacePage(this.#harness, this.#origin);
    return this.#opened((await this.page.goto(url)).status, {});
  }

  #isConfigured(url: string): boolean {
    const { baseUrl, servers = [] } = this.#harness?.settings.project.config ?? {};
    return [baseUrl ?? '', ...servers.map((server) => server.url)].some((each) => originOf(each) === originOf(url));
  }

  async #replacePage(harness: Harness, url: string): Promise<void> {
    const writes = harness.settings.guardWrites ? harness.writePolicy(url) : 'allow';
    const [old, page] = [this.#page, await harness.newPage(url, { checkLogin: false, writes })];
    this.#page = page;
    this.#origin = originOf(url);
    await Promise.all([old?.close(), this.#screencast.attach(page)]);
    page.events.on((event) => {
      if (this.#page !== page || !this.events.hasListeners) return;
      if (event.type === 'call') {
        const ticket = this.#running?.tool === event.call.toolName ? this.#running.ticket : undefined;
        this.events.emit({ type: 'call', call: this.#redact(event.call), ticket });
      } else if (event.type !== 'effect') this.events.emit(event);
      else if (event.effect.kind === 'navigation' && event.effect.target === 'page') {
        this.events.emit({ type: 'navigation', url: this.#redactor.text(event.effect.url) });
      }
    });
  }

  async #opened(status: number | null, { waitMs, quick }: { waitMs?: number; quick?: boolean }): Promise<Opened> {
    const { page } = this;
    this.#catalogUpdates.noteLoad();
    // A page opens without WebMCP too; the next command says why it has no tools.
    if (!quick) await page.listTools({ waitMs }).catch(ignore);
    return { url: this.#redactor.text(page.url()), title: quick ? '' : await page.title(), targetId: page.id, status };
  }

  async #list({ tool, frameId, waitMs }: Request<'list'>): Promise<Listing> {
    const { page } = this;
    const found = tool ? [await page.findTool(tool, { frameId, waitMs })] : await page.listTools({ waitMs });
    const tools = found.filter((each) => (frameId ?? each.frameId) === each.frameId);
    const diagnostics = (await page.diagnostics()).filter((each) => !tool || each.tool === tool);
    const shown = this.#redactor.value({ url: page.url(), diagnostics });
    const withSafeSource = (each: Tool): Tool =>
      each.source ? { ...each, source: this.#redactor.value(each.source) } : each;
    return { ...shown, tools: tools.map(withSafeSource), experimental: true, untrusted: true };
  }

  #invokeInTurn(request: Invoke): Promise<CallRecord> {
    const { ticket } = request;
    if (ticket) this.#queuedTickets.add(ticket);
    return this.#enqueue(async () => {
      if (ticket && !this.#queuedTickets.delete(ticket)) {
        throw checkError('webmcp_canceled', `${request.tool} was canceled before it started.`);
      }
      this.#running = request;
      return this.#invoke(request).finally(() => {
        this.#running = undefined;
      });
    });
  }

  async #invoke({ tool: name, input, detach, acceptDialogs, ticket, drain, ...options }: Invoke): Promise<CallRecord> {
    const { page } = this;
    this.#redactor.learn(input);
    await page.waitForNavigation(options.waitMs ?? DEFAULTS.waitMs);
    await requireLoaded(page, 'not-ready');
    // In a kept-open session a person may be about to log in, so there the check only explains a missing tool.
    if (!this.#isSession) await this.#harness?.checkLogin(this.#start.startUrl);
    const tool = await page.findTool(name, options).catch(async (error: unknown) => {
      if (this.#isSession && asProofError(error).code === 'webmcp_tool_not_found') {
        await this.#harness?.recheckLogin(this.#start.startUrl, { storageState: await page.storageState() });
      }
      throw error;
    });
    const url = page.url();
    return acceptingDialogs(page, acceptDialogs, async () => {
      const call = await page.start(name, input, options);
      this.#log.add(call, tool, url);
      // A detached call is reported as pending even if it has already ended.
      if (detach) return { ...call.record(), status: 'pending', output: null, value: null, error: null };
      const record = await call.result();
      if (drain) await page.drain();
      return record;
    });
  }

  /** A browser that died under a call is an environment failure, not a tool failure. */
  async #problemOf(call: CallRecord): Promise<ProofError | undefined> {
    if (call.status !== 'interrupted' || this.#page?.alive) return callProblem(call);
    const lost = await this.page.evaluate('0').catch((error: unknown) => error);
    return lost instanceof ProofError && lost.code === 'browser_crashed' ? lost : callProblem(call);
  }

  #redact(call: CallRecord): CallRecord {
    return redactCall(call, this.#redactor, this.#harness?.settings.project.config.redact);
  }

  #serialize({ code, message, exitCode }: ProofError): SerializedError {
    return { code, message: this.#redactor.text(message), exitCode };
  }
}
