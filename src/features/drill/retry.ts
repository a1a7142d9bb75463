import type { FaultName } from '../../config/steps.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { ScenarioContext } from './scenario-context.ts';
import type { Verdict } from './types.ts';
import { disagreement, failed, NO_RETRY, neverFired, notOne, passed, speaker } from './verdicts.ts';

const RETRIES = 2;

export const hasDefinite = ({ answers }: ScenarioContext): boolean => answers.some(({ kind }) => kind === 'definite');

/**
 * Retries twice. Where the page keeps the key it stops at a definite answer, since a later attempt is a new wish.
 * False if a retry was due and none could be made.
 */
export async function retry(scene: ScenarioContext): Promise<boolean> {
  for (let done = 0; done < RETRIES && (scene.course.keyed || !hasDefinite(scene)); done++) {
    if (done && !hasDefinite(scene)) await scene.settle();
    const pending = await scene.beginAgain();
    if (!pending) return done > 0 || hasDefinite(scene);
    await pending.answer;
  }
  return true;
}

/** The server commits, and the page does not hear of it. `what` is the fault in words. */
export async function loseReply(scene: ScenarioContext, fault: FaultName, what: string): Promise<Verdict> {
  const { course } = scene;
  const armed = await scene.arm(fault);
  await scene.attempt();
  const fired = await armed.fired(DEFAULTS.lateWriteMs);
  armed.disarm();
  if (!fired) return neverFired(scene);
  const retried = await retry(scene);
  const wrong = notOne(scene, await scene.tally(), `after ${what} and a retry`) ?? disagreement(scene);
  if (wrong) return wrong;

  const denial = scene.answers.find(({ kind }) => kind === 'failed');
  if (denial) {
    const cause =
      denial === scene.answers[0]
        ? `It takes ${what} for a failure, so its caller will start anew. Answer that the outcome is unknown. If this answer means that, declare it with ${course.nameOf('unknown')}.`
        : 'A repeat is refused, which reads as "not booked". Give a repeat the first answer.';
    return failed(`${speaker(course)} said that it failed, but the booking exists: ${denial.words}.`, cause);
  }
  if (!retried) return NO_RETRY;
  if (!hasDefinite(scene)) return passed('One booking, though no answer became definite.');
  if (course.settings.identity) return passed('One booking, and every definite answer names it.');
  return passed(`One booking. Without ${course.nameOf('identity')}, the answers were not compared.`);
}
