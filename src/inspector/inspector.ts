// Passes the orders of the inspector's page to a line, and the line's news back.
import type { WebSocket } from 'ws';
import { describeBrowser } from '../model/calls.ts';
import type { Tool } from '../model/records.ts';
import type { Settings } from '../runtime/settings.ts';
import { checkAgainstSchema } from '../schema/validate.ts';
import {
  type Asking,
  type Data,
  type Invoke,
  type Line,
  type News,
  type Operation,
  unpack,
} from '../session/protocol.ts';
import { type Deferred, deferred, ignore, Signal, takingTurns } from '../util/async.ts';
import { asProofError, usageError } from '../util/errors.ts';
import { isObject, tryParseJson } from '../util/json.ts';
import { type Entry, Log } from './log.ts';
import type { Down, PageState, ShownCall, Verdict } from './messages.ts';
import { type Order, orderSchema } from './orders.ts';
import { Saver } from './save.ts';

/** A slow page misses pictures, rather than filling our memory. */
const BACKLOG_BYTES = 1024 * 1024;

/** The user has seen the catalog, so a missing tool is waited for only briefly. */
const TOOL_WAIT_MS = 1_000;

export interface InspectorOptions {
  settings: Settings;
  session?: string;
  /** The flags that a later run needs too. */
  flags: string[];
  /** Runs a suite as the `test` command would. */
  runSuite(path: string, base: string | undefined): Promise<Verdict>;
}

export class Inspector {
  /** Resolves once the page is gone for good. */
  readonly ended: Deferred<string> = deferred();
  readonly #line: Line;
  readonly #options: InspectorOptions;
  readonly #log = new Log();
  readonly #saver: Saver;
  readonly #told = new Signal<Down>();
  /** Keys must arrive in the order in which they were pressed. */
  readonly #inTurn = takingTurns();
  #page: PageState;
  #picture: Down | undefined;
  /** The catalog as the log last told it. */
  #logged: readonly Tool[] = [];
  #looking = false;
  #lookAgain = false;

  constructor(line: Line, options: InspectorOptions) {
    const { settings, session } = options;
    this.#line = line;
    this.#options = options;
    this.#saver = new Saver(line, this.#log, options);
    this.#page = { url: '', browser: '', folder: settings.project.dir, session, tools: [], diagnostics: [] };
    this.#log.changed.on((row) => this.#told.emit({ type: 'rows', rows: [row] }));
  }

  /** Returns the page's URL. Throws if the browser has no WebMCP. */
  async start(): Promise<string> {
    const { tools, diagnostics, url, browser } = await this.#ask({ op: 'list' });
    this.#update({ tools, diagnostics, url, browser: browser ? describeBrowser(browser) : '' });
    const { calls } = await this.#ask({ op: 'history' });
    for (const { call, tool, url: at } of calls) {
      const safe = this.#options.settings.redactor.value(call);
      // `result` leaves out the secrets that only the session knows, but would wait for a call that is pending.
      const shown = call.status === 'pending' ? safe : await this.#ask({ op: 'result', id: call.invocationId });
      this.#log.noteCall(shown, [tool, ...tools.filter(({ origin }) => origin !== tool.origin)], at).row.at = undefined;
    }
    await this.#line.watch((news) => this.#hear(news), { pictures: true });
    return url;
  }

  serve(socket: WebSocket): void {
    let behind = false;
    const send = (message: Down): void => {
      if (message.type === 'picture') behind = socket.bufferedAmount > BACKLOG_BYTES;
      if (message.type === 'picture' && behind) return;
      socket.send(JSON.stringify(message), (error) => !error && behind && this.#picture && send(this.#picture));
    };
    send({ type: 'page', page: this.#page });
    send({ type: 'rows', rows: this.#log.entries.map(({ row }) => row), all: true });
    if (this.#picture) send(this.#picture);
    socket.on('close', this.#told.on(send)).on('message', async (data) => {
      const message = tryParseJson(String(data));
      if (!isObject(message) || typeof message.id !== 'number') return socket.close(1008);
      try {
        const { data: order } = orderSchema.safeParse(message.order);
        if (!order) throw usageError('usage', 'The inspector cannot do that. Reload its page, and try less input.');
        send({ type: 'answer', id: message.id, answer: (await this.#obey(order)) ?? {} });
      } catch (error) {
        send({
          type: 'answer',
          id: message.id,
          error: this.#options.settings.redactor.text(asProofError(error).message),
        });
      }
    });
  }

  async #obey(order: Order): Promise<object | undefined> {
    switch (order.op) {
      case 'run':
        return this.#run(order).then(ignore);
      case 'again':
        return this.#run({ ...(await this.#requestOf(order.row)), acceptDialogs: order.acceptDialogs }).then(ignore);
      case 'cancel':
        return this.#ask({ op: 'cancel', id: this.#entry(order.row).call?.invocationId ?? '' }).then(ignore);
      case 'goto':
      case 'reload':
        return this.#go(order.op === 'goto' ? order.url : undefined).then(ignore);
      case 'gesture':
        return this.#inTurn(async () => {
          const id = this.#log.nextId();
          const { deed, inFrame, options, dismissed, url, accepted } = await this.#ask(order);
          if (deed || inFrame)
            this.#log.addDeed(deed ? { type: 'deed', deed } : { type: 'frame' }, { url, accepted }, id);
          return { options, dismissed };
        });
      case 'clear':
        this.#log.clear();
        this.#told.emit({ type: 'rows', rows: this.#log.entries.map(({ row }) => row), all: true });
        return undefined;
      case 'draft':
        return this.#saver.draft(order.wish);
      case 'save':
        return this.#saver.save(order.wish);
      case 'try':
        return this.#options.runSuite(...this.#saver.savedTest(order.file));
    }
  }

  async #ask<Op extends Operation>(request: Asking<Op>): Promise<Data<Op>> {
    return unpack(await this.#line.ask<Op>(request)).data;
  }

  #entry(id: number): Entry {
    const found = this.#log.entries.find(({ row }) => row.id === id && row.type === 'call');
    if (found) return found;
    throw usageError('usage', 'That call is no longer in the log.');
  }

  /** The log's input has lost its secrets, so the whole one is fetched. */
  async #requestOf(id: number): Promise<Invoke> {
    const { call, request } = this.#entry(id);
    const { calls } = await this.#ask({ op: 'history' });
    const whole = calls.find((each) => each.call.invocationId === call?.invocationId)?.call ?? call;
    const { tool, input, frameId } = request ?? { ...whole, tool: whole?.toolName ?? '', input: whole?.input ?? {} };
    // Frames get new ids with each load.
    const isThere = this.#page.tools.some((each) => each.name === tool && each.frameId === frameId);
    const broke = call
      ? checkAgainstSchema(input, this.#entry(id).tool?.inputSchema ?? {}).kind === 'invalid'
      : request?.validate === false;
    return { tool, input, frameId: isThere ? frameId : undefined, validate: !broke };
  }

  /** A call that starts reaches the log as news. */
  async #run(request: Invoke): Promise<void> {
    const { redactor, timeoutMs } = this.#options.settings;
    const reply = await this.#line.ask({ ...request, op: 'invoke', timeoutMs, waitMs: TOOL_WAIT_MS });
    if (reply.data) return;
    const { tool: toolName, frameId = '', input } = request;
    const errors =
      isObject(reply.details) && Array.isArray(reply.details.errors) ? reply.details.errors.map(String) : [];
    const call: ShownCall = {
      ...{ toolName, frameId, durationMs: 0, notes: [], effects: [], writes: 0 },
      kind: this.#page.tools.find(({ name }) => name === toolName)?.kind ?? 'script',
      status: 'not_sent',
      input: redactor.value(input),
      error: errors.length ? undefined : reply.problem.message,
      schemaErrors: errors,
    };
    this.#log.add({ type: 'call', call }, { url: this.#page.url, request: { ...request, validate: !errors.length } });
  }

  async #go(to: string | undefined): Promise<void> {
    const [id, { url, closed }] = [this.#log.nextId(), this.#page];
    // Only `goto` brings back a page that has crashed.
    const opened = await (to === undefined && !closed
      ? this.#ask({ op: 'reload' })
      : this.#ask({ op: 'goto', url: to ?? '' }));
    this.#log.addDeed({ type: 'deed', deed: to === undefined ? { reload: true } : { goto: opened.url } }, { url }, id);
    this.#update({ closed: undefined, url: opened.url });
    await this.#look();
  }

  #hear(news: News): void {
    const { url, tools } = this.#page;
    if (news.type === 'picture') {
      this.#picture = news;
      this.#told.emit(news);
    } else if (news.type === 'call') {
      this.#log.noteCall(news.call, tools, url);
    } else if (news.type === 'closed') {
      this.#update({ closed: this.#page.closed ?? news.reason, tools: [], diagnostics: [] });
      if (!/crashed/.test(news.reason)) this.ended.resolve(news.reason);
    } else {
      this.#update(news.type === 'catalog' ? { tools: news.tools } : { url: news.url });
      if (news.type === 'catalog') {
        this.#log.noteCatalog(this.#logged, news.tools, url);
        this.#logged = news.tools;
      } else if (news.url !== url) this.#log.add(news, { url });
      void this.#look();
    }
  }

  /** Asks why tools are missing, once the catalog is quiet. */
  async #look(): Promise<void> {
    this.#lookAgain = this.#looking;
    if (this.#looking) return;
    this.#looking = true;
    const { data } = await this.#line.ask({ op: 'list' });
    this.#looking = false;
    if (this.#lookAgain) void this.#look();
    else if (data) this.#update({ tools: data.tools, diagnostics: data.diagnostics });
  }

  #update(change: Partial<PageState>): void {
    this.#page = { ...this.#page, ...change };
    this.#told.emit({ type: 'page', page: this.#page });
  }
}
