// The request never arrives.
import { DEFAULTS } from '../../../util/limits.ts';
import { retry } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { failed, NO_RETRY, needsWrite, neverFired, notOne, passed, skipped, subjectOf } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(context) {
    const { drill, recorder } = context;
    const armed = await context.arm('lost-request');
    const first = await context.attempt();
    const fired = await armed.fired(DEFAULTS.lateWriteMs);
    armed.disarm();
    if (!fired) return neverFired(context);

    if (first.kind === 'definite') {
      if ((await context.tally()) < 1) {
        const cause =
          "It answers without waiting for the server, or swallows the error. Claim only what the server's reply says.";
        return failed(`${subjectOf(drill)} claimed a record that does not exist: ${first.words}.`, cause);
      }
      if (recorder.writes.every(({ broken }) => broken)) {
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
  },
};
