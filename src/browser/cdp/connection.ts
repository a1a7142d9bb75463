import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { ignore, Signal } from '../../util/async.ts';
import { type Json, tryParseJson } from '../../util/json.ts';
import type { Transport } from './transport.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
type Params<Method extends keyof Commands> = Commands[Method]['paramsType'];
export type EventOf<Name extends keyof Events> = Events[Name][0];

export interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Record<string, Json>;
  result?: unknown;
  error?: { code: number; message: string; data?: string };
}

/** The browser said no, or the target went away first. */
export class ProtocolError extends Error {
  readonly protocolCode: number;

  constructor({ code, message, data }: NonNullable<Message['error']>) {
    super(data ? `${message}: ${data}` : message);
    this.protocolCode = code;
  }
}

export const METHOD_NOT_FOUND = -32601;
const GONE: Message = { error: { code: -32001, message: 'The page or its browser went away' } };

/** The line to one target: the browser, a page, a frame in another process, or a worker. */
export class Session {
  readonly id: string | undefined;
  readonly connection: Connection;
  /** Every event, untyped. */
  readonly messages: Signal<Message> = new Signal();
  readonly ended: Signal = new Signal();
  open = true;
  readonly #listeners = new Map<string, ((params: never, chars: number) => void)[]>();
  readonly #waiting = new Map<number, (reply: Message) => void>();

  constructor(connection: Connection, id?: string) {
    this.connection = connection;
    this.id = id;
  }

  /** `done` runs before any later event is handled, which a promise cannot offer. */
  request(method: string, params: unknown, done: (reply: Message) => void): void {
    if (this.open) this.#waiting.set(this.connection.write(this.id, method, params), done);
    else done(GONE);
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Params<Method>
  ): Promise<Commands[Method]['returnType']> {
    return new Promise((resolve, reject) =>
      this.request(method, params, ({ result, error }) =>
        error ? reject(new ProtocolError(error)) : resolve(result as Commands[Method]['returnType']),
      ),
    );
  }

  /** `send`, for a command whose target may well have gone: undefined if it fails. */
  attempt<Method extends keyof Commands>(
    method: Method,
    ...params: Params<Method>
  ): Promise<Commands[Method]['returnType'] | undefined> {
    return this.send(method, ...params).catch(ignore);
  }

  /** `chars` is the length of the whole message. */
  on<Name extends keyof Events>(name: Name, listener: (event: EventOf<Name>, chars: number) => void): void {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  receive(message: Message, chars: number): void {
    if (message.id !== undefined) {
      const done = this.#waiting.get(message.id);
      this.#waiting.delete(message.id);
      done?.(message);
      return;
    }
    for (const listener of this.#listeners.get(message.method ?? '') ?? []) listener(message.params as never, chars);
    this.messages.emit(message);
  }

  /** Fails whatever still waits; a crashed page never answers. */
  end(): void {
    if (!this.open) return;
    this.open = false;
    this.ended.emit();
    for (const done of this.#waiting.values()) done(GONE);
    this.#waiting.clear();
  }
}

/** All sessions of one browser, flattened onto one transport. */
export class Connection {
  readonly root: Session = new Session(this);
  readonly #transport: Transport;
  readonly #sessions = new Map<string, Session>();
  #lastId = 0;

  constructor(transport: Transport) {
    this.#transport = transport;
    transport.messages.on((text) => this.#receive(text));
    transport.closed.on(() => this.root.end());
  }

  /** The session of an id that `Target.attachedToTarget` has just named. */
  session(id: string): Session {
    return this.#sessions.get(id) as Session;
  }

  write(sessionId: string | undefined, method: string, params: unknown): number {
    this.#transport.send(JSON.stringify({ id: ++this.#lastId, method, params, sessionId }));
    return this.#lastId;
  }

  close(): void {
    this.#transport.close();
    this.root.end();
  }

  #receive(text: string): void {
    const message = (tryParseJson(text) ?? {}) as Message;
    const session = message.sessionId ? this.#sessions.get(message.sessionId) : this.root;
    if (!session?.open) return;
    const childId = String(message.params?.sessionId);
    if (message.method === 'Target.attachedToTarget') this.#adopt(session, childId);
    session.receive(message, text.length);
    if (message.method === 'Target.detachedFromTarget') this.#sessions.get(childId)?.end();
  }

  #adopt(parent: Session, id: string): void {
    const child = new Session(this, id);
    this.#sessions.set(id, child);
    const off = parent.ended.on(() => child.end());
    child.ended.on(() => {
      off();
      this.#sessions.delete(id);
    });
  }
}
