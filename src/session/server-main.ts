// The process behind one named session. `open` starts it with the name and the idle time as its arguments.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { ignore } from '../util/async.ts';
import { onExit } from '../util/processes.ts';
import { PageController } from './page-controller.ts';
import { type ChannelEvent, errorReply, type Reply } from './protocol.ts';
import { newSocketPath, register, type SessionEntry, unregister } from './registry.ts';
import { type ClientMessage, onMessage, type SessionCommand, sendMessage } from './socket.ts';

/** Screencast frames are dropped for a client with more than this buffered. */
const BACKLOG_BYTES = 4 * 1024 * 1024;

const [name = 'default', idleMs] = process.argv.slice(2);
const controller = new PageController({ isSession: true });
const clients = new Set<Socket>();
let entry: SessionEntry | undefined;
let idleTimer: NodeJS.Timeout | undefined;
let everOpened = false;
let opening = 0;

async function shutDown(): Promise<void> {
  unregister(name, entry);
  controller.events.emit({ type: 'closed', reason: 'The session was closed.' });
  await controller.close();
}

function quit(): void {
  shutDown().finally(() => process.exit());
}

function resetIdleTimer(): void {
  clearTimeout(idleTimer);
  if (!clients.size) idleTimer = setTimeout(quit, Number(idleMs));
}

async function handle(command: SessionCommand, socket: Socket): Promise<Reply | { data: object }> {
  if (command.op === 'close') {
    await shutDown();
    return { data: {} };
  }
  if (command.op === 'watch') {
    const forward = (event: ChannelEvent): void => {
      if (event.type !== 'screencast' || socket.writableLength < BACKLOG_BYTES) sendMessage(socket, { news: event });
    };
    socket.on('close', await controller.watch(forward, command));
    return { data: {} };
  }
  if (command.op !== 'open') return controller.send(command);
  // Paths and the config are the caller's, wherever this process started.
  process.chdir(command.cwd);
  opening++;
  const reply = await controller.send(command);
  opening--;
  everOpened ||= reply.data !== undefined;
  if (!opening) process.chdir(homedir());
  if (!everOpened && !opening) await shutDown();
  return reply;
}

function serve(socket: Socket): void {
  clients.add(socket);
  resetIdleTimer();
  socket.on('error', ignore).on('close', () => {
    clients.delete(socket);
    resetIdleTimer();
  });
  onMessage<ClientMessage>(socket, async ({ id, order: command }) => {
    const reply = await handle(command, socket).catch(errorReply);
    sendMessage(socket, { id, reply });
    if (command.op === 'close' || (command.op === 'open' && !everOpened && !opening)) socket.end(() => process.exit());
  });
}

try {
  const socket = newSocketPath();
  entry = { formatVersion: 1, pid: process.pid, socket, startedAt: new Date().toISOString() };
  onExit(() => unregister(name, entry));
  await once(createServer(serve).listen(socket), 'listening');
  if (process.platform !== 'win32') chmodSync(socket, 0o600);
  // If another `open` was quicker, the client finds that session instead.
  const won = register(name, entry);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, quit);
  idleTimer = setTimeout(quit, 60_000);
  process.send?.({}, () => won || process.exit());
} catch (error) {
  process.send?.(errorReply(error), () => process.exit(1));
}
