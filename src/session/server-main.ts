// The process behind one named session. `open` starts it with the name and the idle time as its arguments.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { ignore } from '../util/async.ts';
import { asProofError } from '../util/errors.ts';
import { onExit } from '../util/processes.ts';
import { Desk } from './desk.ts';
import type { News, Reply } from './protocol.ts';
import { claim, forget, newSocketPath, type SessionEntry } from './registry.ts';
import { type Order, onMessage, sendMessage, type Up } from './wire.ts';

/** A watcher that reads more slowly than this fills up misses pictures, rather than filling our memory. */
const BACKLOG_BYTES = 4 * 1024 * 1024;

const [name = 'default', idleMs] = process.argv.slice(2);
const desk = new Desk({ tellsChanges: true });
const clients = new Set<Socket>();
let entry: SessionEntry | undefined;
let idleTimer: NodeJS.Timeout | undefined;
let everOpened = false;
let opening = 0;

async function shutDown(): Promise<void> {
  forget(name, entry);
  desk.news.emit({ type: 'closed', reason: 'The session was closed.' });
  await desk.close();
}

function quit(): void {
  shutDown().finally(() => process.exit());
}

function watchIdleness(): void {
  clearTimeout(idleTimer);
  if (!clients.size) idleTimer = setTimeout(quit, Number(idleMs));
}

async function obey(order: Order, socket: Socket): Promise<Reply | { data: object }> {
  if (order.op === 'close') {
    await shutDown();
    return { data: {} };
  }
  if (order.op === 'watch') {
    const tell = (news: News): void => {
      if (news.type !== 'picture' || socket.writableLength < BACKLOG_BYTES) sendMessage(socket, { news });
    };
    socket.on('close', await desk.follow(tell, order.pictures));
    return { data: {} };
  }
  if (order.op !== 'open') return desk.ask(order);
  // Paths and the config are the caller's, wherever this process began.
  process.chdir(order.cwd);
  opening++;
  const reply = await desk.ask(order);
  opening--;
  everOpened ||= reply.data !== undefined;
  if (!opening) process.chdir(homedir());
  if (!everOpened && !opening) await shutDown();
  return reply;
}

function serve(socket: Socket): void {
  clients.add(socket);
  watchIdleness();
  socket.on('error', ignore).on('close', () => {
    clients.delete(socket);
    watchIdleness();
  });
  onMessage<Up>(socket, async ({ id, order }) => {
    const reply = await obey(order, socket).catch((error: unknown) => {
      const { code, message, exitCode } = asProofError(error);
      return { problem: { code, message, exitCode }, details: null };
    });
    sendMessage(socket, { id, reply });
    if (order.op === 'close' || (order.op === 'open' && !everOpened && !opening)) socket.end(() => process.exit());
  });
}

try {
  const socket = newSocketPath();
  entry = { formatVersion: 1, pid: process.pid, socket, startedAt: new Date().toISOString() };
  onExit(() => forget(name, entry));
  await once(createServer(serve).listen(socket), 'listening');
  if (process.platform !== 'win32') chmodSync(socket, 0o600);
  // If another `open` was quicker, the client finds that session instead.
  const won = claim(name, entry);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, quit);
  idleTimer = setTimeout(quit, 60_000);
  process.send?.({}, () => won || process.exit());
} catch (error) {
  const { code, message, exitCode } = asProofError(error);
  process.send?.({ problem: { code, message, exitCode } }, () => process.exit(1));
}
