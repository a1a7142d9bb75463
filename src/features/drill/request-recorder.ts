import type { IncomingResponse, Interceptor, OutgoingRequest, ResponseAction } from '../../browser/types.ts';
import { Signal, TIMED_OUT, within } from '../../util/async.ts';
import { truncate } from '../../util/text.ts';
import { findKey } from './keys.ts';
import { isSocketMessage, type Responder } from './socket-route.ts';
import type { Timeline } from './timeline.ts';

/** A response that streams without end must not keep the page waiting. */
const BODY_MS = 2_000;

export interface Reply {
  status: number;
  text: string;
  /** Where it redirects to. */
  location?: string;
}

export interface SeenWrite {
  request: OutgoingRequest;
  /** What the server really answered. */
  reply?: Reply;
  /** The page got something other than that. */
  broken?: boolean;
}

/** Sits between one page and its server: it notes each watched write, and lets one interceptor at a time break it. */
export class RequestRecorder {
  readonly writes: SeenWrite[] = [];
  /** Writes that were blocked because their host may not be written to. */
  readonly forbidden: OutgoingRequest[] = [];
  /** Emits when a write leaves, and when it is answered or dropped. */
  readonly changed = new Signal();
  /** Which requests to note and break. */
  watches: (request: OutgoingRequest) => boolean = () => false;
  /** Drops every other request. */
  offline = false;
  readonly #timeline: Timeline;
  readonly #key: string;
  readonly #identityIn: (reply: Reply) => string | undefined;
  #fault: Interceptor | undefined;

  constructor(timeline: Timeline, key: string, identityIn: (reply: Reply) => string | undefined) {
    this.#identityIn = identityIn;
    this.#timeline = timeline;
    this.#key = key;
  }

  /** Like a page's, for watched writes only. */
  async intercept(fault: Interceptor): Promise<() => void> {
    this.#fault = fault;
    return () => {
      if (this.#fault === fault) this.#fault = undefined;
    };
  }

  /** Waits until each write from index `from` on has been answered or broken. */
  async settled(from: number, ms: number): Promise<void> {
    await this.changed.until(() => this.writes.slice(from).every(({ reply, broken }) => reply || broken), ms);
  }

  /** The page's interceptor. */
  readonly decide: Interceptor = async (request) => {
    if (!this.watches(request)) return this.offline ? 'drop' : 'send';
    const write: SeenWrite = { request };
    this.#timeline.add('request', this.#describe(request));
    this.writes.push(write);
    const action = (await this.#fault?.(request)) ?? 'send';
    write.broken = action === 'drop' || action === 'block';
    this.changed.emit();
    if (action !== 'drop' && action !== 'block') {
      return (response) => this.#answer(write, response, action === 'send' ? () => 'deliver' : action);
    }
    this.#timeline.add('fault', `the request is ${action === 'drop' ? 'dropped' : 'blocked'}`);
    return action;
  };

  async #answer(write: SeenWrite, response: IncomingResponse, decide: Responder): Promise<ResponseAction> {
    const body = await within(BODY_MS, response.text()).catch(() => '');
    const { location } = response.headers;
    const redirects = location && response.status >= 300 && URL.canParse(location, write.request.url);
    const reply: Reply = {
      status: response.status,
      text: body === TIMED_OUT ? '' : body,
      ...(redirects && { location: new URL(location, write.request.url).href }),
    };
    write.reply = reply;
    const identity = this.#identityIn(reply);
    const status = isSocketMessage(write.request) ? '' : ` ${reply.status}`;
    this.#timeline.add('response', `the server answers${status}${identity ? ` with ${identity}` : ''}`);
    this.changed.emit();
    const action = await decide({
      ...response,
      headers: { ...response.headers, ...(reply.location && { location: reply.location }) },
      text: async () => reply.text,
    });
    if (action === 'deliver') return action;
    write.broken = true;
    this.#timeline.add(
      'fault',
      action === 'drop' ? 'the response is dropped' : `the page gets ${action.status} instead`,
    );
    return action;
  }

  #describe(request: OutgoingRequest): string {
    const line = `${request.method} ${truncate(new URL(request.url).pathname, 80)}`;
    const key = findKey(request, this.#key);
    const first = this.writes[0] && findKey(this.writes[0].request, this.#key);
    if (!key) return line;
    if (!first) return `${line} with a key in ${key.place}`;
    return `${line} with ${key.value === first.value ? 'the same' : 'another'} key`;
  }
}
