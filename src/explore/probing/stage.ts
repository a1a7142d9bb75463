import type { OutgoingRequest, Page } from '../../browser/types.ts';
import type { Effect, RequestEffect, Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { Secrets } from './secrets.ts';

export interface Site {
  harness: Harness;
  url: string;
  secrets: Secrets;
  /** Lets the writes through that the page sends while it loads, before any tool is called. */
  allowLoadWrites?: boolean;
  waitMs?: number;
  /** Overrules `--legacy-api`; see `PageOptions`. */
  legacyApi?: boolean;
}

const MOST_IDLE_EFFECTS = 5_000;

/** The same tool on another visit, where frames have other ids. */
export const isSameTool = (a: Tool, b: Tool): boolean => a.name === b.name && a.origin === b.origin;

/** A page of the site in a fresh context, with every write blocked. */
export class Stage {
  readonly page: Page;
  /** What the page did before its first probe. */
  readonly idle: Effect[] = [];
  calls = 0;
  probed = false;
  /** A write of a tool was blocked here, so the page may be in a state that no visitor meets. */
  hasBlockedWrite = false;
  readonly #site: Site;

  private constructor(site: Site, page: Page) {
    this.#site = site;
    this.page = page;
    page.events.on((event) => {
      if (event.type === 'effect' && !this.probed && this.idle.length < MOST_IDLE_EFFECTS) this.idle.push(event.effect);
    });
    // A person who says yes shows us what the tool does next.
    page.onDialog(({ type }) => (type === 'confirm' ? { accept: true } : undefined));
  }

  static open(site: Site, beforeLoad?: (page: Page) => void | Promise<void>): Promise<Stage> {
    const { harness, url, secrets, allowLoadWrites, waitMs, legacyApi } = site;
    const learnHeaders = ({ headers }: OutgoingRequest): 'send' => {
      secrets.sawHeaders(headers);
      return 'send';
    };
    // Any other error page is reported as a finding.
    const options = { writes: 'block', rejectStatus: 'not-ready', allowLoadWrites, waitMs, legacyApi } as const;
    return harness.openPageWith(url, { ...options, onBlocked: learnHeaders }, async (page) => {
      await page.intercept(learnHeaders);
      await beforeLoad?.(page);
      return new Stage(site, page);
    });
  }

  /** The tool as this page has it, once it is there. */
  async find(wanted: Tool, waitMs: number): Promise<Tool | undefined> {
    const look = (): Tool | undefined => {
      const named = this.page.tools().filter((tool) => isSameTool(tool, wanted));
      return named.find(({ description }) => description === wanted.description) ?? named[0];
    };
    await this.page.events.until(() => look() !== undefined, waitMs);
    return look();
  }

  /** Scripts from other hosts that never arrived, as happens to CDNs offline. */
  missingScripts(): RequestEffect[] {
    return this.idle.filter(
      (effect): effect is RequestEffect =>
        effect.kind === 'request' &&
        effect.via === 'resource' &&
        effect.failure !== undefined &&
        originOf(effect.url) !== originOf(this.#site.url) &&
        !/\.(css|woff2?|ttf|png|jpe?g|gif|svg|webp|avif|ico)(\?|$)|\/\/(fonts|images)\./.test(effect.url),
    );
  }
}
