/** The chance of a wrong call that every test here allows. */
export const ALPHA = 0.05;
const Z = 1.959963984540054;

export interface Count {
  passed: number;
  /** Trials that passed or failed. */
  scored: number;
}

/** Wilson's 95% score interval, without continuity correction. No trials say nothing: `[0, 1]`. */
export function wilson({ passed, scored }: Count): [low: number, high: number] {
  if (!scored) return [0, 1];
  const centre = (passed + Z ** 2 / 2) / (scored + Z ** 2);
  const half = (Z * Math.sqrt((passed * (scored - passed)) / scored + Z ** 2 / 4)) / (scored + Z ** 2);
  return [passed === 0 ? 0 : centre - half, passed === scored ? 1 : centre + half];
}

/** pass^k, the chance that k trials in a row all pass: C(passed, k) / C(scored, k), for k up to `scored`. */
export function passK({ passed, scored }: Count, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (scored - drawn);
  return chance;
}

export const MOST_RUNS_TO_SETTLE = 10_000;

/** How many more trials at the same rate would leave `bar` outside the interval. Undefined if it takes too many. */
export function runsToSettle({ passed, scored }: Count, bar: number): number | undefined {
  for (let more = 0; more <= MOST_RUNS_TO_SETTLE; more++) {
    const total = scored + more;
    const [low, high] = wilson({ passed: passed === scored ? total : (passed / scored) * total, scored: total });
    if (low >= bar || high < bar) return more;
  }
  return undefined;
}

/**
 * A sequential test of the pass rate against `bar`: the likelihood ratio, mixed over Jeffreys' prior, has to reach
 * 1 / ALPHA. By Ville's inequality it names the wrong side with a chance of at most ALPHA, however often one looks.
 * The outcomes must come in the order in which their trials began, since failures tend to end sooner.
 */
export function earlyDecision(outcomes: readonly boolean[], bar: number): 'above' | 'below' | undefined {
  let [logRatio, passed] = [0, 0];
  for (const [seen, outcome] of outcomes.entries()) {
    const guess = (passed + 0.5) / (seen + 1);
    logRatio += Math.log(outcome ? guess / bar : (1 - guess) / (1 - bar));
    passed += Number(outcome);
    if (logRatio >= Math.log(1 / ALPHA)) return passed / (seen + 1) >= bar ? 'above' : 'below';
  }
  return undefined;
}

/** If nothing had changed, the chance of each number of passes among `now`'s trials, from `least` up. */
function hypergeometric(now: Count, before: Count): { least: number; chances: number[] } {
  const passes = now.passed + before.passed;
  const least = Math.max(0, passes - before.scored);
  const logs = [0];
  for (let x = least; x < Math.min(passes, now.scored); x++) {
    const ratio = ((passes - x) * (now.scored - x)) / ((x + 1) * (before.scored - passes + x + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(ratio));
  }
  const peak = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - peak));
  const total = weights.reduce((a, b) => a + b);
  return { least, chances: weights.map((weight) => weight / total) };
}

/**
 * Fisher's exact test, with one stratum for each pair so that cases are compared only with themselves. `p` is
 * two-sided: twice the smaller tail.
 */
export function exactTest(pairs: readonly [now: Count, before: Count][]): { p: number; up: boolean } {
  let [sums, observed] = [[1], 0];
  for (const [now, before] of pairs) {
    const { least, chances } = hypergeometric(now, before);
    const next = new Array<number>(sums.length + chances.length - 1).fill(0);
    for (const [i, a] of sums.entries())
      for (const [j, b] of chances.entries()) next[i + j] = (next[i + j] ?? 0) + a * b;
    sums = next;
    observed += now.passed - least;
  }
  const add = (chances: number[]): number => chances.reduce((a, b) => a + b, 0);
  const [lower, upper] = [add(sums.slice(0, observed + 1)), add(sums.slice(observed))];
  return { p: Math.min(1, 2 * Math.min(lower, upper)), up: upper < lower };
}

/** Holm's correction: the p-values, raised so that testing many cases adds no false alarms. */
export function holm(values: readonly number[]): number[] {
  const adjusted: number[] = [];
  let highest = 0;
  for (const [rank, [at, p]] of [...values.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    highest = Math.max(highest, Math.min(1, p * (values.length - rank)));
    adjusted[at] = highest;
  }
  return adjusted;
}
