// How the site uses webmcp-proof/idempotency in the page. The button and the tools all book through `book`.
import { createAction } from 'webmcp-proof/idempotency/page';
import { showAnswer, showWaiting } from './view.js';

/** @typedef {{ trainingId: string, expectedPrice?: number }} BookingInput */
/** @typedef {import('webmcp-proof/idempotency/page').Answer} Answer */

export const booking = createAction({
  url: '/api/bookings',
  statusUrl: '/api/bookings/status',
  account: document.body.dataset.account ?? '',
  // Another tab may sign in to another account, and this page must not book for that one.
  bindAccount: true,
  // A retry is the same booking whether a tool or the button sends it, and even if the price has moved since.
  intent: (/** @type {BookingInput} */ input) => input.trainingId,
});

/**
 * @param {BookingInput} input
 * @param {{ requestId?: string, signal?: AbortSignal }} [options]
 * @returns {Promise<Answer & { isError?: true }>}
 */
export async function book(input, options) {
  showWaiting(input.trainingId);
  const answer = await booking.submit(input, { ...options, note: input.trainingId });
  showAnswer(input.trainingId, answer);
  // Only a definite no is an error. An unknown outcome must never read as a failure.
  return answer.status === 'rejected' ? { isError: true, ...answer } : answer;
}
