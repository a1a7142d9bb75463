import { existsSync } from 'node:fs';
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { resolve } from 'node:path';
import type { ServerConfig } from '../config/project/schema.ts';
import { Signal } from '../util/async.ts';
import { environmentError, interruptedError, type ProofError, usageError } from '../util/errors.ts';
import { killOnExit, stopTree } from '../util/processes.ts';
import { spawnShell } from '../util/shell.ts';
import { duration, indent } from '../util/text.ts';
import { freePort, isListening, portOf } from './ports.ts';

/** A configured server with its port chosen. */
type PlannedServer = ServerConfig & { portVariable: string };

const READY_MS = 60_000;

/**
 * Chooses each server's port, and returns the function that fills those ports into other text.
 * Two servers with the default `portVariable` each get a port of their own; elsewhere `${PORT}` is the first one's.
 */
export async function planServers(
  servers: readonly ServerConfig[],
): Promise<{ servers: (PlannedServer & { env: Record<string, string> })[]; fill(text: string): string }> {
  const ports = new Map<string, string>();
  const chosen: Map<string, string>[] = [];
  const filler = (own: Map<string, string>) => (text: string) =>
    text.replace(/\$\{(\w+)\}/g, (written, name: string) => own.get(name) ?? ports.get(name) ?? written);
  for (const { portVariable = 'PORT', url, env } of servers) {
    const given = env?.[portVariable] ?? (ports.has(portVariable) ? undefined : process.env[portVariable]);
    const open = url.includes(`\${${portVariable}}`);
    const port = open ? given || String(await freePort()) : URL.canParse(url) ? String(portOf(url)) : '';
    chosen.push(new Map([[portVariable, port]]));
    if (!ports.has(portVariable)) ports.set(portVariable, port);
  }
  const planned = servers.map((server, index) => {
    const own = chosen[index] as Map<string, string>;
    const fill = filler(own);
    const url = fill(server.url);
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw usageError(
        'invalid_config',
        `The server URL "${url}" is not a URL. Write it like http://127.0.0.1:\${PORT}/.`,
      );
    }
    const given = Object.entries(server.env ?? {}).map(([name, value]) => [name, fill(value)]);
    const env = Object.fromEntries([...ports, ...own, ...given]);
    return { ...server, portVariable: server.portVariable ?? 'PORT', url, command: fill(server.command), env };
  });
  return { servers: planned, fill: filler(new Map()) };
}

/** The status at a URL, or undefined if nothing answers. A self-signed certificate will do: nothing is sent. */
function statusAt(url: string, timeoutMs: number, signal?: AbortSignal): Promise<number | undefined> {
  return new Promise((done) => {
    const options = { timeout: timeoutMs, rejectUnauthorized: false, agent: false, signal };
    const request = (url.startsWith('https') ? httpsGet : httpGet)(url, options, (response) => {
      done(response.statusCode);
      response.destroy();
    });
    request.on('timeout', () => request.destroy()).on('error', () => done(undefined));
  });
}

function portInUse({ url, portVariable }: PlannedServer, label: string): ProofError {
  const other =
    process.env[portVariable] === String(portOf(url)) ? `Set ${portVariable} to another port or unset it` : '';
  return environmentError(
    'port_in_use',
    `Port ${portOf(url)} is in use, so ${label} was not started; the process that has the port was not stopped.\n` +
      `${other || `Write \${${portVariable}} for the port in the server's url to get a free one, or pick one with the ${portVariable} variable`}. ` +
      'To use the server that is running, set reuse: true.',
  );
}

/** Starts a server and waits until it answers. Returns the function that stops it. */
export async function startServer(
  server: PlannedServer,
  dir: string,
  signal?: AbortSignal,
): Promise<() => Promise<void>> {
  const label = `the server "${server.name ?? server.command}"`;
  if (await isListening(server.url)) {
    if (server.reuse) return async () => {};
    throw portInUse(server, label);
  }
  const cwd = resolve(dir, server.cwd ?? '.');
  if (!existsSync(cwd)) throw usageError('invalid_config', `The folder ${cwd} of ${label} does not exist.`);

  const child = spawnShell(server.command, { cwd, env: { ...process.env, ...server.env } });
  const release = killOnExit(child);
  const activity = new Signal();
  let [log, exitReason] = ['', ''];
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      log = (log + text).slice(-2_000);
      activity.emit();
    });
  }
  const ended = (how: string): void => {
    exitReason = how;
    activity.emit();
  };
  child.on('error', (error) => ended(error.message));
  // A command that exits with 0 may have left its server running, as `docker compose up -d` does.
  child.on('close', (code, by) => code !== 0 && ended(by ? `was killed by ${by}` : `exited with ${code}`));
  const stop = async (): Promise<void> => {
    await stopTree(child);
    release();
  };

  const limit = server.timeout ?? READY_MS;
  const deadline = Date.now() + limit;
  let status: number | undefined;
  while (!exitReason && !signal?.aborted && Date.now() < deadline) {
    status = await statusAt(server.url, deadline - Date.now() + 1, signal);
    if (status !== undefined && status < 500) return stop;
    // No event says that a port has opened, but output often does.
    await activity.next(50);
  }
  await stop();
  if (signal?.aborted) throw interruptedError();
  if (log.includes('EADDRINUSE') && (await isListening(server.url))) throw portInUse(server, label);
  const what =
    Date.now() < deadline
      ? `${exitReason} before it answered at ${server.url}`
      : `${status ? `still answered ${status}` : 'did not answer'} at ${server.url} after ${duration(limit)}`;
  throw environmentError(
    'server_not_ready',
    `T${label.slice(1)} ${what}. Check its command and url, or raise its timeout.` +
      (log.trim() ? `\nIts last output:\n${indent(log.trim().split('\n').slice(-12).join('\n'))}` : ''),
  );
}
