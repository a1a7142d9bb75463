// Shortcuts for running steps, for features other than suites.
import type { Page } from '../../browser/types.ts';
import type { StepList } from '../../config/steps.ts';
import type { Scope } from '../../model/references.ts';
import { errorOf, type Failure, type StepResult } from '../../model/step-result.ts';
import { type StepOptions, StepRunner } from './runner.ts';

export interface StepsOutcome {
  /** Absent if every step passed. */
  failure?: Failure;
  steps: StepResult[];
  /** The scope given, and every name that the steps added. */
  scope: Scope;
}

/** Runs steps on a page that is open already. Check them with `checkSteps` when their file is read. */
export async function runSteps(page: Page, list: StepList, options: StepOptions = {}): Promise<StepsOutcome> {
  const runner = new StepRunner(page, options);
  try {
    const failure = (await runner.run(list)) ?? (await runner.finish());
    return { failure, steps: runner.trace.map(({ result }) => result), scope: runner.scope };
  } finally {
    runner.dispose();
  }
}

/**
 * Runs steps that only prepare or clean up, and returns their scope. A failure is thrown as a ProofError that shows
 * its line and has the exit code of its kind. `purpose` names the steps in that message.
 */
export async function runSetup(
  page: Page,
  list: StepList,
  options: StepOptions & { purpose?: string } = {},
): Promise<Scope> {
  const { failure, scope } = await runSteps(page, list, options);
  if (failure) throw errorOf(failure, `A ${options.purpose ?? 'setup'} step failed: `);
  return scope;
}
