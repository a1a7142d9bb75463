import { availableParallelism } from 'node:os';
import type { MappedPage } from './site-map.ts';

export interface AuditOptions {
  seed: number;
  /** Only these tools matter. Others are called only to find them, or input for them. */
  tools?: string[];
  /** False reads the declarations alone. */
  calls?: boolean;
  /** Off loopback, also call tools that are not read-only. */
  allTools?: boolean;
  allowLoadWrites?: boolean;
  waitMs?: number;
  workers?: number;
}

export interface ExploreOptions extends AuditOptions {
  /** Also visits the site's other pages. */
  crawl?: boolean;
  maxPages?: number;
  /** The config's states to visit as well. By default all with `crawl`, and otherwise those of the named pages. */
  states?: string[];
  /** Called for each page once its results are final, which need not be in the order of the map. */
  onPage?(page: MappedPage): void | Promise<void>;
}

export const CHECK_DEFAULTS = { timeoutMs: 10_000, maxOutputChars: 100_000 } as const;

/** A page spends most of its time waiting for timers, so a core serves several. */
export const LOOPBACK_LIMITS = { workers: Math.min(3 * availableParallelism(), 12), maxPages: 250, loadIntervalMs: 0 };
export const REMOTE_LIMITS = { workers: 2, maxPages: 25, loadIntervalMs: 500 };
