// How a baseline shows in the results of `check`.
import type { ReportCase } from '../../model/view.ts';
import { checkError, type ProofError } from '../../util/errors.ts';
import type { Style } from '../../util/style.ts';
import { listOf, oneLine, plural } from '../../util/text.ts';
import type { BaselineEntry, CheckResult, CheckRun } from './result.ts';

const FIX = 'Run again with --update-baseline, so that the problem fails the check if it returns.';

const nameOf = ({ rule, tool }: Pick<BaselineEntry, 'rule' | 'tool'>): string => (tool ? `${rule} in ${tool}` : rule);

/** An entry fails when stale if its finding would have failed. */
const failsIn = ({ plan }: CheckRun, { severity }: BaselineEntry): boolean =>
  severity === 'error' || plan.failOn === 'warning';

export function baselineText({ findings, stale = [] }: CheckResult, style: Style): string {
  const known = findings.filter((finding) => finding.known).map(nameOf);
  const mark = stale.some(({ severity }) => severity === 'error') ? style.red('✗') : style.yellow('!');
  return [
    known.length && style.dim(`${plural(known.length, 'finding')} in the baseline: ${oneLine(listOf(known, 10))}`),
    stale.length && `${mark} In the baseline, but no longer found: ${oneLine(listOf(stale.map(nameOf)))}\n  ${FIX}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function staleCases(run: CheckRun, { url, stale = [] }: CheckResult): ReportCase[] {
  return stale.map((entry) => ({
    group: url,
    durationMs: 0,
    name: `${entry.tool ?? 'the page'}: ${entry.rule} (stale in the baseline)`,
    status: failsIn(run, entry) ? 'failed' : 'passed',
    message: `The baseline lists it, but it was no longer found. ${FIX}`,
  }));
}

export function staleProblem(run: CheckRun): ProofError | undefined {
  const stale = run.results.flatMap((page) => page.stale ?? []).filter((entry) => failsIn(run, entry));
  if (!stale.length) return undefined;
  const count = plural(stale.length, 'stale entry', 'stale entries');
  return checkError('baseline_stale', `The baseline has ${count}: ${listOf(stale.map(nameOf), 5)}. ${FIX}`);
}
