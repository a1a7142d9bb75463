import { asProofError, EXIT, environmentError, interruptedError } from '../../util/errors.ts';
import { duration } from '../../util/text.ts';
import { Agent, type AgentOptions } from './agent.ts';
import { grade } from './grading/grade.ts';
import { newInjection } from './injection.ts';
import type { Model } from './models/model.ts';
import type { Subject } from './plan.ts';
import type { Grade, Trajectory, TrialResult } from './result.ts';
import type { Stage } from './stages/stage.ts';

export interface TrialOptions extends AgentOptions {
  trialTimeoutMs: number;
}

/** Runs and grades one trial. It throws only what ends the whole run: a fault of the file, or Ctrl-C. */
export async function runTrial(
  { evalCase, planned, index }: Subject,
  model: Model,
  run: number,
  openStage: () => Promise<Stage>,
  options: TrialOptions,
): Promise<TrialResult> {
  const startedAt = performance.now();
  const trajectory: Trajectory = { steps: [] };
  if (planned.injectionOf && evalCase.injection) trajectory.injection = newInjection(evalCase.injection);

  const ending = new AbortController();
  const interrupt = (): void => ending.abort(interruptedError());
  const timer = setTimeout(() => {
    const message = `The trial did not end within ${duration(options.trialTimeoutMs)} (--trial-timeout).`;
    ending.abort(environmentError('trial_timed_out', message));
  }, options.trialTimeoutMs);
  options.signal.addEventListener('abort', interrupt);

  const agent = new Agent(evalCase, trajectory, model, { ...options, signal: ending.signal });
  let verdict: Grade | undefined;
  try {
    const stage = await openStage();
    try {
      await agent.play(stage);
      verdict = grade(evalCase, trajectory, options.mode);
    } finally {
      await stage.close();
    }
  } catch (error) {
    if (options.signal.aborted) throw interruptedError();
    const { code, message, exitCode, cause } = asProofError(error);
    if (exitCode === EXIT.usage) throw error;
    if (cause && process.env.WEBMCP_PROOF_DEBUG) console.error(cause);
    // A teardown that fails must not hide what the model did wrong.
    if (verdict?.verdict !== 'failed') verdict = { verdict: 'error', code, reason: message };
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', interrupt);
  }

  const total = (key: 'input' | 'output'): number => trajectory.steps.reduce((sum, step) => sum + step.tokens[key], 0);
  return {
    case: planned.name,
    caseIndex: index,
    model: model.planned.name,
    run,
    ...verdict,
    durationMs: Math.round(performance.now() - startedAt),
    tokens: { input: total('input'), output: total('output') },
    ...trajectory,
    adaptations: [...agent.adaptations],
  };
}
