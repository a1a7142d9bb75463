import type { OutgoingRequest, Page } from '../../browser/types.ts';
import type { StepList } from '../../config/steps.ts';
import { writesOf } from '../../model/calls.ts';
import type { Effect, RequestEffect, Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { ProofError, personError } from '../../util/errors.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Secrets } from './secrets.ts';
import { describeWrite } from './writes.ts';

export interface Site {
  harness: Harness;
  url: string;
  /** The steps of a config state, which run once the page has loaded. */
  state?: StepList;
  /** Awaited before each page load. */
  pace(): Promise<void>;
  /** Blocks redirects to a URL that the crawler would not have followed. */
  isUnsafe?(url: string): boolean;
  secrets: Secrets;
  /** Lets the writes through that the page sends while it loads, before any tool is called. */
  allowLoadWrites?: boolean;
  waitMs?: number;
  /** Overrules `--legacy-api`; see `PageOptions`. */
  legacyApi?: boolean;
}

const MOST_IDLE_EFFECTS = 5_000;
/** A page that takes longer to evaluate nothing is running a script. */
const BUSY_MS = 250;
const MOST_BUSY_SPELLS = 3;

/** The same tool on another visit, where frames have other ids. */
export const isSameTool = (a: Tool, b: Tool): boolean => a.name === b.name && a.origin === b.origin;

/** A page of the site in a fresh context, with every write blocked. */
export class Stage {
  readonly page: Page;
  /** What the page did before its first probe. */
  readonly idle: Effect[] = [];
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

  static async open(site: Site, beforeLoad?: (page: Page) => void | Promise<void>): Promise<Stage> {
    const { harness, url, state, secrets, allowLoadWrites, waitMs, legacyApi, isUnsafe } = site;
    const learnHeaders = ({ headers }: OutgoingRequest): 'send' => {
      secrets.sawHeaders(headers);
      return 'send';
    };
    let isLoading = true;
    const isWrite = (request: OutgoingRequest): boolean => isLoading && request.navigation && !!isUnsafe?.(request.url);
    // Any other error page is reported as a finding.
    const options = { writes: 'block', rejectStatus: 'not-ready', allowLoadWrites, waitMs, legacyApi } as const;
    await site.pace();
    const stage = await harness.openPageWith(url, { ...options, isWrite, onBlocked: learnHeaders }, async (page) => {
      await page.intercept(learnHeaders);
      await beforeLoad?.(page);
      return new Stage(site, page);
    });
    isLoading = false;
    if (state) await stage.#enterState(state);
    return stage;
  }

  has(wanted: Tool): boolean {
    return this.page.tools().some((tool) => isSameTool(tool, wanted));
  }

  /** The tool as this page has it, once it is there. */
  async find(wanted: Tool): Promise<Tool | undefined> {
    const waitMs = Math.max(this.#site.waitMs ?? 0, DEFAULTS.waitMs);
    const appears = (): Promise<boolean> => this.page.events.until(() => this.has(wanted), waitMs);
    if (!(await appears()) && (await this.#waitWhileBusy())) await appears();
    const named = this.page.tools().filter((tool) => isSameTool(tool, wanted));
    return named.find(({ description }) => description === wanted.description) ?? named[0];
  }

  /** The catalog once the page has started. Time that a script keeps it busy does not count against the wait. */
  async catalog(): Promise<Tool[]> {
    const { waitMs } = this.#site;
    await this.page.listTools({ waitMs });
    for (let round = 0; round < MOST_BUSY_SPELLS && (await this.#waitWhileBusy()); round++) {
      await this.page.listTools({ waitMs: waitMs ?? DEFAULTS.firstToolMs });
    }
    return this.page.tools();
  }

  /** Whether a script kept the page busy just now. Throws `page_unresponsive` if that does not end. */
  async #waitWhileBusy(): Promise<boolean> {
    const startedAt = performance.now();
    await this.page.evaluate('0').catch((error) => {
      if (error instanceof ProofError) throw error;
    });
    return performance.now() - startedAt > BUSY_MS;
  }

  async #enterState(steps: StepList): Promise<void> {
    const { harness, url } = this.#site;
    const [{ runSetup }, { stepOptions }] = await Promise.all([
      import('../../runtime/steps/run.ts'),
      import('../../runtime/steps/runner.ts'),
    ]);
    const start = this.idle.length;
    try {
      await runSetup(this.page, steps, stepOptions(harness.settings, url));
    } catch (error) {
      await this.page.close();
      const [write] = writesOf(this.idle.slice(start));
      if (!write) throw error;
      const sent = describeWrite(write, { origin: originOf(url) });
      throw personError(
        'state_needs_write',
        `The state was not reached, because its setup sends ${sent}, which was blocked.`,
      );
    }
  }

  /** Scripts from other hosts that never arrived, as happens to CDNs offline. */
  missingScripts(): string[] {
    const failed = this.idle.filter(
      (effect): effect is RequestEffect =>
        effect.kind === 'request' &&
        effect.via === 'resource' &&
        effect.failure !== undefined &&
        originOf(effect.url) !== originOf(this.#site.url) &&
        !/\.(css|woff2?|ttf|png|jpe?g|gif|svg|webp|avif|ico)(\?|$)|\/\/(fonts|images)\./.test(effect.url),
    );
    return [...new Set(failed.map(({ url }) => url))];
  }
}
