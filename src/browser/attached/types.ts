import type { Page as PlaywrightPage } from 'playwright-core';
import type { BrowserInfo } from '../../model/records.ts';
import type { Call, Page } from '../types.ts';

/** A page that Playwright drives, and how its browser was launched. */
export interface Attachment {
  page: PlaywrightPage;
  /** The context was created for us: we answer its dialogs, and close it. Otherwise `close` only stops watching. */
  ownsContext: boolean;
  webmcp: BrowserInfo['webmcp'];
  /** The extra launch arguments. */
  args: string[];
}

export interface AttachedPage extends Page {
  /** False while it shows a document that had loaded before we watched, whose tools and timers we only partly know. */
  readonly seenFromStart: boolean;
  /** Playwright sees a navigation before we do. Resolves once our session has had the same events. */
  catchUp(): Promise<void>;
  /** Why a call's record may lack some effects, if it may. */
  blindSpot(call: Call): string | undefined;
}
