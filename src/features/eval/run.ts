// One eval run, from its options to its trials.

import { dirname, resolve } from 'node:path';
import { resolveText } from '../../model/references.ts';
import type { PreparedRun } from '../../runtime/execute.ts';
import type { Harness } from '../../runtime/harness.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { checkCase, checkToolNames, needsWrites } from './check-case.ts';
import { EVAL_DEFAULTS, type EvalChoices, grepOf, modelsOf, modeOf, withEarlier } from './choices.ts';
import { baselineFor, carryTrials, checkResumable, readEvalRun } from './earlier.ts';
import { type EvalCase, type EvalFile, readEvals } from './format/read.ts';
import { type OfferedTool, readTools, toolsAt } from './format/tools.ts';
import { keyFor, readVariables, type Variables } from './models/choose.ts';
import { Model } from './models/model.ts';
import { fingerprint, planCases, type Subject, selectCases } from './plan.ts';
import type { EvalPlan, EvalRun, TrialResult } from './result.ts';
import { jobsFor, runJobs, type ScheduleOptions } from './schedule.ts';
import { localStage } from './stages/local.ts';

type Settled = EvalChoices & Record<keyof typeof EVAL_DEFAULTS, number>;

function settle(choices: EvalChoices, { settings }: Harness): Settled {
  const { models, ...configured } = settings.project.config.eval ?? {};
  const given = Object.entries(choices).filter(([, value]) => value !== undefined);
  return { ...EVAL_DEFAULTS, ...configured, ...(Object.fromEntries(given) as unknown as EvalChoices) };
}

async function startPages(cases: EvalCase[], { file }: EvalFile, harness: Harness): Promise<Map<EvalCase, string>> {
  const urls = new Map<EvalCase, string>();
  for (const each of cases.filter(({ skip }) => !skip)) {
    urls.set(each, await harness.resolveUrl(each.url && resolveText(each.url, {}), dirname(resolve(file))));
  }
  return urls;
}

async function browserStages(harness: Harness, urls: Map<EvalCase, string>): Promise<ScheduleOptions['openStage']> {
  const [{ BrowserStage }] = await Promise.all([import('./stages/browser.ts'), harness.browser()]);
  const [first] = urls.values();
  for (let worker = 0; first && worker < Math.max(1, harness.settings.storageStates.length); worker++) {
    await harness.checkLogin(first, { worker, writes: harness.writePolicy(first) });
  }
  return ({ evalCase }, worker) => BrowserStage.open(evalCase, harness, urls.get(evalCase) as string, worker);
}

function localStages(subjects: Subject[], tools: OfferedTool[]): ScheduleOptions['openStage'] {
  const offered = new Map(subjects.map(({ evalCase: { url } }) => [url, toolsAt(tools, url)]));
  return async ({ evalCase }) => localStage(evalCase, offered.get(evalCase.url) ?? tools);
}

async function connect(plan: EvalPlan, choices: Settled, variables: Variables): Promise<Model[]> {
  const { retries, temperature, maxReplyTokens, replyTimeout: replyTimeoutMs } = choices;
  const options = { retries, temperature, maxReplyTokens, replyTimeoutMs };
  const keys = plan.models.map((model) => keyFor(model, variables));
  return Promise.all(plan.models.map((model, at) => Model.connect(model, keys[at], options)));
}

interface Prepared {
  choices: Settled;
  plan: EvalPlan;
  subjects: Subject[];
  kept: TrialResult[];
  /** Absent where nothing is to run. */
  start?(): Promise<[Model[], ScheduleOptions['openStage']]>;
}

function prepareRegrade(choices: Settled, evals: EvalFile, earlier: EvalRun, { settings }: Harness): Prepared {
  const { mode, cases: before } = earlier.plan;
  const cases = selectCases(evals, grepOf(choices), choices.shard);
  for (const each of cases) checkCase(each, evals.document, 'regrade');
  const subjects = planCases(cases, mode, ({ name }) => before.find((each) => each.name === name)?.skipped);
  const plan: EvalPlan = {
    ...earlier.plan,
    ...planned(choices, subjects),
    runs: earlier.plan.runs,
    baseline: undefined,
    resumedFrom: undefined,
    regradedFrom: earlier.id,
  };
  const kept = carryTrials(earlier, subjects, plan, settings.redactor);
  if (kept.length) return { choices, plan, subjects, kept };
  throw usageError(
    'nothing_to_run',
    `No trial of ${displayPath(earlier.file)} met these cases as they are now: their names, prompts, mocks or steps differ.`,
  );
}

function planned(choices: Settled, subjects: Subject[]): Pick<EvalPlan, 'file' | 'cases' | 'runs' | 'gate' | 'grep'> {
  const { evals, runs, minPassRate, earlyStop = false, grep } = choices;
  const cases = subjects.map((subject) => subject.planned);
  return { file: displayPath(evals), cases, runs, gate: { minPassRate, earlyStop }, grep };
}

async function prepare(
  choices: Settled,
  evals: EvalFile,
  earlier: EvalRun | undefined,
  harness: Harness,
): Promise<Prepared> {
  const { settings } = harness;
  const cases = selectCases(evals, grepOf(choices), choices.shard);
  const mode = modeOf(choices, settings, cases);
  const tools = choices.tools ? await readTools(choices.tools) : undefined;
  for (const each of cases.filter(({ skip }) => !skip)) {
    checkCase(each, evals.document, mode);
    if (tools) checkToolNames(each, evals.document, tools);
  }
  const variables = readVariables(settings.redactor);
  const models = modelsOf(choices, settings, variables, earlier);
  for (const model of models) keyFor(model, variables);

  const urls = mode === 'browser' ? await startPages(cases, evals, harness) : new Map<EvalCase, string>();
  const subjects = planCases(cases, mode, (each) =>
    harness.writePolicy(urls.get(each) as string) === 'block' ? needsWrites(each) : undefined,
  );
  const plan: EvalPlan = {
    mode,
    toolsFile: choices.tools && displayPath(choices.tools),
    toolsFingerprint: tools && fingerprint(tools),
    url: settings.url,
    models,
    ...planned(choices, subjects),
    maxSteps: choices.maxSteps,
    temperature: choices.temperature,
    resumedFrom: earlier?.id,
  };
  if (earlier) checkResumable(earlier, plan);
  const carried = earlier ? carryTrials(earlier, subjects, plan, settings.redactor) : [];
  return {
    choices,
    plan,
    subjects,
    kept: carried.filter(({ verdict }) => verdict !== 'error'),
    start: () =>
      Promise.all([
        connect(plan, choices, variables),
        tools ? localStages(subjects, tools) : browserStages(harness, urls),
      ]),
  };
}

export async function prepareEval(harness: Harness, asked: EvalChoices): Promise<PreparedRun<TrialResult>> {
  const { redactor, storageStates, url } = harness.settings;
  const signal = harness.signal ?? new AbortController().signal;
  const evals = await readEvals(asked.evals, harness.settings.project);
  // A password that a case expects appears in its prompt too.
  redactor.learn(evals.document.value);
  const from = asked.regrade ?? asked.resume;
  const earlier = from === undefined ? undefined : await readEvalRun(from);
  if (asked.resume && earlier?.plan.url && !url) {
    throw usageError('cannot_resume', `That run was of ${earlier.plan.url}. Name the site again with --url.`);
  }
  const baseline = asked.baseline === undefined ? undefined : await readEvalRun(asked.baseline);
  const settled = settle(earlier ? withEarlier(asked, earlier, url) : asked, harness);
  const { choices, plan, subjects, kept, start } =
    earlier && asked.regrade
      ? prepareRegrade(settled, evals, earlier, harness)
      : await prepare(settled, evals, earlier, harness);
  if (baseline) plan.baseline = baselineFor(baseline, plan, redactor);

  return {
    kind: 'eval',
    plan,
    shard: choices.shard,
    browser: start ? undefined : (earlier?.browser ?? undefined),
    async execute(recorder) {
      for (const trial of kept) recorder.result(trial);
      if (!start) return;
      const [models, openStage] = await start();
      const jobs = jobsFor(subjects, models, plan.runs, kept);
      recorder.expect(jobs.length, 'trial');
      await runJobs(jobs, plan, {
        ...choices,
        mode: plan.mode,
        trialTimeoutMs: choices.trialTimeout,
        accounts: storageStates.length,
        redactor,
        signal,
        openStage,
        onTrial: (trial) => recorder.result(trial, trial.verdict !== 'passed'),
      });
    },
  };
}
