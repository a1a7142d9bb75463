import colors from 'picocolors';
import { agentsOf } from '../../../agents/combine.ts';
import { agentCases, agentsProblem, agentTables, isNoteworthy } from '../../../agents/view.ts';
import { scenarioCalls } from '../../../model/drill-result.ts';
import { countStatuses } from '../../../model/run-verdict.ts';
import { exitCodeOf } from '../../../model/step-result.ts';
import type { ReportCase, RunView } from '../../../model/view.ts';
import { checkError, ProofError, worstProblem } from '../../../util/errors.ts';
import { oneLine, plural, show } from '../../../util/text.ts';
import { coverageOf, coverageProblem } from '../coverage.ts';
import { type ReportedTest, skippedScenarios, type TestRun, testsOf, uncalledTools } from '../result.ts';
import { failureDetails, failureLabel, repeatCommand } from './failure.ts';
import { mutationsOf, percent } from './mutations.ts';
import { testSection } from './section.ts';
import { testTerminal } from './terminal.ts';

const firstLine = (text: string): string => text.split('\n', 1)[0] ?? '';

function testsProblem(tests: ReportedTest[]): ProofError | undefined {
  const bad = tests.filter(({ failure }) => failure);
  const lead = `${bad.length.toLocaleString('en-US')} of ${plural(tests.length, 'test')} did not pass.`;
  return worstProblem(
    bad.map(
      ({ name, failure }) =>
        failure &&
        new ProofError(failure.code, `${lead} ${show(name)}: ${firstLine(failure.message)}`, exitCodeOf(failure)),
    ),
  );
}

function mutationsProblem(run: TestRun): ProofError | undefined {
  const least = run.plan.mutate?.minNoticed;
  const { share } = mutationsOf(testsOf(run));
  if (!least || (share !== null && share >= least)) return undefined;
  const fact = share === null ? 'No change could be tried' : `The tests notice ${percent(share)} of the changes`;
  return checkError('mutations_unnoticed', `${fact}, and --min-noticed asks for ${percent(least)}.`);
}

function casesOf(test: ReportedTest, { plan }: TestRun): ReportCase[] {
  const { file, line, name, status, durationMs, failure, reason } = test;
  const group = test.playwright?.group ?? file;
  const label = failure && failureLabel(failure);
  const location = failure?.location ?? { file, line, column: 1, length: 0, excerpt: [] };
  const message = failure ? `${label ? `${label}: ` : ''}${firstLine(failure.message)}` : reason;
  const details = failure && failureDetails(test, plan, colors.createColors(false));
  return [
    { group, name, status, durationMs, message, details, location },
    ...skippedScenarios(test).map(
      (scenario): ReportCase => ({
        group,
        name: `${name}: ${scenario.name}`,
        status: 'skipped',
        durationMs: 0,
        message: scenario.reason,
      }),
    ),
  ];
}

export const view: RunView<TestRun> = {
  noun: 'test',
  title: ({ shard }) => (shard ? `Tests, shard ${shard.index} of ${shard.total}` : 'Tests'),

  data(run) {
    const tests = testsOf(run);
    return {
      tests: tests.map((test) => {
        const { id, agents, toolsOffered, invoke, screenshot, ...rest } = test;
        return { ...rest, screenshot: screenshot?.file, repeat: test.failure && repeatCommand(test, run.plan) };
      }),
      summary: { total: tests.length, ...countStatuses(tests) },
      uncalledTools: uncalledTools(run.results),
      agents: agentsOf(run),
      coverage: run.plan.coverage && coverageOf(run),
      mutations: run.plan.mutate && mutationsOf(tests),
    };
  },

  terminal(run, style) {
    const problems = [coverageProblem(run), mutationsProblem(run)].filter((problem) => problem !== undefined);
    const lines = problems.map(({ message }) => `${style.red('✗')} ${oneLine(message)}`);
    return [testTerminal(run, style), ...lines].join('\n\n');
  },

  cases: (run) => [...testsOf(run).flatMap((test) => casesOf(test, run)), ...agentCases(agentsOf(run))],

  problem: (run) =>
    worstProblem([testsProblem(testsOf(run)), agentsProblem(agentsOf(run))]) ??
    coverageProblem(run) ??
    mutationsProblem(run),
  section: testSection,
  tables: (run) => agentTables(agentsOf(run).filter(isNoteworthy)),
  rules: () => undefined,

  observations: ({ plan, results }) => ({
    live: true,
    tests: true,
    statuses: results.map(({ status }) => status),
    calls: (wanted) =>
      results
        .filter(({ status }) => status === wanted)
        .flatMap(({ steps, drill }) => [
          ...steps.flatMap(({ status, call }) => (status === wanted && call ? [call] : [])),
          ...scenarioCalls(drill?.scenarios ?? [], wanted),
        ]),
    toolsSeen: results.flatMap(({ toolsOffered }) => toolsOffered),
    filtered: plan.filtered,
  }),

  shards: {
    key: ({ plan }) => [plan.total, plan.mutate, plan.coverage],
    merge: (shards) => ({
      plan: { ...shards[0].plan, tests: shards.flatMap(({ plan }) => plan.tests).sort((a, b) => a.id - b.id) },
      results: shards.flatMap(({ results }) => results),
    }),
  },
};
