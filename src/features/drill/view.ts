import { type DrillPlan, type DrillResult, scenarioCalls, timelineText } from '../../model/drill-result.ts';
import type { Run } from '../../model/run.ts';
import { countStatuses } from '../../model/run-verdict.ts';
import type { Item } from '../../model/section.ts';
import { plainItem, shownScenario } from '../../model/shown.ts';
import type { RunView } from '../../model/view.ts';
import { checkError } from '../../util/errors.ts';
import type { Style } from '../../util/style.ts';
import { commandLine, indent, oneLine } from '../../util/text.ts';

type DrillRun = Run<DrillPlan, DrillResult>;

const NOT_RUN = 'Not run: the drill stopped before it ended this scenario.';

/** One line a scenario, and the timeline of each failure whose cause was not shown above. */
function renderScenarios(results: DrillResult[], style: Style): string {
  const marks = { passed: style.green('✓'), failed: style.red('✗'), skipped: style.yellow('-') };
  const shown = new Set<string | undefined>();
  const lines = results.map((result) => {
    const { name, verdict, reason, cause } = result;
    const why = verdict === 'skipped' ? `skipped: ${oneLine(reason)}` : oneLine(reason);
    const line = `${marks[verdict]} ${oneLine(name).padEnd(15)} ${verdict === 'failed' ? why : style.dim(why)}`;
    if (verdict !== 'failed' || shown.has(cause)) return line;
    shown.add(cause);
    return `${line}\n\n${indent(timelineText(result), 4)}\n`;
  });
  return lines.join('\n').trimEnd();
}

/** The planned scenarios without a result. */
function notRun({ plan, results }: DrillRun): DrillResult[] {
  const names = plan.scenarios.filter((name) => !results.some((result) => result.name === name));
  return names.map((name) => ({ name, verdict: 'skipped', reason: NOT_RUN, durationMs: 0, timeline: [], calls: [] }));
}

function summaryOf(results: DrillResult[]): Record<DrillResult['verdict'], number> {
  const { passed, failed, skipped } = countStatuses(results.map(({ verdict }) => ({ status: verdict })));
  return { passed, failed, skipped };
}

export const view: RunView<DrillRun> = {
  noun: 'scenario',
  title: ({ plan }) => `Drill of ${plan.subject}`,

  data(run) {
    const scenarios = [...run.results, ...notRun(run)];
    return { url: run.plan.url, subject: run.plan.subject, scenarios, summary: summaryOf(scenarios) };
  },

  terminal(run, style) {
    if (!run.results.length) return '';
    const { passed, failed, skipped } = summaryOf(run.results);
    const counts = [
      failed && style.red(`${failed} failed`),
      passed && style.green(`${passed} passed`),
      skipped && style.yellow(`${skipped} skipped`),
      notRun(run).length && style.yellow(`${notRun(run).length} not run`),
    ];
    const closing = [
      counts.filter(Boolean).join(', '),
      !failed && passed === 1 && style.yellow('Only the baseline ran, so nothing is proved about retries.'),
      failed && style.dim(oneLine(`Run it again: ${commandLine(['webmcp-proof', ...run.command])}`)),
    ];
    const title = style.bold(oneLine(`Drill of ${run.plan.subject} on ${run.plan.url}`));
    return [title, renderScenarios(run.results, style), closing.filter(Boolean).join('\n')].join('\n\n');
  },

  cases: (run) =>
    [...run.results, ...notRun(run)].map((result, at) => ({
      group: `drill ${run.plan.subject}`,
      name: result.name,
      status: at < run.results.length ? result.verdict : 'error',
      durationMs: result.durationMs,
      ...(result.verdict !== 'passed' && { message: result.reason }),
      ...(result.verdict === 'failed' && { details: `${oneLine(result.reason)}\n\n${timelineText(result)}` }),
    })),

  problem({ results }) {
    const [first, ...others] = results.filter(({ verdict }) => verdict === 'failed');
    if (!first) return undefined;
    const more = others.length ? ` Also failed: ${others.map(({ name }) => name).join(', ')}.` : '';
    return checkError('drill_failed', `${first.name} failed: ${first.reason}${more}`);
  },

  section({ plan, results }, cases) {
    const items = cases.map((each): Item => {
      const scenario = results.find(({ name }) => name === each.name);
      if (!scenario?.timeline.length) return plainItem(each);
      const body = { kind: 'scenario' as const, scenario: shownScenario(scenario) };
      return { ...plainItem(each), message: scenario.reason, body };
    });
    return { items, facts: [plan.url], notes: [] };
  },

  observations: ({ results }) => ({
    live: true,
    tests: true,
    statuses: results.map(({ verdict }) => verdict),
    calls: (wanted) => scenarioCalls(results, wanted),
    toolsSeen: [],
  }),

  tables: () => [],
  rules: () => undefined,
  shards: undefined,
};
