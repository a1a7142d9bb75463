// Connects the inspector's UI to a page: requests go to the channel, and its events come back.
import type { WebSocket } from 'ws';
import { describeBrowser } from '../model/calls.ts';
import type { Tool } from '../model/records.ts';
import { checkAgainstSchema } from '../schema/validate.ts';
import {
  type Channel,
  type ChannelEvent,
  type Data,
  type Invoke,
  type Operation,
  type RequestOf,
  unpack,
} from '../session/protocol.ts';
import { type Deferred, deferred, Signal, taskQueue } from '../util/async.ts';
import { asProofError, usageError } from '../util/errors.ts';
import { isObject, tryParseJson } from '../util/json.ts';
import { CallQueue } from './call-queue.ts';
import { type Entry, Log } from './log.ts';
import type { PageState, ServerMessage, SuiteResult } from './messages.ts';
import { type InspectorRequest, requestSchema } from './requests.ts';
import { Saver, type SaverOptions } from './save.ts';

/** Screencast frames are dropped for a UI with more than this buffered. */
const BACKLOG_BYTES = 1024 * 1024;

interface InspectorOptions extends SaverOptions {
  /** Runs a suite as the `test` command would. */
  runSuite(path: string, base: string | undefined): Promise<SuiteResult>;
}

export class Inspector {
  /** Resolves once the page is gone for good. */
  readonly ended: Deferred<string> = deferred();
  readonly #channel: Channel;
  readonly #options: InspectorOptions;
  readonly #log = new Log();
  readonly #saver: Saver;
  readonly #calls: CallQueue;
  readonly #messages = new Signal<ServerMessage>();
  /** Keys must arrive in the order in which they were pressed. */
  readonly #enqueue = taskQueue();
  #page: PageState;
  #lastFrame: ServerMessage | undefined;
  /** The catalog as last written to the log. */
  #logged: readonly Tool[] = [];
  #refreshing = false;
  #refreshAgain = false;

  constructor(channel: Channel, options: InspectorOptions) {
    const { settings, session } = options;
    this.#channel = channel;
    this.#options = options;
    this.#saver = new Saver(channel, this.#log, options);
    this.#page = { url: '', browser: '', folder: settings.project.dir, session, tools: [], diagnostics: [] };
    this.#log.changed.on((row) => this.#messages.emit({ type: 'rows', rows: [row] }));
    this.#log.removed.on((id) => this.#messages.emit({ type: 'removed', id }));
    this.#calls = new CallQueue(channel, this.#log, settings, () => this.#page);
  }

  /** Returns the page's URL. Throws if the browser has no WebMCP. */
  async start(): Promise<string> {
    const { tools, diagnostics, url, browser } = await this.#request({ op: 'list' });
    this.#update({ tools, diagnostics, url, browser: browser ? describeBrowser(browser) : '' });
    const { calls } = await this.#request({ op: 'history' });
    for (const { call, tool, url: at } of calls) {
      const safe = this.#options.settings.redactor.value(call);
      // `result` redacts the secrets that only the session knows, but would wait for a call that is pending.
      const shown = call.status === 'pending' ? safe : await this.#request({ op: 'result', id: call.invocationId });
      this.#log.recordCall(shown, [tool, ...tools.filter(({ origin }) => origin !== tool.origin)], at).row.at =
        undefined;
    }
    await this.#channel.watch((event) => this.#onEvent(event), { screencast: true });
    return url;
  }

  serve(socket: WebSocket): void {
    let behind = false;
    const send = (message: ServerMessage): void => {
      if (message.type === 'screencast') behind = socket.bufferedAmount > BACKLOG_BYTES;
      if (message.type === 'screencast' && behind) return;
      socket.send(JSON.stringify(message), (error) => !error && behind && this.#lastFrame && send(this.#lastFrame));
    };
    send({ type: 'page', page: this.#page });
    send({ type: 'rows', rows: this.#log.rows, all: true });
    if (this.#lastFrame) send(this.#lastFrame);
    socket.on('close', this.#messages.on(send)).on('message', async (data) => {
      const message = tryParseJson(String(data));
      if (!isObject(message) || typeof message.id !== 'number') return socket.close(1008);
      try {
        const { data: request } = requestSchema.safeParse(message.request);
        if (!request) throw usageError('usage', 'Invalid or oversized request. Reload the inspector and try again.');
        send({ type: 'response', id: message.id, result: (await this.#handle(request)) ?? {} });
      } catch (error) {
        const { code, message: text } = asProofError(error);
        send({ type: 'response', id: message.id, code, error: this.#options.settings.redactor.text(text) });
      }
    });
  }

  async #handle(request: InspectorRequest): Promise<unknown> {
    switch (request.op) {
      case 'run':
        return this.#calls.run(request);
      case 'again':
        return this.#calls.run({ ...(await this.#requestOf(request.row)), acceptDialogs: request.acceptDialogs });
      case 'cancel':
        return this.#cancel(this.#entry(request.row));
      case 'goto':
      case 'reload':
        return this.#navigate(request.op === 'goto' ? request.url : undefined);
      case 'gesture':
        return this.#enqueue(async () => {
          const id = this.#log.nextId();
          const { action, inFrame, options, dismissed, url, accepted } = await this.#request(request);
          if (action || inFrame)
            this.#log.addAction(action ? { type: 'action', action } : { type: 'frame' }, { url, accepted }, id);
          return { options, dismissed };
        });
      case 'clear':
        this.#log.clear();
        return this.#messages.emit({ type: 'rows', rows: this.#log.rows, all: true });
      case 'draft':
        return this.#saver.draft(request.save);
      case 'save':
        return this.#saver.save(request.save);
      case 'try':
        return this.#options.runSuite(...this.#saver.savedTest(request.file));
    }
  }

  async #request<Op extends Operation>(request: RequestOf<Op>): Promise<Data<Op>> {
    return unpack(await this.#channel.send<Op>(request)).data;
  }

  #entry(id: number): Entry {
    const found = this.#log.entries.find(({ row }) => row.id === id && row.type === 'call');
    if (found) return found;
    throw usageError('usage', 'That call is no longer in the log.');
  }

  /** The log's input is redacted, so the original comes from the history. */
  async #requestOf(id: number): Promise<Invoke> {
    const { call, request } = this.#entry(id);
    const { calls } = await this.#request({ op: 'history' });
    const original = calls.find((each) => each.call.invocationId === call?.invocationId)?.call ?? call;
    const { tool, input, frameId } = request ?? {
      ...original,
      tool: original?.toolName ?? '',
      input: original?.input ?? {},
    };
    // Frames get new ids with each load.
    const hasFrame = this.#page.tools.some((each) => each.name === tool && each.frameId === frameId);
    const wasInvalid = call
      ? checkAgainstSchema(input, this.#entry(id).tool?.inputSchema ?? {}).kind === 'invalid'
      : request?.validate === false;
    return { tool, input, frameId: hasFrame ? frameId : undefined, validate: !wasInvalid };
  }

  async #cancel(entry: Entry): Promise<void> {
    if (entry.call) await this.#request({ op: 'cancel', id: entry.call.invocationId });
    else await this.#calls.withdraw(entry);
  }

  async #navigate(to: string | undefined): Promise<void> {
    const [id, { url, closed }] = [this.#log.nextId(), this.#page];
    // Only `goto` brings back a page that has crashed.
    const opened = await (to === undefined && !closed
      ? this.#request({ op: 'reload' })
      : this.#request({ op: 'goto', url: to ?? '' }));
    this.#log.addAction(
      { type: 'action', action: to === undefined ? { reload: true } : { goto: opened.url } },
      { url },
      id,
    );
    this.#update({ closed: undefined, url: opened.url });
    await this.#refresh();
  }

  #onEvent(event: ChannelEvent): void {
    const { url, tools } = this.#page;
    if (event.type === 'screencast') {
      this.#lastFrame = event;
      this.#messages.emit(event);
    } else if (event.type === 'call') {
      if (event.ticket) this.#calls.dequeue(event.ticket);
      this.#log.recordCall(event.call, tools, url);
    } else if (event.type === 'closed') {
      this.#update({ closed: this.#page.closed ?? event.reason, tools: [], diagnostics: [] });
      if (!/crashed/.test(event.reason)) this.ended.resolve(event.reason);
    } else {
      this.#update(event.type === 'catalog' ? { tools: event.tools } : { url: event.url });
      if (event.type === 'catalog') {
        this.#log.recordCatalog(this.#logged, event.tools, url);
        this.#logged = event.tools;
      } else if (event.url !== url) this.#log.add(event, { url });
      void this.#refresh();
    }
  }

  /** Refreshes the tools and diagnostics once the catalog is stable. */
  async #refresh(): Promise<void> {
    this.#refreshAgain = this.#refreshing;
    if (this.#refreshing) return;
    this.#refreshing = true;
    const { data } = await this.#channel.send({ op: 'list' });
    this.#refreshing = false;
    if (this.#refreshAgain) void this.#refresh();
    else if (data) this.#update({ tools: data.tools, diagnostics: data.diagnostics });
  }

  #update(change: Partial<PageState>): void {
    this.#page = { ...this.#page, ...change };
    this.#messages.emit({ type: 'page', page: this.#page });
  }
}
