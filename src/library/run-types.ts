// The public types of check() and runSuites(). They name the stable part of the commands' `data`, and import only
// records, so that users' types depend on no other package.
import type { Finding } from '../model/finding.ts';
import type { BrowserInfo, CallRecord } from '../model/records.ts';
import type { SiteOptions } from './types.ts';

type TestStatus = 'passed' | 'failed' | 'error' | 'skipped';

export interface RunOptions extends SiteOptions {
  /** As `--reporter`: `junit=out.xml`, or a file of your own. */
  reporter?: string | string[];
  outputDir?: string;
  workers?: number;
  /** How long to wait for tools to be registered. */
  waitMs?: number;
  /** Fails the run if a smaller share of the tools was exercised; from 0 to 1. */
  minCoverage?: number;
  allowWrites?: boolean;
  failOnSkip?: boolean;
  /** Closes the browser, and rejects with the code `interrupted`. */
  signal?: AbortSignal;
}

export interface CheckOptions extends RunOptions {
  /** Follows the site's links. */
  crawl?: boolean;
  maxPages?: number;
  failOn?: 'error' | 'warning';
  /** Only these tools. */
  tools?: string[];
  /** Only these rules. */
  rules?: string[];
  /** False reads the declarations and calls nothing. */
  calls?: boolean;
  seed?: number;
  /** Off loopback, also calls tools that are not read-only. Their writes are still blocked. */
  allTools?: boolean;
  allowLoadWrites?: boolean;
}

export interface SuiteOptions extends RunOptions {
  /** What the suites' relative URLs start from. */
  url?: string;
  /** Only tests whose name matches this regular expression. */
  grep?: string;
  mutate?: boolean;
  minNoticed?: number;
}

export interface RunData {
  /** True where the command would exit 0. */
  success: boolean;
  /** Why not, in a sentence. */
  error: string | null;
  browser: BrowserInfo | null;
  runFile: string;
  reports: { reporter: string; file: string }[];
}

export interface CheckData extends RunData {
  findings: Finding[];
  notTested: { tool: string | null; url: string; reason: string }[];
  tools: { name: string; url: string; calls: number; coverage: 'exercised' | 'partial' | 'none' }[];
  pages: { url: string; redirectedTo?: string }[];
  /** `coverage` is the share of tools that were exercised. */
  summary: Record<Finding['severity'] | 'tools' | 'calls' | 'notTested' | 'coverage', number>;
}

export interface SuiteData extends RunData {
  tests: {
    name: string;
    file: string;
    line: number;
    status: TestStatus;
    durationMs: number;
    steps: { title: string; status: 'passed' | 'failed'; call?: CallRecord }[];
    failure?: { code: string; message: string };
  }[];
  summary: Record<TestStatus | 'total', number>;
  /** Tools that a page offered and no test called. */
  uncalledTools: string[];
  /** With `mutate`. `share` is null if no change could be tried. */
  mutations?: { noticed: number; share: number | null; unnoticed: { test: string; tool: string; change: string }[] };
}
