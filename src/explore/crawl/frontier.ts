// The pages that are still to be visited, and those that are left out.
import { lookup } from 'mrmime';
import { originOf } from '../../model/routes.ts';
import { looksLikeId } from '../../semantics/request-fingerprint.ts';
import type { SkippedPage } from '../site-map.ts';
import type { Link } from './links.ts';

export interface Discovered {
  url: string;
  /** The name of the page that led here. */
  foundOn: string;
}

export interface FrontierOptions {
  /** The pages that the user named. */
  starts: string[];
  crawl: boolean;
  /** The named pages count too. */
  maxPages: number;
  isUnsafe(url: string): boolean;
}

/** Pages of one pattern to visit before the others are taken to be the same. Slugs may be pages of their own. */
const SAMPLES = { ids: 3, slugs: 8 };

const isRoute = (hash: string): boolean => /^#!?\/./.test(hash) || /^#!./.test(hash);

/** Without what leads to the same page: an anchor, `index.html`, a last slash, tracking parameters. */
export function pageKey(address: string): string {
  const url = new URL(address);
  const query = [...url.searchParams].filter(([name]) => !/^utm_/.test(name)).sort();
  const path = url.pathname.replace(/\/(index\.html?)?$/, '');
  return `${url.origin}${path}?${new URLSearchParams(query)}${isRoute(url.hash) ? url.hash : ''}`;
}

/** `/products/17?tab=a` and `/products/18?tab=b` have one pattern, and so have `/blog/hello` and `/blog/again`. */
function patternOf(address: string): { pattern: string; samples: number } {
  const url = new URL(address);
  const route = new URL(isRoute(url.hash) ? url.hash.replace(/^#!?\/*/, '/') : '/', url.origin);
  const segments = `${url.pathname}${route.pathname}`.split('/').filter(Boolean);
  const names = [...url.searchParams.keys(), ...route.searchParams.keys()].sort();
  const general = segments.map((segment) => (looksLikeId(segment) || /\d/.test(segment) ? '*' : segment));
  const hasSlug = general.length > 1 && !general.includes('*') && !names.length;
  if (hasSlug) general.splice(-1, 1, '*');
  const hasId = !hasSlug && general.includes('*');
  return { pattern: `${url.origin}/${general.join('/')}?${names}`, samples: hasId ? SAMPLES.ids : SAMPLES.slugs };
}

function isPage(url: string): boolean {
  const type = lookup(new URL(url).pathname.replace(/^.*\//, '/'));
  return !type || /html|php/.test(type);
}

/** How many pages of one pattern were taken, and the catalogs that they had. */
interface PatternStats {
  samples: number;
  taken: number;
  catalogs: Set<string>;
}

type Queued = Discovered & { key: string; stats: PatternStats };

export class Frontier {
  readonly #options: FrontierOptions;
  readonly #origins: Set<string>;
  readonly #seen: Set<string>;
  readonly #unsafe = new Set<string>();
  #queue: Queued[] = [];
  #taken: number;
  readonly #patterns = new Map<string, PatternStats>();

  constructor(options: FrontierOptions) {
    this.#options = options;
    this.#origins = new Set(options.starts.filter((url) => /^https?:/.test(url)).map(originOf));
    this.#seen = new Set(options.starts.map(pageKey));
    this.#taken = this.#seen.size;
  }

  add(links: Link[], foundOn: string): void {
    for (const { url, acts } of links) {
      if (!this.#origins.has(originOf(url)) || !/^https?:/.test(url) || !isPage(url)) continue;
      const key = pageKey(url);
      // One link that acts rules out its URL, also where the sitemap or a plain link names it too.
      if (acts || this.#options.isUnsafe(url)) this.#unsafe.add(key);
      if (this.#seen.has(key)) continue;
      this.#seen.add(key);
      this.#queue.push({
        url: isRoute(new URL(url).hash) ? url : url.replace(/#.*/, ''),
        foundOn,
        key,
        stats: this.#statsOf(url),
      });
    }
  }

  /** Says what a page offered, and where it landed. */
  visited(url: string, catalog: string, landedOn = url): void {
    this.#statsOf(url).catalogs.add(catalog);
    const landed = pageKey(landedOn);
    this.#seen.add(landed);
    if (landedOn !== url) this.#queue = this.#queue.filter(({ key }) => key !== landed);
  }

  /** The next pages to visit. Patterns that have had fewer visits go first, so that a limit cuts off no section. */
  take(most: number): Discovered[] {
    const taken: Discovered[] = [];
    while (this.#options.crawl && taken.length < most && this.#taken < this.#options.maxPages) {
      const open = this.#queue.filter((each) => !this.#whySkipped(each));
      if (!open.length) break;
      const next = open.reduce((first, each) => (each.stats.taken < first.stats.taken ? each : first));
      this.#queue.splice(this.#queue.indexOf(next), 1);
      next.stats.taken++;
      this.#taken++;
      taken.push({ url: next.url, foundOn: next.foundOn });
    }
    return taken;
  }

  skipped(): SkippedPage[] {
    const fallback = this.#options.crawl ? 'max-pages' : 'not-crawled';
    return this.#queue.map((each) => ({ url: each.url, reason: this.#whySkipped(each) ?? fallback }));
  }

  #whySkipped({ key, stats: { taken, samples, catalogs } }: Queued): SkippedPage['reason'] | undefined {
    if (this.#unsafe.has(key)) return 'unsafe';
    return taken >= samples && catalogs.size <= 1 ? 'sampled' : undefined;
  }

  #statsOf(url: string): PatternStats {
    const { pattern, samples } = patternOf(url);
    const stats = this.#patterns.get(pattern) ?? { samples, taken: 0, catalogs: new Set() };
    this.#patterns.set(pattern, stats);
    return stats;
  }
}
