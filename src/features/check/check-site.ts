import { missingToolProblem } from '../../explore/audit.ts';
import { exploreSite } from '../../explore/explore.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { withoutPathIds } from '../../semantics/request-fingerprint.ts';
import { ignore } from '../../util/async.ts';
import { type CheckOptions, checkPage, stored } from './check-page.ts';
import type { CheckResult, Finding } from './result.ts';

const findingKey = ({ rule, tool, message }: Finding): string => JSON.stringify([rule, tool, withoutPathIds(message)]);

/** Checks the named pages and what `options` add to them. The last result also holds what concerns the whole run. */
export async function checkSite(
  harness: Harness,
  names: string[],
  options: CheckOptions,
  onResult: (result: CheckResult) => void,
): Promise<void> {
  const starts = new Map<string, string>();
  for (const name of names.toReversed()) starts.set(originOf(await harness.resolveUrl(name)), name);
  const reported = new Set<string>();
  let last: CheckResult | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  // Pages are judged at once but recorded in order, so that the same page always reports a shared tool's finding.
  const onPage = (page: MappedPage): Promise<void> => {
    const start = page.foundOn === undefined ? page.name : (starts.get(originOf(page.url)) ?? page.name);
    const recorded = Promise.all([checkPage(harness, page, start, options), turn]).then(([result]) => {
      const isNamed = page.foundOn === undefined && !page.state;
      const findings = result.findings.filter((finding) => isNamed || !reported.has(findingKey(finding)));
      for (const finding of findings) reported.add(findingKey(finding));
      if (last) onResult(last);
      last = { ...result, findings };
    });
    turn = recorded.catch(ignore);
    return recorded;
  };

  try {
    const { pages, skipped } = await exploreSite(harness, names, { ...options, onPage });
    const sharesTools = pages.some(({ mayLackTools }) => mayLackTools !== undefined);
    const missing =
      sharesTools &&
      missingToolProblem(
        pages.flatMap(({ subjects }) => subjects),
        options.tools,
      );
    if (last) last = { ...(missing && { problem: stored(missing) }), ...last, skippedPages: skipped };
  } finally {
    if (last) onResult(last);
  }
}
