import type { BrowserInfo } from '../model/records.ts';
import { TIMED_OUT, within } from '../util/async.ts';
import { environmentError, messageOf, ProofError } from '../util/errors.ts';
import type { Connection, EventOf } from './cdp/connection.ts';
import { release } from './cdp/release.ts';
import { FreshContexts } from './fresh-contexts.ts';
import { Tab } from './page/tab.ts';
import { browserGone } from './page/targets.ts';
import type { BrowserProcess } from './process/spawn.ts';
import type { Browser, BrowserOptions, Page, PageOptions } from './types.ts';

const NEW_PAGE_MS = 60_000;

/** A connected browser. It hands each new target to the tab whose context it belongs to. */
export class Chromium implements Browser {
  readonly info: BrowserInfo;
  readonly #connection: Connection;
  readonly #args: string[];
  readonly #process: BrowserProcess | undefined;
  readonly #tabs = new Map<string, Tab>();
  readonly #fresh: FreshContexts;
  /** Nobody can see its windows, or shares it with us. */
  readonly #isHidden: boolean;
  #hasClosedTab = false;
  #closing: Promise<void> | undefined;

  constructor(
    connection: Connection,
    info: BrowserInfo,
    { args = [], headed }: Pick<BrowserOptions, 'args' | 'headed'>,
    child?: BrowserProcess,
  ) {
    this.info = info;
    this.#connection = connection;
    this.#args = args;
    this.#process = child;
    this.#fresh = new FreshContexts(connection.root);
    this.#isHidden = child !== undefined && !headed;
    connection.root.on('Target.attachedToTarget', (event) => this.#route(event));
    // New targets wait until we watch them, so that not even their first request is missed.
    void connection.root.attempt('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'page' }, { type: 'service_worker' }, { type: 'shared_worker' }],
    });
  }

  get alive(): boolean {
    return this.#connection.root.open;
  }

  async newPage(options: PageOptions): Promise<Page> {
    try {
      const tab = await within(NEW_PAGE_MS, this.#openTab(options));
      if (tab !== TIMED_OUT) return tab;
      throw new Error('it did not answer');
    } catch (error) {
      if (!this.alive) throw browserGone();
      if (error instanceof ProofError) throw error;
      throw environmentError('browser_failed', `The browser could not open a page: ${messageOf(error)}.`);
    }
  }

  /** Hands the tab each target of a context. Right after the constructor, that includes those that exist already. */
  watch(contextId: string, tab: Tab): void {
    this.#tabs.set(contextId, tab);
    tab.events.on(({ type }) => {
      if (type !== 'closed') return;
      this.#tabs.delete(contextId);
      this.#hasClosedTab = true;
    });
  }

  close(): Promise<void> {
    // A browser that we only attached to drops our contexts by itself when we leave.
    this.#closing ??= Promise.all([...this.#tabs.values()].map((tab) => tab.silence())).then(() => {
      const stopped = this.#process?.stop();
      this.#connection.close();
      return stopped;
    });
    return this.#closing;
  }

  async #openTab(options: PageOptions): Promise<Tab> {
    const { root } = this.#connection;
    const tab = await this.#fresh.take((contextId, attached) => {
      const claimed = new Tab({ root, contextId, info: this.info, args: this.#args, process: this.#process }, options);
      this.watch(contextId, claimed);
      for (const target of attached) claimed.adopt(...target);
      return claimed;
    });
    // Where one page follows another, more are likely to.
    if (this.#isHidden && this.#hasClosedTab) this.#fresh.prepareSpare();
    try {
      await tab.open();
      return tab;
    } catch (error) {
      await tab.close();
      throw error;
    }
  }

  #route(event: EventOf<'Target.attachedToTarget'>): void {
    const session = this.#connection.session(event.sessionId);
    const tab = this.#tabs.get(event.targetInfo.browserContextId ?? '');
    if (tab) tab.adopt(session, event.targetInfo);
    else if (!this.#fresh.hold(session, event.targetInfo)) release(session);
  }
}
