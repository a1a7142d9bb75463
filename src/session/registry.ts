// The registry of running sessions: one small file each, in a folder that only this user can read.
import { linkSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemCode } from '../util/errors.ts';
import { writeFileAtomic } from '../util/files.ts';
import { homeFolder, makePrivate } from '../util/home.ts';

export interface SessionEntry {
  formatVersion: 1;
  pid: number;
  socket: string;
  startedAt: string;
}

/** macOS allows 104 bytes, Linux 108. */
const LONGEST_SOCKET_PATH = 100;

const folder = (): string => join(homeFolder(), 'sessions');
/** The global `crypto` loads on first use, so commands that only join a session skip it. */
const randomHex = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(8))).toString('hex');
const fileOf = (name: string): string => join(folder(), `${name}.json`);

export function readEntry(name: string): SessionEntry | undefined {
  try {
    const entry = JSON.parse(readFileSync(fileOf(name), 'utf8')) as SessionEntry;
    return typeof entry.socket === 'string' ? entry : undefined;
  } catch {
    return undefined;
  }
}

export function sessionNames(): string[] {
  try {
    return readdirSync(folder())
      .flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? [])
      .sort();
  } catch {
    return [];
  }
}

/** An address that nobody else can reach or guess. */
export function newSocketPath(): string {
  const id = randomHex();
  const path = join(makePrivate(folder()), `${id}.sock`);
  if (process.platform === 'win32') return `\\\\.\\pipe\\webmcp-proof-${id}${randomHex()}`;
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return path;
  const base = tmpdir().length > 50 ? '/tmp' : tmpdir();
  return join(makePrivate(join(base, `webmcp-proof-${process.getuid?.()}`)), `${id}.sock`);
}

/** False if another session has the name. Creating a hard link is atomic, so only one of two can win. */
export function register(name: string, entry: SessionEntry): boolean {
  const temporary = `${fileOf(name)}.${process.pid}`;
  writeFileAtomic(temporary, JSON.stringify(entry), 0o600);
  try {
    linkSync(temporary, fileOf(name));
    return true;
  } catch (error) {
    if (systemCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Removes a session's files, but not those of a newer one under the same name. */
export function unregister(name: string, entry: SessionEntry | undefined): void {
  if (readEntry(name)?.socket === entry?.socket) rmSync(fileOf(name), { force: true });
  if (entry?.socket.endsWith('.sock')) rmSync(entry.socket, { force: true });
}
