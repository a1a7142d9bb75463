import type { Protocol } from 'devtools-protocol';
import { originOf } from '../../model/routes.ts';
import { type Classifier, isCertainRead, isSafeMethod } from '../../semantics/request-class.ts';
import type { EventOf, Session } from '../cdp/connection.ts';
import { bodyOf, type Exchange, lowerCased, type Network } from '../effects/network.ts';
import type {
  IncomingResponse,
  Interceptor,
  OutgoingRequest,
  PageOptions,
  RequestAction,
  RequestFilter,
} from '../types.ts';
import { Backstop, type Gate, OUTLIVING } from './backstop.ts';
import type { Host, Target } from './target.ts';

type Paused = EventOf<'Fetch.requestPaused'>;
type Responder = Exclude<RequestAction, string>;

/** `fake` blocks a request and answers it with a success, so that a drained page goes on and does not retry. */
type Action = RequestAction | 'fake';

const keyOf = ({ networkId, request }: Paused): string => `${networkId} ${request.method} ${request.url}`;
/** How long a closed tab's last requests may take to reach the browser. */
const CLOSED_MS = 10_000;
const MAX_DECIDED = 1_000;

const entriesOf = (headers: Record<string, string>): Protocol.Fetch.HeaderEntry[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

const pauseAt = (session: Session, urlPattern: string): Promise<unknown> =>
  session.attempt('Fetch.enable', { patterns: [{ urlPattern }] });

/** Pauses requests, to add the site's headers and to let interceptors decide. It is off while nobody needs it. */
export class Interception implements Gate {
  /** Every document is an empty page, which lets us enter an origin without its server knowing. */
  blank = false;
  readonly #options: PageOptions;
  readonly #network: Network;
  readonly #classify: Classifier;
  readonly #host: Host;
  readonly #sessions = new Set<Session>();
  /** Every frame and worker that the tab has had, with the target that it ran in. */
  readonly #senders = new Map<string, Target>();
  /** What was decided for the requests that may still reach the backstop. */
  readonly #decided = new Map<string, Promise<Action>>();
  readonly #leaveBackstop: () => void;
  #sealed = false;
  readonly #responders = new Map<string, { respond: Responder; exchange: Exchange | undefined }>();
  #interceptors: Interceptor[] = [];
  #isBlocked: RequestFilter | undefined;
  #pausesAll = false;

  constructor(host: Host, options: PageOptions, network: Network, classify: Classifier) {
    const backstop = Backstop.of(host.root);
    this.#leaveBackstop = backstop.add(this);
    // In a browser that we share, it would pause other people's requests too, so there it waits for a block.
    if (host.process && options.settle !== 'own') void backstop.enable(OUTLIVING);
    this.#host = host;
    this.#options = options;
    this.#network = network;
    this.#classify = classify;
  }

  get active(): boolean {
    return this.#interceptors.length > 0 || this.#isBlocked !== undefined || this.#sealed;
  }

  async watch(target: Target): Promise<void> {
    const { session } = target;
    this.#sessions.add(session);
    this.#senders.set(target.id, target);
    session.on('Page.frameAttached', ({ frameId }) => this.#senders.set(frameId, target));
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

  async block(filter: RequestFilter): Promise<void> {
    this.#isBlocked = filter;
    this.#host.process?.dieWithUs();
    await Promise.all([this.pauseAll(), Backstop.of(this.#host.root).enable([...OUTLIVING, 'Document'])]);
  }

  /** Blocks every write and every navigation, until `clear`. */
  seal(): Promise<void> {
    this.#sealed = true;
    this.#host.process?.dieWithUs();
    return this.pauseAll();
  }

  clear(): void {
    this.#interceptors = [];
    this.#sealed = false;
  }

  close(): void {
    if (this.active) setTimeout(this.#leaveBackstop, CLOSED_MS).unref();
    else this.#leaveBackstop();
  }

  owns(paused: Paused): boolean {
    return this.#senders.has(paused.frameId) || this.#decided.has(keyOf(paused));
  }

  async decide(paused: Paused, root: Session): Promise<void> {
    const target = this.#senders.get(paused.frameId) ?? ([...this.#senders.values()][0] as Target);
    const decided = this.#decided.get(keyOf(paused));
    this.#decided.delete(keyOf(paused));
    if (await this.#stop(paused, await (decided ?? this.#actionFor(paused)), target, root)) return;
    void root.attempt('Fetch.continueRequest', { requestId: paused.requestId });
    if (!isSafeMethod(paused.request.method)) await this.#network.noteSent(paused, target);
  }

  /** It then stays on: turning it off would release the requests that are paused. */
  async pauseAll(): Promise<void> {
    if (this.#pausesAll) return;
    this.#pausesAll = true;
    await Promise.all([...this.#sessions].map((session) => pauseAt(session, '*')));
  }

  async #actionFor({ request, resourceType }: Paused): Promise<Action> {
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
    if (this.#sealed && (outgoing.navigation || !isCertainRead(outgoing))) return 'fake';
    if (await this.#isBlocked?.(outgoing)) return 'block';
    for (const interceptor of this.#interceptors) {
      const action = await interceptor(outgoing);
      if (action !== 'send') return action;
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
    const deciding = this.#actionFor(paused);
    if ([...OUTLIVING, 'Document'].includes(paused.resourceType)) this.#decided.set(keyOf(paused), deciding);
    const [oldest = ''] = this.#decided.keys();
    if (this.#decided.size > MAX_DECIDED) this.#decided.delete(oldest);
    const action = await deciding;
    if (await this.#stop(paused, action, target, session)) return;
    if (typeof action === 'function') {
      this.#responders.set(requestId, { respond: action, exchange: this.#network.exchangeFor(paused, target) });
    }
    const { origin, headers = {} } = this.#options;
    // Added to this hop alone, so that a redirect cannot carry them to another origin.
    const extra = Object.keys(headers).length > 0 && originOf(request.url) === origin;
    await session.attempt('Fetch.continueRequest', {
      requestId,
      interceptResponse: action !== 'send',
      headers: extra
        ? entriesOf({ ...headers, ...lowerCased(Object.entries(request.headers)), ...this.#forced() })
        : undefined,
    });
  }

  /** Keeps a request in the browser unless it is to be sent. */
  async #stop(paused: Paused, action: Action, target: Target, session: Session): Promise<boolean> {
    if (action === 'send' || typeof action === 'function') return false;
    const { requestId, request, resourceType } = paused;
    const exchange = this.#network.exchangeFor(paused, target);
    if (exchange && action !== 'drop') exchange.effect.held = true;
    if (action !== 'fake') {
      await this.#fail(session, requestId, action === 'block' ? 'BlockedByClient' : 'ConnectionReset', exchange);
      return true;
    }
    const responseHeaders = entriesOf({
      'content-type': 'application/json',
      'access-control-allow-origin': lowerCased(Object.entries(request.headers)).origin ?? '*',
      'access-control-allow-credentials': 'true',
    });
    // A 204 leaves the document where it is.
    const answer = resourceType === 'Document' ? { responseCode: 204 } : { responseCode: 200, body: btoa('{}') };
    await session.attempt('Fetch.fulfillRequest', { requestId, responseHeaders, ...answer });
    if (exchange) this.#network.finishUnreported(exchange);
    return true;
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
    const action = await respond(response);
    if (exchange) exchange.paused = false;
    if (action === 'deliver') await session.attempt('Fetch.continueRequest', { requestId });
    else if (action === 'drop') await this.#fail(session, requestId, 'ConnectionReset', exchange);
    else {
      await session.attempt('Fetch.fulfillRequest', {
        requestId,
        responseCode: action.status,
        responseHeaders: entriesOf(action.headers ?? {}),
        body: Buffer.from(action.body ?? '').toString('base64'),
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
    if (exchange) this.#network.finishUnreported(exchange);
  }
}
