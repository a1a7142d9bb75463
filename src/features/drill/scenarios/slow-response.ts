// The caller tries again while the first attempt is still unanswered.
import { TIMED_OUT, within } from '../../../util/async.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import type { Pending } from '../attempts.ts';
import { resend } from '../burst.ts';
import { armOnCommit } from '../commit.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import { needsWrite, neverFired, notOne, passed, skipped } from '../verdicts.ts';

/** A page may rightly make the second attempt wait for the first, or disable its button. */
const PATIENCE_MS = 1_000;
const LOOK_EVERY_MS = 10;

/** A call's record is not final while the first response is held, so its status is watched as well. */
async function awaitAnswer({ answer, answered }: Pending, ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  while (!answered?.() && performance.now() < deadline && (await within(LOOK_EVERY_MS, answer)) === TIMED_OUT);
}

/** A page may leave an attempt unanswered for good once another has overtaken it. */
async function finish(pending: Pending | undefined, ms: number): Promise<void> {
  if (pending && (await within(ms, pending.answer)) === TIMED_OUT) await pending.cancel?.();
}

/** A page that waits for its form post runs no tool. A second click on Submit sends the same request. */
async function submitAgain({ page, recorder, timeline, replies }: ScenarioContext): Promise<boolean> {
  timeline.add('action', 'submit the form again');
  const request = recorder.writes.at(-1)?.request;
  const reply = request && (await resend(page, request));
  if (typeof reply !== 'object') return false;
  replies.push(reply);
  timeline.add('response', `the server answers ${reply.status}`);
  return true;
}

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(context) {
    const { drill, page, timeline } = context;
    const { timeoutMs = DEFAULTS.timeoutMs } = drill.options;
    const armed = await armOnCommit(context, 'slow-response', { delayMs: Number.POSITIVE_INFINITY });
    try {
      const first = context.begin();
      const afterAnswer = first.then(({ answer }) => answer).then(() => armed.fired(DEFAULTS.lateWriteMs));
      if (!(await Promise.race([armed.fired(timeoutMs), afterAnswer]))) return neverFired(context);
      timeline.add('fault', 'the response is delayed');

      let second: Pending | undefined;
      if (drill.baseline?.navigates) {
        if (!(await submitAgain(context))) return skipped('The form could not be sent from outside the browser.');
      } else {
        const { cancel } = await first;
        if (!drill.keyed && context.answers[0]?.kind === 'definite') {
          return skipped('The answer did not wait for the response, so another attempt would be a new operation.');
        }
        // A form serves one call at a time, and Chromium crashes if the earlier one is canceled after the next.
        if (page.tools().some(({ name, kind }) => name === drill.settings.tool && kind === 'form')) await cancel?.();
        second = await context.beginAgain({ patienceMs: PATIENCE_MS });
        if (second) await awaitAnswer(second, PATIENCE_MS + (drill.baseline?.attemptMs ?? 0));
      }
      timeline.add('fault', 'the first response is released');
      armed.release();
      const waitMs = DEFAULTS.lateWriteMs + 2 * (drill.baseline?.attemptMs ?? 0);
      await Promise.all([finish(await first, waitMs), finish(second, waitMs)]);
      await context.recorder.changed.until(() => context.recorder.writes.every(({ reply }) => reply), timeoutMs);

      const blocked = !second && !drill.baseline?.navigates;
      const reason = blocked ? 'One record: the page takes no second attempt while it waits.' : 'One record.';
      return (
        notOne(context, await context.tally(), 'when it was retried before its response arrived') ?? passed(reason)
      );
    } finally {
      armed.disarm();
    }
  },
};
