import { agentsOf } from '../../../agents/combine.ts';
import { isNoteworthy, shownAgents } from '../../../agents/view.ts';
import type { Item, SectionContent } from '../../../model/section.ts';
import { clipped, shownScenario, shownStep } from '../../../model/shown.ts';
import { plural } from '../../../util/text.ts';
import { runNotes, skippedScenarios, type TestRun, testsOf } from '../result.ts';
import { failureLabel, repeatCommand } from './failure.ts';

export function testSection(run: TestRun): SectionContent {
  const items = testsOf(run).flatMap((test): Item[] => {
    const { name, status, durationMs, failure, url, mutations } = test;
    const place = `${test.file}:${failure?.location?.file === test.file ? failure.location.line : test.line}`;
    // The timelines explain a failed drill better than its message does.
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
  const agents = shownAgents(agentsOf(run).filter(isNoteworthy));
  return { items, count: run.plan.tests.length, facts: [], notes: runNotes(run, 200), agents };
}
