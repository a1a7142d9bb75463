import { countStatuses } from '../../model/run-verdict.ts';
import type { TestCounts } from './format.ts';
import type { TestOutcome } from './junit.ts';

const WEIGHT = { skipped: 0, passed: 1, failed: 2 };

/**
 * Each test once, however many sources ran it. A failure anywhere stands, and a skip gives way to a result. Within one
 * source, two tests of one name are two tests.
 */
export function distinctTests(sources: readonly TestOutcome[][]): TestOutcome[] {
  const tests = new Map<string, TestOutcome>();
  for (const source of sources) {
    const seen = new Map<string, number>();
    for (const test of source) {
      const name = JSON.stringify([test.group, test.name]);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = name + seen.get(name);
      const earlier = tests.get(key);
      if (!earlier || WEIGHT[test.status] > WEIGHT[earlier.status]) tests.set(key, test);
    }
  }
  return [...tests.values()];
}

export function countTests(tests: readonly TestOutcome[]): TestCounts {
  const { passed, failed, skipped } = countStatuses(tests);
  return { passed, failed, skipped };
}
