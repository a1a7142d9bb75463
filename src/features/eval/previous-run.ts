// What a run takes from an earlier one: trials to keep or grade again, and counts to compare with.

import { readRun } from '../../runtime/run-file.ts';
import { REDACTED, type Redactor } from '../../semantics/redact.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { grade, NOT_JUDGED } from './grading/grade.ts';
import type { CaseVariant } from './plan.ts';
import type { Baseline, EvalPlan, EvalRun, Grade, ModelSettings, PlannedCase, TrialResult } from './result.ts';
import { summarize, trialsByCase } from './summary.ts';

export async function readEvalRun(file: string): Promise<EvalRun> {
  const run = await readRun(file);
  if (run.kind === 'eval') return run as EvalRun;
  throw usageError('invalid_run', `${displayPath(file)} is a ${run.kind} run. Name a run of eval.`);
}

/** Trials that ran to their end, and are errors only by how they were graded. */
const GRADED_ERRORS = ['writes_held', 'fault_not_fired', 'no_tools', 'trial_incomplete', 'cannot_regrade', NOT_JUDGED];

function gradeAgain(
  trial: TrialResult,
  variant: CaseVariant,
  before: PlannedCase,
  mode: EvalPlan['mode'],
): TrialResult {
  const { verdict, failure, failedStep, tool, reason, code, notTested, modelJudged, ...rest } = trial;
  const moved = { case: variant.planned.name, caseIndex: variant.index, carried: true } as const;
  if (verdict === 'error' && !GRADED_ERRORS.includes(code ?? '')) return { ...trial, ...moved };
  // The first grading saw the secrets that the file hides, and two hidden values always look alike.
  const unchanged = before.fingerprint.grading === variant.planned.fingerprint.grading;
  if (unchanged && JSON.stringify(trial.steps).includes(REDACTED)) return { ...trial, ...moved };
  let graded: Grade = grade(variant.evalCase, trial, mode);
  if ((graded.verdict === 'passed' ? reason : graded.reason)?.includes(REDACTED)) {
    graded = { verdict: 'error', code: 'cannot_regrade', reason: 'The case checks a secret that the run file hides.' };
  }
  return { ...rest, ...moved, ...graded };
}

/** The earlier trials that met the same case, graded by the case as it is today. */
export function carryTrials(
  earlier: EvalRun,
  variants: readonly CaseVariant[],
  { runs, models, mode }: EvalPlan,
  redactor: Redactor,
): TrialResult[] {
  const trials = trialsByCase(earlier);
  const byName = new Map(earlier.plan.cases.map((planned, at) => [planned.name, { planned, at }]));
  return variants.flatMap((variant) => {
    const { name, fingerprint, skipped } = variant.planned;
    const before = byName.get(redactor.text(name));
    if (skipped || before?.planned.fingerprint.trial !== fingerprint.trial) return [];
    return (trials[before.at] ?? [])
      .filter(({ run, model }) => run <= runs && models.some((each) => each.name === model))
      .map((trial) => gradeAgain(trial, variant, before.planned, mode));
  });
}

const SAMPLE_SETTINGS = {
  mode: 'mode',
  toolsFingerprint: 'set of tools',
  agent: '--agent',
  maxSteps: '--max-steps',
  temperature: '--temperature',
  reasoningEffort: '--reasoning-effort',
} as const;

/** Throws unless the two plans' trials are alike enough to count as one sample. `asked` may hold a setting that is not sent. */
export function checkResumable({ plan: before, file }: EvalRun, plan: EvalPlan, asked: ModelSettings): void {
  const keys = Object.keys(SAMPLE_SETTINGS) as (keyof typeof SAMPLE_SETTINGS)[];
  // Older run files record a temperature even if the SDK dropped it.
  const wasDropped = plan.temperature === undefined && before.temperature === asked.temperature;
  const differs = keys.find((key) => before[key] !== plan[key] && !(key === 'temperature' && wasDropped));
  const role = (['userModel', 'judgeModel'] as const).find(
    (key) => before[key] && plan[key] && before[key].name !== plan[key].name,
  );
  const moved = plan.models.find(({ name, customEndpoint }) =>
    before.models.some((old) => old.name === name && old.customEndpoint !== customEndpoint),
  );
  const change = differs
    ? SAMPLE_SETTINGS[differs]
    : role
      ? `--${role.replace('Model', '-model')}`
      : moved && `endpoint for ${moved.name}`;
  if (!change) return;
  throw usageError(
    'cannot_resume',
    `${displayPath(file)} ran with another ${change}, so its trials cannot be mixed with new ones. Run without --resume.`,
  );
}

/** A model is compared with itself, or with the only model of the baseline. */
export function baselineFor(earlier: EvalRun, { cases, models }: EvalPlan, redactor: Redactor): Baseline {
  const counts = new Map(summarize(earlier).map((each) => [`${each.model} ${each.name}`, each]));
  const [only, another] = earlier.plan.models;
  const found = models.flatMap(({ name: model }) => {
    const baselineModel = another || !only ? model : only.name;
    return cases.flatMap(({ name }) => {
      const { passed = 0, failed = 0 } = counts.get(`${baselineModel} ${redactor.text(name)}`) ?? {};
      return passed + failed ? [{ name, model, baselineModel, passed, scored: passed + failed }] : [];
    });
  });
  if (found.length) return { runId: earlier.id, cases: found };
  throw usageError(
    'invalid_baseline',
    `${displayPath(earlier.file)} has no scored trial of these cases and models, so there is nothing to compare.`,
  );
}
