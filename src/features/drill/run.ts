import type { DrillResult } from '../../model/drill-result.ts';
import { originOf } from '../../model/routes.ts';
import type { PreparedRun } from '../../runtime/execute.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { Account } from '../../runtime/page-options.ts';
import { environmentError, interruptedError } from '../../util/errors.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { type Drill, holdsKey } from './format.ts';
import { planOf } from './plan.ts';
import { type Inconclusive, type Scenario, type ScenarioContext, withScenario } from './scenario-context.ts';
import { SCENARIOS } from './scenarios.ts';
import { SparePages } from './spare-pages.ts';
import { Timeline } from './timeline.ts';
import type { DrillContext, DrillOptions, Verdict } from './types.ts';
import { skipped, writesNotAllowed } from './verdicts.ts';

const NO_BASELINE = 'The baseline did not pass, so the counts would be meaningless.';

/** A verdict that rests on "no record was created" holds only if the same attempt creates one without the fault. */
async function withControl(verdict: Verdict, drill: DrillContext): Promise<Verdict> {
  const { control, ...rest } = verdict;
  if (!control) return verdict;
  const writes = await withScenario(drill, new Timeline(), async (context) => {
    context.before = await context.count();
    const answer = await (await context.beginAgain({ changed: control.changed }))?.answer;
    // Other input may make something that the count leaves out.
    if (control.changed && answer?.kind === 'definite') return context.settle().then(() => true);
    return (await context.tally()) > 0;
  });
  return writes ? rest : skipped(control.otherwise);
}

/** Reports the scenario, also if its tear-down then fails. */
async function runScenario(
  name: string,
  scenario: Scenario,
  drill: DrillContext,
  report: (result: DrillResult) => void,
): Promise<void> {
  const startedAt = performance.now();
  const timeline = new Timeline();
  let verdict: Verdict | undefined;
  let made: number | undefined;
  let events = timeline.events;
  const skipIfResendPending = async (context: ScenarioContext): Promise<void> => {
    if (verdict?.verdict !== 'passed' || !(await context.hasPendingResend())) return;
    const fact = 'The page was going to send the write again after the last count.';
    verdict = skipped(`${fact} Raise ${drill.nameOf('settle')} until the count includes it.`);
  };
  try {
    for (let run: Scenario['run'] | undefined = scenario.run; run; ) {
      const current: Scenario['run'] = run;
      const work = async (context: ScenarioContext): Promise<Scenario['run'] | undefined> => {
        context.before = await context.count();
        const { fallback, ...found }: Verdict & Partial<Inconclusive> = await current(context);
        // Whatever a scenario made of a page that died under it says nothing of the site.
        if (!context.page.alive)
          throw environmentError('page_crashed', 'The page or its browser went away. Run it again.');
        [verdict, made, events] = [found, context.made, [...timeline.events]];
        return fallback;
      };
      run = await withScenario(drill, timeline, work, undefined, skipIfResendPending);
    }
    verdict &&= await withControl(verdict, drill);
  } finally {
    if (verdict && !verdict.control && !drill.options.signal?.aborted) {
      const durationMs = Math.round(performance.now() - startedAt);
      report({ name, ...verdict, made, durationMs, timeline: events, calls: timeline.calls });
    }
  }
}

/**
 * Runs a drill that has passed `checkDrill`, one scenario after another, each on pages of its own. What keeps it from
 * going on, such as a set-up step that fails, is thrown as a ProofError; `onResult` has received the results so far.
 */
export async function runDrill(drill: Drill, options: DrillOptions): Promise<DrillResult[]> {
  const { url, signal } = options;
  if (options.writes === 'block') throw writesNotAllowed(`${originOf(url)} is not this machine`, options);
  const pages = new SparePages(options.newPage);
  const context: DrillContext = {
    ...drill,
    options: { ...options, newPage: pages.take },
    timeoutMs: options.timeoutMs ?? DEFAULTS.timeoutMs,
    keyed: holdsKey(drill.settings.params),
  };
  const results: DrillResult[] = [];
  const report = (result: DrillResult): void => {
    results.push(result);
    options.onResult?.(result);
  };
  const { scenarios } = planOf(drill.settings, url);
  try {
    for (const [name, load] of Object.entries(SCENARIOS).filter(([each]) => scenarios.includes(each))) {
      const { scenario } = await load();
      if (signal?.aborted) throw interruptedError();
      const noBaseline = results[0] && results[0].verdict !== 'passed';
      const skipReason = noBaseline ? NO_BASELINE : scenario.skipReason?.(context);
      pages.keepOne = name !== scenarios.at(-1);
      if (skipReason) report({ name, ...skipped(skipReason), durationMs: 0, timeline: [], calls: [] });
      else await runScenario(name, scenario, context, report);
    }
  } finally {
    await pages.close();
  }
  return results;
}

/** The options that drill `url` on a harness's pages. `who` picks the first account. */
export function optionsFor(harness: Harness, url: string, who: Account = {}): DrillOptions {
  const { timeoutMs, redactor } = harness.settings;
  const writes = harness.writePolicy(url);
  return {
    url,
    timeoutMs,
    redactor,
    signal: harness.signal,
    writes,
    allowWritesHint: 'Pass --allow-writes',
    newPage: (other) => harness.newPage(url, { ...who, ...(other && { storageState: other }), settle: 'all', writes }),
  };
}

export async function prepareDrill(harness: Harness, written: string, drill: Drill): Promise<PreparedRun<DrillResult>> {
  const url = await harness.resolveUrl(written);
  const plan = planOf(drill.settings, url);
  return {
    kind: 'drill',
    plan,
    async execute(recorder) {
      recorder.expect(plan.scenarios.length, 'scenario');
      const onResult = (result: DrillResult): void => recorder.result(result, result.verdict === 'failed');
      await runDrill(drill, { ...optionsFor(harness, url), onResult });
    },
  };
}
