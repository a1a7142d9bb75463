import type { Style } from '../../../util/style.ts';
import { duration, listOf, oneLine, plural } from '../../../util/text.ts';
import type { TestRun } from '../result.ts';
import { type ReportedTest, skippedScenarios, testsOf, uncalledTools } from '../result.ts';
import { failureHeading, failureStory } from './failure.ts';
import { mutationParagraphs } from './mutations.ts';

const ran = ({ failure }: ReportedTest): boolean => failure?.code !== 'not_run';

function lineOf(test: ReportedTest, style: Style): string {
  const { name, status, failure, reason, durationMs } = test;
  const skipped = (what: string, why?: string): string => style.dim(oneLine(`- ${what} (skipped: ${why})`));
  if (status === 'skipped') return skipped(name, reason);
  const head = failure ? failureHeading(name, failure, style) : `${style.green('✓')} ${oneLine(name)}`;
  const scenarios = skippedScenarios(test).map((scenario) => `\n    ${skipped(scenario.name, scenario.reason)}`);
  return `${head} ${style.dim(duration(durationMs))}${scenarios.join('')}`;
}

function listsByFile(tests: ReportedTest[], style: Style): string[] {
  const files = new Map<string, string[]>(tests.map(({ file }) => [file, [style.bold(oneLine(file))]]));
  for (const test of tests) files.get(test.file)?.push(`  ${lineOf(test, style)}`);
  return [...files.values()].map((lines) => lines.join('\n'));
}

/** A site that is down fails every test alike, which is told once. */
function stories(tests: ReportedTest[], { plan }: TestRun, style: Style): string[] {
  const alike = new Map<string | number, ReportedTest[]>();
  for (const test of tests) {
    if (!test.failure) continue;
    const key = test.failure.kind === 'environment' ? test.failure.message : test.id;
    alike.set(key, [...(alike.get(key) ?? []), test]);
  }
  return [...alike.values()].map(([first, ...others]) => {
    const more = others.length ? `\n  ${style.dim(`The same for ${plural(others.length, 'more test')}.`)}` : '';
    return failureStory(first as ReportedTest, plan, style) + more;
  });
}

function summary(tests: ReportedTest[], run: TestRun, style: Style): string {
  const count = (fits: (test: ReportedTest) => boolean): number => tests.filter(fits).length;
  const part = (number: number, paint: Style['red'], noun: string, nouns = noun): string[] =>
    number ? [paint(plural(number, noun, nouns))] : [];
  const parts = [
    ...part(
      count(({ status }) => status === 'passed'),
      style.green,
      'passed',
    ),
    ...part(
      count(({ failure }) => failure?.kind === 'expectation'),
      style.red,
      'failed',
    ),
    ...part(
      count(({ failure }) => failure?.kind === 'timeout'),
      style.red,
      'timed out',
    ),
    ...part(
      count((test) => test.status === 'error' && ran(test)),
      style.yellow,
      'error',
      'errors',
    ),
    ...part(
      count((test) => !ran(test)),
      style.yellow,
      'not run',
    ),
    ...part(
      count(({ status }) => status === 'skipped'),
      style.dim,
      'skipped',
    ),
  ];
  const took = run.end ? ` in ${duration(Date.parse(run.end.endedAt) - Date.parse(run.startedAt))}` : '';
  const shard = run.shard ? ` (shard ${run.shard.index} of ${run.shard.total})` : '';
  const uncalled = uncalledTools(run.results);
  const scope = run.shard || run.plan.filtered ? ' of this run' : '';
  return [
    `${parts.join(', ')}${took}${shard}`,
    ...(uncalled.length ? [oneLine(`No test${scope} called: ${listOf(uncalled)}`)] : []),
  ].join('\n');
}

export function testTerminal(run: TestRun, style: Style): string {
  const tests = testsOf(run);
  return [
    ...listsByFile(tests.filter(ran), style),
    ...stories(tests.filter(ran), run, style),
    ...(run.plan.mutate ? mutationParagraphs(tests, style) : []),
    summary(tests, run, style),
  ].join('\n\n');
}
