import type { Protocol } from 'devtools-protocol';
import type { RequestEffect } from '../../model/records.ts';
import { type Classifier, isSafeMethod } from '../../semantics/request-class.ts';
import { Signal, within } from '../../util/async.ts';
import { LIMITS } from '../../util/limits.ts';
import { truncate } from '../../util/text.ts';
import type { EventOf } from '../cdp/connection.ts';
import type { Target } from '../page/target.ts';
import type { Cause } from '../probe/kit.ts';
import type { ObservedEffect } from './span.ts';
import { causeOf } from './stack.ts';
import type { Timeline } from './timeline.ts';

export interface Exchange {
  effect: RequestEffect;
  observed: ObservedEffect;
  target: Target;
  frameId: string | undefined;
  loaderId: string | undefined;
  /** Nothing more will come of it that the page waits for. */
  done: boolean;
  /** An interceptor keeps its answer from the page. */
  paused: boolean;
  /** A service worker has passed it on. */
  forwarded: boolean;
}

type Started = Pick<EventOf<'Network.requestWillBeSent'>, 'request' | 'type' | 'frameId'> & { loaderId?: string };

const TWIN_MS = 250;
const ANNOUNCE_MS = 1_000;
const MAX_WRITES_KEPT = 200;

const VIA: Partial<Record<Protocol.Network.ResourceType, RequestEffect['via']>> = {
  Fetch: 'fetch',
  EventSource: 'fetch',
  XHR: 'xhr',
  Ping: 'beacon',
  Document: 'document',
};

export const lowerCased = (pairs: [string, string][]): Record<string, string> =>
  Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));

export function bodyOf({ postData, postDataEntries }: Protocol.Network.Request): Buffer | undefined {
  if (postDataEntries) return Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
  return postData === undefined ? undefined : Buffer.from(postData);
}

/** Turns the requests of every target into effects, and knows which are still under way. */
export class Network {
  /** A request has begun, been answered or ended. */
  readonly changed: Signal = new Signal();
  /** Requests that the browser has sent, and that their page may still report. */
  unannounced = 0;
  readonly #timeline: Timeline;
  readonly #classify: Classifier;
  readonly #exchanges = new Map<string, Exchange>();
  /** The latest requests other than plain reads. The browser may show one to us after its document has gone. */
  readonly #recent = new Map<string, Exchange>();
  #ofWorkers: Exchange[] = [];
  #hasServiceWorker = false;

  constructor(timeline: Timeline, classify: Classifier) {
    this.#timeline = timeline;
    this.#classify = classify;
  }

  watch(target: Target): Promise<unknown> {
    const { session } = target;
    this.#hasServiceWorker ||= target.kind === 'service-worker';
    session.on('Network.requestWillBeSent', (event) => this.#onRequest(event, target));
    session.on('Network.responseReceived', ({ requestId, response }) => {
      const exchange = this.#exchanges.get(requestId);
      if (!exchange) return;
      if (!exchange.effect.held) exchange.effect.status = response.status;
      // A body that nobody reads never finishes; the probe knows when one is being read.
      exchange.done ||= exchange.effect.via === 'fetch' || exchange.effect.via === 'beacon';
      this.#announce(exchange);
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.#finish(requestId));
    session.on('Network.loadingFailed', ({ requestId, errorText, canceled, corsErrorStatus }) => {
      const effect = this.#exchanges.get(requestId)?.effect;
      // An empty answer ends as "aborted" too.
      if (effect && !effect.held && !(effect.status !== null && canceled)) {
        effect.failure = corsErrorStatus ? `blocked by CORS (${corsErrorStatus.corsError})` : errorText;
      }
      this.#finish(requestId);
    });
    session.ended.on(() => this.#drop((exchange) => exchange.target === target));
    return session.attempt('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
  }

  /** The requests that the page still waits for. Nobody waits for those that the config ignores. */
  open(): Exchange[] {
    return [...this.#exchanges.values()].filter(({ done, effect }) => !done && effect.class !== 'ignored');
  }

  /** The browser sends no more events for the requests of an unloaded document. */
  dropDocument(frameId: string, nextLoaderId?: string): void {
    this.#drop((exchange) => exchange.frameId === frameId && exchange.loaderId !== nextLoaderId);
  }

  /** The exchange of a paused request, which may reach us before the page's Network event. */
  exchangeFor(paused: EventOf<'Fetch.requestPaused'>, target: Target): Exchange | undefined {
    const { networkId = paused.requestId, request, resourceType, frameId } = paused;
    return (
      this.#exchanges.get(networkId) ??
      this.#recentOf(paused) ??
      this.#begin(networkId, { request, type: resourceType, frameId }, target, { calls: [] })
    );
  }

  /** Records a request that has left, unless its page reports it. One that is unloading does not. */
  async noteSent(paused: EventOf<'Fetch.requestPaused'>, target: Target): Promise<void> {
    if (this.#recentOf(paused)) return;
    this.unannounced++;
    // The page's reply comes after the events of every request that it has started.
    await within(ANNOUNCE_MS, target.session.attempt('Runtime.evaluate', { expression: '0' }));
    const exchange = this.exchangeFor(paused, target);
    if (exchange) this.finishUnreported(exchange);
    this.unannounced--;
    this.changed.emit();
  }

  #recentOf({ networkId, request: { method, url } }: EventOf<'Fetch.requestPaused'>): Exchange | undefined {
    const isSame = ({ effect }: Exchange): boolean => effect.method === method && effect.url === url;
    if (networkId) return [this.#recent.get(networkId)].find((each) => each && isSame(each));
    return [...this.#recent.values()].findLast((each) => isSame(each) && !each.done);
  }

  /** Ends an exchange that we have failed, if the page never reported it: one that is unloading does not. */
  finishUnreported(exchange: Exchange): void {
    if (exchange.loaderId !== undefined) return;
    exchange.done = exchange.observed.orphan = true;
    this.changed.emit();
  }

  #onRequest(event: EventOf<'Network.requestWillBeSent'>, target: Target): void {
    const { requestId, redirectResponse, request, initiator, loaderId, type = 'Other' } = event;
    const known = this.#exchanges.get(requestId);
    if (!known) this.#begin(requestId, event, target, causeOf(initiator.stack));
    else if (!redirectResponse) {
      if (known.forwarded) return;
      known.loaderId = loaderId;
      known.done = known.observed.orphan = false;
      this.#timeline.trace(known.observed, causeOf(initiator.stack));
      known.effect.via = VIA[type] ?? 'resource';
    } else if (known.effect.method === request.method && known.effect.write) {
      // A 307 or 308 carries the same write on; it is still one.
      known.effect.redirectedFrom = [...(known.effect.redirectedFrom ?? []), known.effect.url];
      known.effect.url = request.url;
    } else {
      known.effect.status = redirectResponse.status;
      this.#finish(requestId);
      this.#begin(requestId, event, target, known.observed.cause);
    }
  }

  #begin(id: string, started: Started, target: Target, cause: Cause): Exchange | undefined {
    const { request, type = 'Other', frameId, loaderId } = started;
    const { method, url } = request;
    const favicon = method === 'GET' && type === 'Other' && url.endsWith('/favicon.ico');
    const byBrowser = type === 'Preflight' || type === 'CSPViolationReport' || favicon;
    if (byBrowser || !/^https?:/.test(url)) return undefined;
    const twin = this.#twinOf(method, url, target);
    if (twin) {
      twin.forwarded = true;
      if (target.kind !== 'service-worker') this.#timeline.trace(twin.observed, cause);
      this.#remember(id, twin);
      return twin;
    }
    const body = request.postData ?? bodyOf(request)?.toString();
    const headers = lowerCased(Object.entries(request.headers));
    const classification = this.#classify({ method, url, headers, body, beacon: type === 'Ping' });
    const via = VIA[type] ?? 'resource';
    const effect: RequestEffect = { kind: 'request', atMs: 0, method, url, status: null, ...classification, via };
    if (body && effect.class !== 'ignored') effect.body = truncate(body, LIMITS.bodyChars);
    const observed = this.#timeline.add(effect, cause, effect.fingerprint, { url, body });
    const exchange = { effect, observed, target, frameId, loaderId, done: false, paused: false, forwarded: false };
    this.#remember(id, exchange);
    if (target.kind === 'service-worker') this.#ofWorkers.push(exchange);
    this.#announce(exchange);
    return exchange;
  }

  #remember(id: string, exchange: Exchange): void {
    this.#exchanges.set(id, exchange);
    if (!isSafeMethod(exchange.effect.method)) this.#recent.set(id, exchange);
    const [oldest = ''] = this.#recent.keys();
    if (this.#recent.size > MAX_WRITES_KEPT) this.#recent.delete(oldest);
  }

  /** A request that a service worker passes on is reported twice, by two processes, so in either order. */
  #twinOf(method: string, url: string, { kind }: Target): Exchange | undefined {
    if (!this.#hasServiceWorker) return undefined;
    this.#ofWorkers = this.#ofWorkers.filter(({ observed }) => performance.now() - observed.at < TWIN_MS);
    const others =
      kind === 'service-worker' ? this.open().filter(({ target }) => target.kind !== kind) : this.#ofWorkers;
    return others.find(({ effect, forwarded }) => !forwarded && effect.method === method && effect.url === url);
  }

  #finish(id: string): void {
    const exchange = this.#exchanges.get(id);
    if (!exchange) return;
    this.#exchanges.delete(id);
    exchange.done = true;
    this.#announce(exchange);
  }

  #announce({ effect }: Exchange): void {
    if (effect.class !== 'ignored') this.changed.emit();
  }

  #drop(fits: (exchange: Exchange) => boolean): void {
    for (const [id, exchange] of this.#exchanges) if (fits(exchange)) this.#finish(id);
  }
}
