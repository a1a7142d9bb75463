import type { OutgoingRequest, Page, RequestFate } from '../../browser/types.ts';

import type { Effect, RequestEffect, Tool } from '../../model/records.ts';
import { matchesRoute, originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { Secrets } from './secrets.ts';

export interface Site {
  harness: Harness;
  url: string;
  secrets: Secrets;
  /** Lets the writes through that the page sends while it loads, before any tool is called. */
  allowLoadWrites?: boolean;
  waitMs?: number;
}

const MOST_IDLE_EFFECTS = 5_000;

/** The same tool on another visit, where frames have other ids. */
export const isSameTool = (a: Tool, b: Tool): boolean => a.name === b.name && a.origin === b.origin;

/** A page of the site in a fresh context, from which no write gets out. */
export class Stage {
  readonly page: Page;
  /** What the page did before its first probe. */
  readonly idle: Effect[] = [];
  calls = 0;
  probed = false;
  /** A write of a tool was held back here, so the page may be in a state that no visitor meets. */
  upset = false;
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

  static async open(site: Site): Promise<Stage> {
    const stage = new Stage(site, await site.harness.newPage(site.url));
    try {
      if (!site.allowLoadWrites) await stage.#hold();
      await stage.page.goto(site.url);
      if (site.allowLoadWrites) {
        await stage.page.listTools({ waitMs: site.waitMs });
        await stage.#hold();
      }
      return stage;
    } catch (error) {
      await stage.page.close();
      throw error;
    }
  }

  async #hold(): Promise<void> {
    await this.page.holdWrites();
    await this.page.intercept((request) => this.#fateOf(request));
  }

  /** The config's ignored routes are not counted as writes, but probes have no business reaching them either. */
  #fateOf({ method, url, headers }: OutgoingRequest): RequestFate {
    this.#site.secrets.sawHeaders(headers);
    const { reads = [], ignore = [] } = this.#site.harness.settings.project.config;
    const listed = (routes: string[]): boolean => routes.some((route) => matchesRoute(route, method, url));
    return listed(ignore) && !listed(reads) && !/^(GET|HEAD|OPTIONS)$/.test(method) ? 'hold' : 'send';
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
