// A test with `drill:`.
import { resolve } from 'node:path';
import { errorAt } from '../../config/document.ts';
import { readStorageState } from '../../config/storage-state.ts';
import { type Failure, failureOf } from '../../model/step-result.ts';
import type { CheckOptions } from '../../runtime/steps/plan.ts';
import { asProofError, checkError } from '../../util/errors.ts';
import { type Drill, type DrillSettings, holdsKey } from '../drill/format.ts';
import { checkDrill, planOf } from '../drill/plan.ts';
import { type DrillResult, storyOf } from '../../model/drill-result.ts';
import type { Placed, SuiteTest } from './format.ts';
import type { TestContext, TestOutcome } from './types.ts';

export type DrillTest = SuiteTest & { drill: Placed<DrillSettings> };

function drillOf({ drill: { value, locate }, dir, setup, teardown }: DrillTest): Drill {
  const otherAccount = value.otherAccount && resolve(dir, value.otherAccount);
  return { settings: { ...value, otherAccount }, locate, nameOf: String, around: { setup, teardown } };
}

/** Throws an exit-2 error for what can be known to be wrong before a browser starts. `names` are the test's vars. */
export function checkDrillTest(test: DrillTest, names: string[], options: CheckOptions): void {
  const drill = drillOf(test);
  checkDrill(drill, names, options);
  const settings = JSON.stringify(drill.settings);
  const stale = test.vars?.find(({ name, value }) => holdsKey(value) && settings.includes(`\${${name}`));
  if (stale)
    throw errorAt(stale.locate([]), 'A drill needs a fresh key per scenario. Write ${key} in the drill itself.');
  if (!drill.settings.otherAccount || options.needsVariables === false) return;
  try {
    readStorageState(drill.settings.otherAccount);
  } catch (error) {
    const { message, code } = asProofError(error);
    throw errorAt(drill.locate(['otherAccount']), message, code);
  }
}

function failureIn(scenarios: DrillResult[], { drill }: DrillTest): Failure | undefined {
  const [first, ...rest] = scenarios.filter(({ verdict }) => verdict === 'failed');
  if (!first) return undefined;
  const problem = checkError(
    'drill_failed',
    `${first.name}: ${first.reason}\n\n${storyOf(first)}${rest.length ? '\n' : ''}`,
  );
  return { ...failureOf(problem, drill.locate([])), others: rest.map(({ name, reason }) => `${name}: ${reason}`) };
}

/** Runs the drill on pages of its own. */
export async function runDrillTest(test: DrillTest, context: TestContext): Promise<TestOutcome> {
  const { harness, url, who, scope, waitMs } = context;
  const [{ runDrill }, { optionsFor }] = await Promise.all([import('../drill/run.ts'), import('../drill/harness.ts')]);
  const drill = drillOf(test);
  const scenarios: DrillResult[] = [];
  const onResult = (result: DrillResult): void => void scenarios.push(result);
  const stoppedBy = await runDrill(drill, { ...optionsFor(harness, url, who), scope, waitMs, onResult }).then(
    () => undefined,
    (error) => failureOf(asProofError(error), drill.locate([])),
  );
  const [, second] = scenarios;
  const unproved = second && scenarios.slice(1).every(({ verdict }) => verdict === 'skipped');
  const called = scenarios.flatMap(({ calls }) => calls.map(({ toolName }) => toolName));
  return {
    drill: { plan: planOf(drill.settings, url), scenarios },
    failure: failureIn(scenarios, test) ?? stoppedBy,
    reason: unproved ? `Only the baseline ran. ${second.reason}` : undefined,
    toolsCalled: [...new Set([...called, ...(scenarios.length ? [drill.settings.countTool ?? []].flat() : [])])],
  };
}
