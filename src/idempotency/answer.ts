/** What the caller should do with an answer. */
export type Next = 'done' | 'wait' | 'ask_status' | 'retry' | 'choose_again';

interface Common {
  requestId: string;
  /** True only in the answer of the request that made the write. */
  createdNow: boolean;
  /** `next` as a sentence, for a model or a person. */
  advice: string;
}

export type Completed<Result> = Common & { status: 'completed'; next: 'done' } & Result;
export type Processing = Common & { status: 'processing'; next: 'wait' };
export type Rejected = Common & { status: 'rejected'; next: 'choose_again'; reason: string; [detail: string]: unknown };
export type Unknown = Common & { status: 'unknown'; next: 'ask_status' | 'retry' | 'choose_again'; reason: string };
export type Answer<Result = Record<string, unknown>> = Completed<Result> | Processing | Rejected | Unknown;

/** The fields that every answer sets, which a result therefore cannot have. */
export const RESERVED_FIELDS = ['requestId', 'status', 'createdNow', 'next', 'advice'];

export function completed<Result>(requestId: string, result: Result, createdNow: boolean): Completed<Result> {
  const advice = createdNow ? 'It is done.' : 'It was done earlier, and was not done again.';
  return { requestId, status: 'completed', ...result, createdNow, next: 'done', advice };
}

export function processing(requestId: string): Processing {
  const advice = 'This request is still in progress. Wait, then ask for its status.';
  return { requestId, status: 'processing', createdNow: false, next: 'wait', advice };
}

export function rejected(
  requestId: string,
  details: { reason: string },
  advice = 'Nothing was done. Choose again, and use a new requestId.',
): Rejected {
  return { requestId, status: 'rejected', ...details, createdNow: false, next: 'choose_again', advice };
}

export function keyReused(requestId: string): Rejected {
  const advice = 'This requestId was already used with different input, so nothing was done. Use a new requestId.';
  return rejected(requestId, { reason: 'key_reused' }, advice);
}

export function invalidKey(): Rejected {
  return rejected('', { reason: 'invalid_key' }, 'Use one key of 1 to 255 printable ASCII characters, such as a UUID.');
}

/** It has no requestId, since it says nothing of what the key did under the page's account. */
export function accountChanged(): Rejected {
  const details = {
    reason: 'account_changed',
    message: 'Another account has signed in since this page was loaded. Reload the page.',
  };
  return rejected('', details, 'Nothing was done, because another account is signed in now. Reload the page.');
}

const UNKNOWNS = {
  account_changed: [
    'ask_status',
    'It may or may not be done, and another account is signed in now. Sign in as before, then ask for its status.',
  ],
  no_answer: ['ask_status', 'It may or may not be done. Ask for the status of this requestId; do not use a new one.'],
  not_found: ['retry', 'Nothing is recorded under this requestId yet. Send it again with the same requestId.'],
  too_old: ['choose_again', 'This request is too old to look up. Check on the site whether it was done.'],
} as const;

export function unknown(requestId: string, reason: keyof typeof UNKNOWNS): Unknown {
  const [next, advice] = UNKNOWNS[reason];
  return { requestId, status: 'unknown', reason, createdNow: false, next, advice };
}
