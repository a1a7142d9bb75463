// Passes a page's WebSocket messages through an interceptor, so that they can be broken as requests are.
import type { WebSocketRoute } from 'playwright-core';
import type { Interceptor, OutgoingRequest, Page, RequestAction } from '../../browser/types.ts';
import { classifyRequest } from '../../semantics/request-class.ts';
import { ignore, Signal } from '../../util/async.ts';

type Frame = string | Buffer;
export type Responder = Exclude<RequestAction, string>;

const SEND = 'SEND';
/** A script cannot close with 1006, which a browser reports for a lost connection. */
const CLOSE = { code: 4_000, reason: 'connection lost' };
/** Socket.IO, the slowest of the common clients, reconnects within this time. */
const RECONNECT_MS = 5_000;

export const isSocketMessage = (request: OutgoingRequest | undefined): boolean => request?.method === SEND;

export function socketMessage(url: string, frame: Frame): OutgoingRequest {
  const text = typeof frame === 'string' ? frame : '(binary)';
  const classification = classifyRequest({ method: SEND, url, body: text });
  return { method: SEND, url, headers: {}, body: Buffer.from(text), navigation: false, ...classification };
}

/** The first message from the server after a write counts as its response. A fault drops the connection. */
export class SocketRoute {
  readonly #decide: Interceptor;
  readonly #open = new Set<WebSocketRoute>();
  readonly #connected = new Signal();
  /** The connections that were open before the first attempt, which the page is expected to restore. */
  #lasting: number | undefined;

  constructor(decide: Interceptor) {
    this.#decide = decide;
  }

  /** Call it before the page loads. */
  async install(page: Page, url: string): Promise<void> {
    const { host } = new URL(url);
    await (await page.playwright()).routeWebSocket(
      (candidate) => candidate.host === host,
      (socket) => this.#connect(socket),
    );
  }

  /** Before an attempt: gives the page time to reconnect, or the retry would never reach the server. */
  async ready(): Promise<void> {
    this.#lasting ??= this.#open.size;
    await this.#connected.until(() => this.#open.size >= (this.#lasting ?? 0), RECONNECT_MS);
  }

  #connect(socket: WebSocketRoute): void {
    const server = socket.connectToServer();
    const waiting: Responder[] = [];
    let lost = false;
    const close = (options: { code?: number; reason?: string }): void => {
      lost = true;
      this.#open.delete(socket);
      for (const side of [socket, server]) side.close(options).catch(ignore);
    };
    /** Each direction keeps its order while a message is delayed. */
    const inOrder = (forward: (frame: Frame) => Promise<void>): ((frame: Frame) => void) => {
      let turn = Promise.resolve();
      return (frame) => {
        turn = turn.then(() => (lost ? undefined : forward(frame))).catch(ignore);
      };
    };
    socket.onMessage(
      inOrder(async (frame) => {
        const action = await this.#decide(socketMessage(socket.url(), frame));
        if (action === 'drop' || action === 'block') return close(CLOSE);
        if (action !== 'send') waiting.push(action);
        server.send(frame);
      }),
    );
    server.onMessage(
      inOrder(async (frame) => {
        const respond = socketMessage(socket.url(), frame).class === 'heartbeat' ? undefined : waiting.shift();
        const action = await respond?.({ status: 200, headers: {}, text: async () => frame.toString() });
        if (action && action !== 'deliver') close(CLOSE);
        else socket.send(frame);
      }),
    );
    this.#open.add(socket);
    this.#connected.emit();
  }
}
