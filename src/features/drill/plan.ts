// What can be known of a drill before it runs.

import type { StepList } from '../../config/steps.ts';
import { type CheckOptions, checkReferences, checkSteps } from '../../runtime/steps/plan.ts';
import type { Drill, DrillSettings } from './format.ts';
import { type DrillPlan, SCENARIO_NAMES } from '../../model/drill-result.ts';

export type StepsKey = 'setup' | 'prepare' | 'teardown';

export function stepsOf({ settings, locate }: Drill, key: StepsKey): StepList {
  return { steps: settings[key] ?? [], locate: (path) => locate([key, ...path]) };
}

export function planOf({ tool, button, scenarios }: DrillSettings, url: string): DrillPlan {
  return {
    url,
    subject: tool ?? `button ${button}`,
    scenarios: SCENARIO_NAMES.filter((name) => name === 'baseline' || !scenarios || scenarios.includes(name)),
  };
}

/** Throws an exit-2 error at the first reference that can have no value. `known` are the names in scope. */
export function checkDrill(drill: Drill, known: Iterable<string> = [], options?: CheckOptions): void {
  const { params, changed, button, identity, outcome, countUrl, countParams, statusParams } = drill.settings;
  const afterSetup = checkSteps(
    [drill.around?.setup ?? [], stepsOf(drill, 'setup')].flat(),
    [...known, 'key'],
    options,
  );
  checkReferences({ countUrl, countParams, statusParams, identity, outcome }, afterSetup, drill.locate, options);
  const prepared = checkSteps(stepsOf(drill, 'prepare'), afterSetup, options);
  checkReferences({ params, changed, button }, prepared, drill.locate, options);
  checkSteps(stepsOf(drill, 'teardown'), identity ? [...afterSetup, 'identity'] : afterSetup, options);
}
