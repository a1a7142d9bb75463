// Connects suites to the features that they use: tests with `drill:`, and eval files replayed as tests.
import { resolve } from 'node:path';
import { type Document, errorAt } from '../config/document.ts';
import { readStorageState } from '../config/storage-state.ts';
import type { Placed, SuiteTest } from '../config/suite-test.ts';
import { validate } from '../config/validate.ts';
import { type Drill, type DrillSettings, loadDrillPlanner, loadDrillRunner } from '../features/drill/index.ts';
import { loadEvalReplay } from '../features/eval/index.ts';
import { loadSuiteFormat, type SuiteExtensions, type TestContext, type TestOutcome } from '../features/suite/index.ts';
import { type DrillResult, onlyBaselineRan, timelineText } from '../model/drill-result.ts';
import { type Failure, failureOf } from '../model/step-result.ts';
import { asProofError, checkError } from '../util/errors.ts';

function drillOf({ drill, dir, setup, teardown }: SuiteTest): Drill {
  const { value, locate } = drill as Placed<DrillSettings>;
  const otherAccount = value.otherAccount && resolve(dir, value.otherAccount);
  return { settings: { ...value, otherAccount }, locate, nameOf: String, around: { setup, teardown } };
}

function failureIn(scenarios: DrillResult[], drill: Drill): Failure | undefined {
  const [first, ...rest] = scenarios.filter(({ verdict }) => verdict === 'failed');
  if (!first) return undefined;
  const problem = checkError(
    'drill_failed',
    `${first.name}: ${first.reason}\n\n${timelineText(first)}${rest.length ? '\n' : ''}`,
  );
  return { ...failureOf(problem, drill.locate([])), others: rest.map(({ name, reason }) => `${name}: ${reason}`) };
}

async function runDrillTest(test: SuiteTest, context: TestContext): Promise<TestOutcome> {
  const { harness, url, who, scope, waitMs } = context;
  const [{ runDrill, optionsFor }, { planOf }] = await Promise.all([loadDrillRunner(), loadDrillPlanner()]);
  const drill = drillOf(test);
  const scenarios: DrillResult[] = [];
  const onResult = (result: DrillResult): void => void scenarios.push(result);
  const stoppedBy = await runDrill(drill, { ...optionsFor(harness, url, who), scope, waitMs, onResult }).then(
    () => undefined,
    (error) => failureOf(asProofError(error), drill.locate([])),
  );
  const skipped = onlyBaselineRan(scenarios);
  const called = scenarios.flatMap(({ calls }) => calls.map(({ toolName }) => toolName));
  return {
    drill: { plan: planOf(drill.settings, url), scenarios },
    failure: failureIn(scenarios, drill) ?? stoppedBy,
    reason: skipped && `Only the baseline ran. ${skipped.reason}`,
    toolsCalled: [...new Set([...called, ...(scenarios.length ? [drill.settings.countTool ?? []].flat() : [])])],
  };
}

export async function suiteExtensions(): Promise<SuiteExtensions> {
  const { checkDrill, drillSchema, holdsKey } = await loadDrillPlanner();
  return {
    drillSchema,
    checkDrill(test, names, options) {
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
    },
    runDrill: runDrillTest,
    replay: async (document, file) => (await loadEvalReplay()).replayEvals(document, file),
  };
}

/** Throws the error that `test` would give for the form of this suite. */
export async function validateSuite(document: Document): Promise<void> {
  const [{ suiteSchema }, { drillSchema }] = await Promise.all([loadSuiteFormat(), loadDrillPlanner()]);
  validate(document, suiteSchema(drillSchema));
}
