import { agentsOf } from '../../../agents/combine.ts';
import { agentsText, isNoteworthy } from '../../../agents/view.ts';
import { timeAndShard } from '../../../model/run-verdict.ts';
import { groupBy } from '../../../util/group.ts';
import type { Style } from '../../../util/style.ts';
import { duration, oneLine, plural } from '../../../util/text.ts';
import { type ReportedTest, runNotes, skippedScenarios, type TestRun, testsOf } from '../result.ts';
import { failureDetails, failureHeading } from './failure.ts';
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
  return groupBy(tests, ({ file }) => file).map(([file, own]) =>
    [style.bold(oneLine(file)), ...own.map((test) => `  ${lineOf(test, style)}`)].join('\n'),
  );
}

/** A site that is down fails every test in the same way, which is shown once. */
function failures(tests: ReportedTest[], { plan }: TestRun, style: Style): string[] {
  const failed = tests.filter(({ failure }) => failure);
  const alike = groupBy(failed, ({ failure, id }) => (failure?.kind === 'environment' ? failure.message : id));
  return alike.map(([, [first, ...others]]) => {
    const more = others.length ? `\n  ${style.dim(`The same for ${plural(others.length, 'more test')}.`)}` : '';
    return failureDetails(first, plan, style) + more;
  });
}

function summary(tests: ReportedTest[], run: TestRun, style: Style): string {
  const part = (fits: (test: ReportedTest) => boolean, paint: Style['red'], noun: string, nouns = noun): string[] =>
    tests.some(fits) ? [paint(plural(tests.filter(fits).length, noun, nouns))] : [];
  const parts = [
    ...part(({ status }) => status === 'passed', style.green, 'passed'),
    ...part(({ failure }) => failure?.kind === 'expectation', style.red, 'failed'),
    ...part(({ failure }) => failure?.kind === 'timeout', style.red, 'timed out'),
    ...part((test) => test.status === 'error' && ran(test), style.yellow, 'error', 'errors'),
    ...part((test) => !ran(test), style.yellow, 'not run'),
    ...part(({ status }) => status === 'skipped', style.dim, 'skipped'),
  ];
  return [parts.join(', ') + timeAndShard(run), ...runNotes(run, 20).map(oneLine)].join('\n');
}

export function testTerminal(run: TestRun, style: Style): string {
  const tests = testsOf(run);
  const agents = agentsOf(run).filter(isNoteworthy);
  return [
    ...listsByFile(tests.filter(ran), style),
    ...failures(tests.filter(ran), run, style),
    ...(run.plan.mutate ? mutationParagraphs(tests, style) : []),
    ...(agents.length ? [agentsText(agents, style, tests.length > 1)] : []),
    summary(tests, run, style),
  ].join('\n\n');
}
