import { type EvalChoices, loadEvalRunner } from '../features/eval/index.ts';
import type { ReportOptions } from './reports.ts';
import { performRun, type RunOutcome } from './run.ts';

export type EvalOptions = ReportOptions & Omit<EvalChoices, 'evals'>;

/** Lets models use the tools on each case of an eval file, and grades what they did. */
export async function runEvals(file: string, options: EvalOptions = {}): Promise<RunOutcome> {
  const { prepareEval } = await loadEvalRunner();
  return performRun(options, (harness) => prepareEval(harness, { ...options, evals: file }));
}
