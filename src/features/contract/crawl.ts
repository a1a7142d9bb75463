// The pages that `contract save --crawl` adds: those that have tools, and those on which calls make more appear.
import { joinSteps, stepsAt } from '../../config/steps.ts';
import { StepWriter } from '../../draft/suite/steps.ts';
import { exploreSite } from '../../explore/explore.ts';
import type { RecipeStep } from '../../explore/recipe.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { identityOf } from '../../explore/tool-registry.ts';
import { writesOf } from '../../model/calls.ts';
import type { Harness } from '../../runtime/harness.ts';
import { findState } from '../../runtime/states.ts';
import { EXIT, ProofError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import { type Catalog, readCatalog, type Visit } from './visit.ts';

export interface CrawlOptions {
  maxPages?: number;
  waitMs?: number;
  /** The catalogs that the contract has anyway. */
  known: Catalog[];
  /** A URL as the contract holds it. */
  stored(url: string): string;
}

const GENERATED = { file: '', line: 1, column: 1, length: 0, excerpt: [] };

function visitAfter({ settings }: Harness, { url, state }: MappedPage, stored: string, after: RecipeStep[]): Visit {
  const steps = new StepWriter({ url, stored, title: stored, steps: [] }, after).steps().map(({ step }) => step);
  const before = state ? [findState(settings.project, state).setup] : [];
  const name = `${state ?? stored} after ${after.map(({ tool }) => tool.name).join(', ')}`;
  const setup = joinSteps([...before, stepsAt({ locate: () => GENERATED }, [], steps)], GENERATED);
  return { page: { name, url: stored, ...(state && { state }), setup: steps }, url, setup };
}

function whyNotCovered({ url, state, problem, needsLogin, redirectedTo }: MappedPage): string[] {
  // The contract reads a state itself, with its writes sent.
  if (problem) return state ? [] : [problem.message];
  return needsLogin ? [`${url} redirects to a log-in at ${redirectedTo}.`] : [];
}

/** Explores as `check --crawl` does, with every write blocked. Returns the `known` catalogs and those that it adds. */
export async function crawlCatalogs(
  harness: Harness,
  starts: string[],
  { maxPages, waitMs, known, stored }: CrawlOptions,
): Promise<{ catalogs: Catalog[]; notCovered: string[] }> {
  const { pages, skipped } = await exploreSite(harness, starts, { seed: 1, crawl: true, maxPages, waitMs });
  const catalogs = [...known];
  const isTaken = (name: string): boolean => catalogs.some(({ page }) => page.name === name);
  for (const { url, foundOn, needsLogin, catalog: tools } of pages) {
    if (foundOn !== undefined && tools.length && !needsLogin && !isTaken(stored(url)))
      catalogs.push({ page: { name: stored(url), url: stored(url) }, tools, diagnostics: [] });
  }

  const gaps = new Map<string, string>();
  const isCovered = (identity: string): boolean =>
    catalogs.some(({ tools }) => tools.some((tool) => identityOf(tool) === identity));
  for (const page of pages) {
    for (const { tool, after } of page.subjects) {
      if (!after.length || isCovered(identityOf(tool))) continue;
      const visit = { ...visitAfter(harness, page, stored(page.url), after), awaited: [tool.name] };
      while (isTaken(visit.page.name)) visit.page.name += ' again';
      // `diff` runs a page's setup with nothing blocked, so only the user may put a write there.
      const writes = after.some(({ call }) => writesOf(call.effects).length > 0);
      const catalog = writes ? undefined : await readCatalog(harness, visit, waitMs).catch(unlessStepFailed);
      if (catalog?.tools.some((each) => identityOf(each) === identityOf(tool))) catalogs.push(catalog);
      const why = writes ? 'which writes' : 'which did not work a second time';
      const advice = 'Add a page with setup steps for it.';
      gaps.set(identityOf(tool), `${tool.name} appears on ${visit.page.name}, ${why}. ${advice}`);
    }
  }

  const overLimit = skipped.filter(({ reason }) => reason === 'max-pages').length;
  const notCovered = [
    ...pages.flatMap(whyNotCovered),
    ...[...gaps].flatMap(([identity, reason]) => (isCovered(identity) ? [] : [reason])),
    ...(overLimit
      ? [`${plural(overLimit, 'linked page was', 'linked pages were')} not visited. Raise --max-pages.`]
      : []),
  ];
  return { catalogs, notCovered };
}

function unlessStepFailed(error: unknown): undefined {
  if (error instanceof ProofError && error.exitCode !== EXIT.interrupted) return undefined;
  throw error;
}
