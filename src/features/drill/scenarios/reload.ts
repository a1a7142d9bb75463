// The reply is lost, and the page is reloaded before the retry.

import { requireLoaded } from '../../../runtime/load.ts';
import { TIMED_OUT, within } from '../../../util/async.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { retry } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { NO_RETRY, needsWrite, neverFired, notOne, passed, skipped } from '../verdicts.ts';

/** How long a page may go on retrying by itself before its user reloads. */
const PATIENCE_MS = 2_000;

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(scene) {
    const { course, wire, page, timeline } = scene;
    // The network stays down until the reload, or a page that recovers by itself would leave nothing to remember.
    const armed = await scene.arm('lost-response', { times: Number.POSITIVE_INFINITY });
    armed.events.on(() => {
      wire.offline = true;
    });
    const { answer } = await scene.begin();
    const unheard = answer.then(() => armed.fired(DEFAULTS.lateWriteMs));
    const fired = await Promise.race([armed.fired(course.options.timeoutMs ?? DEFAULTS.timeoutMs), unheard]);
    if (!fired) return neverFired(scene);
    const first = await within(PATIENCE_MS, answer);
    if (first !== TIMED_OUT && first.kind === 'definite' && !course.keyed) {
      return skipped('The answer did not wait for the reply, so another attempt would be a new wish.');
    }

    const url = page.url();
    // A page that is still retrying must be gone before the network is back.
    if (first === TIMED_OUT) await page.goto('about:blank');
    armed.disarm();
    wire.offline = false;
    if (course.lesson?.navigates) await scene.reopen();
    else if (first === TIMED_OUT) await scene.reopen(url);
    else {
      timeline.add('action', 'reload');
      await page.reload();
      await requireLoaded(page);
    }
    const retried = await retry(scene);
    const wrong = notOne(scene, await scene.tally(), 'after a lost reply, a reload and a retry', true);
    return wrong ?? (retried ? passed('One booking.') : NO_RETRY);
  },
};
