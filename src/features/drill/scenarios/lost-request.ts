// The request never arrives.
import { DEFAULTS } from '../../../util/limits.ts';
import { retry } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { failed, NO_RETRY, needsWrite, neverFired, notOne, passed, skipped, speaker } from '../verdicts.ts';

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(scene) {
    const { course, wire } = scene;
    const armed = await scene.arm('lost-request');
    const first = await scene.attempt();
    const fired = await armed.fired(DEFAULTS.lateWriteMs);
    armed.disarm();
    if (!fired) return neverFired(scene);

    if (first.kind === 'definite') {
      if ((await scene.tally()) < 1) {
        const cause =
          "It answers without waiting for the server, or swallows the error. Claim only what the server's reply says.";
        return failed(`${speaker(course)} claimed a booking that does not exist: ${first.words}.`, cause);
      }
      if (wire.writes.every(({ broken }) => broken)) {
        return skipped(
          `The booking was made without the dropped request. Name the one that makes it with ${course.nameOf('write')}.`,
        );
      }
    }
    if (!(await retry(scene))) return NO_RETRY;
    return (
      notOne(scene, await scene.tally(), 'after a lost request and a retry') ??
      passed('Nothing false was claimed, and the retry made one booking.')
    );
  },
};
