// The response is lost, and the page is reloaded before the retry.

import { requireLoaded } from '../../../runtime/load.ts';
import { TIMED_OUT, within } from '../../../util/async.ts';
import { armOnCommit, firesDuring } from '../commit.ts';
import { retry } from '../retry.ts';
import type { Scenario } from '../scenario-context.ts';
import { EARLY_ANSWER, NO_RETRY, needsWrite, neverFired, notOne, passed } from '../verdicts.ts';

/** How long a page may go on retrying by itself before its user reloads. */
const RELOAD_AFTER_MS = 2_000;

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(context) {
    const { drill, recorder, page, timeline } = context;
    // The network stays down until the reload, or a page that recovers by itself would leave nothing to remember.
    const armed = await armOnCommit(context, 'lost-response', { times: Number.POSITIVE_INFINITY });
    armed.events.on(() => {
      recorder.offline = true;
    });
    const { answer } = await context.begin();
    if (!(await firesDuring(armed, answer, drill.timeoutMs))) return neverFired(context);
    const first = await within(RELOAD_AFTER_MS, answer);
    if (first !== TIMED_OUT && first.kind === 'definite' && !drill.keyed) return EARLY_ANSWER;

    const url = page.url();
    // A page that is still retrying must be gone before the network is back.
    if (first === TIMED_OUT) await page.goto('about:blank');
    armed.disarm();
    recorder.offline = false;
    if (drill.baseline?.request?.navigation) await context.reopen();
    else if (first === TIMED_OUT) await context.reopen(url);
    else {
      timeline.add('action', 'reload');
      await page.reload();
      await requireLoaded(page);
    }
    const retried = await retry(context);
    const wrong = notOne(context, await context.tally(), 'after a lost response, a reload and a retry', true);
    return wrong ?? (retried ? passed('One record.') : NO_RETRY);
  },
};
