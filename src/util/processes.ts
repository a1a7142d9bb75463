import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { ignore, within } from './async.ts';
import { systemCode } from './errors.ts';

/**
 * Spawn with `detached: OWN_GROUP`, so that `killTree` reaches the child's children and Ctrl-C reaches only us.
 * Windows has no process groups, and opens a console window for a detached child.
 */
export const OWN_GROUP: boolean = process.platform !== 'win32';

export function killTree(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    if (OWN_GROUP) process.kill(-pid, signal);
    else spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { stdio: 'ignore', windowsHide: true });
  } catch {
    // It has ended already.
  }
}

/** Asks a child's whole tree to end, and ends it after `graceMs`. */
export async function stopTree(child: ChildProcess, graceMs = 3_000): Promise<void> {
  if (child.pid === undefined) return;
  const running = child.exitCode === null && child.signalCode === null;
  // `close` comes when the last holder of its pipes has gone, which may be a grandchild.
  const closed: Promise<unknown> = running ? once(child, 'close').catch(ignore) : Promise.resolve();
  killTree(child.pid, 'SIGTERM');
  await within(graceMs, closed);
  killTree(child.pid);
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
 * Ends a child's tree when this process ends, even by SIGKILL: a small shell holds a pipe from us, and acts when
 * the pipe closes. Returns the function that cancels this, for when the child has been stopped.
 */
export function endWithUs({ pid }: ChildProcess): () => void {
  if (pid === undefined) return ignore;
  const unregister = onExit(() => killTree(pid));
  if (!OWN_GROUP) return unregister;
  const watcher = spawn('/bin/sh', ['-c', `read line; kill -9 -${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.on('error', ignore).unref();
  (watcher.stdin as Socket).on('error', ignore).unref();
  return () => {
    unregister();
    watcher.kill('SIGKILL');
  };
}
