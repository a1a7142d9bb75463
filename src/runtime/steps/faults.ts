// Breaks a request between the page and its server. Suites, drills and evals share these faults.
import type { IncomingResponse, OutgoingRequest, Page, RequestAction, ResponseAction } from '../../browser/types.ts';
import type { FaultName } from '../../config/steps.ts';
import { matchesRoute } from '../../model/routes.ts';
import { deferred, Signal, within } from '../../util/async.ts';

export interface FaultOptions {
  /** Which requests to break; any write by default. A route without a method fits writes only. */
  route?: string | ((request: OutgoingRequest) => boolean);
  /** How many; 1 by default. */
  times?: number;
  /** How long `slow-response` delays a response, unless `release` comes first. Infinity waits for that. */
  delayMs?: number;
  /** Whether to spend the fault on this response. By default on any that is not `isRetryable`. */
  commits?(response: IncomingResponse): boolean | Promise<boolean>;
}

export interface FaultHit {
  request: OutgoingRequest;
  /** What the server really answered. Absent for `lost-request`. */
  status?: number;
}

export interface ArmedFault {
  /** The requests that were broken so far. One that the server never answered has lost no response and is not here. */
  readonly hits: readonly FaultHit[];
  /** Emits each hit as it happens. */
  readonly events: Signal<FaultHit>;
  /** Whether a request was broken, waiting up to `ms` for the first. */
  fired(ms?: number): Promise<boolean>;
  /** Delivers the responses that `slow-response` delays. */
  release(): void;
  /** Releases, and breaks no more requests. */
  disarm(): void;
}

const DEFAULT_DELAY_MS = 2_000;

/** After these the same request is sent again, with a fresh token or to another URL. They commit nothing. */
export const isRetryable = (status: number): boolean => [307, 308, 401, 407, 419].includes(status);

export function requestMatcher(route: FaultOptions['route']): (request: OutgoingRequest) => boolean {
  if (typeof route === 'function') return route;
  if (route === undefined) return ({ write }) => write;
  const namesMethod = /^[A-Za-z]+\s/.test(route);
  return ({ method, url, write, operation }) => (write || namesMethod) && matchesRoute(route, method, url, operation);
}

/** The server's CORS headers stay, or a page on another origin would see a network error instead of the 502. */
function badGateway({ headers }: IncomingResponse): ResponseAction {
  const cors = Object.entries(headers).filter(([name]) => /^access-control-/i.test(name));
  return { status: 502, body: 'Bad Gateway', headers: { ...Object.fromEntries(cors), 'content-type': 'text/plain' } };
}

/** Breaks the next fitting request, from now until `disarm`. */
export async function armFault(
  page: Pick<Page, 'intercept'>,
  fault: FaultName,
  options: FaultOptions = {},
): Promise<ArmedFault> {
  const { times = 1, delayMs = DEFAULT_DELAY_MS, commits = ({ status }) => !isRetryable(status) } = options;
  const fits = requestMatcher(options.route);
  const hits: FaultHit[] = [];
  const events = new Signal<FaultHit>();
  const released = deferred();
  let taken = 0;

  const hit = (found: FaultHit): void => {
    hits.push(found);
    events.emit(found);
  };
  const stop = await page.intercept((request): RequestAction => {
    if (taken >= times || !fits(request)) return 'send';
    taken++;
    if (fault === 'lost-request') {
      hit({ request });
      return 'drop';
    }
    return async (response) => {
      if (!(await commits(response))) {
        taken--;
        return 'deliver';
      }
      hit({ request, status: response.status });
      if (fault === 'lost-response') return 'drop';
      if (fault === 'gateway-error') return badGateway(response);
      await within(delayMs, released.promise);
      return 'deliver';
    };
  });

  return {
    hits,
    events,
    fired: (ms = 0) => events.until(() => hits.length > 0, ms),
    release: () => released.resolve(),
    disarm(): void {
      released.resolve();
      stop();
    },
  };
}
