import { percent, summarize } from '../../features/eval/summary.ts';
import { evalSections } from '../../features/eval/view/terminal.ts';
import { evalData } from '../../features/eval/view/view.ts';
import { allGates, describeTests, gateMs, spoken } from '../../features/evidence/view/words.ts';
import { skippedScenarios, testsOf, uncalledTools } from '../../features/suite/result.ts';
import { failureLabel, repeatCommand } from '../../features/suite/view/failure.ts';
import type { Run, RunOf } from '../../model/run.ts';
import type { ReportCase } from '../../model/view.ts';
import { formatLocation } from '../../util/source.ts';
import { commandLine, duration, listOf, plural } from '../../util/text.ts';
import { NOUNS, type ShownEvidence, titleOf } from '../overview.ts';
import { runCases, type Strictness, stopProblem, viewOf } from '../views.ts';
import type { Item, Section, ShownTrial } from './data.ts';
import { clipped, shownScenario, shownStep, shownTrial } from './records.ts';

type Content = Pick<Section, 'items' | 'facts' | 'notes' | 'insights'> & { count?: number };

function plainItem({ name, status, group, durationMs, message, details, location }: ReportCase): Item {
  const place = location ? formatLocation(location) : group;
  // An audit's warning fails nothing, but it is no clean bill either.
  const warning = status === 'passed' && details ? { label: 'finding', look: 'error' as const } : {};
  return {
    name,
    status,
    place,
    durationMs,
    message,
    ...warning,
    body: details ? { kind: 'text', text: details } : undefined,
  };
}

function ofTests(run: RunOf<'test'>): Content {
  const items = testsOf(run).flatMap((test): Item[] => {
    const { name, status, durationMs, failure, url, mutations } = test;
    const place = `${test.file}:${failure?.location?.file === test.file ? failure.location.line : test.line}`;
    // The timelines tell a failed drill better than its message does.
    const drilled = test.drill?.scenarios.some(({ verdict }) => verdict === 'failed');
    const more = {
      steps: test.steps.map(shownStep),
      failure: !failure || drilled ? undefined : { ...failure, actual: clipped(failure.actual) },
      scenarios: test.drill?.scenarios.map(shownScenario),
      jpeg: test.screenshot?.jpeg,
      repeat: repeatCommand(test, run.plan),
    };
    const unnoticed =
      mutations?.unnoticed.length && `It would still pass with ${plural(mutations.unnoticed.length, 'change')}.`;
    return [
      {
        name,
        status,
        place,
        durationMs,
        message:
          (drilled ? failure?.message.split('\n')[0] : failure?.message) ?? test.reason ?? (unnoticed || undefined),
        label: (failure && failureLabel(failure)) || undefined,
        body: status === 'skipped' ? undefined : { kind: 'test', url, mutations, ...more },
      },
      ...skippedScenarios(test).map(
        (scenario): Item => ({ name: `${name}: ${scenario.name}`, status: 'skipped', place, message: scenario.reason }),
      ),
    ];
  });
  const uncalled = uncalledTools(run.results);
  const scope = run.shard || run.plan.filtered ? ' of this run' : '';
  return {
    items,
    count: run.plan.tests.length,
    facts: [],
    notes: uncalled.length ? [`No test${scope} called: ${listOf(uncalled, 200)}`] : [],
  };
}

function ofDrill(run: RunOf<'drill'>): Content {
  const items = viewOf(run)
    .cases(run)
    .map((each): Item => {
      const scenario = run.results.find(({ name }) => name === each.name);
      if (!scenario?.timeline.length) return plainItem(each);
      return {
        ...plainItem(each),
        message: scenario.reason,
        body: { kind: 'scenario', scenario: shownScenario(scenario) },
      };
    });
  return { items, facts: [run.plan.url], notes: [] };
}

/** Like `wrong tool in 2 trials, no call in 1 trial`. */
function failuresOf(trials: ShownTrial[]): string {
  const counts = new Map<string, number>();
  for (const { status, verdict } of trials)
    if (status === 'failed') counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  return [...counts].map(([verdict, count]) => `${verdict} in ${plural(count, 'trial')}`).join(', ');
}

function ofEval(run: RunOf<'eval'>): Content {
  const { cases, models, gate, mode, regradedFrom, resumedFrom } = run.plan;
  const told = viewOf(run).cases(run);
  const items = summarize(run).map((summary, at): Item => {
    const { name, model, status, passRate, passed, failed, interval, trials, unseen, notRun } = summary;
    const planned = cases[Math.floor(at / models.length)];
    const shown = trials.map(shownTrial);
    const [low, high] = interval;
    const notes = [
      summary.advice,
      notRun && `${plural(notRun, 'trial')} did not run.`,
      unseen && `In ${plural(unseen, 'trial')} the model never saw the planted text; those count for nothing.`,
      summary.notTested.length && `Not tested: ${summary.notTested.join('; ')}`,
    ];
    return {
      name,
      status,
      place: models.length > 1 ? model : undefined,
      message:
        status === 'failed'
          ? failuresOf(shown)
          : status === 'passed' && !summary.notTested.length
            ? undefined
            : told[at]?.message,
      body: {
        kind: 'eval',
        prompt: planned?.prompt ?? '',
        expected: planned?.expected ?? [],
        rate: passRate === null ? null : { value: passRate, text: percent(passRate), passed, scored: passed + failed },
        interval: { low, high, text: `${percent(low)} to ${percent(high)}` },
        gate: gate.minPassRate,
        notes: notes.filter((note) => typeof note === 'string'),
        trials: shown,
      },
    };
  });
  const tokens = run.results.reduce((sum, { tokens: { input, output } }) => sum + input + output, 0);
  const notes = [
    mode === 'local' && 'Local mode: tools came from a file and results from mocks. No page was opened.',
    regradedFrom && `The trials of run ${regradedFrom} were graded again. No model was asked.`,
    resumedFrom && `Some trials are taken over from run ${resumedFrom}.`,
    ...models.map(
      ({ name, endpoint, customEndpoint }) => customEndpoint && `${name} answered at ${endpoint}, a custom endpoint.`,
    ),
  ];
  return {
    items,
    facts: [
      plural(run.results.length, 'trial'),
      ...models.map(({ name }) => name),
      `each case must reach ${percent(gate.minPassRate)}`,
      plural(tokens, 'token'),
    ],
    notes: notes.filter((note) => typeof note === 'string'),
    insights: evalSections(run, evalData(run)).filter(([, lines]) => lines.length),
  };
}

export function sectionOf(run: Run, strictness: Strictness, gate?: string): Section {
  const cases = viewOf(run).cases(run);
  const { items, count, facts, notes, insights }: Content =
    run.kind === 'test'
      ? ofTests(run)
      : run.kind === 'drill'
        ? ofDrill(run)
        : run.kind === 'eval'
          ? ofEval(run)
          : { items: cases.map(plainItem), facts: [], notes: [] };
  // What the view adds to its own results, and what fails the run although no case does.
  const rest = runCases(run, strictness).slice(items.length).map(plainItem);
  const stopped = stopProblem(run)?.message;
  return {
    kind: run.kind,
    title: titleOf(run),
    size: plural(count ?? items.length, NOUNS[run.kind]),
    insights,
    facts: [
      ...(gate ? [`in the gate ${gate}`] : []),
      ...facts,
      ...(run.end ? [duration(Date.parse(run.end.endedAt) - Date.parse(run.startedAt))] : []),
    ],
    notes: [...(stopped ? [stopped] : []), ...notes],
    command: commandLine(['webmcp-proof', ...run.command]),
    items: [...items, ...rest],
  };
}

export function gatesSection({ evidence, logs }: ShownEvidence): Section {
  const statuses = { passed: 'passed', failed: 'failed', blocked: 'error', not_run: 'skipped' } as const;
  const items = allGates(evidence).map(
    (gate): Item => ({
      name: gate.name,
      status: statuses[gate.status],
      label: gate.status === 'passed' ? undefined : `gate ${spoken(gate.status)}`,
      place: gate.command,
      durationMs: gateMs(gate),
      message: gate.reason ?? (gate.tests && describeTests(gate.tests)),
      body: gate.log ? { kind: 'text', text: logs.get(gate.log) || 'It printed nothing.' } : undefined,
    }),
  );
  return { kind: 'gates', title: 'Gates', size: plural(items.length, 'gate'), facts: [], notes: [], items };
}
