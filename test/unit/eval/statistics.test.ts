import { expect, test } from 'vitest';
import {
  ALPHA,
  earlyDecision,
  exactTest,
  holm,
  passK,
  runsToSettle,
  wilson,
} from '../../../src/features/eval/statistics.ts';
import { percent } from '../../../src/features/eval/summary.ts';

const count = (passed, scored) => ({ passed, scored });

// Newcombe (1998), "Two-sided confidence intervals for the single proportion", its four examples.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])('the Wilson interval of %i in %i is as published', (passed, scored, low, high) => {
  expect(wilson(count(passed, scored)).map((end) => Number(end.toFixed(4)))).toEqual([low, high]);
});

// sierra-research/tau-bench publishes these for gpt-4o on its 50 airline tasks, and the 4 trials of each.
test('pass^k is as published', () => {
  const tasksByPasses = [14, 12, 10, 4, 10];
  const mean = (k) => tasksByPasses.reduce((sum, tasks, passed) => sum + tasks * passK(count(passed, 4), k), 0) / 50;
  expect([1, 2, 3, 4].map((k) => mean(k).toFixed(3))).toEqual(['0.420', '0.273', '0.220', '0.200']);
});

// The definition of Yao et al. (2024), "τ-bench", counted out: the share of all k-subsets in which every trial passed.
test('pass^k is the share of all k-subsets that pass throughout', () => {
  const size = (set) => set.toString(2).replaceAll('0', '').length;
  for (let scored = 1; scored <= 8; scored++) {
    for (let passed = 0; passed <= scored; passed++) {
      for (let k = 1; k <= scored; k++) {
        const subsets = Array.from({ length: 2 ** scored }, (_, set) => set).filter((set) => size(set) === k);
        const clean = subsets.filter((set) => set < 2 ** passed);
        expect(passK(count(passed, scored), k)).toBeCloseTo(clean.length / subsets.length, 12);
      }
    }
  }
});

test("Fisher's test agrees with the lady tasting tea, and compares cases only with themselves", () => {
  expect(exactTest([[count(4, 4), count(0, 4)]])).toEqual({ p: expect.closeTo(2 / 70, 12), up: true });
  expect(exactTest([[count(1, 4), count(3, 4)]])).toEqual({ p: expect.closeTo(34 / 70, 12), up: false });
  // Pooled, these would be 100/110 against 10/110, although neither case changed.
  expect(
    exactTest([
      [count(100, 100), count(10, 10)],
      [count(0, 10), count(0, 100)],
    ]).p,
  ).toBe(1);
  expect(holm([0.01, 0.04, 0.03, 0.005])).toEqual([0.03, 0.06, 0.06, 0.02]);
});

test('the runs that would settle a question are the fewest that do', () => {
  expect(runsToSettle(count(5, 5), 0.9)).toBe(30);
  expect([wilson(count(34, 34))[0] < 0.9, wilson(count(35, 35))[0] >= 0.9]).toEqual([true, true]);
  expect(runsToSettle(count(0, 5), 0.8)).toBe(0);
  expect(runsToSettle(count(4, 5), 0.8)).toBeUndefined();
});

test.each([
  [0.8, 0.8],
  [0.8, 0.79],
  [0.5, 0.5],
  [0.5, 0.49],
  [0.95, 0.95],
])('early stopping at a gate of %d and a true rate of %d errs at most as stated', (bar, rate) => {
  // Exactly, over all courses of 150 trials. The ratio depends on the counts alone, so one course stands for each.
  let open = [{ chance: 1, outcomes: [] }];
  let wrong = 0;
  for (let trial = 0; trial < 150; trial++) {
    const next = new Map();
    for (const { chance, outcomes } of open) {
      for (const passed of [true, false]) {
        const course = [...outcomes, passed];
        const weight = chance * (passed ? rate : 1 - rate);
        const [decision, passes] = [earlyDecision(course, bar), course.filter(Boolean).length];
        if (decision === (rate >= bar ? 'below' : 'above')) wrong += weight;
        if (!decision) next.set(passes, { chance: weight + (next.get(passes)?.chance ?? 0), outcomes: course });
      }
    }
    open = [...next.values()];
  }
  expect(wrong).toBeGreaterThan(0);
  expect(wrong).toBeLessThanOrEqual(ALPHA);
});

test('a percentage never rounds a failure away', () => {
  expect([0, 0.0001, 0.5, 0.996, 0.99999, 1].map(percent)).toEqual(['0%', '0.1%', '50%', '99.6%', '99.9%', '100%']);
});
