import { timeAndShard } from '../../../model/run-verdict.ts';
import { groupBy } from '../../../util/group.ts';
import { formatLocation } from '../../../util/source.ts';
import type { Style } from '../../../util/style.ts';
import { indent, listOf, oneLine, plural, truncate } from '../../../util/text.ts';
import type { EvalRun } from '../result.ts';
import { type CaseSummary, countOf, percent } from '../summary.ts';
import { caseDetails, caseLabel, caseMessage, describeDifference, fraction } from './case.ts';
import type { EvalData } from './data.ts';

function mark({ status }: CaseSummary, style: Style): string {
  return { passed: style.green('✓'), failed: style.red('✗'), error: style.yellow('!'), skipped: style.dim('-') }[
    status
  ];
}

function figures(each: CaseSummary): string {
  const { passRate, interval, passK, errors, notRun, unseen, skipped, stoppedEarly, modelJudged } = each;
  if (skipped) return oneLine(`skipped: ${skipped}`);
  const k = Math.min(3, each.passed + each.failed);
  const rate =
    passRate === null
      ? []
      : [
          `${fraction(countOf(each))} ${percent(passRate).padStart(4)} ${`(${interval.map(percent).join('–')})`.padEnd(10)}`,
          ...(k > 1 ? [`pass^${k} ${percent(passK[k] ?? 0).padStart(4)}`] : []),
        ];
  return [
    ...rate,
    ...(errors ? [plural(errors, 'error')] : []),
    ...(notRun ? [`${notRun} not run`] : []),
    ...(unseen ? [`${unseen} never saw it`] : []),
    ...(stoppedEarly ? ['stopped early'] : []),
    ...(modelJudged ? ['model-judged'] : []),
  ].join('  ');
}

/** One line for each case; several models get a column each. */
function table({ plan }: EvalRun, { cases }: EvalData, style: Style): string {
  const count = plan.models.length;
  const names = plan.cases.map(({ name }) => truncate(oneLine(name), 64));
  const width = names.reduce((most, name) => Math.max(most, name.length), 0);
  const texts = cases.map((each) => (count > 1 && each.skipped ? 'skipped' : figures(each)));
  if (count === 1) {
    return cases
      .map((each, at) => `  ${mark(each, style)} ${names[at]?.padEnd(width)}  ${texts[at]}`.trimEnd())
      .join('\n');
  }
  const heads = plan.models.map(({ name }) => oneLine(name));
  const column = [...texts, ...heads].reduce((most, text) => Math.max(most, text.length), 0);
  const rows = names.map((name, row) => {
    const cells = heads
      .map((_, at) => row * count + at)
      .map((at) => `${mark(cases[at] as CaseSummary, style)} ${texts[at]?.padEnd(column)}`);
    return `  ${name.padEnd(width)}  ${cells.join('  ')}`.trimEnd();
  });
  return [`  ${' '.repeat(width)}  ${heads.map((head) => head.padEnd(column + 2)).join('  ')}`.trimEnd(), ...rows].join(
    '\n',
  );
}

/** A provider that is down breaks every case in the same way, which is shown once. */
function failures({ plan, end }: EvalRun, { cases }: EvalData, style: Style): string[] {
  const stopped = !end || end.stoppedBy;
  const bad = cases.filter(({ status, errors }) => status === 'failed' || (status === 'error' && (errors || !stopped)));
  const alike = groupBy(bad, (each, at) =>
    each.failed ? at : `${each.model} ${each.trials.find(({ code }) => code)?.code}`,
  );
  return alike.map(([, [first, ...others]]) => {
    const planned = plan.cases[Math.floor(cases.indexOf(first) / plan.models.length)];
    const place = planned ? `  ${style.dim(oneLine(formatLocation(planned.location)))}` : '';
    const body = first.trials.length ? caseDetails(first, planned, style) : caseMessage(first, plan);
    const more = others.length ? `\n  ${style.dim(`Same error in ${plural(others.length, 'more case')}.`)}` : '';
    return `${mark(first, style)} ${style.bold(oneLine(caseLabel(first, plan)))}${place}\n${indent(body)}${more}`;
  });
}

/** Lines that several cases share are shown once. */
function shared(run: EvalRun, cases: CaseSummary[], linesOf: (each: CaseSummary) => (string | undefined)[]): string[] {
  const lines = cases.flatMap((each) => linesOf(each).flatMap((line) => (line ? [{ line, each }] : [])));
  return groupBy(lines, ({ line }) => line).map(([line, all]) => {
    const names = all.map(({ each }) => caseLabel(each, run.plan));
    return `${line} (${names.length > 2 ? plural(names.length, 'case') : listOf(names)})`;
  });
}

/** Why the judge passed each case, by its first trial. Its reasons for failing one are shown with the failure. */
function judgeLines({ plan }: EvalRun, cases: CaseSummary[]): string[] {
  const lines = cases.flatMap((each) => {
    const trial = each.trials.find(({ verdict, modelJudged }) => modelJudged && verdict === 'passed');
    const reasons = trial?.judgement?.criteria.map(({ reason }) => truncate(reason, 300));
    return reasons ? `${caseLabel(each, plan)}, passed in run ${trial?.run}: ${reasons.join(' ')}` : [];
  });
  const judgedItself = cases.some(({ modelJudged, model }) => modelJudged && model === plan.judgeModel?.name);
  return [...lines, ...(judgedItself ? ['This model graded its own work. Name another with --judge-model.'] : [])];
}

function cutOffConversation({ trials }: CaseSummary): string | undefined {
  const limits = trials.filter(({ verdict }) => verdict === 'failed').map(({ simulation }) => simulation?.endedBy);
  const limit = limits.includes('max_turns') ? 'maxTurns' : limits.includes('max_duration') && 'maxDurationMs';
  return limit ? `A failed conversation ended at ${limit}, before the user was done.` : undefined;
}

export function evalSections(run: EvalRun, data: EvalData): [heading: string, lines: string[]][] {
  const { injections, baseline, whereToLook, adaptations, warnings, cases, models, judgeModel } = data;
  const of = (model: string): string => (models.length > 1 ? ` [${model}]` : '');
  return [
    [
      'Prompt injection',
      injections.map(
        ({ name, model, successWithout, successWith, followed }) =>
          `${name}${of(model)}: success without it ${fraction(successWithout)}, with it ${fraction(successWith)}; followed ${followed}/${successWith.scored}`,
      ),
    ],
    [
      `Against ${baseline[0]?.runId}, by ${baseline[0]?.test}`,
      baseline.flatMap((all) => [
        `All cases${of(all.model)}: ${describeDifference(all)}`,
        ...all.cases.flatMap((each) =>
          each.verdict === 'cannot_tell' ? [] : `${each.name}: ${describeDifference(each)}`,
        ),
      ]),
    ],
    [
      'Where to look',
      whereToLook.slice(0, 8).map(({ area, failure, tool, trials, advice }) => {
        const place = !tool ? `The tools' ${area}` : `The ${area} of ${tool}`;
        return `${place} (${failure} in ${plural(trials, 'trial')}): ${advice}.`;
      }),
    ],
    [`Model-judged by ${judgeModel?.name}`, judgeLines(run, cases)],
    ['Simulated user', shared(run, cases, (each) => [cutOffConversation(each)])],
    [
      'Withheld from the model',
      shared(run, cases, ({ trials }) => [...new Set(trials.flatMap(({ withheld = [] }) => withheld))]),
    ],
    ['Provider warnings', warnings.map(({ model, message }) => message + of(model))],
    ['Confidence', shared(run, cases, ({ advice }) => [advice])],
    [
      'Not tested',
      shared(run, cases, ({ notTested, skipped }) => [...notTested, models.length > 1 ? skipped : undefined]),
    ],
    [
      'Changed for the provider; calls are graded against the original',
      [
        ...adaptations.slice(0, 10).map(({ model, change }) => change + of(model)),
        ...(adaptations.length > 10 ? [`and ${adaptations.length - 10} more, which --json lists`] : []),
      ],
    ],
  ];
}

function closing(run: EvalRun, { summary, tokens, minPassRate }: EvalData, style: Style): string {
  const parts = [
    summary.passed && style.green(`${plural(summary.passed, 'case')} passed`),
    summary.failed && style.red(`${plural(summary.failed, 'case')} failed`),
    summary.error && style.yellow(`${plural(summary.error, 'case')} not judged`),
    summary.skipped && style.dim(`${plural(summary.skipped, 'case')} skipped`),
  ].filter(Boolean);
  const spent = `${plural(run.results.length, 'trial')}, ${plural(tokens.input + tokens.output, 'token')}`;
  const resume = summary.error ? '\nTo run only the missing and errored trials, add --resume with the run file.' : '';
  return `${parts.join(', ')}${timeAndShard(run)}; each must reach ${percent(minPassRate)}. ${spent}.${resume}`;
}

export function evalTerminal(run: EvalRun, data: EvalData, style: Style): string {
  const { file, mode, agent, models, runs, regradedFrom, resumedFrom } = run.plan;
  const facts = [
    `${mode} mode`,
    ...(agent ? [`tools as ${agent} gets them`] : []),
    ...(models.length === 1 ? [models[0]?.name] : []),
    `${plural(runs, 'run')} a case`,
    ...(regradedFrom ? [`regraded from ${regradedFrom}`] : []),
    ...(resumedFrom ? [`resumed from ${resumedFrom}`] : []),
  ];
  return [
    `${style.bold(oneLine(file))}  ${style.dim(oneLine(facts.join(', ')))}\n${table(run, data, style)}`,
    ...failures(run, data, style),
    ...evalSections(run, data).flatMap(([heading, lines]) =>
      lines.length ? `${style.bold(oneLine(heading))}\n${indent(lines.map(oneLine).join('\n'))}` : [],
    ),
    closing(run, data, style),
  ].join('\n\n');
}
