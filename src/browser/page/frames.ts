import type { Protocol } from 'devtools-protocol';
import { originOf } from '../../model/routes.ts';
import { Signal } from '../../util/async.ts';
import type { Session } from '../cdp/connection.ts';
import type { Target } from './target.ts';

export interface Frame {
  id: string;
  parentId: string | undefined;
  session: Session;
  url: string;
  origin: string;
  loaderId: string;
  /** The HTTP status of its document. */
  status: number | null;
  /** Set if it shows the browser's error page. */
  unreachable: boolean;
  /** Its document is the answer to a form post. */
  posted: boolean;
  parsed: boolean;
}

export type FrameEvent =
  | { type: 'navigated'; frame: Frame; restored: boolean }
  | { type: 'moved' | 'removed'; frame: Frame }
  | { type: 'loading' | 'stopped' | 'parsed'; frameId: string };

/** The frames of the page, across all of their processes. */
export class Frames {
  readonly events: Signal<FrameEvent> = new Signal();
  /** When the top document last changed or finished loading. */
  arrivedAt = 0;
  /** The top frame has asked for a new document, which has not come yet. */
  navigating = false;
  readonly #frames = new Map<string, Frame>();
  readonly #loading = new Set<string>();
  readonly #loads = new Map<string, { status: number | null; posted: boolean }>();
  #topId = '';

  get top(): Frame {
    return this.#frames.get(this.#topId) as Frame;
  }

  get(id: string): Frame | undefined {
    return this.#frames.get(id);
  }

  all(): Frame[] {
    return [...this.#frames.values()];
  }

  isLoading(id?: string): boolean {
    return id ? this.#loading.has(id) : this.#loading.size > 0;
  }

  watch({ id, kind, session }: Target): Promise<unknown> {
    if (kind === 'page') {
      this.#topId = id;
      this.#put(session, { id, url: 'about:blank', loaderId: '' });
    }
    session.on('Network.requestWillBeSent', ({ type, loaderId, request }) => {
      if (type === 'Document') this.#loads.set(loaderId, { status: null, posted: request.method === 'POST' });
    });
    session.on('Network.responseReceived', ({ type, loaderId, response }) => {
      const posted = this.#loads.get(loaderId)?.posted ?? false;
      if (type === 'Document') this.#loads.set(loaderId, { status: response.status, posted });
    });
    session.on('Page.frameAttached', ({ frameId, parentFrameId }) => {
      if (this.#frames.has(frameId)) return;
      this.#put(session, { id: frameId, parentId: parentFrameId, url: 'about:blank', loaderId: '' });
    });
    session.on('Page.frameNavigated', ({ frame, type }) => {
      this.#removeChildren(frame.id);
      if (frame.id === this.#topId) this.#arrive();
      const restored = type === 'BackForwardCacheRestore';
      this.events.emit({ type: 'navigated', frame: this.#put(session, frame), restored });
    });
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      const frame = this.#frames.get(frameId);
      if (!frame || frame.url === url) return;
      frame.url = url;
      this.events.emit({ type: 'moved', frame });
    });
    // A swap only moves a frame to another process, whose session then reports it.
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#remove(frameId));
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (disposition !== 'currentTab' || !/^(https?|file):/.test(url)) return;
      this.navigating ||= frameId === this.#topId;
      this.#setLoading(frameId, true);
    });
    session.on('Page.frameStartedLoading', ({ frameId }) => this.#setLoading(frameId, true));
    session.on('Page.frameStoppedLoading', ({ frameId }) => this.#setLoading(frameId, false));
    session.on('Page.domContentEventFired', () => {
      const frame = this.#frames.get(id);
      if (frame) frame.parsed = true;
      this.events.emit({ type: 'parsed', frameId: id });
    });
    if (kind === 'page') return Promise.resolve();
    session.ended.on(() => this.#frames.get(id)?.session === session && this.#remove(id));
    return this.learnTree(session);
  }

  /** Takes in frames that were there before we watched. */
  learnTree(session: Session): Promise<void> {
    const learn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): void => {
      if (frame.url && !this.#frames.get(frame.id)?.loaderId) this.#put(session, frame).parsed = true;
      childFrames.forEach(learn);
    };
    return new Promise((resolve) =>
      session.request('Page.getFrameTree', undefined, ({ result }) => {
        if (result) learn((result as Protocol.Page.GetFrameTreeResponse).frameTree);
        resolve();
      }),
    );
  }

  #put(
    session: Session,
    seen: Pick<Protocol.Page.Frame, 'id' | 'url' | 'loaderId'> & Partial<Protocol.Page.Frame>,
  ): Frame {
    const { id, loaderId, unreachableUrl, urlFragment = '' } = seen;
    const parentId = seen.parentId ?? this.#frames.get(id)?.parentId;
    const url = unreachableUrl ?? seen.url + urlFragment;
    const inherited = url.startsWith('about:') ? this.#frames.get(parentId ?? '')?.origin : undefined;
    const origin = inherited ?? (url.startsWith('file:') ? 'file://' : originOf(url));
    const load = this.#loads.get(loaderId) ?? { status: null, posted: false };
    this.#loads.delete(loaderId);
    const frame = {
      id,
      parentId,
      session,
      url,
      origin,
      loaderId,
      ...load,
      unreachable: !!unreachableUrl,
      parsed: false,
    };
    this.#frames.set(id, frame);
    return frame;
  }

  #arrive(): void {
    this.arrivedAt = performance.now();
    this.navigating = false;
  }

  #setLoading(frameId: string, loading: boolean): void {
    if (loading) this.#loading.add(frameId);
    else this.#loading.delete(frameId);
    if (!loading && frameId === this.#topId) this.#arrive();
    this.events.emit({ type: loading ? 'loading' : 'stopped', frameId });
  }

  #removeChildren(id: string): void {
    for (const frame of this.all()) if (frame.parentId === id) this.#remove(frame.id);
  }

  #remove(id: string): void {
    const frame = this.#frames.get(id);
    this.#loading.delete(id);
    if (!frame) return;
    this.#removeChildren(id);
    this.#frames.delete(id);
    this.events.emit({ type: 'removed', frame });
  }
}
