// A document's interceptor ends with it, and the browser then sends what was paused there, and every beacon and
// keepalive request that follows. So those requests pass a second interceptor, which belongs to the browser.
import type { Protocol } from 'devtools-protocol';
import type { EventOf, Session } from '../cdp/connection.ts';

type Paused = EventOf<'Fetch.requestPaused'>;

/** One tab's side. */
export interface Gate {
  owns(paused: Paused): boolean;
  /** Answers the paused request through `root`. */
  decide(paused: Paused, root: Session): Promise<void>;
}

/** The kinds of request that can outlive their document. */
export const OUTLIVING: Protocol.Network.ResourceType[] = ['Ping', 'Fetch', 'XHR'];

const BACKSTOPS = new WeakMap<Session, Backstop>();

export class Backstop {
  readonly #root: Session;
  readonly #gates = new Set<Gate>();
  #types = 0;
  #enabled: Promise<unknown> = Promise.resolve();

  static of(root: Session): Backstop {
    const backstop = BACKSTOPS.get(root) ?? new Backstop(root);
    BACKSTOPS.set(root, backstop);
    return backstop;
  }

  private constructor(root: Session) {
    this.#root = root;
    root.on('Fetch.requestPaused', (paused) => {
      const { requestId } = paused;
      const gate = [...this.#gates].find((each) => each.owns(paused));
      if (!gate) void root.attempt('Fetch.continueRequest', { requestId });
      gate?.decide(paused, root).catch(() => root.attempt('Fetch.failRequest', { requestId, errorReason: 'Failed' }));
    });
  }

  /** Returns the function that removes it. */
  add(gate: Gate): () => void {
    this.#gates.add(gate);
    return () => void this.#gates.delete(gate);
  }

  /** It covers the documents that load after its first call, and stays on. */
  enable(types: Protocol.Network.ResourceType[]): Promise<unknown> {
    if (types.length > this.#types) {
      this.#types = types.length;
      this.#enabled = this.#root.attempt('Fetch.enable', { patterns: types.map((resourceType) => ({ resourceType })) });
    }
    return this.#enabled;
  }
}
