import { exploreSite } from '../../explore/explore.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import type { Harness } from '../../runtime/harness.ts';
import { plural } from '../../util/text.ts';

/** The pages with tools that `starts` lead to. No tool is called, and every write is blocked. */
export async function crawlCatalogs(
  harness: Harness,
  starts: string[],
  { maxPages, waitMs }: { maxPages?: number; waitMs?: number },
): Promise<{ pages: MappedPage[]; notCovered: string[] }> {
  const options = { seed: 1, crawl: true, calls: false, states: [], maxPages, waitMs };
  const { pages, skipped } = await exploreSite(harness, starts, options);
  const found = pages.filter(({ foundOn }) => foundOn !== undefined);
  const overLimit = skipped.filter(({ reason }) => reason === 'max-pages').length;
  const reasonFor = ({ url, problem, needsLogin, redirectedTo }: MappedPage): string[] => {
    if (problem) return [problem.message];
    return needsLogin ? [`${url} redirects to a log-in at ${redirectedTo}.`] : [];
  };
  return {
    pages: found.filter(({ catalog, needsLogin }) => catalog.length && !needsLogin),
    notCovered: [
      ...pages.flatMap(reasonFor),
      ...(overLimit ? [`${plural(overLimit, 'linked page')} were not visited. Raise --max-pages.`] : []),
    ],
  };
}
