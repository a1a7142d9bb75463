// What can be known of a drill before it runs.
import { z } from 'zod';
import { fileHeader } from '../../config/fields.ts';
import type { DrillPlan } from '../../model/drill-result.ts';
import { type CheckOptions, checkReferences, checkSteps } from '../../runtime/steps/plan.ts';
import { isObject } from '../../util/json.ts';
import { type Drill, type DrillSettings, drillFields, drillProblem, stepsOf } from './format.ts';
import { SCENARIOS } from './scenarios.ts';

export { holdsKey } from './format.ts';

const SCENARIO_NAMES = Object.keys(SCENARIOS);

const settings = z
  .strictObject(drillFields)
  .extend({ scenarios: z.array(z.enum(SCENARIO_NAMES)).min(1).describe('Only these; baseline always runs') })
  .partial();

/** `count-url`, as the flag is spelt, reads as `countUrl`. */
function withCamelCase(value: unknown): unknown {
  if (!isObject(value)) return value;
  const rename = (key: string): string => {
    const camel = key.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    return Object.hasOwn(drillFields, camel) && !Object.hasOwn(value, camel) ? camel : key;
  };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [rename(key), item]));
}

/** A suite test's `drill:`. */
export const drillSchema: z.ZodType<DrillSettings> = z.preprocess(
  withCamelCase,
  settings.superRefine((given, context) => {
    const problem = drillProblem(given);
    if (problem) context.addIssue({ code: 'custom', path: problem.key ? [problem.key] : [], message: problem.message });
  }),
);

/** The file of `drill --settings`, which flags complete. */
export const drillFileSchema: z.ZodType<DrillSettings> = z.preprocess(withCamelCase, settings.extend(fileHeader(1)));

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
