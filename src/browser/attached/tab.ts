import type { Protocol } from 'devtools-protocol';
import type { Page as PlaywrightPage } from 'playwright-core';
import type { DialogEffect } from '../../model/records.ts';
import { ignore, within } from '../../util/async.ts';
import { checkError } from '../../util/errors.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { truncate } from '../../util/text.ts';
import type { Invocation } from '../calls/invocation.ts';
import type { Session } from '../cdp/connection.ts';
import { release } from '../cdp/release.ts';
import type { Span } from '../effects/span.ts';
import type { Timeline } from '../effects/timeline.ts';
import { Dialogs } from '../page/dialogs.ts';
import { Parts } from '../page/parts.ts';
import { Tab } from '../page/tab.ts';
import type { Host, Target } from '../page/target.ts';
import type { Call, PageOptions } from '../types.ts';
import type { AttachedPage, Attachment } from './types.ts';

/** Records dialogs, and leaves the answer to the page's owner. */
class PassiveDialogs extends Dialogs {
  readonly #timeline: Timeline;

  constructor(timeline: Timeline) {
    super(timeline);
    this.#timeline = timeline;
  }

  override watch({ session }: Target): void {
    let shown: DialogEffect | undefined;
    session.on('Page.javascriptDialogOpening', ({ type, message }) => {
      shown = { kind: 'dialog', atMs: 0, type, message: truncate(message, 2_000), accepted: false };
      this.#timeline.add(shown);
    });
    session.on('Page.javascriptDialogClosed', ({ result }) => shown && Object.assign(shown, { accepted: result }));
  }
}

class PassiveParts extends Parts {
  override readonly dialogs: Dialogs = new PassiveDialogs(this.timeline);
}

/** A tab that Playwright made and goes on driving. */
export class AttachedTab extends Tab implements AttachedPage {
  readonly #parts: Parts;
  readonly #attachment: Attachment;
  readonly #targetId: string;
  readonly #ownTargets = new Set<string>();
  /** Adoptions of workers that attached before the page did. */
  #early: (() => void)[] | undefined = [];
  readonly #startedSharedWorker = new WeakSet<Span>();
  #seenFromStart: boolean;
  #closing: Promise<void> | undefined;

  constructor(host: Host, options: PageOptions, attachment: Attachment, targetId: string) {
    const parts = attachment.ownsContext ? new Parts(host, options) : new PassiveParts(host, options);
    super(host, options, parts);
    this.#parts = parts;
    this.#attachment = attachment;
    this.#targetId = targetId;
    this.#seenFromStart = attachment.page.url() === 'about:blank';
    parts.frames.events.on((event) => {
      this.#seenFromStart ||= event.type === 'navigated' && !event.frame.parentId;
    });
  }

  get seenFromStart(): boolean {
    return this.#seenFromStart;
  }

  override adopt(session: Session, info: Protocol.Target.TargetInfo, parent?: Target): void {
    const { targetId, type, openerId = '' } = info;
    // The owner may have other pages in this context. Only those that ours opened are its pop-ups.
    if (type === 'page' && targetId !== this.#targetId && !this.#ownTargets.has(openerId)) release(session);
    else if (this.#early && targetId !== this.#targetId) this.#early.push(() => this.adopt(session, info, parent));
    else {
      const early = this.#early ?? [];
      this.#early = undefined;
      this.#ownTargets.add(targetId);
      if (type === 'shared_worker') for (const span of this.#parts.timeline.spans) this.#startedSharedWorker.add(span);
      super.adopt(session, info, parent);
      for (const adopt of early) adopt();
    }
  }

  async catchUp(): Promise<void> {
    this.#parts.assertAlive();
    await within(DEFAULTS.waitMs, this.#parts.session.attempt('Runtime.evaluate', { expression: '0' }));
    this.#parts.assertAlive();
  }

  blindSpot(call: Call): string | undefined {
    if (!this.#startedSharedWorker.has((call as Invocation).span)) return undefined;
    return 'A shared worker started during the call, and Playwright lets it run before we watch, so its first writes may be missing.';
  }

  override playwright(): Promise<PlaywrightPage> {
    return Promise.resolve(this.#attachment.page);
  }

  override close(): Promise<void> {
    this.#closing ??= this.silence().then(async () => {
      if (this.#attachment.ownsContext) await this.#attachment.page.context().close().catch(ignore);
      else this.end(checkError('test_ended', 'The test ended. It ran out of time, or an await is missing.'));
      this.#parts.host.root.connection.close();
    });
    return this.#closing;
  }
}
