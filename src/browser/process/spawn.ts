import { spawn } from 'node:child_process';
import { mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { deferred, ignore, within } from '../../util/async.ts';
import { writeError } from '../../util/files.ts';
import { isRunning, killOnExit, killTree, OWN_GROUP, onExit } from '../../util/processes.ts';
import { pipeTransport, type Transport } from '../cdp/transport.ts';
import type { BrowserOptions } from '../types.ts';
import { launchArguments } from './arguments.ts';

export interface BrowserProcess {
  transport: Transport;
  /** The start and the end of its stderr, once it has exited. A crash names its cause first, then dumps its stack. */
  stderr(): Promise<string>;
  /**
   * From now on it is killed if this process is, before it can notice. A browser that loses its pipe sends the
   * requests that were paused, and runs the leave handlers of its pages.
   */
  dieWithUs(): void;
  /** Kills it and removes its profile. */
  stop(): Promise<void>;
}

const PROFILE_PREFIX = 'webmcp-proof-profile-';

function removeProfile(profile: string): void {
  try {
    // Full Chromium keeps its single-instance socket in a folder of its own.
    const sockets = dirname(readlinkSync(join(profile, 'SingletonSocket')));
    if (/chrom/i.test(basename(sockets))) rmSync(sockets, { recursive: true, force: true });
  } catch {}
  try {
    rmSync(profile, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  } catch {
    // The next launch removes it.
  }
}

/** A browser ends with its pipe even if we are killed, but its profile stays until the next launch. */
async function removeStaleProfiles(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const owner = name.startsWith(PROFILE_PREFIX) && Number.parseInt(name.slice(PROFILE_PREFIX.length), 10);
    if (owner && !isRunning(owner)) removeProfile(join(tmpdir(), name));
  }
}

function newProfile(): string {
  try {
    return mkdtempSync(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`));
  } catch (error) {
    throw writeError(tmpdir(), error);
  }
}

export function spawnBrowser(executable: string, options: BrowserOptions): BrowserProcess {
  const profile = newProfile();
  const child = spawn(executable, launchArguments(options, profile), {
    detached: OWN_GROUP,
    // The headless shell is a console program, for which Windows would open a window when a session starts it.
    windowsHide: !options.headed,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  const exited = deferred();
  let output = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    if (output.length > 8_000) output = output.slice(0, 4_000) + output.slice(-4_000);
  });
  child.on('close', () => exited.resolve());
  child.on('error', (error) => {
    output += error.message;
    exited.resolve();
  });
  const unregister = onExit(() => {
    killTree(child);
    removeProfile(profile);
  });
  removeStaleProfiles().catch(ignore);
  const pipes = child.stdio.slice(3) as [Duplex, Duplex];
  let cancelKill: (() => void) | undefined;

  return {
    transport: pipeTransport(...pipes),
    dieWithUs(): void {
      if (pipes.every((pipe) => !pipe.destroyed)) cancelKill ??= killOnExit(child, pipes);
    },
    stderr: () => within(1_000, exited.promise).then(() => output),
    async stop(): Promise<void> {
      // The profile is thrown away, so there is nothing that an orderly shutdown would save.
      killTree(child);
      cancelKill?.();
      await within(5_000, exited.promise);
      removeProfile(profile);
      unregister();
    },
  };
}
