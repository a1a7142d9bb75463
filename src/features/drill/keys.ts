// The idempotency key of an intercepted write.
import type { OutgoingRequest } from '../../browser/types.ts';
import { type FoundKey, findIdempotencyKey, requestText } from '../../semantics/idempotency-keys.ts';
import type { Message } from '../../semantics/request-body.ts';

const asMessage = (request: OutgoingRequest): Message => ({ ...request, body: request.body?.toString('latin1') });

export const textOf = (request: OutgoingRequest): string => requestText(asMessage(request));

export const findKey = (request: OutgoingRequest, given?: string): FoundKey | undefined =>
  findIdempotencyKey(asMessage(request), given);

/** The same request with another key. */
export function withKey(request: OutgoingRequest, from: string, to: string): OutgoingRequest {
  const swap = (text: string): string => text.replaceAll(from, () => to);
  return {
    ...request,
    url: swap(request.url),
    headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, swap(value)])),
    body: request.body && Buffer.from(swap(request.body.toString('latin1')), 'latin1'),
  };
}

/** Whether two writes differ in nothing but their keys, cookies included. */
export function sameButForKey(a: OutgoingRequest, given: string, b: OutgoingRequest, keyOfB?: string): boolean {
  const text = (request: OutgoingRequest, key: string | undefined): string => {
    const bare = key ? withKey(request, key, '') : request;
    return `${textOf(bare)}\n${bare.headers.cookie}`;
  };
  return text(a, findKey(a, given)?.value) === text(b, keyOfB);
}
