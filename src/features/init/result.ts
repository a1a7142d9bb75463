import type { JsonObject } from '../../util/json.ts';
import type { WrittenFile } from './files.ts';
import type { ProjectDraft } from './init.ts';

export interface InitResult {
  files: WrittenFile[];
  /** What the user has to check or fill in. */
  todo: string[];
  tools: string[];
  /** The tools that got no test. */
  untested: { tool: string; reason: string }[];
  /** The first run of the new suite, with `--mutate`. Absent if none was written, or if it could not run. */
  firstRun?: { passed: number; skipped: number; noticed: number; unnoticed: number; share: number | null };
}

/** What running the new suite gave: a failure, if any, for each of its tests in order. */
export interface SuiteRun {
  failures: ({ kind: string; message: string } | undefined)[];
  mutations: { noticed: number; unnoticed: number; share: number | null };
}

/** A test that fails on the site that it was recorded from would be a false alarm, so it is skipped and named. */
export function finishProject(
  { files, suite, baseline, tools, untested, todo }: ProjectDraft,
  run: SuiteRun | string | undefined,
): InitResult {
  if (baseline) files.list(baseline.path, baseline.holds);
  if (!suite || typeof run !== 'object') {
    const problem = typeof run === 'string' ? [`The new suite could not be run: ${run}`] : [];
    return { files: files.finish(), todo: [...problem, ...todo], tools, untested };
  }
  const reasons = run.failures.map((failure) => failure?.message.split('\n')[0]);
  const failed = suite.tests.filter((_, at) => reasons[at]);
  suite.write(
    suite.tests.map(({ name = '', ...rest }, at) => ({
      name,
      ...(reasons[at] && { skip: `it failed on its first run: ${reasons[at]}` }),
      ...rest,
    })),
  );
  const repair = failed.map(
    ({ name }) => `"${name}" failed on its first run, and is skipped. Loosen what changes, and remove its skip.`,
  );
  const hasTest = (tests: JsonObject[], tool: string): boolean =>
    tests.some(({ name }) => String(name).startsWith(`${tool} `));
  const passed = suite.tests.filter((test) => !failed.includes(test));
  const skippedTools = tools
    .filter((tool) => hasTest(failed, tool) && !hasTest(passed, tool))
    .map((tool) => ({ tool, reason: 'Its tests failed on their first run.' }));
  const firstRun = { passed: passed.length, skipped: failed.length, ...run.mutations };
  return {
    files: files.finish(),
    todo: [...repair, ...todo],
    tools,
    untested: [...untested, ...skippedTools],
    firstRun,
  };
}
