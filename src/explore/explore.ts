// Maps a site: its pages and states, and for each tool the steps after which it gives a real answer.
import { isRemote, originOf } from '../model/routes.ts';
import type { Harness } from '../runtime/harness.ts';
import { recordingOptions } from '../runtime/page-options.ts';
import { ignore } from '../util/async.ts';
import { Frontier } from './crawl/frontier.ts';
import { isUnsafeUrl } from './crawl/links.ts';
import { readNavigationButtons, routesBehind } from './crawl/routes.ts';
import { readSitemap } from './crawl/sitemap.ts';
import { type ExploreOptions, LOOPBACK_LIMITS, REMOTE_LIMITS } from './options.ts';
import { PageVisit, type SiteContext } from './page-visit.ts';
import { Secrets } from './probing/secrets.ts';
import { allEnded, Scheduler } from './scheduler.ts';
import type { MappedPage, SiteMap } from './site-map.ts';
import { nameOf, type Place, startsOf } from './starts.ts';
import { identityOf, ToolRegistry } from './tool-registry.ts';
import { KnownValues } from './values/known.ts';

export type { ExploreOptions };

/** Pages that are open at once. It is the same on every machine, since it decides which page probes a shared tool. */
const BATCH = 6;

const labelOf = ({ name, state }: MappedPage): string => (state ? `${name} (${state})` : name);

class SiteExplorer {
  readonly #harness: Harness;
  readonly #starts: Place[];
  readonly #options: ExploreOptions;
  readonly #context: SiteContext;
  readonly #frontier: Frontier;
  readonly #pages: MappedPage[] = [];
  /** Pages whose results a later page may still change. */
  readonly #unfinished: PageVisit[] = [];
  readonly #sitemaps = new Set<string>();
  readonly #clicked = new Set<string>();

  constructor(harness: Harness, starts: Place[], options: ExploreOptions) {
    const { allowLoadWrites, waitMs, crawl = false } = options;
    const limits = starts.some(({ url }) => isRemote(url)) ? REMOTE_LIMITS : LOOPBACK_LIMITS;
    const scheduler = new Scheduler(options.workers ?? limits.workers, limits.loadIntervalMs);
    const { routes = {}, redactor } = recordingOptions(harness.settings);
    const isUnsafe = (url: string): boolean => isUnsafeUrl(url, routes);
    const pace = (): Promise<void> => scheduler.pace();
    const site = { harness, secrets: new Secrets(redactor), allowLoadWrites, waitMs, pace, isUnsafe };
    const maxPages = options.maxPages ?? limits.maxPages;
    this.#harness = harness;
    this.#starts = starts;
    this.#options = options;
    this.#context = { site, options, scheduler, registry: new ToolRegistry(), known: new KnownValues() };
    this.#frontier = new Frontier({ starts: starts.map(({ url }) => url), crawl, maxPages, isUnsafe });
  }

  async run(): Promise<SiteMap> {
    const named = [...this.#starts];
    for (
      let places = named.splice(0, BATCH);
      places.length;
      places = named.length ? named.splice(0, BATCH) : this.#discovered()
    ) {
      const visits = places.map((place, at) => new PageVisit(place, this.#pages.length + at, this.#context));
      this.#pages.push(...visits.map(({ page }) => page));
      await this.#visitAll(visits).finally(() => Promise.all(visits.map((visit) => visit.close())));
      const isFinal = ({ page }: PageVisit): boolean =>
        page.subjects.every(({ recipe }) => recipe) && (page.foundOn !== undefined || page.catalog.length > 0);
      this.#unfinished.push(...visits.filter((visit) => !isFinal(visit)));
      await this.#finish(visits.filter(isFinal));
    }
    // An id that one page takes may have been shown by a later one.
    const refusing = this.#pages.length > 1 ? this.#unfinished.filter((visit) => visit.hasRefusingTools) : [];
    await allEnded(refusing.map((visit) => visit.explore()));
    for (const { page } of refusing) this.#context.registry.noteExercised(page.subjects, labelOf(page));
    await this.#finish(this.#unfinished);
    return { pages: this.#pages, skipped: this.#frontier.skipped() };
  }

  #discovered(): Place[] {
    return this.#frontier
      .take(BATCH)
      .map((found) => ({ ...found, name: nameOf(this.#harness, found.url, this.#starts) }));
  }

  async #visitAll(visits: PageVisit[]): Promise<void> {
    const { scheduler, registry, known } = this.#context;
    await allEnded(visits.map((visit) => scheduler.run(() => visit.open())));
    for (const visit of visits.length > 1 ? visits : []) {
      const { problem, foundOn, catalog } = visit.page;
      // These would fail the check, so our own load must not be their cause.
      const isDoubtful = problem
        ? /^(site_unreachable|page_)/.test(problem.code)
        : foundOn === undefined && !catalog.length;
      if (isDoubtful) await scheduler.alone(() => visit.open());
    }
    for (const visit of visits) {
      const { url, catalog, redirectedTo } = visit.page;
      visit.claimTools();
      this.#frontier.visited(url, catalog.map(identityOf).join(), redirectedTo);
      this.#frontier.add(visit.links, visit.page.name);
      if (this.#options.crawl) await this.#findUnlinkedPages(visit);
    }
    await allEnded(visits.map((visit) => visit.explore()));
    for (const visit of visits) {
      registry.noteExercised(visit.page.subjects, labelOf(visit.page));
      known.learnLiterals(visit.known);
      this.#frontier.add(visit.answeredLinks(), visit.page.name);
    }
  }

  async #findUnlinkedPages({ page, control }: PageVisit): Promise<void> {
    if (!control) return;
    const origin = originOf(page.url);
    if (!this.#sitemaps.has(origin) && /^https?:/.test(origin)) {
      this.#sitemaps.add(origin);
      this.#frontier.add(await readSitemap(control.page, origin), page.name);
    }
    const labels = (await readNavigationButtons(control.page)).filter((label) => !this.#clicked.has(label));
    if (!labels.length) return;
    for (const label of labels) this.#clicked.add(label);
    const routes = page.lab.withPage(async (spare) => {
      await spare.listTools({ waitMs: page.catalog.length ? undefined : 300 });
      return routesBehind(spare, labels);
    });
    this.#frontier.add((await routes.catch(ignore)) ?? [], page.name);
  }

  async #finish(visits: PageVisit[]): Promise<void> {
    // Pages that the user named are reported each for itself, as long as nothing else was visited.
    const sharesTools = this.#options.crawl || this.#starts.some(({ state }) => state);
    const siteHasTools = this.#pages.some(({ subjects }) => subjects.length);
    for (const { page } of sharesTools ? visits : []) {
      this.#context.registry.markCovered(page.subjects, labelOf(page));
      page.mayLackTools = page.foundOn !== undefined || siteHasTools;
    }
    for (const visit of visits) visit.release();
    await allEnded(visits.map(async ({ page }) => this.#options.onPage?.(page)));
  }
}

/** Maps a site from the pages that the user named, without letting a write out. */
export async function exploreSite(harness: Harness, names: string[], options: ExploreOptions): Promise<SiteMap> {
  const starts = await startsOf(harness, names, options);
  await harness.browser();
  return new SiteExplorer(harness, starts, options).run();
}
