// Client for a named session. Every session command loads it in a new process, so its imports stay light.
import { once } from 'node:events';
import { createConnection, type Socket } from 'node:net';
import { ignore, Signal, TIMED_OUT, within } from '../util/async.ts';
import { environmentError, type ProofError, usageError } from '../util/errors.ts';
import { commandLine } from '../util/text.ts';
import {
  type Channel,
  type ChannelEvent,
  errorReply,
  type Operation,
  type Reply,
  type RequestOf,
  unpack,
} from './protocol.ts';
import { readEntry, type SessionEntry, unregister } from './registry.ts';
import { onMessage, type ServerMessage, type SessionCommand, sendMessage } from './socket.ts';

const CLOSE_MS = 15_000;

function openCommand(name: string): string {
  return commandLine(['webmcp-proof', ...(name === 'default' ? [] : ['--session', name]), 'open', 'URL']);
}

function sessionLost(name: string): ProofError {
  return environmentError('session_lost', `The session "${name}" has ended. Open it again with: ${openCommand(name)}`);
}

export class SessionChannel implements Channel {
  readonly entry: SessionEntry;
  readonly #name: string;
  readonly #socket: Socket;
  readonly #events = new Signal<ChannelEvent>();
  readonly #pending = new Map<number, (reply: unknown) => void>();
  #lastId = 0;

  constructor(name: string, entry: SessionEntry, socket: Socket) {
    this.entry = entry;
    this.#name = name;
    this.#socket = socket;
    onMessage<ServerMessage>(socket, (message) => {
      if ('news' in message) this.#events.emit(message.news);
      else this.#pending.get(message.id)?.(message.reply);
    });
    socket.on('error', ignore).on('close', () => {
      for (const resolve of this.#pending.values()) resolve(errorReply(sessionLost(this.#name)));
      this.#events.emit({ type: 'closed', reason: 'The session has ended.' });
    });
  }

  send<Op extends Operation>(request: RequestOf<Op>): Promise<Reply<Op>> {
    return this.#write(request as SessionCommand) as Promise<Reply<Op>>;
  }

  async watch(listener: (event: ChannelEvent) => void, { screencast = false } = {}): Promise<void> {
    this.#events.on(listener);
    unpack(await this.#write({ op: 'watch', screencast }));
  }

  async close(): Promise<void> {
    this.#socket.destroy();
  }

  /** Closes the session itself, with its browser. */
  async end(): Promise<void> {
    if ((await within(CLOSE_MS, this.#write({ op: 'close' }))) !== TIMED_OUT) return;
    // It accepted our connection, so the pid has not been reused. Its browser exits with it.
    process.kill(this.entry.pid, 'SIGKILL');
    unregister(this.#name, this.entry);
  }

  #write(command: SessionCommand): Promise<Reply> {
    if (this.#socket.destroyed) return Promise.resolve(errorReply(sessionLost(this.#name)));
    const id = ++this.#lastId;
    sendMessage(this.#socket, { id, order: command });
    return new Promise((resolve) =>
      this.#pending.set(id, (reply) => {
        this.#pending.delete(id);
        resolve(reply as Reply);
      }),
    );
  }
}

/** Connects to the session, if it is running. Removes the files that a dead one left. */
export async function findSession(name: string): Promise<SessionChannel | undefined> {
  const entry = readEntry(name);
  try {
    if (!entry) throw new Error('No entry');
    const socket = createConnection(entry.socket);
    await once(socket, 'connect');
    return new SessionChannel(name, entry, socket);
  } catch {
    unregister(name, entry);
    return undefined;
  }
}

export async function joinSession(name: string): Promise<SessionChannel> {
  const existed = readEntry(name) !== undefined;
  const channel = await findSession(name);
  if (channel) return channel;
  if (existed) throw sessionLost(name);
  throw usageError(
    'session_not_found',
    `No session "${name}" is open. Give a URL, or open one first with: ${openCommand(name)}`,
  );
}
