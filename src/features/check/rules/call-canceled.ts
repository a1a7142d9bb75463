import type { CallRecord } from '../../../model/records.ts';
import { eachCall, type Rule } from '../rule.ts';

/** What a call says when we ended it. Any other reason is the browser's. */
const OUR_REASONS = ['It was canceled before it answered.', 'Its form was called again before it answered.'];

const canceledByPage = ({ status, error }: CallRecord): boolean =>
  status === 'canceled' && !OUR_REASONS.includes(error ?? '');

export const callCanceled: Rule = {
  summary: "The page's own change makes the browser cancel a call.",
  severity: 'error',
  fix: 'Keep the tool registered and unchanged until it has answered.',
  judge: eachCall(({ call, probe, writes }, { tool }) => {
    if (!canceledByPage(call) || probe.validity === 'invalid') return undefined;
    const write = writes.length ? ' Its write starts all the same, so an agent that retries writes twice.' : '';
    return {
      message: `The page changed the tool during the call, so the browser canceled it and the agent gets no result.${write}`,
      evidence: [`The browser said: ${call.error}`],
      ...(tool.kind === 'form' && {
        fix: 'Answer with event.respondWith(). Until its promise settles, do not reset or remove the form, nor disable, add or remove a field. Disable only the submit button.',
      }),
    };
  }),
};
