// Where `routine save` gets its calls from, if not from a session.
import type { EvalRun } from '../features/eval/index.ts';
import type { Trial } from '../features/routine/index.ts';
import { readRun } from '../runtime/run-file.ts';
import { usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { didYouMean } from '../util/suggest.ts';
import { listOf } from '../util/text.ts';

export interface TrialChoice {
  file: string;
  /** Needed if several cases passed. */
  case?: string;
  /** From 1; the first that passed by default. */
  trial?: number;
}

export async function passedTrial({ file, case: name, trial }: TrialChoice): Promise<Trial> {
  const run = (await readRun(file)) as EvalRun;
  const refuse = (message: string): Error => usageError('usage', `${displayPath(file)} ${message}`);
  if (run.kind !== 'eval') throw refuse(`is a ${run.kind} run. Name the run file of an eval.`);
  if (run.plan.mode !== 'browser') throw refuse('ran on mocks, so no effect was seen. Run the eval with --url.');
  const passed = run.results.filter((each) => each.verdict === 'passed' && !each.injection);
  const cases = [...new Set(passed.map((each) => each.case))];
  if (!cases.length) throw refuse('has no passed trial, so there is nothing to save.');
  if (name === undefined ? cases.length > 1 : !cases.includes(name)) {
    const fact =
      name === undefined
        ? 'has several cases that passed.'
        : `has no passed trial of "${name}".${didYouMean(name, cases)}`;
    throw refuse(`${fact} Name one with --case: ${listOf(cases.map((each) => JSON.stringify(each)))}.`);
  }
  const own = passed.filter((each) => each.case === (name ?? cases[0]));
  const found = own.find((each) => each.run === (trial ?? each.run));
  if (!found)
    throw refuse(`has no passed trial ${trial} of that case. These passed: ${own.map((each) => each.run).join(', ')}.`);
  return { calls: found.steps.flatMap(({ calls }) => calls).filter((call) => !call.notSent), url: run.plan.url };
}
