// The caller tries again while the first attempt is still unanswered.
import { TIMED_OUT, within } from '../../../util/async.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import type { Pending } from '../attempts.ts';
import { resend } from '../burst.ts';
import { armOnCommit, firesDuring } from '../commit.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import { EARLY_ANSWER, needsWrite, neverFired, notOne, passed, skipped } from '../verdicts.ts';

/** A page may rightly make the second attempt wait for the first, or disable its button. */
const SECOND_ATTEMPT_MS = 1_000;
const POLL_MS = 10;

/** A call's record is not final while the first response is delayed, so its status is watched as well. */
async function awaitAnswer({ answer, answered }: Pending, ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  while (!answered?.() && performance.now() < deadline && (await within(POLL_MS, answer)) === TIMED_OUT);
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
    const { request, attemptMs = 0 } = drill.baseline ?? {};
    const armed = await armOnCommit(context, 'slow-response', { delayMs: Number.POSITIVE_INFINITY });
    try {
      const first = context.begin();
      const answered = first.then(({ answer }) => answer);
      if (!(await firesDuring(armed, answered, drill.timeoutMs))) return neverFired(context);
      timeline.add('fault', 'the response is delayed');

      let second: Pending | undefined;
      if (request?.navigation) {
        if (!(await submitAgain(context))) return skipped('The form could not be sent from outside the browser.');
      } else {
        const { cancel } = await first;
        if (!drill.keyed && context.answers[0]?.kind === 'definite') return EARLY_ANSWER;
        // A form serves one call at a time, and Chromium crashes if the earlier one is canceled after the next.
        if (page.tools().some(({ name, kind }) => name === drill.settings.tool && kind === 'form')) await cancel?.();
        second = await context.beginAgain({ clickTimeoutMs: SECOND_ATTEMPT_MS });
        if (second) await awaitAnswer(second, SECOND_ATTEMPT_MS + attemptMs);
      }
      timeline.add('fault', 'the first response is released');
      armed.release();
      const waitMs = DEFAULTS.lateWriteMs + 2 * attemptMs;
      await Promise.all([finish(await first, waitMs), finish(second, waitMs)]);
      await context.recorder.changed.until(() => context.recorder.writes.every(({ reply }) => reply), drill.timeoutMs);

      const blocked = !second && !request?.navigation;
      const reason = blocked ? 'One record: the page takes no second attempt while it waits.' : 'One record.';
      const made = await context.tally();
      return notOne(context, made, 'when it was retried before its response arrived') ?? passed(reason);
    } finally {
      armed.disarm();
    }
  },
};
