import { countStatuses } from '../../../model/run-verdict.ts';
import {
  type Comparison,
  compareWith,
  type InjectionFigures,
  injectionFigures,
  type Suggestion,
  whereToLook,
} from '../insights.ts';
import { type EvalPlan, type EvalRun, sumTokens } from '../result.ts';
import { type CaseSummary, summarize } from '../summary.ts';

export interface EvalData
  extends Pick<EvalPlan, 'mode' | 'agent' | 'models' | 'userModel' | 'judgeModel' | 'regradedFrom' | 'resumedFrom'> {
  minPassRate: number;
  /** In the same order as the view's `cases`. */
  cases: CaseSummary[];
  summary: Record<CaseSummary['status'] | 'total', number>;
  tokens: { input: number; output: number };
  injections: InjectionFigures[];
  baseline: Comparison[];
  whereToLook: Suggestion[];
  /** What was changed in names and schemas for a provider. */
  adaptations: { model: string; change: string }[];
  warnings: { model: string; message: string }[];
}

export function evalData(run: EvalRun): EvalData {
  const { mode, agent, models, userModel, judgeModel, regradedFrom, resumedFrom, gate, baseline } = run.plan;
  const cases = summarize(run);
  const notes = (key: 'adaptations' | 'warnings'): [model: string, note: string][] => {
    const all = run.results.flatMap((trial) => (trial[key] ?? []).map((note): [string, string] => [trial.model, note]));
    return [...new Map(all.map((each) => [each.join(' '), each])).values()];
  };
  return {
    mode,
    agent,
    models,
    userModel,
    judgeModel,
    regradedFrom,
    resumedFrom,
    minPassRate: gate.minPassRate,
    cases,
    summary: { total: cases.length, ...countStatuses(cases) },
    tokens: sumTokens(run.results.map(({ tokens }) => tokens)),
    injections: injectionFigures(cases),
    baseline: compareWith(baseline, cases),
    whereToLook: whereToLook(cases),
    adaptations: notes('adaptations').map(([model, change]) => ({ model, change })),
    warnings: notes('warnings').map(([model, message]) => ({ model, message })),
  };
}
