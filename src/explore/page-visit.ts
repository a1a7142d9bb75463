// One page of the site, from its first load to its entry in the map.
import type { Effect, Tool } from '../model/records.ts';
import { originOf } from '../model/routes.ts';
import { ignore } from '../util/async.ts';
import { asProofError, EXIT } from '../util/errors.ts';
import { pageKey } from './crawl/frontier.ts';
import { type Link, linksInAnswer, readLinks } from './crawl/links.ts';
import { createLab } from './lab.ts';
import { verifiedDiagnostics } from './legacy-api.ts';
import { type AuditOptions, CHECK_DEFAULTS } from './options.ts';
import { PageExplorer } from './page-explorer.ts';
import { Background } from './probing/background.ts';
import type { Probing } from './probing/caller.ts';
import { look } from './probing/page-scripts.ts';
import { type Site, Stage } from './probing/stage.ts';
import { describeWrite } from './probing/writes.ts';
import type { Scheduler } from './scheduler.ts';
import type { MappedPage } from './site-map.ts';
import type { Place } from './starts.ts';
import type { ToolRegistry } from './tool-registry.ts';
import { takesIdentifier } from './values/identifiers.ts';
import { KnownValues } from './values/known.ts';
import { readLoadedData, readPageValues } from './values/page-values.ts';

export interface SiteContext {
  site: Omit<Site, 'url'>;
  options: AuditOptions;
  scheduler: Scheduler;
  registry: ToolRegistry;
  /** What the pages so far have shown. */
  known: KnownValues;
}

const HAS_PASSWORD_FIELD = `Boolean(document.querySelector('input[type=password], input[autocomplete~=username], input[autocomplete~=one-time-code]'))`;

export class PageVisit {
  readonly page: MappedPage;
  readonly known: KnownValues;
  links: Link[] = [];
  readonly #context: SiteContext;
  readonly #probing: Probing;
  readonly #explorer: PageExplorer;
  /** A page on which nothing is called. It opens first and closes last. */
  #control: Stage | undefined;
  #idle: Effect[] = [];

  constructor({ setup, ...place }: Place, index: number, context: SiteContext) {
    const { options, scheduler, registry } = context;
    const { settings } = context.site.harness;
    const isNamed = place.foundOn === undefined;
    const site = { ...context.site, url: place.url, state: setup, ...(isNamed && { isUnsafe: undefined }) };
    const background = new Background(() => this.#idle);
    const probing = { site, background, timeoutMs: settings.timeoutMs ?? CHECK_DEFAULTS.timeoutMs };
    const claim = (tool: Tool): ReturnType<ToolRegistry['claim']> => registry.claim(tool, isNamed);
    this.#context = context;
    this.#probing = probing;
    this.known = new KnownValues(context.known);
    this.#explorer = new PageExplorer({ probing, options, scheduler, known: this.known, claim });
    this.page = {
      ...place,
      index,
      catalog: [],
      subjects: this.#explorer.subjects,
      diagnostics: [],
      maxOutputChars: settings.project.config.check?.maxOutputChars ?? CHECK_DEFAULTS.maxOutputChars,
      durationMs: 0,
      lab: createLab(probing, (work) => scheduler.run(work)),
    };
  }

  get control(): Stage | undefined {
    return this.#control?.page.alive ? this.#control : undefined;
  }

  get hasRefusingTools(): boolean {
    return this.#explorer.hasRefusingTools;
  }

  /** Loads the page and reads its catalog and links. It can be repeated. */
  open(): Promise<void> {
    return this.#step(async () => {
      await this.close();
      const { page } = this;
      page.problem = undefined;
      const control = await Stage.open(this.#probing.site);
      this.#control = control;
      this.#idle = control.idle;
      const catalog = await control.catalog();
      const landed = control.page.url();
      page.status = control.page.status() ?? undefined;
      if (!page.state && hasLeft(page.url, landed)) {
        page.redirectedTo = landed;
        if (await look(control.page, HAS_PASSWORD_FIELD)) page.needsLogin = true;
      }
      // A link that leads off the site, to a log-in provider for example, is not ours to probe.
      if (page.foundOn !== undefined && originOf(landed) !== originOf(page.url)) return this.close();
      page.catalog = catalog;
      this.links = await readLinks(control.page);
      if (this.#context.options.calls === false) return;
      this.known.learnPage(await readPageValues(control.page));
      const loaded = catalog.some((tool) => takesIdentifier(tool, catalog))
        ? await readLoadedData(control.page, control.idle)
        : [];
      for (const { url, data } of loaded) this.known.learnData(url, data);
    });
  }

  /** Takes the tools that no earlier page has taken. */
  claimTools(): void {
    this.#explorer.offer(this.page.catalog);
  }

  /** Probes the tools, or tries again those that have no real answer yet. */
  explore(): Promise<void> {
    return this.#step(async () => {
      const { page, control } = this;
      await this.#explorer.explore(() => control?.page.tools() ?? []);
      page.problem ??= this.#explorer.problem;
      if (!control) return;
      const blocked = this.#probing.background.neededAtLoad();
      const isShared = !page.subjects.length && page.catalog.length > 0;
      page.blockedAtLoad = isShared ? undefined : blocked && describeWrite(blocked, { origin: originOf(page.url) });
      page.catalog = control.page.tools();
      page.missingScripts = control.missingScripts();
      page.diagnostics = await this.#context.scheduler.run(() =>
        verifiedDiagnostics(this.#probing, control.page, page.subjects),
      );
    });
  }

  /** The URLs in its tools' real answers. Where a tool navigates, the tools there have been probed already. */
  answeredLinks(): Link[] {
    const real = this.page.subjects.flatMap(({ recipe }) => recipe?.step.call ?? []);
    return real.flatMap((call) => linksInAnswer(call, this.page.url));
  }

  async close(): Promise<void> {
    await this.#control?.page.close().catch(ignore);
  }

  /** Once its results are final. The map outlives the visit, and must not keep its closed pages in memory. */
  release(): void {
    this.#control = undefined;
    this.#explorer.release();
  }

  /** A page that cannot be reached gets a problem, so that the others are still explored. */
  async #step(work: () => Promise<void>): Promise<void> {
    const startedAt = performance.now();
    try {
      await work();
    } catch (error) {
      const problem = asProofError(error);
      await this.close();
      if (this.#context.site.harness.signal?.aborted || problem.exitCode === EXIT.usage || problem.cause) throw problem;
      this.page.problem = problem;
    } finally {
      this.page.durationMs += Math.round(performance.now() - startedAt);
    }
  }
}

/** A page that only adds a query to its own URL has not been redirected. */
function hasLeft(url: string, landed: string): boolean {
  const [from, to] = [url, landed].map((each) => pageKey(each).replace(/\?[^#]*/g, ''));
  return /^https?:/.test(url) && /^https?:/.test(landed) && from !== to;
}
