// The calls that the UI starts. One that waits for its turn, or is never sent, has a row in the log too.
import { randomUUID } from 'node:crypto';
import type { Settings } from '../runtime/settings.ts';
import type { Channel, Invoke } from '../session/protocol.ts';
import { type Deferred, deferred } from '../util/async.ts';
import { usageError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import type { Entry, Log } from './log.ts';
import type { LoggedCall, PageState } from './messages.ts';

/** The user has seen the catalog, so a missing tool is waited for only briefly. */
const TOOL_WAIT_MS = 1_000;

export class CallQueue {
  readonly #channel: Channel;
  readonly #log: Log;
  readonly #settings: Settings;
  readonly #page: () => PageState;
  /** By ticket. */
  readonly #queued = new Map<string, { entry: Entry; withdrawn: Deferred<undefined> }>();
  #unanswered = 0;

  constructor(channel: Channel, log: Log, settings: Settings, page: () => PageState) {
    this.#channel = channel;
    this.#log = log;
    this.#settings = settings;
    this.#page = page;
  }

  /** A call that starts reaches the log through its events. */
  async run(request: Invoke): Promise<void> {
    const [ticket, withdrawn] = [randomUUID(), deferred<undefined>()];
    if (this.#unanswered > 0 || this.#log.entries.some(({ call }) => call?.status === 'pending')) {
      const notes = ['It starts when the call before it has ended.'];
      this.#queued.set(ticket, { entry: this.#addRow(request, { status: 'queued', notes }), withdrawn });
    }
    const { timeoutMs } = this.#settings;
    this.#unanswered++;
    const sent = this.#channel.send({ ...request, op: 'invoke', ticket, timeoutMs, waitMs: TOOL_WAIT_MS });
    const reply = await Promise.race([sent, withdrawn.promise]).finally(() => {
      this.#unanswered--;
      this.dequeue(ticket);
    });
    if (!reply) this.#addRow(request, { notes: ['It was canceled before it started.'] });
    if (!reply || reply.data) return;
    const { details, problem } = reply;
    const schemaErrors = isObject(details) && Array.isArray(details.errors) ? details.errors.map(String) : [];
    const error = schemaErrors.length ? undefined : problem.message;
    this.#addRow({ ...request, validate: !schemaErrors.length }, { schemaErrors, error });
  }

  /** Removes the row of a call that no longer waits. */
  dequeue(ticket: string): void {
    const queued = this.#queued.get(ticket);
    this.#queued.delete(ticket);
    if (queued) this.#log.remove(queued.entry);
  }

  async withdraw(entry: Entry): Promise<void> {
    const [ticket = '', queued] = [...this.#queued].find(([, each]) => each.entry === entry) ?? [];
    const { data } = await this.#channel.send({ op: 'withdraw', ticket });
    if (!data?.withdrawn) throw usageError('usage', 'That call has started. Cancel it in its new row.');
    queued?.withdrawn.resolve(undefined);
  }

  #addRow(request: Invoke, shown: Partial<LoggedCall>): Entry {
    const { tool: toolName, frameId = '', input } = request;
    const { url, tools } = this.#page();
    const call: LoggedCall = {
      ...{ toolName, frameId, durationMs: 0, schemaErrors: [], notes: [], effects: [], writes: 0 },
      kind: tools.find(({ name }) => name === toolName)?.kind ?? 'script',
      status: 'not_sent',
      outcome: 'unknown',
      input: this.#settings.redactor.value(input),
      ...shown,
    };
    return this.#log.add({ type: 'call', call }, { url, request });
  }
}
