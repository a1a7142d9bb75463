import { HARNESSES } from '../../config/project/evidence.ts';
import type { ViewedRun } from '../../model/view.ts';
import { compareText, stableJson } from '../../util/json.ts';
import { type Axis, type Evidence, type GateRecord, type Level, reaches } from './format.ts';
import type { Gate } from './gate.ts';
import { runVerdict } from './gate-verdict.ts';
import { callsOf, isLive, observe, toolsReached, toolsSeen, toolsUsedBy, trustOf, usesModels } from './observations.ts';
import { countTests, distinctTests } from './tests.ts';

type AxisName = 'deterministic' | 'runtime_integration' | 'webmcp_capability' | 'agent_invocation';
type Inventory = 'test_harness' | 'tests' | 'browsers' | 'models' | 'tools';
export type Assessment = Pick<Evidence, 'result' | 'evidenceLevel' | AxisName | Inventory>;

const isEvalGate = ({ runs, config }: Gate): boolean =>
  !config.static && !config.junit && runs.length > 0 && runs.every(usesModels);
const anyIs = (gates: readonly Gate[], status: GateRecord['status']): boolean =>
  gates.some(({ record }) => record.status === status);
const allPassed = (gates: readonly Gate[]): boolean => gates.every(({ record }) => record.status === 'passed');
const unique = <T>(items: T[]): T[] => [...new Map(items.map((item) => [stableJson(item), item])).values()];
const lower = (a: Level, b: Level): Level => (reaches(a, b) ? b : a);

/** One failed or blocked run or gate outweighs any number of passed ones. */
function axisOf(verdicts: readonly Pick<GateRecord, 'status'>[], shown: boolean): Axis {
  const worst = (['failed', 'blocked'] as const).find((wanted) => verdicts.some(({ status }) => status === wanted));
  return worst ?? (shown ? 'passed' : 'not_tested');
}

/** The most that these gates allow, whatever their runs show. */
function ceilingOf(gates: readonly Gate[]): Level {
  const statics = gates.filter(({ config }) => config.static);
  const dynamic = gates.filter(({ config }) => !config.static);
  if (anyIs(statics, 'failed')) return 'E0';
  const deterministic = dynamic.filter((gate) => !isEvalGate(gate));
  if (anyIs(deterministic, 'failed') || !anyIs(dynamic, 'passed')) return anyIs(statics, 'passed') ? 'E1' : 'E0';
  return allPassed(gates) ? 'E4' : 'E3';
}

/** What one pass over the gates shows. `declared` are the endpoints that the config calls real. */
export function assess(gates: readonly Gate[], declared: readonly string[]): Assessment {
  const allRuns = gates.flatMap((gate) => gate.runs);
  const runs = allRuns.filter(isLive);
  const modelFree = runs.filter((run) => !usesModels(run));
  const modelFreeVerdicts = modelFree.map(runVerdict);
  const passedGates = gates.filter(({ config, record }) => record.status === 'passed' && !config.static);
  const counted = passedGates.flatMap((gate) => gate.runs).filter(isLive);
  const usedIn = (among: ViewedRun[]): string[] =>
    among.flatMap((run) => (observe(run).models ?? []).flatMap((model) => toolsUsedBy(model, run, declared)));
  const [reached, used] = [new Set(counted.flatMap(toolsReached)), new Set(usedIn(counted))];
  const broken = new Set(modelFree.flatMap((run) => callsOf(run, 'failed')).map(({ toolName }) => toolName));

  const webmcp_capability = axisOf(modelFreeVerdicts, reached.size > 0);
  const agent_invocation = axisOf(runs.filter(usesModels).map(runVerdict), used.size > 0);
  const ceiling = ceilingOf(gates);
  const shown = webmcp_capability !== 'passed' ? 'E2' : agent_invocation === 'passed' ? 'E4' : 'E3';
  const evidenceLevel = lower(ceiling, shown);

  const names = [...new Set([...runs.flatMap(toolsSeen), ...reached, ...broken])].sort(compareText);
  const tools = names.map((name): Assessment['tools'][number] => ({
    name,
    // Nothing ties another tool's tests to a WebMCP tool, so one that we did not call has no level of its own.
    evidenceLevel: reached.has(name) && !broken.has(name) ? lower(evidenceLevel, used.has(name) ? 'E4' : 'E3') : 'E0',
    webmcp_capability: broken.has(name) ? 'failed' : reached.has(name) ? 'passed' : 'not_tested',
    agent_invocation: used.has(name) && agent_invocation === 'passed' ? 'passed' : 'not_tested',
  }));

  const isAgentGate = (gate: Gate): boolean =>
    isEvalGate(gate) && (gate.record.status !== 'passed' || usedIn(gate.runs).length > 0);
  const deterministic = gates.filter((gate) => !gate.config.static && !isAgentGate(gate));
  const records = deterministic.map(({ record }) => record);
  const ranInBrowser = counted.some((run) => run.browser && observe(run).statuses.includes('passed'));
  return {
    result: anyIs(gates, 'failed') ? 'failed' : allPassed(gates) ? 'passed' : 'blocked',
    evidenceLevel,
    deterministic: axisOf(records, anyIs(deterministic, 'passed')),
    runtime_integration: axisOf(modelFreeVerdicts, ranInBrowser),
    webmcp_capability,
    agent_invocation,
    test_harness:
      HARNESSES.findLast((harness) =>
        gates.some(({ record }) => record.test_harness === harness && /passed|failed/.test(record.status)),
      ) ?? 'none',
    tests: countTests(distinctTests(gates.map(({ tests }) => tests))),
    browsers: unique(
      allRuns
        .flatMap(({ browser }) => browser ?? [])
        .map(({ name, version, webmcp, legacyApi }) => ({ name, version, webmcp, ...(legacyApi && { legacyApi }) })),
    ),
    models: unique(
      allRuns.flatMap((run) =>
        (observe(run).models ?? []).map((model) => ({
          name: model.name,
          endpoint: model.endpoint,
          trust: trustOf(model, declared),
          counted: counted.includes(run) && toolsUsedBy(model, run, declared).length > 0,
        })),
      ),
    ),
    tools,
  };
}

/** Why two passes do not add up to E5, or undefined if they do. */
export function whyNotRepeated(first: Assessment, second: Assessment, dirty: boolean): string | undefined {
  if (second.result !== 'passed') return 'the gates did not pass in the clean checkout';
  if (first.evidenceLevel !== 'E4' || second.evidenceLevel !== 'E4') return 'it needs E4 in both passes';
  if (dirty) return 'files changed while the gates ran';
  if (second.browsers.some(({ webmcp }) => webmcp === 'attached')) return 'an attached browser has no clean profile';
  return undefined;
}

/** Both passes as one. What went wrong in the second counts like what went wrong in the first. */
export function withRepeat(first: Assessment, second: Assessment, dirty: boolean): Assessment {
  const repeated = !whyNotRepeated(first, second, dirty);
  const axis = (key: AxisName): Axis =>
    second[key] === 'failed' || second[key] === 'blocked' ? second[key] : first[key];
  const evidenceLevel = repeated
    ? 'E5'
    : lower(first.evidenceLevel, second.result === 'passed' ? 'E4' : second.evidenceLevel);
  const twice = new Set(second.tools.flatMap((tool) => (tool.evidenceLevel === 'E4' ? [tool.name] : [])));
  return {
    ...first,
    result: second.result,
    evidenceLevel,
    deterministic: axis('deterministic'),
    runtime_integration: axis('runtime_integration'),
    webmcp_capability: axis('webmcp_capability'),
    agent_invocation: axis('agent_invocation'),
    browsers: unique([...first.browsers, ...second.browsers]),
    models: unique([...first.models, ...second.models]),
    tools: first.tools.map((tool) => ({
      ...tool,
      evidenceLevel:
        repeated && tool.evidenceLevel === 'E4' && twice.has(tool.name)
          ? 'E5'
          : lower(tool.evidenceLevel, evidenceLevel),
    })),
  };
}
