import type { Protocol } from 'devtools-protocol';
import { ignore } from '../util/async.ts';
import type { Session } from './cdp/connection.ts';

type Attached = [session: Session, info: Protocol.Target.TargetInfo];

interface FreshContext {
  id: string;
  /** Its blank page, which is paused until a tab watches it. */
  attached: Attached[];
  /** Its page crashed or was closed before anybody used it. */
  lost: boolean;
}

/**
 * Makes browser contexts with a blank page. Starting that page's process is half of a short test, so one spare can
 * start while the test before it runs.
 */
export class FreshContexts {
  readonly #root: Session;
  readonly #unclaimed = new Map<string, FreshContext>();
  #spare: Promise<FreshContext | undefined> | undefined;

  constructor(root: Session) {
    this.#root = root;
  }

  /** Gives a context that nobody has used to `claim`, which gets its further targets from the browser itself. */
  async take<T>(claim: (id: string, attached: Attached[]) => T): Promise<T> {
    const promised = this.#spare;
    this.#spare = undefined;
    const spare = await promised;
    if (spare?.lost) this.#dispose(spare.id);
    const { id, attached } = spare && !spare.lost ? spare : await this.#create();
    this.#unclaimed.delete(id);
    return claim(id, attached);
  }

  prepareSpare(): void {
    this.#spare ??= this.#create().catch(ignore);
  }

  /** Keeps a target for the tab that will claim its context. False if that context is not one of these. */
  hold(session: Session, info: Protocol.Target.TargetInfo): boolean {
    const context = this.#unclaimed.get(info.browserContextId ?? '');
    if (!context) return false;
    const lose = (): void => {
      context.lost = true;
    };
    session.on('Inspector.targetCrashed', lose);
    session.ended.on(lose);
    context.attached.push([session, info]);
    return true;
  }

  async #create(): Promise<FreshContext> {
    const { browserContextId } = await this.#root.send('Target.createBrowserContext', { disposeOnDetach: true });
    const context: FreshContext = { id: browserContextId, attached: [], lost: false };
    this.#unclaimed.set(browserContextId, context);
    try {
      void this.#root.attempt('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId });
      await this.#root.send('Target.createTarget', { url: 'about:blank', browserContextId });
      return context;
    } catch (error) {
      this.#dispose(browserContextId);
      throw error;
    }
  }

  #dispose(browserContextId: string): void {
    this.#unclaimed.delete(browserContextId);
    void this.#root.attempt('Target.disposeBrowserContext', { browserContextId });
  }
}
