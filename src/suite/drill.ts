// A test with `drill:`.
import { errorAt } from '../formats/document.ts';
import type { Placed, SuiteTest } from '../formats/suite.ts';
import type { TestDrill } from '../formats/suite-drill.ts';
import type { CheckOptions } from '../steps/plan.ts';
import type { TestContext, TestOutcome } from './types.ts';

export type DrillTest = SuiteTest & { drill: Placed<TestDrill> };

/** Throws an exit-2 error for what can be known to be wrong before a browser starts. `names` are the test's vars. */
export function checkDrillTest(test: DrillTest, _names: string[], _options: CheckOptions): void {
  throw errorAt(test.drill.locate([]), 'This version cannot run a drill in a suite. Use the drill command.');
}

/** Runs the drill on pages of its own. A thrown ProofError becomes the test's failure. */
export async function runDrillTest(test: DrillTest, _context: TestContext): Promise<TestOutcome> {
  throw errorAt(test.drill.locate([]), 'This version cannot run a drill in a suite. Use the drill command.');
}
