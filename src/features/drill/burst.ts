// Sends copies of a page's request from outside the browser, which would queue them on its few connections.
import type { OutgoingRequest, Page } from '../../browser/types.ts';
import { deferred } from '../../util/async.ts';
import { messageOf } from '../../util/errors.ts';
import type { Reply } from './request-recorder.ts';

type Copied = Pick<OutgoingRequest, 'method' | 'url' | 'headers' | 'body'>;

const PER_CONNECTION = /^(:.*|host|connection|content-length|transfer-encoding|accept-encoding)$/;
/** The system completes a connection before the server has taken it up, which some do only one at a time. */
const ACCEPT_MS = 30;

/** Each request's response, or why it got none. None is written before all have their connection. */
export function burst(page: Page, requests: Copied[]): Promise<(Reply | string)[]> {
  const ready = new Set<number>();
  const allReady = deferred();
  return Promise.all(
    requests.map(({ method, url, body, headers: all }, at) => {
      const headers = Object.fromEntries(Object.entries(all).filter(([name]) => !PER_CONNECTION.test(name)));
      const beforeSend = (): Promise<void> => {
        if (ready.add(at).size === requests.length) setTimeout(allReady.resolve, requests.length > 1 ? ACCEPT_MS : 0);
        return allReady.promise;
      };
      const sent = { method, url, headers, body, beforeSend };
      // One that cannot connect must not keep the others waiting.
      return page
        .request(sent)
        .then(
          ({ status, text, url: last }): Reply => ({ status, text, ...(last !== url && { location: last }) }),
          messageOf,
        )
        .finally(beforeSend);
    }),
  );
}

/** One copy. */
export async function resend(page: Page, request: OutgoingRequest): Promise<Reply | string> {
  return (await burst(page, [request]))[0] as Reply | string;
}
