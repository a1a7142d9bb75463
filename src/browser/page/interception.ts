import type { Protocol } from 'devtools-protocol';
import { originOf } from '../../model/routes.ts';
import type { Classifier } from '../../semantics/request-class.ts';
import type { EventOf, Session } from '../cdp/connection.ts';
import { bodyOf, type Exchange, lowerCased, type Network } from '../effects/network.ts';
import type {
  IncomingResponse,
  Interceptor,
  OutgoingRequest,
  PageOptions,
  RequestFate,
  RequestFilter,
} from '../types.ts';
import type { Target } from './target.ts';

type Paused = EventOf<'Fetch.requestPaused'>;
type Responder = Exclude<RequestFate, string>;

const entriesOf = (headers: Record<string, string>): Protocol.Fetch.HeaderEntry[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

const pauseAt = (session: Session, urlPattern: string): Promise<unknown> =>
  session.attempt('Fetch.enable', { patterns: [{ urlPattern }] });

/** Pauses requests, to add the site's headers and to let interceptors decide. It is off while nobody needs it. */
export class Interception {
  /** Every document is an empty page, which lets us enter an origin without its server knowing. */
  blank = false;
  readonly #options: PageOptions;
  readonly #network: Network;
  readonly #classify: Classifier;
  readonly #sessions = new Set<Session>();
  readonly #responders = new Map<string, { respond: Responder; exchange: Exchange | undefined }>();
  #interceptors: Interceptor[] = [];
  #isBlocked: RequestFilter | undefined;
  #pausesAll = false;

  constructor(options: PageOptions, network: Network, classify: Classifier) {
    this.#options = options;
    this.#network = network;
    this.#classify = classify;
  }

  get active(): boolean {
    return this.#interceptors.length > 0 || this.#isBlocked !== undefined;
  }

  async watch(target: Target): Promise<void> {
    const { session } = target;
    this.#sessions.add(session);
    session.ended.on(() => this.#sessions.delete(session));
    session.on('Fetch.requestPaused', (paused) => {
      const answered = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
      // An interceptor that throws has not let the request through.
      (answered ? this.#onResponse(paused, session) : this.#onRequest(paused, target)).catch(() =>
        session.attempt('Fetch.failRequest', { requestId: paused.requestId, errorReason: 'Failed' }),
      );
    });
    // A shared worker that is running already cannot be intercepted any more, so its requests always pause.
    if (this.#pausesAll || target.kind === 'shared-worker') await pauseAt(session, '*');
    else if (Object.keys(this.#options.headers ?? {}).length) await pauseAt(session, `${this.#options.origin}/*`);
  }

  async add(interceptor: Interceptor): Promise<() => void> {
    // Its own function, so that adding one interceptor twice gives two that can be removed apart.
    const entry: Interceptor = (request) => interceptor(request);
    this.#interceptors = [entry, ...this.#interceptors];
    await this.pauseAll();
    return () => {
      this.#interceptors = this.#interceptors.filter((other) => other !== entry);
    };
  }

  hold(filter: RequestFilter): Promise<void> {
    this.#isBlocked = filter;
    return this.pauseAll();
  }

  clear(): void {
    this.#interceptors = [];
  }

  /** It then stays on: turning it off would let go of the requests that are paused. */
  async pauseAll(): Promise<void> {
    if (this.#pausesAll) return;
    this.#pausesAll = true;
    await Promise.all([...this.#sessions].map((session) => pauseAt(session, '*')));
  }

  async #fateOf({ request, resourceType }: Paused): Promise<RequestFate> {
    const { method, url } = request;
    if (!this.active || !/^https?:/.test(url)) return 'send';
    const body = bodyOf(request);
    const headers = lowerCased(Object.entries(request.headers));
    const outgoing: OutgoingRequest = {
      method,
      url,
      headers,
      body,
      navigation: resourceType === 'Document',
      ...this.#classify({ method, url, headers, body: body?.toString(), beacon: resourceType === 'Ping' }),
    };
    if (await this.#isBlocked?.(outgoing)) return 'hold';
    for (const interceptor of this.#interceptors) {
      const fate = await interceptor(outgoing);
      if (fate !== 'send') return fate;
    }
    return 'send';
  }

  async #onRequest(paused: Paused, target: Target): Promise<void> {
    const { requestId, request } = paused;
    const { session } = target;
    if (this.blank) {
      const responseHeaders = entriesOf({ 'content-type': 'text/html', 'cache-control': 'no-store' });
      await session.attempt('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: '' });
      return;
    }
    const fate = await this.#fateOf(paused);
    const exchange = fate === 'send' ? undefined : this.#network.exchangeFor(paused, target);
    if (fate === 'hold' || fate === 'drop') {
      if (exchange && fate === 'hold') exchange.effect.held = true;
      const errorReason = fate === 'hold' ? 'BlockedByClient' : 'ConnectionReset';
      await this.#fail(session, requestId, errorReason, exchange);
      return;
    }
    if (fate !== 'send') this.#responders.set(requestId, { respond: fate, exchange });
    const { origin, headers = {} } = this.#options;
    // Added to this hop alone, so that a redirect cannot carry them to another origin.
    const extra = Object.keys(headers).length > 0 && originOf(request.url) === origin;
    await session.attempt('Fetch.continueRequest', {
      requestId,
      interceptResponse: fate !== 'send',
      headers: extra
        ? entriesOf({ ...headers, ...lowerCased(Object.entries(request.headers)), ...this.#forced() })
        : undefined,
    });
  }

  /** All of the site's headers, except that a page's own Authorization outranks ours. */
  #forced(): Record<string, string> {
    const { authorization, ...others } = this.#options.headers ?? {};
    return others;
  }

  async #onResponse({ requestId, responseStatusCode, responseHeaders = [] }: Paused, session: Session): Promise<void> {
    const { respond, exchange } = this.#responders.get(requestId) ?? {};
    this.#responders.delete(requestId);
    if (!respond || responseStatusCode === undefined) {
      await session.attempt('Fetch.continueRequest', { requestId });
      return;
    }
    const response: IncomingResponse = {
      status: responseStatusCode,
      headers: lowerCased(responseHeaders.map(({ name, value }) => [name, value])),
      async text(): Promise<string> {
        const found = await session.attempt('Fetch.getResponseBody', { requestId });
        return found?.base64Encoded ? Buffer.from(found.body, 'base64').toString() : (found?.body ?? '');
      },
    };
    if (exchange) exchange.paused = true;
    const fate = await respond(response);
    if (exchange) exchange.paused = false;
    if (fate === 'deliver') await session.attempt('Fetch.continueRequest', { requestId });
    else if (fate === 'drop') await this.#fail(session, requestId, 'ConnectionReset', exchange);
    else {
      await session.attempt('Fetch.fulfillRequest', {
        requestId,
        responseCode: fate.status,
        responseHeaders: entriesOf(fate.headers ?? {}),
        body: Buffer.from(fate.body ?? '').toString('base64'),
      });
    }
  }

  async #fail(
    session: Session,
    requestId: string,
    errorReason: Protocol.Network.ErrorReason,
    exchange: Exchange | undefined,
  ): Promise<void> {
    await session.attempt('Fetch.failRequest', { requestId, errorReason });
    if (exchange) this.#network.giveUp(exchange);
  }
}
