import { type Answer, rejected, unknown } from './answer.ts';

export interface Exchange {
  answer: Answer;
  /** False if the response says nothing about the key's outcome, as when a login has expired. */
  matchesKey: boolean;
}

const STATUSES = ['completed', 'processing', 'rejected', 'unknown'];
/** Client errors that may come from a proxy, or while the first attempt still runs. */
const INDEFINITE = [408, 409, 425, 429, 499];

/** Sends one HTTP request and interprets the response. It never throws: without a response the answer is `unknown`. */
export async function exchange(
  requestId: string,
  send: (signal: AbortSignal) => Promise<Response>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Exchange> {
  try {
    const deadline = AbortSignal.timeout(timeoutMs);
    const response = await send(signal ? AbortSignal.any([signal, deadline]) : deadline);
    const body = (await response.json().catch(() => undefined)) as Partial<Answer> | null | undefined;
    if (body?.requestId === requestId && STATUSES.includes(body.status as string)) {
      return { answer: body as Answer, matchesKey: true };
    }
    const { status, redirected } = response;
    // After a redirect, the error may be that of the page that follows a successful write.
    if (status >= 400 && status < 500 && !redirected && !INDEFINITE.includes(status)) {
      const { reason, message } = (body ?? {}) as { reason?: unknown; message?: unknown };
      const details = {
        reason: typeof reason === 'string' ? reason : `http_${status}`,
        ...(typeof message === 'string' && { message }),
      };
      return { answer: rejected(requestId, details), matchesKey: false };
    }
  } catch {
    // A network error, a timeout or an abort says nothing about what the server did.
  }
  return { answer: unknown(requestId, 'no_answer'), matchesKey: false };
}
