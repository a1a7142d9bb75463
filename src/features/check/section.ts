import { agentsOf } from '../../agents/combine.ts';
import { shownAgents } from '../../agents/view.ts';
import { withoutOrigin } from '../../model/routes.ts';
import type { SectionContent, SiteMapTable } from '../../model/section.ts';
import { plainItem } from '../../model/shown.ts';
import type { ReportCase } from '../../model/view.ts';
import { groupBy } from '../../util/group.ts';
import { coverageText, skippedLines } from './coverage-view.ts';
import type { CheckResult, CheckRun } from './result.ts';

const LOOKS = { exercised: 'passed', partial: 'error', none: 'skipped' } as const;

const namesOn = ({ catalog = [], tools }: CheckResult): string[] => [...catalog, ...tools.map(({ name }) => name)];

function siteMapOf(pages: CheckResult[]): SiteMapTable {
  const tools = groupBy(
    pages.flatMap((page, at) => page.tools.map((tool) => ({ ...tool, at }))),
    ({ name }) => name,
  ).flatMap(([name, sameName]) =>
    sameName.map(({ coverage, reason, fix, at }, index) => ({
      name,
      coverage,
      look: LOOKS[coverage ?? 'none'],
      reason: [reason, fix].filter(Boolean).join(' '),
      // A tool that pages share is checked on the first. One that was checked again is another of that name.
      on: pages.flatMap((page, each) => {
        const isShared = index === 0 && !sameName.some((other) => other.at === each) && namesOn(page).includes(name);
        return each === at || isShared ? [each] : [];
      }),
    })),
  );
  const label = ({ url, state }: CheckResult): string => withoutOrigin(url) + (state ? ` (${state})` : '');
  return { pages: pages.map(label), tools };
}

export function checkSection(run: CheckRun, cases: ReportCase[]): SectionContent {
  const siteMap = siteMapOf(run.results.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)));
  return {
    items: cases.map(plainItem),
    facts: [coverageText(run) ?? []].flat(),
    notes: skippedLines(run),
    siteMap: siteMap.tools.length ? siteMap : undefined,
    agents: shownAgents(agentsOf(run)),
  };
}
