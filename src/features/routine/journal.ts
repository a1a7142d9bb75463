// The private record of one run, which outlives the process. It is what keeps a write from being made twice.
//
// Each change is a new, numbered file that only one process can create, so of two that start from the same state
// one goes on and the other stops. There is no lock that a crash could leave behind.
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  linkSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Shown } from '../../model/routine-run.ts';
import { environmentError, systemCode } from '../../util/errors.ts';
import { writeError } from '../../util/files.ts';
import { makePrivate } from '../../util/home.ts';
import { isObject, tryParseJson } from '../../util/json.ts';
import { Stop } from './stop.ts';

const FORMAT_VERSION = 1;
const KEPT_MS = 30 * 24 * 3_600_000;

/** A confirmation that waits for its token. */
export interface IssuedToken {
  tokenHash: string;
  /** The index of the step. */
  step: number;
  /** Of the routine and the log-in. */
  binding: string;
  /** Of the facts as they were fetched; `shows` is without secrets. */
  digest: string;
  shows: Shown;
  choices: Record<string, string>;
  expiresAt: number;
}

export interface RunState {
  /** The index of the first step after the last write that is done. */
  next: number;
  keys: Record<string, string | number>;
  offers: IssuedToken[];
  /** Hashes of the latest tokens that were used. */
  spent: string[];
  /** Saved before a write may be sent, and removed once its outcome is known. `pid` goes when its process gives up. */
  sending?: { step: number; at: string; pid?: number; until?: number };
  /** A hash of the log-in that made the writes so far. */
  login?: string;
  /** Sealed: the results that later steps refer to. */
  results?: string;
  /** Sealed: the page and the browser state after the last write. */
  place?: string;
  completedAt?: string;
}

/** A run at its start. What is kept of an earlier one only serves to explain. */
function newRun(earlier?: RunState): RunState {
  return { next: 0, keys: {}, offers: [], spent: earlier?.spent ?? [], completedAt: earlier?.completedAt };
}

export function busy(): Stop {
  const message =
    'Another process is running this routine with the same inputs, so this one has stopped. Run it again once that one has ended.';
  return new Stop({ status: 'busy' }, message);
}

const versionsIn = (folder: string): number[] =>
  readdirSync(folder).flatMap((name) => (/^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : []));

/** Folders cannot be flushed on every system. */
function flush(folder: string): void {
  try {
    const descriptor = openSync(folder, 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {}
}

export class Journal {
  readonly folder: string;
  state: RunState = newRun();
  #version = 0;

  constructor(folder: string) {
    this.folder = makePrivate(folder);
    while (!this.#read());
  }

  /** Persists a change. Throws `busy` if another process has changed the run since we read it. */
  save(change: Partial<RunState>): void {
    const state = { ...this.state, ...change };
    const version = this.#version + 1;
    const draft = join(this.folder, `${randomUUID()}.tmp`);
    try {
      writeFileSync(draft, JSON.stringify({ formatVersion: FORMAT_VERSION, ...state }), { mode: 0o600, flush: true });
      linkSync(draft, this.#file(version));
    } catch (error) {
      throw systemCode(error) === 'EEXIST' ? busy() : writeError(this.#file(version), error);
    } finally {
      rmSync(draft, { force: true });
    }
    flush(this.folder);
    const versions = versionsIn(this.folder);
    // The number was free only because a process that is further on has deleted its older files.
    if (versions.some((other) => other > version)) throw busy();
    [this.state, this.#version] = [state, version];
    for (const older of versions) if (older < version) rmSync(this.#file(older), { force: true });
  }

  /** Starts the run over. */
  reset(change: Partial<RunState> = {}): void {
    const cleared = { sending: undefined, login: undefined, results: undefined, place: undefined };
    this.save({ ...cleared, ...newRun(this.state), ...change });
  }

  #file(version: number): string {
    return join(this.folder, `${version}.json`);
  }

  /** False if the newest file was replaced while we looked. */
  #read(): boolean {
    this.#version = Math.max(0, ...versionsIn(this.folder));
    if (!this.#version) return true;
    const file = this.#file(this.#version);
    let text = '';
    try {
      text = readFileSync(file, 'utf8');
    } catch (error) {
      if (systemCode(error) === 'ENOENT' && Math.max(0, ...versionsIn(this.folder)) !== this.#version) return false;
    }
    const found = tryParseJson(text);
    const isWhole = isObject(found) && Number.isInteger(found.next) && isObject(found.keys);
    if (!isWhole || found.formatVersion !== FORMAT_VERSION || ![found.offers, found.spent].every(Array.isArray)) {
      const fact = "This run's journal is damaged, or of a newer webmcp-proof.";
      const advice = `Check on the site what was written, then remove ${this.folder} to start over.`;
      throw environmentError('journal_unreadable', `${fact} ${advice}`);
    }
    this.state = found as unknown as RunState;
    return true;
  }
}

/** Removes the journals of runs that have been idle for a month and have no write to remember. */
export function pruneJournals(root: string): void {
  for (const name of readdirSync(root).filter((each) => /^[0-9a-f]{32}$/.test(each))) {
    try {
      if (Date.now() - statSync(join(root, name)).mtimeMs < KEPT_MS) continue;
      const { state, folder } = new Journal(join(root, name));
      if (!state.next && !state.sending) rmSync(folder, { recursive: true });
    } catch {
      // One that cannot be read is left for a person.
    }
  }
}
