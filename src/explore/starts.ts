// Where exploring begins: the pages that the user named, and the config's states.
import type { StepList } from '../config/steps.ts';
import { originOf } from '../model/routes.ts';
import type { Harness } from '../runtime/harness.ts';
import { parseTarget } from '../runtime/target.ts';
import { decodeComponent } from '../util/text.ts';
import { pageKey } from './crawl/frontier.ts';
import type { ExploreOptions } from './options.ts';
import type { MappedPage } from './site-map.ts';

export type Place = Pick<MappedPage, 'name' | 'url' | 'state' | 'foundOn'> & { setup?: StepList };

export async function startsOf(harness: Harness, names: string[], options: ExploreOptions): Promise<Place[]> {
  const pages: Place[] = [];
  for (const name of names) pages.push({ name, url: await harness.resolveUrl(name) });
  const { project } = harness.settings;
  const states = options.states ?? Object.keys(project.config.states ?? {});
  const [first] = pages;
  if (!states.length || !first) return pages;

  const { findState, stateUrl } = await import('../runtime/states.ts');
  const { checkSteps } = await import('../runtime/steps/plan.ts');
  const places = [...pages];
  for (const state of states) {
    const { url: written, setup } = findState(project, state);
    checkSteps(setup);
    const url = await stateUrl(harness, written ?? first.url, first.url);
    const named = pages.find((page) => pageKey(page.url) === pageKey(url));
    const isOnSite = pages.some((page) => originOf(page.url) === originOf(url));
    if (!options.states && !(options.crawl ? isOnSite : named)) continue;
    places.push({ name: named?.name ?? nameOf(harness, url, pages), url, state, setup });
  }
  return places;
}

/** Names a URL as the user named the first page of its site: by a full URL, a path of the site, or a path on disk. */
export function nameOf({ settings }: Harness, url: string, starts: Place[]): string {
  const start = starts.find((each) => originOf(each.url) === originOf(url));
  if (!start) return url;
  const { pathname, search, hash } = new URL(url);
  const { config } = settings.project;
  const target = parseTarget(
    start.name,
    process.cwd(),
    Boolean(settings.url ?? config.baseUrl ?? config.servers?.length),
  );
  if (target.kind !== 'path') return target.kind === 'url' ? url : pathname + search + hash;
  const written = start.name.replace(/[?#].*/, '');
  const folder = new URL(start.url).pathname === '/' ? written.replace(/\/?$/, '/') : written.replace(/[^/\\]*$/, '');
  return folder + decodeComponent(pathname.slice(1)) + search + hash;
}
