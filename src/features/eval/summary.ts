// From trials to figures, for each case and model.

import { plural } from '../../util/text.ts';
import type { EvalRun, Gate, PlannedCase, TrialResult } from './result.ts';
import { type Count, earlyDecision, MOST_RUNS_TO_SETTLE, passK, runsToSettle, wilson } from './statistics.ts';

export type Outcome = Pick<TrialResult, 'run' | 'verdict' | 'injection'>;

export interface CaseSummary {
  name: string;
  model: string;
  status: 'passed' | 'failed' | 'error' | 'skipped';
  /** Trials that ran. */
  runs: number;
  passed: number;
  failed: number;
  errors: number;
  /** Trials that were planned and did not run, other than by an early stop. */
  notRun: number;
  /** Trials of a case with an injection in which the model never saw it. They are not scored. */
  unseen: number;
  /** Of the trials that passed or failed; null if there are none. */
  passRate: number | null;
  /** Wilson, 95%. */
  interval: [low: number, high: number];
  /** By k, the chance that k trials in a row all pass. */
  passK: Record<number, number>;
  /** What the trials show, or how many more it would take. */
  advice?: string;
  stoppedEarly?: true;
  /** A judge decided at least one of its trials. */
  modelJudged?: true;
  skipped?: string;
  injectionOf?: string;
  notTested: string[];
  trials: TrialResult[];
}

const MAX_K = 10;
/** No number of trials shows a rate of 1, so the advice for a gate of 1 uses this rate. */
const NEARLY_ALWAYS = 0.9;

function notTestedIn({ notTested = [], steps }: TrialResult): string[] {
  const unchecked = steps.flatMap(({ calls }) => calls).filter(({ inputUnchecked }) => inputUnchecked);
  return [
    ...notTested,
    ...unchecked.map((call) => `${call.toolName}'s input against all of its schema: ${call.inputUnchecked}`),
  ];
}

export const percent = (rate: number): string => {
  const whole = Math.round(rate * 100);
  // Never round to 100% or 0%.
  return `${(whole === 100 && rate < 1) || (whole === 0 && rate > 0) ? Math.min(99.9, Math.max(0.1, +(rate * 100).toFixed(1))) : whole}%`;
};

const isScored = ({ verdict, injection }: Outcome): boolean => verdict !== 'error' && injection?.seen !== false;

/** `outcomes` is by run, with holes. Only the runs before the first hole count. */
export function decidedEarly(outcomes: readonly (Outcome | undefined)[], gate: Gate): 'above' | 'below' | undefined {
  if (!gate.earlyStop) return undefined;
  const passes: boolean[] = [];
  for (const outcome of outcomes) {
    if (!outcome) break;
    if (isScored(outcome)) passes.push(outcome.verdict === 'passed');
  }
  return earlyDecision(passes, gate.minPassRate);
}

function adviceFor(count: Count, gate: number): string | undefined {
  if (!count.scored) return undefined;
  if (gate === 1 && count.passed < count.scored) return 'It failed at least once, so it cannot reach 100%.';
  const bar = gate > 0 && gate < 1 ? gate : NEARLY_ALWAYS;
  const claim = `the true rate is ${count.passed / count.scored >= bar ? 'at least' : 'below'} ${percent(bar)}`;
  const more = runsToSettle(count, bar);
  if (more === 0) return `These runs show that ${claim}.`;
  if (more !== undefined) return `${plural(more, 'more run')} like these would show that ${claim}.`;
  return `The rate is so near ${percent(bar)} that ${plural(MOST_RUNS_TO_SETTLE, 'more run')} would not show whether it is above or below.`;
}

function summarizeCase(planned: PlannedCase, model: string, trials: TrialResult[], run: EvalRun): CaseSummary {
  const { gate, runs } = run.plan;
  const scored = trials.filter(isScored);
  const count: Count = { passed: scored.filter(({ verdict }) => verdict === 'passed').length, scored: scored.length };
  const errors = trials.filter(({ verdict }) => verdict === 'error').length;
  const byRun: Outcome[] = [];
  for (const trial of trials) byRun[trial.run - 1] = trial;
  // Once every trial has run, the rate decides, as it does without early stopping.
  const decision = trials.length < runs ? decidedEarly(byRun, gate) : undefined;
  const notRun = planned.skipped || decision ? 0 : Math.max(0, runs - trials.length);
  const passRate = count.scored ? count.passed / count.scored : null;
  const below = decision ? decision === 'below' : passRate !== null && passRate < gate.minPassRate;
  const unproved = passRate === null && !errors && !notRun;
  const ks = Array.from({ length: Math.min(count.scored, MAX_K) }, (_, at) => at + 1);
  return {
    name: planned.name,
    model,
    status: unproved ? 'skipped' : below ? 'failed' : errors || notRun ? 'error' : 'passed',
    runs: trials.length,
    passed: count.passed,
    failed: count.scored - count.passed,
    errors,
    notRun,
    unseen: trials.length - errors - count.scored,
    passRate,
    interval: wilson(count),
    passK: Object.fromEntries(ks.map((k) => [k, passK(count, k)])),
    advice: decision
      ? `Stopped early: the true rate is ${decision} ${percent(gate.minPassRate)}, by a test that errs at most 5% of the time.`
      : adviceFor(count, gate.minPassRate),
    stoppedEarly: decision && true,
    modelJudged: trials.find((trial) => trial.modelJudged)?.modelJudged,
    skipped: unproved ? (planned.skipped ?? 'in no trial did the model get a result with the planted text') : undefined,
    injectionOf: planned.injectionOf,
    notTested: [...new Set(trials.flatMap(notTestedIn))],
    trials,
  };
}

/** The trials of each planned case, in the order of their runs. */
export function trialsByCase({ plan, results }: EvalRun): TrialResult[][] {
  const lists = plan.cases.map((): TrialResult[] => []);
  for (const trial of results) {
    lists[trial.caseIndex ?? plan.cases.findIndex(({ name }) => name === trial.case)]?.push(trial);
  }
  return lists.map((list) => list.sort((a, b) => a.run - b.run));
}

const summaries = new WeakMap<EvalRun, CaseSummary[]>();

/** Case by case, and within a case model by model. */
export function summarize(run: EvalRun): CaseSummary[] {
  const made =
    summaries.get(run) ??
    trialsByCase(run).flatMap((trials, at) =>
      run.plan.models.map(({ name }) =>
        summarizeCase(
          run.plan.cases[at] as PlannedCase,
          name,
          trials.filter(({ model }) => model === name),
          run,
        ),
      ),
    );
  summaries.set(run, made);
  return made;
}

export const countOf = ({ passed, failed }: CaseSummary): Count => ({ passed, scored: passed + failed });
