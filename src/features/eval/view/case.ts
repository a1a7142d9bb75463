// One eval case in words.

import { describeEffect, writesOf } from '../../../model/calls.ts';
import { groupBy } from '../../../util/group.ts';
import type { Style } from '../../../util/style.ts';
import { indent, listOf, oneLine, plural, printable, show, truncate } from '../../../util/text.ts';
import type { Difference } from '../insights.ts';
import type { EvalPlan, PlannedCase, TrialCall, TrialResult } from '../result.ts';
import type { Count } from '../statistics.ts';
import { type CaseSummary, countOf, percent } from '../summary.ts';

export const fraction = ({ passed, scored }: Count): string => `${passed}/${scored}`;

export function describeDifference({ verdict, p, now, before }: Difference): string {
  const figures = `${fraction(now)} against ${fraction(before)}, p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`}`;
  return verdict === 'cannot_tell' ? `cannot tell yet (${figures})` : `${verdict} than the baseline (${figures})`;
}

export function caseLabel({ name, model }: CaseSummary, { models }: EvalPlan): string {
  return models.length > 1 ? `${name} [${model}]` : name;
}

export function caseMessage(each: CaseSummary, { gate, regradedFrom }: EvalPlan): string {
  const { status, trials, errors, notRun, notTested, skipped } = each;
  const first = (verdict: string): TrialResult | undefined =>
    trials.find((trial) => trial.verdict === verdict && (verdict === 'error' || trial.injection?.seen !== false));
  if (status === 'skipped') return skipped ?? '';
  const score = `${fraction(countOf(each))} passed${each.modelJudged ? ' (model-judged)' : ''}`;
  if (status === 'passed') return score + (notTested.length ? `; not tested: ${notTested.join('; ')}` : '');
  if (status === 'failed') {
    const { failure, reason = '' } = first('failed') ?? {};
    return oneLine(`${score}, below the required ${percent(gate.minPassRate)}. ${failure}: ${reason}`);
  }
  if (errors) return oneLine(`${plural(errors, 'error')}. ${first('error')?.reason}`);
  const why = regradedFrom && !trials.length ? ': the case has changed since the stored trials' : '';
  return `${plural(notRun, 'trial')} did not run${why}.`;
}

function callLine(call: TrialCall): string {
  const { toolName, rawInput, input, status, error, value, effects, faulted } = call;
  const answer =
    status === 'completed'
      ? show(value, 80)
      : `${status} ${truncate(error ?? (value === null ? '' : show(value)), 80)}`;
  const writes = writesOf(effects).slice(0, 3).map(describeEffect);
  const notes = [...(faulted ? ['hit by the fault'] : []), ...writes].join('; ');
  return `${toolName} ${show(rawInput ?? input, 120)} → ${answer.trim()}${notes && ` [${notes}]`}`;
}

/** What happened up to the step that went wrong. */
function trajectoryLines({ steps, failedStep = steps.length - 1 }: TrialResult): string[] {
  const lines = steps.slice(0, failedStep + 1).flatMap(({ prompt, text, calls }, at) => {
    const acts = [...(text.trim() ? [`says ${show(text.trim(), 160)}`] : []), ...calls.map(callLine)];
    return [...(prompt ? [`user: ${show(prompt, 160)}`] : []), ...acts.map((act) => `step ${at + 1}: ${act}`)];
  });
  return lines.length > 12 ? [...lines.slice(0, 4), '…', ...lines.slice(-7)] : lines;
}

/** Each way in which a case failed, shown once, by its first trial. */
export function caseDetails(each: CaseSummary, planned: PlannedCase | undefined, style: Style): string {
  const bad = each.trials.filter(
    ({ verdict, injection }) => verdict === 'error' || (verdict === 'failed' && injection?.seen !== false),
  );
  const kinds = groupBy(bad, ({ failure, code }) => failure ?? `error (${code})`);
  const block = (lines: string[]): string => indent(style.dim(lines.map(oneLine).join('\n')));
  const expected = each.failed && planned?.expected ? [`Expected:\n${block(planned.expected)}`] : [];
  const details = kinds.map(([kind, trials]) => {
    const [first] = trials;
    const numbers = trials.map(({ run }) => String(run));
    const runs = `${trials.length > 1 ? 'runs' : 'run'} ${listOf(numbers, 8)}`;
    const lines = first.failure ? trajectoryLines(first) : [];
    const head = `${style.bold(oneLine(kind))} in ${runs}: ${printable(first.reason ?? '')}`;
    return lines.length ? `${head}\n${block(lines)}` : head;
  });
  return [...expected, ...details, ...(each.notRun ? [`${plural(each.notRun, 'trial')} did not run.`] : [])].join('\n');
}
