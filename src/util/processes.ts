import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { ignore, within } from './async.ts';
import { systemCode } from './errors.ts';

/**
 * Spawn with `detached: OWN_GROUP`, so that `killTree` reaches the child's children and Ctrl-C reaches only us.
 * Windows has no process groups, and opens a console window for a detached child.
 */
export const OWN_GROUP: boolean = process.platform !== 'win32';

const hasExited = ({ exitCode, signalCode }: ChildProcess): boolean => exitCode !== null || signalCode !== null;

export function killTree(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): void {
  const { pid } = child;
  // Windows soon gives the id of an exited process to another one, whose tree is not ours to kill.
  if (pid === undefined || (!OWN_GROUP && hasExited(child))) return;
  try {
    if (OWN_GROUP) process.kill(-pid, signal);
    else spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { stdio: 'ignore', windowsHide: true });
  } catch {
    // It has exited already.
  }
}

/** Sends SIGTERM to a child's whole tree, and SIGKILL after `graceMs`. */
export async function stopTree(child: ChildProcess, graceMs = 3_000): Promise<void> {
  if (child.pid === undefined) return;
  // `close` comes when the last holder of its pipes has gone, which may be a grandchild.
  const closed: Promise<unknown> = hasExited(child) ? Promise.resolve() : once(child, 'close').catch(ignore);
  killTree(child, 'SIGTERM');
  await within(graceMs, closed);
  killTree(child);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}

const exitTasks = new Set<() => void>();
const runExitTasks = (): void => {
  for (const task of [...exitTasks].reverse()) task();
};

/** A synchronous last resort, run if the process exits first. Returns the function that unregisters it. */
export function onExit(task: () => void): () => void {
  if (!exitTasks.size) process.on('exit', runExitTasks);
  exitTasks.add(task);
  return () => {
    exitTasks.delete(task);
    if (!exitTasks.size) process.off('exit', runExitTasks);
  };
}

/**
 * Kills a child's tree when this process exits, even by SIGKILL: a small shell holds a pipe from us, and acts when
 * the pipe closes. It also keeps `pipes` to the child open until then. Returns the function that cancels this, for when
 * the child has been stopped.
 */
export function killOnExit(child: ChildProcess, pipes: Duplex[] = []): () => void {
  const { pid } = child;
  if (pid === undefined) return ignore;
  const unregister = onExit(() => killTree(child));
  if (!OWN_GROUP) return unregister;
  const watcher = spawn('/bin/sh', ['-c', `read line; kill -9 -${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', ...pipes],
  });
  // Node pauses a stream that it hands to a child.
  for (const pipe of pipes) pipe.resume();
  watcher.on('error', ignore).unref();
  (watcher.stdin as Socket).on('error', ignore).unref();
  return () => {
    unregister();
    watcher.kill('SIGKILL');
  };
}
