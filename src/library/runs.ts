import type { ReportOptions } from '../api/reports.ts';
import type { RunOutcome } from '../api/run.ts';
import { Redactor } from '../semantics/redact.ts';
import { EXIT, ProofError, usageError } from '../util/errors.ts';
import {
  COUNT,
  checkOptions,
  FLAG,
  MILLISECONDS,
  oneOf,
  type Rule,
  SHARE,
  SITE_OPTIONS,
  TEXT,
  TEXTS,
} from './arguments.ts';
import { withCallerStack } from './errors.ts';
import type { CheckData, CheckOptions, RunData, RunOptions, SuiteData, SuiteOptions } from './run-types.ts';

const RUN_OPTIONS: Record<keyof RunOptions, Rule> = {
  ...SITE_OPTIONS,
  reporter: { expected: 'a string or an array of strings', accepts: (value) => TEXTS.accepts([value].flat()) },
  outputDir: TEXT,
  workers: COUNT,
  waitMs: MILLISECONDS,
  minCoverage: SHARE,
  allowWrites: FLAG,
  failOnSkip: FLAG,
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
};

const CHECK_OPTIONS: Record<keyof CheckOptions, Rule> = {
  ...RUN_OPTIONS,
  crawl: FLAG,
  maxPages: COUNT,
  failOn: oneOf(['error', 'warning']),
  tools: TEXTS,
  rules: TEXTS,
  calls: FLAG,
  seed: { expected: 'a whole number', accepts: Number.isSafeInteger },
  allTools: FLAG,
  allowLoadWrites: FLAG,
};

const SUITE_OPTIONS: Record<keyof SuiteOptions, Rule> = {
  ...RUN_OPTIONS,
  url: TEXT,
  grep: TEXT,
  mutate: FLAG,
  minNoticed: SHARE,
};

function listArgument(given: unknown, usage: string): string[] {
  const list = [given ?? []].flat();
  if (list.every((item) => typeof item === 'string' || item instanceof URL)) return list.map(String);
  throw usageError('usage', usage);
}

async function reportOptions({ reporter = [] }: RunOptions, redactor: Redactor): Promise<ReportOptions> {
  const { parseChoices } = await import('../report/reporter-choice.ts');
  const list = [reporter].flat().join(',');
  return { redactor, reporter: list ? parseChoices(list) : [], echo: (text) => void process.stdout.write(text) };
}

/** A verdict on the site resolves. A run that reached none rejects, so that empty results are never read as a pass. */
function dataOf<Data extends RunData>({ data, problem }: RunOutcome, redactor: Redactor): Data {
  if (problem && problem.exitCode !== EXIT.failed) {
    throw new ProofError(problem.code, problem.message, problem.exitCode, data);
  }
  return { ...data, success: !problem, error: problem ? redactor.text(problem.message) : null } as Data;
}

/**
 * Audits pages as `webmcp-proof check` does, and writes its run file. Without a URL, those of the config are checked.
 * It resolves whatever it finds, so assert on `success`. It rejects if the options or the environment are at fault.
 */
export function check(url?: string | URL | (string | URL)[], options: CheckOptions = {}): Promise<CheckData> {
  const redactor = new Redactor();
  return withCallerStack(redactor, async () => {
    const urls = listArgument(url, "check() takes the URL first, as in check('http://localhost:3000/', options).");
    checkOptions('check', options, CHECK_OPTIONS);
    const api = await import('../api/check.ts');
    const { reporter, ...choices } = options;
    const given = { ...choices, ...(await reportOptions(options, redactor)), command: ['check', ...urls] };
    return dataOf<CheckData>(await api.check(urls, given), redactor);
  });
}

/**
 * Runs suites as `webmcp-proof test` does, and writes its run file. `files` are paths, folders or globs; without any,
 * those of the config. It resolves if tests fail too, so assert on `success`.
 */
export function runSuites(files?: string | string[], options: SuiteOptions = {}): Promise<SuiteData> {
  const redactor = new Redactor();
  return withCallerStack(redactor, async () => {
    const list = listArgument(files, 'runSuites() takes the files first, as in runSuites([], options) for all suites.');
    checkOptions('runSuites', options, SUITE_OPTIONS);
    const api = await import('../api/test.ts');
    const { reporter, ...choices } = options;
    const given = { ...choices, ...(await reportOptions(options, redactor)), command: ['test', ...list] };
    return dataOf<SuiteData>(await api.runSuites(list, given), redactor);
  });
}
