import type { Page } from '../../../browser/types.ts';
import { isUnsafeUrl, readLinks } from '../../../explore/crawl/links.ts';
import type { MappedPage } from '../../../explore/site-map.ts';
import type { CallRecord } from '../../../model/records.ts';
import { recordingOptions } from '../../../runtime/page-options.ts';
import type { RouteRules } from '../../../semantics/request-class.ts';
import { groupBy } from '../../../util/group.ts';
import { aboutTool, callAgain, isWorthVisiting } from '../experiment.ts';
import { loadAfresh, named, type RoundTrip, recordStop, repeatableCalls, roundTrip } from '../life-cycle/round-trip.ts';
import { routeCandidates } from '../life-cycle/router.ts';
import {
  actsOnOldView,
  keptAway,
  type StaleTool,
  staleAfterReturn,
  staleWhileAway,
} from '../life-cycle/stale-tools.ts';
import { toolsOutlivingState } from '../life-cycle/undone-state.ts';
import { mostSevere, type Rule } from '../rule.ts';

const MOST_LINKS = 12;
const MOST_ROUTES = 3;

type Calls = ReturnType<typeof repeatableCalls>;

async function safeLinks(page: Page, routes: RouteRules): Promise<string[]> {
  const acting = (await readLinks(page)).flatMap(({ url, acts }) => (acts ? [url] : []));
  const urls = (await routeCandidates(page)).filter((url) => !acting.includes(url) && !isUnsafeUrl(url, routes));
  return urls.slice(0, MOST_LINKS);
}

/** `inert` are calls that changed nothing afterwards, to tools that were not registered anew on the way. */
async function travel(
  page: Page,
  calls: Calls,
  routes: RouteRules,
): Promise<{ trips: RoundTrip[]; inert: CallRecord[] }> {
  await page.listTools();
  const [trips, inert]: [RoundTrip[], CallRecord[]] = [[], []];
  const links = await safeLinks(page, routes);
  if (!links.length) return { trips, inert };
  const start = await recordStop(page, calls.readers);
  for (const url of links) {
    const trip = await roundTrip(page, start, url, calls.readers);
    if (!trip) continue;
    trips.push(trip);
    // After a fault the page is no longer as it was loaded, so a further trip has nothing to compare with.
    if (!trip.back || trips.length === MOST_ROUTES || staleAfterReturn(trip).length) break;
  }
  for (const renderer of trips.at(-1)?.back ? calls.renderers : []) {
    if (named(page.tools(), renderer.toolName) !== named(start.tools, renderer.toolName)) continue;
    const call = await callAgain(page, renderer, 'all');
    // Once a call has changed the page, the next may have nothing left to do.
    if (call?.pageChanges) break;
    if (call) inert.push(call);
  }
  return { trips, inert };
}

async function staleTools({ subjects, state, lab }: MappedPage, routes: RouteRules): Promise<StaleTool[]> {
  const calls = repeatableCalls(subjects);
  const { trips, inert } = await lab.withPage((page) => travel(page, calls, routes));
  const stale: StaleTool[] = [];
  // Loading a route by its URL would leave out the state's steps.
  for (const trip of state ? [] : trips.filter((each) => keptAway(each).length)) {
    const fresh = await lab.withPage((page) => loadAfresh(page, trip, calls.readers));
    if (fresh) stale.push(...staleWhileAway(trip, fresh, calls.readers));
  }
  for (const call of inert) {
    const fresh = await lab.withPage((page) => page.listTools().then(() => callAgain(page, call, 'all')));
    if (fresh?.pageChanges) stale.push(actsOnOldView(call));
  }
  return [...stale, ...trips.flatMap(staleAfterReturn)];
}

export const toolStale: Rule = {
  summary: 'A tool outlives its view or its state, doubles, never returns, or answers from the old view.',
  severity: 'warning',
  fix: "Register it with { signal }, and abort that signal as its view unmounts (in React, in the effect's cleanup).",
  async experiment(page, harness) {
    const { subjects } = page;
    if (!isWorthVisiting(page) || (!subjects.length && !page.mayLackTools)) return [];
    const { routes = {} } = recordingOptions(harness.settings);
    const stale = await staleTools(page, routes);
    const afterNavigation = groupBy(stale, ({ toolName = '' }) => toolName).flatMap(([name, issues]) =>
      mostSevere(issues.map((issue) => ({ severity: 'warning', ...issue, ...aboutTool(subjects, name) }))),
    );
    return [...afterNavigation, ...(await toolsOutlivingState(page))];
  },
};
