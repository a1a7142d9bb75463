// The way to a named session. It loads nothing heavy, since every command in a session starts it anew.
import { once } from 'node:events';
import { createConnection, type Socket } from 'node:net';
import { ignore, Signal, TIMED_OUT, within } from '../util/async.ts';
import { environmentError, type ProofError, usageError } from '../util/errors.ts';
import { commandLine } from '../util/text.ts';
import { type Asking, type Line, type News, type Operation, type Reply, unpack } from './protocol.ts';
import { forget, readEntry, type SessionEntry } from './registry.ts';
import { type Down, type Order, onMessage, sendMessage } from './wire.ts';

const CLOSE_MS = 15_000;

function openCommand(name: string): string {
  return commandLine(['webmcp-proof', ...(name === 'default' ? [] : ['--session', name]), 'open', 'URL']);
}

function lost(name: string): ProofError {
  return environmentError('session_lost', `The session "${name}" has ended. Open it again with: ${openCommand(name)}`);
}

export class SessionLine implements Line {
  readonly entry: SessionEntry;
  readonly #name: string;
  readonly #socket: Socket;
  readonly #news = new Signal<News>();
  readonly #waiting = new Map<number, (reply: unknown) => void>();
  #lastId = 0;

  constructor(name: string, entry: SessionEntry, socket: Socket) {
    this.entry = entry;
    this.#name = name;
    this.#socket = socket;
    onMessage<Down>(socket, (message) => {
      if ('news' in message) this.#news.emit(message.news);
      else this.#waiting.get(message.id)?.(message.reply);
    });
    socket.on('error', ignore).on('close', () => {
      for (const answer of this.#waiting.values()) answer(this.#lostReply());
      this.#news.emit({ type: 'closed', reason: 'The session has ended.' });
    });
  }

  ask<Op extends Operation>(request: Asking<Op>): Promise<Reply<Op>> {
    return this.#send(request as Order) as Promise<Reply<Op>>;
  }

  async watch(listener: (news: News) => void, { pictures = false } = {}): Promise<void> {
    this.#news.on(listener);
    unpack(await this.#send({ op: 'watch', pictures }));
  }

  async close(): Promise<void> {
    this.#socket.destroy();
  }

  /** Closes the session itself, with its browser. */
  async end(): Promise<void> {
    if ((await within(CLOSE_MS, this.#send({ op: 'close' }))) !== TIMED_OUT) return;
    // It took our connection, so the id is still that of the process which `open` started. Its browser follows it.
    process.kill(this.entry.pid, 'SIGKILL');
    forget(this.#name, this.entry);
  }

  #lostReply(): Reply {
    const { code, message, exitCode } = lost(this.#name);
    return { problem: { code, message, exitCode }, details: null };
  }

  #send(order: Order): Promise<Reply> {
    if (this.#socket.destroyed) return Promise.resolve(this.#lostReply());
    const id = ++this.#lastId;
    sendMessage(this.#socket, { id, order });
    return new Promise((resolve) =>
      this.#waiting.set(id, (reply) => {
        this.#waiting.delete(id);
        resolve(reply as Reply);
      }),
    );
  }
}

/** The session, if it is open. What a dead one has left is cleared away. */
export async function findSession(name: string): Promise<SessionLine | undefined> {
  const entry = readEntry(name);
  try {
    if (!entry) throw new Error('No entry');
    const socket = createConnection(entry.socket);
    await once(socket, 'connect');
    return new SessionLine(name, entry, socket);
  } catch {
    forget(name, entry);
    return undefined;
  }
}

export async function joinSession(name: string): Promise<SessionLine> {
  const existed = readEntry(name) !== undefined;
  const line = await findSession(name);
  if (line) return line;
  if (existed) throw lost(name);
  throw usageError(
    'session_not_found',
    `No session "${name}" is open. Give a URL, or open one first with: ${openCommand(name)}`,
  );
}

/** Asks a session one thing, and hangs up. */
export async function askSession<Op extends Operation>(
  name: string,
  request: Asking<Op>,
): Promise<ReturnType<typeof unpack<Op>>> {
  const line = await joinSession(name);
  try {
    return unpack(await line.ask<Op>(request));
  } finally {
    await line.close();
  }
}
