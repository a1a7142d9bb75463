// How evidence reads, in the terminal, in Markdown and in the HTML report alike.
import { plural } from '../../../util/text.ts';
import type { Axis, Evidence, GateRecord, Level, TestCounts } from '../format.ts';

export const LEVEL_MEANINGS: Record<Level, string> = {
  E0: 'nothing is shown',
  E1: 'static gates passed',
  E2: 'deterministic gates passed',
  E3: 'tools were called in a real browser',
  E4: 'a real model used the tools',
  E5: 'repeated from a clean checkout',
};

export function describeTests({ passed, failed, skipped }: TestCounts): string {
  const rest = [failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean);
  return [`${plural(passed, 'test')} passed`, ...rest].join(', ');
}

export function gateMs({ startedAt, endedAt }: GateRecord): number | undefined {
  return startedAt && endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : undefined;
}

/** Those of the repeat follow under names of their own. */
export function allGates({ gates, repeat }: Pick<Evidence, 'gates' | 'repeat'>): GateRecord[] {
  return [...gates, ...(repeat?.gates ?? []).map((gate) => ({ ...gate, name: `${gate.name} (repeat)` }))];
}

/** Like `E4 (declared)`, where the level depends on a model that only the config declares real. */
export function describeLevel({ evidenceLevel, models }: Evidence): string {
  const seen = models.some(({ counted, trust }) => counted && trust === 'provider');
  return evidenceLevel >= 'E4' && !seen ? `${evidenceLevel} (declared)` : evidenceLevel;
}

export function describeCommit({ commit, dirty }: Evidence): string {
  return commit ? `commit ${commit.slice(0, 12)}${dirty ? ' with uncommitted changes' : ''}` : 'no commit';
}

export interface Headline {
  title: string;
  status: Axis;
  detail: string;
}

/** "The tests passed" and "an agent used the tools", which never stand in for each other. */
export function headlinesOf(evidence: Evidence): [Headline, Headline] {
  const { tests, tools, models, deterministic, agent_invocation } = evidence;
  const share = (key: 'webmcp_capability' | 'agent_invocation'): string =>
    `${tools.filter((tool) => tool[key] === 'passed').length} of ${plural(tools.length, 'tool')}`;
  const native =
    evidence.webmcp_capability === 'passed' ? `${share('webmcp_capability')} called in a real browser` : '';
  const counted = tests.passed + tests.failed + tests.skipped ? describeTests(tests) : '';
  const names = models.flatMap(({ name, trust, counted: counts }) =>
    counts ? [trust === 'declared' ? `${name} (declared real)` : name] : [],
  );
  const agent: Record<Axis, string> = {
    passed: `${[...new Set(names)].join(', ')} used ${share('agent_invocation')}`,
    failed: 'an eval on the live page missed its pass rate',
    blocked: 'an eval on the live page could not run',
    not_tested: 'no real model was seen to use the tools',
  };
  return [
    { title: 'Deterministic tests', status: deterministic, detail: [counted, native].filter(Boolean).join('; ') },
    { title: 'An agent used the tools', status: agent_invocation, detail: agent[agent_invocation] },
  ];
}
