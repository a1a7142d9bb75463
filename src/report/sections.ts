import { allGates, describeTests, gateMs, type ShownEvidence } from '../features/evidence/index.ts';
import { runCases, type Strictness, stopProblem } from '../model/run-verdict.ts';
import type { Item, Section } from '../model/section.ts';
import { plainItem } from '../model/shown.ts';
import type { ViewedRun } from '../model/view.ts';
import { commandLine, duration, plural, spoken } from '../util/text.ts';
import { runLabel } from './overview.ts';

export function sectionOf(run: ViewedRun, all: ViewedRun[], strictness: Strictness, gate?: string): Section {
  const cases = runCases(run, strictness);
  const { items, count, facts, notes, ...content } = run.view.section(run, run.view.cases(run));
  const { title, time } = runLabel(run, all);
  const rest = cases.slice(items.length).map(plainItem);
  const stopped = stopProblem(run)?.message;
  return {
    ...content,
    title,
    size: plural(count ?? items.length, run.view.noun),
    facts: [
      ...(time ? [time] : []),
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
  return { summarizes: true, title: 'Gates', size: plural(items.length, 'gate'), facts: [], notes: [], items };
}
