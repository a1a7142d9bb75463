import type { PageOptions } from '../browser/types.ts';
import type { StorageState } from '../config/storage-state.ts';
import type { Redactor } from '../semantics/redact.ts';
import type { RejectStatus } from './load.ts';
import type { Settings } from './settings.ts';
import type { WriteHooks, WritePolicy } from './write-policy.ts';

/** Whose page it is. */
export interface Account {
  /** Picks this worker's entry of the config's storage states. */
  worker?: number;
  /** A file or a state to use instead of the configured log-in, which is then not checked; null for none. */
  storageState?: string | StorageState | null;
}

export interface OpenOptions extends Account, WriteHooks, Partial<Omit<PageOptions, 'storageState'>> {
  /** `allow` by default. */
  writes?: WritePolicy;
  /** Applies `writes` only once the page has loaded and offers its tools, which is awaited for `waitMs`. */
  allowLoadWrites?: boolean;
  waitMs?: number;
  /** False skips the config's `loginCheck`. */
  checkLogin?: boolean;
  /** `all` by default. */
  rejectStatus?: RejectStatus;
}

/** The settings that decide how a page's calls are recorded, whoever opened the page. */
export function recordingOptions(settings: Settings): Omit<PageOptions, 'origin'> & { redactor: Redactor } {
  const { project, timeoutMs, redactor } = settings;
  const { reads, writes, ignore, refusal } = project.config;
  return { routes: { reads, writes, ignore }, refusals: refusal, timeoutMs, redactor };
}
