// How the site uses webmcp-proof/idempotency in the page. The button and the tools all book through `book`.
import { createAction } from 'webmcp-proof/idempotency/page';
import { showAnswer, showWaiting } from './view.js';

/** @typedef {{ trainingId: string, expectedPrice?: number }} Wish */
/** @typedef {import('webmcp-proof/idempotency/page').Answer} Answer */

export const booking = createAction({
  url: '/api/bookings',
  statusUrl: '/api/bookings/status',
  account: document.body.dataset.account ?? '',
  // A retry is the same wish whether a tool or the button sends it, and even if the price has moved since.
  intent: (/** @type {Wish} */ wish) => wish.trainingId,
});

/**
 * @param {Wish} wish
 * @param {{ requestId?: string, signal?: AbortSignal }} [options]
 * @returns {Promise<Answer & { isError?: true }>}
 */
export async function book(wish, options) {
  showWaiting();
  const answer = await booking.submit(wish, { ...options, note: wish.trainingId });
  showAnswer(wish.trainingId, answer);
  // Only a definite no is an error. An unknown outcome must never read as a failure.
  return answer.status === 'rejected' ? { isError: true, ...answer } : answer;
}
