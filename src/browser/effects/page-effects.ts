// The effects other than requests: socket messages, storage, navigation and page errors.

import { withStoredValues } from '../../model/storage-changes.ts';
import type { Classifier } from '../../semantics/request-class.ts';
import { LIMITS } from '../../util/limits.ts';
import { truncate } from '../../util/text.ts';
import type { Session } from '../cdp/connection.ts';
import type { Frames } from '../page/frames.ts';
import type { Target } from '../page/target.ts';
import type { Cause } from '../probe/kit.ts';
import type { Probes } from '../probe/probes.ts';
import { spansFor } from './span.ts';
import { causeOf, thrownText } from './stack.ts';
import type { Timeline } from './timeline.ts';

export class PageEffects {
  readonly #timeline: Timeline;
  readonly #classify: Classifier;
  /** The messages that a probe has reported, which the protocol is about to repeat. */
  readonly #reported = new WeakMap<Session, number>();

  constructor(timeline: Timeline, frames: Frames, probes: Probes, classify: Classifier) {
    this.#timeline = timeline;
    this.#classify = classify;
    frames.events.on((event) => {
      if ((event.type !== 'navigated' && event.type !== 'moved') || event.frame.url === 'about:blank') return;
      const { url, parentId } = event.frame;
      const target = parentId ? 'frame' : 'page';
      timeline.add({ kind: 'navigation', atMs: 0, url, sameDocument: event.type === 'moved', target });
    });
    probes.reports.on((report) => {
      if (report.type === 'storage') {
        const { area, action, key, cause, entries } = report;
        const effect = withStoredValues({ kind: 'storage', atMs: 0, area, action, key }, entries);
        timeline.add(effect, cause, `${area} ${action} ${key}`);
      } else if (report.type === 'document') {
        for (const span of spansFor(report.calls, [...timeline.spans])) span.document.add(report);
      } else if (report.type === 'request') {
        const { method, url, cause } = report;
        const stamp = classify({ method, url });
        const effect = { kind: 'request', atMs: 0, method, url, status: null, via: 'fetch', ...stamp } as const;
        timeline.add(effect, cause, stamp.fingerprint, { url });
      } else if (report.type === 'socket') {
        const { session, url, data, cause, held, peer } = report;
        if (!held && !peer) this.#reported.set(session, (this.#reported.get(session) ?? 0) + 1);
        this.#addMessage(url, data, cause, held);
      }
    });
  }

  watch({ session }: Target): void {
    const sockets = new Map<string, string>();
    session.on('Network.webSocketCreated', ({ requestId, url }) => sockets.set(requestId, url));
    session.on('Network.webSocketClosed', ({ requestId }) => sockets.delete(requestId));
    session.on('Network.webSocketFrameSent', ({ requestId, response }) => {
      const reported = this.#reported.get(session) ?? 0;
      if (reported) this.#reported.set(session, reported - 1);
      else this.#addMessage(sockets.get(requestId) ?? '', response.opcode === 1 ? response.payloadData : '(binary)');
    });
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text, stackTrace } }) => {
      const message = truncate(thrownText(exception) ?? text, 2_000);
      this.#timeline.add({ kind: 'page-error', atMs: 0, message }, causeOf(stackTrace), `error ${message}`);
    });
    session.on('Page.windowOpen', ({ url }) => {
      this.#timeline.add({ kind: 'navigation', atMs: 0, url, sameDocument: false, target: 'popup' });
    });
    session.on('Network.responseReceivedExtraInfo', ({ headers }) => {
      const [, lines = ''] = Object.entries(headers).find(([name]) => /^set-cookie$/i.test(name)) ?? [];
      for (const [, key = '', value] of lines.matchAll(/^\s*([^=;\n]*)=([^;\n]*)/gm)) {
        const action = value ? 'set' : 'remove';
        const entry = { key, after: value || undefined, byServer: true } as const;
        const effect = withStoredValues({ kind: 'storage', atMs: 0, area: 'cookie', action, key }, [entry]);
        this.#timeline.add(effect, undefined, `cookie ${key}`);
      }
    });
  }

  #addMessage(url: string, text: string, cause?: Cause, held = false): void {
    const message = { method: 'SEND', url, body: text };
    const stamp = this.#classify(message);
    const data = stamp.class === 'ignored' ? '' : truncate(text, LIMITS.bodyChars);
    this.#timeline.add(
      { kind: 'socket', atMs: 0, url, data, ...stamp, ...(held && { held }) },
      cause,
      stamp.fingerprint,
      message,
    );
  }
}
