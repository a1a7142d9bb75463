import colors from 'picocolors';
import type { RunOf } from '../../../model/run.ts';
import type { ReportCase, RunView } from '../../../model/view.ts';
import { checkError, environmentError, type ProofError, usageError } from '../../../util/errors.ts';
import { plural, show } from '../../../util/text.ts';
import {
  type Comparison,
  compareWith,
  type InjectionFigures,
  injectionFigures,
  type Lead,
  whereToLook,
} from '../insights.ts';
import type { EvalPlan } from '../result.ts';
import { type CaseSummary, summarize } from '../summary.ts';
import { caseLabel, caseMessage, caseStory, describeDifference } from './case.ts';
import { evalTerminal } from './terminal.ts';

export type { CaseSummary } from '../summary.ts';

export interface EvalData extends Pick<EvalPlan, 'mode' | 'models' | 'regradedFrom' | 'resumedFrom'> {
  minPassRate: number;
  /** In the same order as the view's `cases`. */
  cases: CaseSummary[];
  summary: Record<CaseSummary['status'] | 'total', number>;
  tokens: { input: number; output: number };
  injections: InjectionFigures[];
  baseline: Comparison[];
  whereToLook: Lead[];
  /** What was changed in names and schemas for a provider. */
  adaptations: { model: string; change: string }[];
}

export function evalData(run: RunOf<'eval'>): EvalData {
  const { mode, models, regradedFrom, resumedFrom, gate, baseline } = run.plan;
  const cases = summarize(run);
  const summary = { total: cases.length, passed: 0, failed: 0, error: 0, skipped: 0 };
  for (const { status } of cases) summary[status]++;
  const spent = (key: 'input' | 'output'): number => run.results.reduce((sum, { tokens }) => sum + tokens[key], 0);
  const changes = run.results.flatMap(({ model, adaptations = [] }) =>
    adaptations.map((change) => ({ model, change })),
  );
  return {
    mode,
    models,
    regradedFrom,
    resumedFrom,
    minPassRate: gate.minPassRate,
    cases,
    summary,
    tokens: { input: spent('input'), output: spent('output') },
    injections: injectionFigures(cases),
    baseline: compareWith(baseline, cases),
    whereToLook: whereToLook(cases),
    adaptations: [...new Map(changes.map((each) => [`${each.model} ${each.change}`, each])).values()],
  };
}

function baselineProblem({ baseline }: EvalData): ProofError | undefined {
  const worse = baseline
    .flatMap((all) => [{ ...all, name: all.model }, ...all.cases])
    .find(({ verdict }) => verdict === 'worse');
  return worse && checkError('worse_than_baseline', `${show(worse.name)} is ${describeDifference(worse)}.`);
}

function problem(run: RunOf<'eval'>): ProofError | undefined {
  const data = evalData(run);
  const { cases, summary } = data;
  const tell = (each: CaseSummary, what: string): string =>
    `${summary[each.status].toLocaleString('en-US')} of ${plural(cases.length, 'case')} ${what}. ${show(caseLabel(each, run.plan))}: ${caseMessage(each, run.plan)}`;
  const failed = cases.find(({ status }) => status === 'failed');
  if (failed) return checkError('eval_failed', tell(failed, 'failed'));
  const worse = baselineProblem(data);
  if (worse) return worse;
  const broken = cases.find(({ status }) => status === 'error');
  const code = broken?.trials.find(({ verdict }) => verdict === 'error')?.code ?? 'not_run';
  if (broken) return environmentError(code, tell(broken, 'could not be judged'));
  return summary.passed ? undefined : usageError('nothing_to_run', `Every case was skipped: ${cases[0]?.skipped}.`);
}

export const evalView: RunView<'eval'> = {
  data: evalData,
  terminal: (run, style) => evalTerminal(run, evalData(run), style),
  problem,
  cases: (run) =>
    summarize(run).map((each, at): ReportCase => {
      const { plan } = run;
      const planned = plan.cases[Math.floor(at / plan.models.length)];
      const bad = each.status === 'failed' || each.status === 'error';
      return {
        group: plan.file,
        name: caseLabel(each, plan),
        status: each.status,
        durationMs: each.trials.reduce((sum, { durationMs }) => sum + durationMs, 0),
        message: caseMessage(each, plan),
        details: bad ? caseStory(each, planned, colors.createColors(false)) : undefined,
        location: planned?.location,
      };
    }),
};
