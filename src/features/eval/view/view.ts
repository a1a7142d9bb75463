import colors from 'picocolors';
import type { Observations, ReportCase, RunView, Table } from '../../../model/view.ts';
import { checkError, environmentError, type ProofError, usageError } from '../../../util/errors.ts';
import { plural, show } from '../../../util/text.ts';
import type { EvalRun, TrialCall, TrialStep } from '../result.ts';
import { type CaseSummary, percent, summarize } from '../summary.ts';
import { caseDetails, caseLabel, caseMessage, describeDifference } from './case.ts';
import { type EvalData, evalData } from './data.ts';
import { evalSection } from './section.ts';
import { evalTerminal } from './terminal.ts';

function baselineProblem({ baseline }: EvalData): ProofError | undefined {
  const worse = baseline
    .flatMap((all) => [{ ...all, name: all.model }, ...all.cases])
    .find(({ verdict }) => verdict === 'worse');
  return worse && checkError('worse_than_baseline', `${show(worse.name)} is ${describeDifference(worse)}.`);
}

function problem(run: EvalRun): ProofError | undefined {
  const data = evalData(run);
  const { cases, summary } = data;
  const describe = (each: CaseSummary, what: string): string =>
    `${summary[each.status].toLocaleString('en-US')} of ${plural(cases.length, 'case')} ${what}. ${show(caseLabel(each, run.plan))}: ${caseMessage(each, run.plan)}`;
  const failed = cases.find(({ status }) => status === 'failed');
  if (failed) return checkError('eval_failed', describe(failed, 'failed'));
  const worse = baselineProblem(data);
  if (worse) return worse;
  const broken = cases.find(({ status }) => status === 'error');
  const code = broken?.trials.find(({ verdict }) => verdict === 'error')?.code ?? 'not_run';
  if (broken) return environmentError(code, describe(broken, 'could not be judged'));
  return summary.passed ? undefined : usageError('nothing_to_run', `Every case was skipped: ${cases[0]?.skipped}.`);
}

function passRates(run: EvalRun): Table {
  const rows = summarize(run)
    .toSorted((a, b) => (a.passRate ?? 0) - (b.passRate ?? 0))
    .map(({ name, model, status, passed, failed, passRate, interval, modelJudged }) => ({
      status,
      cells:
        passRate === null
          ? [name, model, 'none', '']
          : [
              name,
              model,
              `${percent(passRate)} (${passed} of ${passed + failed}${modelJudged ? ', model-judged' : ''})`,
              interval.map(percent).join(' to '),
            ],
    }));
  return { head: ['Case', 'Model', 'Pass rate', '95% interval'], rows };
}

/** Why the trials say nothing about the page as it is now, if so. */
function whyNotLive({ plan, results }: EvalRun): string | undefined {
  if (plan.regradedFrom) return 'graded stored trials again, so no model was asked';
  if (plan.mode !== 'browser') return 'ran in local mode, with mocked results and no page';
  if (plan.resumedFrom || results.some(({ carried }) => carried)) return 'took over trials from an earlier run';
  return undefined;
}

function observations(run: EvalRun): Observations {
  const { plan, results } = run;
  const notLive = whyNotLive(run);
  const { minPassRate } = plan.gate;
  const sent = (steps: TrialStep[]): TrialCall[] =>
    steps.flatMap(({ calls }) => calls.filter(({ notSent }) => !notSent));
  return {
    live: !notLive,
    // Its verdict is a rate.
    tests: false,
    statuses: results.map(({ verdict }) => verdict),
    calls: (wanted) => sent(results.flatMap(({ verdict, steps }) => (verdict === wanted ? steps : []))),
    toolsSeen: results.flatMap(({ steps }) => steps.flatMap(({ toolsVisible }) => toolsVisible)),
    models: plan.models.map((model) => ({
      ...model,
      calls: results
        .flatMap((trial) => (trial.model === model.name && trial.verdict === 'passed' ? trial.steps : []))
        .flatMap((step) => sent([step]).filter(({ toolName }) => step.toolsVisible.includes(toolName))),
    })),
    limitations: [
      notLive,
      minPassRate < 1 && `asks for a pass rate of ${minPassRate}`,
      plan.judgeModel && `has criteria that the model ${plan.judgeModel.name} judged`,
    ].flatMap((fact) => (fact ? [`The eval ${plan.file} ${fact}.`] : [])),
  };
}

function merge(shards: [EvalRun, ...EvalRun[]]): Pick<EvalRun, 'plan' | 'results'> {
  const { plan } = shards[0];
  const merged: Pick<EvalRun, 'plan' | 'results'> = { plan: { ...plan, cases: [] }, results: [] };
  for (const shard of shards) {
    merged.plan.userModel ??= shard.plan.userModel;
    merged.plan.judgeModel ??= shard.plan.judgeModel;
    const before = merged.plan.cases.length;
    merged.plan.cases = merged.plan.cases.concat(shard.plan.cases);
    for (const trial of shard.results) {
      merged.results.push(trial.caseIndex === undefined ? trial : { ...trial, caseIndex: trial.caseIndex + before });
    }
  }
  if (plan.baseline) {
    merged.plan.baseline = { ...plan.baseline, cases: shards.flatMap((shard) => shard.plan.baseline?.cases ?? []) };
  }
  return merged;
}

export const view: RunView<EvalRun> = {
  noun: 'case',
  title: ({ plan, shard }) => `Eval of ${plan.file}${shard ? `, shard ${shard.index} of ${shard.total}` : ''}`,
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
        details: bad ? caseDetails(each, planned, colors.createColors(false)) : undefined,
        location: planned?.location,
      };
    }),
  section: evalSection,
  tables: (run) => [passRates(run)],
  rules: () => undefined,
  observations,
  shards: {
    key: ({ plan: { file, mode, agent, runs, gate, models } }) => [
      file,
      mode,
      agent,
      runs,
      gate,
      models.map(({ name }) => name),
    ],
    merge,
  },
};
