// The request never arrives.
import { DEFAULTS } from '../../../util/limits.ts';
import { armOnCommit, commitByPosition, isAccepted } from '../commit.ts';
import { retry } from '../retry.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import type { Verdict } from '../types.ts';
import { failed, NO_RETRY, needsWrite, neverFired, notOne, passed, skipped, subjectOf } from '../verdicts.ts';

async function loseRequest(context: ScenarioContext, route: () => boolean): Promise<Verdict | undefined> {
  const { drill, recorder } = context;
  const armed = await armOnCommit(context, 'lost-request', { route });
  const first = await context.attempt();
  const fired = await armed.fired(DEFAULTS.lateWriteMs);
  armed.disarm();
  if (!fired) return undefined;

  if (first.kind === 'definite') {
    if ((await context.tally()) < 1) {
      const cause =
        "It answers without waiting for the server, or swallows the error. Claim only what the server's reply says.";
      return failed(`${subjectOf(drill)} claimed a record that does not exist: ${first.quote}.`, cause);
    }
    if (!recorder.writes.some(({ reply }) => reply && isAccepted(reply))) {
      return skipped(
        `The record was made without the dropped request. Name the one that makes it with ${drill.nameOf('write')}.`,
      );
    }
  }
  if (!(await retry(context))) return NO_RETRY;
  return (
    notOne(context, await context.tally(), 'after a lost request and a retry') ??
    passed('Nothing false was claimed, and the retry made one record.')
  );
}

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(context) {
    const verdict = await loseRequest(context, commitByPosition(context));
    if (verdict || !context.drill.baseline?.writesBefore) return verdict ?? neverFired(context);
    // The token that had expired in the baseline is good now, so the first write is the one that commits.
    const fallback: Scenario['run'] = async (fresh) => (await loseRequest(fresh, () => true)) ?? neverFired(fresh);
    return { ...neverFired(context), fallback };
  },
};
