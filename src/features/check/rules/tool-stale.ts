import type { Page } from '../../../browser/types.ts';
import type { Audit } from '../../../explore/audit.ts';
import type { Lab } from '../../../explore/site-map.ts';
import { groupBy } from '../../../util/group.ts';
import { aboutTool, orNotTested } from '../life-cycle/experiment.ts';
import { RoundTrips, type StaleTool } from '../life-cycle/round-trip.ts';
import { linksOf } from '../life-cycle/router.ts';
import { mostSevere, type Rule } from '../rule.ts';

const MOST_LINKS = 12;
const MOST_ROUTES = 3;

async function staleTools(page: Page, audit: Audit, lab: Lab): Promise<StaleTool[]> {
  const initial = await page.listTools();
  const trips = new RoundTrips(page, lab, audit.subjects, true);
  const stale: StaleTool[] = [];
  let routes = 0;
  for (const { url } of (await linksOf(page)).slice(0, MOST_LINKS)) {
    const trip = await trips.via(url);
    if (!trip) continue;
    stale.push(...trip.stale);
    if (!trip.home) return stale;
    // After a fault the page is no longer as it was loaded, so a further trip has nothing to compare with.
    if (++routes === MOST_ROUTES || stale.length) break;
  }
  return routes ? [...stale, ...(await trips.detached(initial))] : stale;
}

export const toolStale: Rule = {
  summary: 'After a client-side navigation, a tool stays, doubles, never returns, or answers from the old view.',
  severity: 'warning',
  fix: "Register it with { signal }, and abort that signal as its view unmounts (in React, in the effect's clean-up).",
  judge: () => [],
  experiment: async (audit, lab) => {
    if (!audit.subjects.length) return [];
    const stale = await orNotTested('Leaving its route', audit.subjects, () =>
      lab.withPage((page) => staleTools(page, audit, lab)),
    );
    return groupBy(stale, ({ toolName = '' }) => toolName).flatMap(([name, issues]) =>
      mostSevere(issues.map((issue) => ({ severity: 'warning', ...issue, ...aboutTool(audit.subjects, name) }))),
    );
  },
};
