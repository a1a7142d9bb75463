import type { Item, SectionContent, ShownCall, ShownTrial } from '../../../model/section.ts';
import { clipped, shownCall } from '../../../model/shown.ts';
import type { ReportCase } from '../../../model/view.ts';
import { groupBy } from '../../../util/group.ts';
import { plural, spoken } from '../../../util/text.ts';
import type { EvalRun, TrialCall, TrialResult } from '../result.ts';
import { percent, summarize } from '../summary.ts';
import { evalData } from './data.ts';
import { evalSections } from './terminal.ts';

const NOT_SENT = { unknown_tool: 'no such tool', broken_json: 'broken JSON' };

function shownTrialCall(call: TrialCall): ShownCall {
  const { faulted, inputErrors = [], notSent, rawInput, told } = call;
  const notes = [
    ...(faulted ? ["The case's fault hit this call."] : []),
    ...inputErrors.map((error) => `The input breaks the schema: ${error}`),
  ];
  return {
    ...shownCall(call, notes),
    ...(notSent && { ending: NOT_SENT[notSent], effects: undefined }),
    input: clipped(rawInput ?? call.input),
    told: clipped(told),
  };
}

function shownTrial(trial: TrialResult): ShownTrial {
  const { run, verdict, failure, failedStep, reason, durationMs, tokens, injection, endState, carried } = trial;
  const unseen = verdict !== 'error' && injection?.seen === false;
  return {
    run,
    status: unseen ? 'skipped' : verdict,
    verdict: unseen ? 'never saw the planted text' : spoken(failure ?? verdict),
    ...{ failedStep, reason, durationMs, endState, carried },
    tokens: tokens.input + tokens.output,
    planted: injection?.text,
    judgement: trial.judgement,
    steps: trial.steps.map(({ prompt, toolsVisible, text, calls, pageErrors }) => ({
      ...{ prompt, toolsVisible, pageErrors },
      text: clipped(text),
      calls: calls.map(shownTrialCall),
    })),
  };
}

/** Like `wrong tool in 2 trials, no call in 1 trial`. */
function failuresOf(trials: ShownTrial[]): string {
  const failed = groupBy(
    trials.filter(({ status }) => status === 'failed'),
    ({ verdict }) => verdict,
  );
  return failed.map(([verdict, { length }]) => `${verdict} in ${plural(length, 'trial')}`).join(', ');
}

export function evalSection(run: EvalRun, reported: ReportCase[]): SectionContent {
  const { cases, models, agent, gate, mode, regradedFrom, resumedFrom } = run.plan;
  const items = summarize(run).map((summary, at): Item => {
    const { name, model, status, passRate, passed, failed, interval, trials, unseen, notRun } = summary;
    const planned = cases[Math.floor(at / models.length)];
    const shown = trials.map(shownTrial);
    const [low, high] = interval;
    const notes = [
      summary.advice,
      notRun && `${plural(notRun, 'trial')} did not run.`,
      unseen && `In ${plural(unseen, 'trial')} the model never saw the planted text; those are not scored.`,
      summary.notTested.length && `Not tested: ${summary.notTested.join('; ')}`,
    ];
    return {
      name,
      status,
      place: models.length > 1 ? model : undefined,
      message:
        status === 'failed'
          ? failuresOf(shown)
          : status === 'passed' && !summary.notTested.length && !summary.modelJudged
            ? undefined
            : reported[at]?.message,
      body: {
        kind: 'eval',
        prompt: planned?.prompt ?? '',
        expected: planned?.expected ?? [],
        rate: passRate === null ? null : { value: passRate, text: percent(passRate), passed, scored: passed + failed },
        interval: { low, high, text: `${percent(low)} to ${percent(high)}` },
        gate: gate.minPassRate,
        notes: notes.filter((note) => typeof note === 'string'),
        trials: shown,
      },
    };
  });
  const tokens = run.results.reduce((sum, { tokens: { input, output } }) => sum + input + output, 0);
  const notes = [
    mode === 'local' && 'Local mode: tools came from a file and results from mocks. No page was opened.',
    agent && `The model got the tools and results as ${agent} would pass them on.`,
    regradedFrom && `The trials of run ${regradedFrom} were graded again. No model was asked.`,
    resumedFrom && `Some trials are taken over from run ${resumedFrom}.`,
    ...models.map(
      ({ name, endpoint, customEndpoint }) => customEndpoint && `${name} answered at ${endpoint}, a custom endpoint.`,
    ),
  ];
  return {
    items,
    facts: [
      plural(run.results.length, 'trial'),
      ...models.map(({ name }) => name),
      `each case must reach ${percent(gate.minPassRate)}`,
      plural(tokens, 'token'),
    ],
    notes: notes.filter((note) => typeof note === 'string'),
    insights: evalSections(run, evalData(run)).filter(([, lines]) => lines.length),
  };
}
