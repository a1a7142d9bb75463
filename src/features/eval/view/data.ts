import { countStatuses } from '../../../model/run-verdict.ts';
import {
  type Comparison,
  compareWith,
  type InjectionFigures,
  injectionFigures,
  type Lead,
  whereToLook,
} from '../insights.ts';
import type { EvalPlan, EvalRun } from '../result.ts';
import { type CaseSummary, summarize } from '../summary.ts';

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

export function evalData(run: EvalRun): EvalData {
  const { mode, models, regradedFrom, resumedFrom, gate, baseline } = run.plan;
  const cases = summarize(run);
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
    summary: { total: cases.length, ...countStatuses(cases) },
    tokens: { input: spent('input'), output: spent('output') },
    injections: injectionFigures(cases),
    baseline: compareWith(baseline, cases),
    whereToLook: whereToLook(cases),
    adaptations: [...new Map(changes.map((each) => [`${each.model} ${each.change}`, each])).values()],
  };
}
