// Sends copies of a page's request from outside the browser, which would queue them on its few connections.
import type { OutgoingRequest, Page } from '../../browser/types.ts';
import { deferred } from '../../util/async.ts';
import { messageOf } from '../../util/errors.ts';
import type { Reply } from './request-recorder.ts';

type Copied = Pick<OutgoingRequest, 'method' | 'url' | 'headers' | 'body'>;

const PER_CONNECTION = /^(:.*|host|connection|content-length|transfer-encoding|accept-encoding)$/;
/** The system completes a connection before the server has taken it up, which some do only one at a time. */
const ACCEPT_MS = 30;

/** Each copy's reply, or why it got none. No copy is written before all have their connection. */
export function burst(page: Page, request: Copied, copies: number): Promise<(Reply | string)[]> {
  const { method, url, body } = request;
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !PER_CONNECTION.test(name)));
  const ready = new Set<number>();
  const allReady = deferred();
  return Promise.all(
    Array.from({ length: copies }, (_, copy) => {
      const beforeSend = (): Promise<void> => {
        if (ready.add(copy).size === copies) setTimeout(allReady.resolve, copies > 1 ? ACCEPT_MS : 0);
        return allReady.promise;
      };
      const sent = { method, url, headers, body, beforeSend };
      // One that cannot connect must not keep the others waiting.
      return page.request(sent).catch(messageOf).finally(beforeSend);
    }),
  );
}

/** One copy. */
export async function resend(page: Page, request: OutgoingRequest): Promise<Reply | string> {
  return (await burst(page, request, 1))[0] as Reply | string;
}
