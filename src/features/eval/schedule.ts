// Runs the trials of a plan, as many at a time as their cases allow.
import { setMaxListeners } from 'node:events';
import { inParallel } from '../../util/async.ts';
import { environmentError, interruptedError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import type { Environment } from './environments/environment.ts';
import type { Model } from './models/model.ts';
import type { CaseVariant } from './plan.ts';
import type { EvalPlan, TrialResult } from './result.ts';
import { decidedEarly, type Outcome } from './summary.ts';
import { runTrial, type TrialOptions } from './trial.ts';

export interface Job {
  variant: CaseVariant;
  model: Model;
  run: number;
  /** The outcomes of this case and model so far, by run. */
  outcomes: Outcome[];
}

export interface ScheduleOptions extends TrialOptions {
  concurrency: number;
  /** How many accounts there are for trials that share server state. */
  accounts: number;
  /** Of the whole run. */
  tokenBudget?: number;
  openEnvironment(variant: CaseVariant, worker: number): Promise<Environment>;
  onTrial(trial: TrialResult): void;
}

const outcomeOf = ({ run, verdict, injection }: TrialResult): Outcome => ({ run, verdict, injection });

/** The trials that `kept` lacks. Every case gets its first before any gets its second, so a cut run covers them all. */
export function jobsFor(variants: readonly CaseVariant[], models: Model[], runs: number, kept: TrialResult[]): Job[] {
  const series = variants.map(() => new Map(models.map(({ planned }): [string, Outcome[]] => [planned.name, []])));
  for (const trial of kept) {
    const outcomes = series[trial.caseIndex ?? -1]?.get(trial.model);
    if (outcomes) outcomes[trial.run - 1] = outcomeOf(trial);
  }
  return Array.from({ length: runs }, (_, at) =>
    variants.flatMap((variant) =>
      models.flatMap((model) => {
        const outcomes = series[variant.index]?.get(model.planned.name) ?? [];
        return variant.planned.skipped || outcomes[at] ? [] : [{ variant, model, run: at + 1, outcomes }];
      }),
    ),
  ).flat();
}

export async function runJobs(jobs: readonly Job[], { gate, mode }: EvalPlan, options: ScheduleOptions): Promise<void> {
  const { concurrency, accounts, tokenBudget = Number.POSITIVE_INFINITY, signal } = options;
  setMaxListeners(concurrency + 20, signal);
  const noted = new Set<string>();
  let spent = 0;

  const work = async ({ variant, model, run, outcomes }: Job, worker: number): Promise<void> => {
    if (decidedEarly(outcomes, gate)) return;
    if (spent >= tokenBudget) {
      const message = `The run has used ${plural(spent, 'token')}, which exhausts its --token-budget. Continue with --resume.`;
      throw environmentError('token_budget', message);
    }
    const trial = await runTrial(variant, model, run, () => options.openEnvironment(variant, worker), options);
    outcomes[run - 1] = outcomeOf(trial);
    spent += trial.tokens.input + trial.tokens.output;
    const unreported = (notes: string[] = []): string[] | undefined => {
      const fresh = notes.filter((note) => !noted.has(`${trial.model} ${note}`));
      for (const note of fresh) noted.add(`${trial.model} ${note}`);
      return fresh.length ? fresh : undefined;
    };
    options.onTrial({ ...trial, adaptations: unreported(trial.adaptations), warnings: unreported(trial.warnings) });
  };

  const shares = ({ variant }: Job): boolean => mode === 'browser' && variant.evalCase.serial;
  await inParallel(
    jobs.filter((job) => !shares(job)),
    concurrency,
    work,
    signal,
  );
  await inParallel(jobs.filter(shares), Math.min(concurrency, Math.max(1, accounts)), work, signal);
  if (signal.aborted) throw interruptedError();
}
