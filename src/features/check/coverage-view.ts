// How much of the site a check has covered.
import type { SkippedPage } from '../../explore/site-map.ts';
import { withoutOrigin } from '../../model/routes.ts';
import { checkError, type ProofError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import type { Style } from '../../util/style.ts';
import { listOf, oneLine, plural } from '../../util/text.ts';
import type { CheckedTool, CheckRun } from './result.ts';

const WHY_SKIPPED: Record<SkippedPage['reason'], string> = {
  'not-crawled': 'Pass --crawl to check the whole site.',
  'max-pages': 'Raise --max-pages.',
  sampled: 'Other pages of the same URL pattern all offered the same tools.',
  unsafe: 'A link that may log out or act is never followed; name the URL to check it.',
};

const toolsOf = ({ results }: CheckRun): CheckedTool[] => results.flatMap(({ tools }) => tools);
export const skippedPagesOf = ({ results }: CheckRun): SkippedPage[] =>
  results.flatMap(({ skippedPages = [] }) => skippedPages);

/** The share of exercised tools, from 0 to 1. Undefined for a run of version 0.1, which did not record it. */
export function coverageOf(run: CheckRun): { exercised: number; coverage: number } | undefined {
  const tools = toolsOf(run);
  if (tools.some(({ coverage }) => !coverage)) return undefined;
  const exercised = tools.filter(({ coverage }) => coverage === 'exercised').length;
  return { exercised, coverage: tools.length ? exercised / tools.length : 0 };
}

/** Rounded down, so that 100% means all. */
const percent = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

export function coverageText(run: CheckRun): string | undefined {
  const [covered, total] = [coverageOf(run), toolsOf(run).length];
  if (!covered || !total) return undefined;
  return `${covered.exercised} of ${plural(total, 'tool')} exercised (${percent(covered.coverage)})`;
}

/** Every writer has a gap, since its write is blocked. That must not read as if it had not been tested at all. */
export function gapCounts({ results }: CheckRun): string[] {
  const gaps = results.flatMap(({ tools, notTested }) =>
    [...new Set(notTested.map(({ tool }) => tool))].map((tool) =>
      tools.some(({ name, coverage }) => name === tool && coverage === 'exercised') ? 'tested in part' : 'not tested',
    ),
  );
  return groupBy(gaps.sort(), (label) => label).map(([label, { length }]) => `${length} ${label}`);
}

export function coverageProblem(run: CheckRun): ProofError | undefined {
  const [{ minCoverage = 0 }, covered] = [run.plan, coverageOf(run)];
  // A page that could not be checked explains a low share, and has an exit code of its own.
  if (!covered || covered.coverage >= minCoverage || run.results.some(({ problem }) => problem)) return undefined;
  const others = toolsOf(run).flatMap(({ name, coverage }) => (coverage === 'exercised' ? [] : [name]));
  const which = others.length ? ` Not exercised: ${listOf(others, 8)}.` : '';
  const message = `Coverage is ${percent(covered.coverage)}, below --min-coverage ${minCoverage}.${which}`;
  return checkError('coverage_too_low', message);
}

export function skippedLines(run: CheckRun): string[] {
  return groupBy(skippedPagesOf(run), ({ reason }) => reason).map(([, pages]) => {
    const paths = pages.map(({ url }) => withoutOrigin(url));
    return `${plural(pages.length, 'linked page')} not checked: ${listOf(paths, 3)}. ${WHY_SKIPPED[pages[0].reason]}`;
  });
}

export const skippedText = (run: CheckRun, style: Style): string =>
  skippedLines(run)
    .map((line) => style.yellow(oneLine(line)))
    .join('\n');
