import type { BrowserInfo } from '../model/records.ts';
import { TIMED_OUT, within } from '../util/async.ts';
import { environmentError, messageOf, ProofError } from '../util/errors.ts';
import type { Connection, EventOf } from './cdp/connection.ts';
import { release } from './cdp/release.ts';
import { Tab } from './page/tab.ts';
import { browserGone } from './page/targets.ts';
import type { BrowserProcess } from './process/spawn.ts';
import type { Browser, Page, PageOptions } from './types.ts';

const NEW_PAGE_MS = 60_000;

/** A connected browser. It hands each new target to the tab whose context it belongs to. */
export class Chromium implements Browser {
  readonly info: BrowserInfo;
  readonly #connection: Connection;
  readonly #args: string[];
  readonly #process: BrowserProcess | undefined;
  readonly #tabs = new Map<string, Tab>();
  #closing: Promise<void> | undefined;

  constructor(connection: Connection, info: BrowserInfo, args: string[], child: BrowserProcess | undefined) {
    this.info = info;
    this.#connection = connection;
    this.#args = args;
    this.#process = child;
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
    tab.events.on(({ type }) => type === 'closed' && this.#tabs.delete(contextId));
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
    const { browserContextId } = await root.send('Target.createBrowserContext', { disposeOnDetach: true });
    const host = { root, contextId: browserContextId, info: this.info, args: this.#args, process: this.#process };
    const tab = new Tab(host, options);
    this.watch(browserContextId, tab);
    try {
      void root.attempt('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId });
      await root.send('Target.createTarget', { url: 'about:blank', browserContextId });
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
    else release(session);
  }
}
