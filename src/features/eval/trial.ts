import type { Document } from '../../config/document.ts';
import { asProofError, EXIT, environmentError, interruptedError } from '../../util/errors.ts';
import { duration } from '../../util/text.ts';
import { Agent, type AgentOptions } from './agent.ts';
import { checkArguments } from './check-case.ts';
import type { Environment } from './environments/environment.ts';
import { grade, NOT_JUDGED } from './grading/grade.ts';
import { newInjection } from './injection.ts';
import type { Model } from './models/model.ts';
import type { CaseVariant } from './plan.ts';
import { type Grade, sumTokens, type Trajectory, type TrialResult } from './result.ts';
import { judge } from './simulation/judge.ts';
import { transcriptOf } from './simulation/transcript.ts';
import { SimulatedUser } from './simulation/user.ts';

export interface TrialOptions extends AgentOptions {
  trialTimeoutMs: number;
  /** For a simulated conversation whose case sets no maxDurationMs. */
  maxDuration?: number;
  /** The eval file. */
  document: Document;
  /** Without them, the model under test takes the role. */
  roles: { user?: Model; judge?: Model };
}

/** Runs and grades one trial. It throws only what ends the whole run: a fault of the file, or Ctrl-C. */
export async function runTrial(
  { evalCase, planned, index }: CaseVariant,
  model: Model,
  run: number,
  openEnvironment: () => Promise<Environment>,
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

  const { scenario, criteria } = evalCase;
  const { mode, roles, document, redactor } = options;
  const agent = new Agent(evalCase, trajectory, model, { ...options, signal: ending.signal });
  let verdict: Grade | undefined;
  try {
    const environment = await openEnvironment();
    try {
      const maxDurationMs = scenario?.maxDurationMs ?? options.maxDuration;
      const user = scenario && new SimulatedUser({ ...scenario, maxDurationMs }, roles.user ?? model);
      if (user) trajectory.simulation = user.record;
      await agent.play(environment, user);
      verdict = grade(evalCase, trajectory, mode);
      // A live page's schemas are known only now.
      if (verdict.failure === 'wrong_arguments') checkArguments(evalCase, document, [...agent.calledTools], mode);
    } finally {
      await environment.close();
    }
    // Closing may have revealed a late write.
    if (mode === 'browser') verdict = grade(evalCase, trajectory, mode);
    if (verdict.code === NOT_JUDGED) {
      const transcript = redactor.value(transcriptOf(evalCase, trajectory));
      trajectory.judgement = await judge(criteria, transcript, roles.judge ?? model, ending.signal);
      verdict = grade(evalCase, trajectory, mode);
    }
  } catch (error) {
    if (options.signal.aborted) throw interruptedError();
    const { code, message, exitCode } = asProofError(error);
    if (exitCode === EXIT.usage) throw error;
    // A teardown that fails must not hide what the model did wrong.
    if (verdict?.verdict !== 'failed') verdict = { verdict: 'error', code, reason: message };
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', interrupt);
  }

  const { steps, simulation, judgement } = trajectory;
  return {
    case: planned.name,
    caseIndex: index,
    model: model.planned.name,
    run,
    ...verdict,
    durationMs: Math.round(performance.now() - startedAt),
    tokens: sumTokens([...steps, simulation, judgement].map((each) => each?.tokens)),
    ...trajectory,
    adaptations: [...agent.adaptations],
    warnings: [...agent.warnings],
  };
}
