import type { FaultName } from '../../config/steps.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { armOnCommit } from './commit.ts';
import type { ScenarioContext } from './scenario-context.ts';
import { isSocketMessage } from './socket-route.ts';
import type { Verdict } from './types.ts';
import { disagreement, failed, NO_RETRY, neverFired, notOne, passed, skipped, subjectOf } from './verdicts.ts';

const RETRIES = 2;

const hasDefinite = ({ answers }: ScenarioContext): boolean => answers.some(({ kind }) => kind === 'definite');

/**
 * Retries twice. Where the page keeps the key it stops at a definite answer, since a later attempt is a new operation.
 * False if a retry was due and none could be made.
 */
export async function retry(context: ScenarioContext): Promise<boolean> {
  for (let done = 0; done < RETRIES && (context.drill.keyed || !hasDefinite(context)); done++) {
    if (done && !hasDefinite(context)) await context.settle();
    const pending = await context.beginAgain();
    if (!pending) return done > 0 || hasDefinite(context);
    await pending.answer;
  }
  return true;
}

/** The server commits, and the page does not learn of it. `what` is the fault in words. */
export async function loseResponse(context: ScenarioContext, fault: FaultName, what: string): Promise<Verdict> {
  const { drill } = context;
  const armed = await armOnCommit(context, fault);
  await context.attempt();
  const fired = await armed.fired(DEFAULTS.lateWriteMs);
  armed.disarm();
  if (!fired) return neverFired(context);
  const retried = await retry(context);
  const wrong = notOne(context, await context.tally(), `after ${what} and a retry`) ?? disagreement(context);
  if (wrong) return wrong;

  const denial = context.answers.find(({ kind }) => kind === 'failed');
  if (denial) {
    const cause =
      denial === context.answers[0]
        ? `It treats ${what} as a failure, so its caller will start over. Answer that the outcome is unknown. If this answer means that, declare it with ${drill.nameOf('unknown')}.`
        : 'A repeat is refused, which reads as "not created". Give a repeat the first answer.';
    return failed(`${subjectOf(drill)} said that it failed, but the record exists: ${denial.quote}.`, cause);
  }
  if (!retried) return NO_RETRY;
  if (!hasDefinite(context) && isSocketMessage(drill.baseline?.request) && context.recorder.writes.at(-1)?.broken) {
    return skipped('The page did not reconnect its WebSocket, so no retry reached the server.');
  }
  if (!hasDefinite(context)) return passed('One record, though no answer became definite.');
  if (drill.settings.identity) return passed('One record, and every definite answer names it.');
  return passed(`One record. Without ${drill.nameOf('identity')}, the answers were not compared.`);
}
