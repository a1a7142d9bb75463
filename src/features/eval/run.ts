// One eval run, from its options to its trials.

import { dirname, resolve } from 'node:path';
import type { AgentProfile } from '../../agents/profile.ts';
import { agentProfile } from '../../agents/profiles.ts';
import { resolveText } from '../../model/references.ts';
import type { PreparedRun } from '../../runtime/execute.ts';
import type { Harness } from '../../runtime/harness.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { checkArguments, checkCase, checkToolNames, needsWrites } from './check-case.ts';
import { EVAL_DEFAULTS, type EvalChoices, grepOf, modelsOf, modeOf, withPreviousRun } from './choices.ts';
import { localEnvironment } from './environments/local.ts';
import { type EvalCase, type EvalFile, readEvals } from './format/read.ts';
import { type OfferedTool, readTools, toolsAt } from './format/tools.ts';
import { keyFor, readVariables, type Variables } from './models/choose.ts';
import { Model } from './models/model.ts';
import { sentSettings } from './models/settings.ts';
import { type CaseVariant, fingerprint, planCases, selectCases } from './plan.ts';
import { baselineFor, carryTrials, checkResumable, readEvalRun } from './previous-run.ts';
import type { EvalPlan, EvalRun, PlannedModel, TrialResult } from './result.ts';
import { jobsFor, runJobs, type ScheduleOptions } from './schedule.ts';
import { type Catalog, filterTools } from './tool-filter.ts';

type ResolvedChoices = EvalChoices & Record<keyof typeof EVAL_DEFAULTS, number>;

function withDefaults(choices: EvalChoices, { settings }: Harness): ResolvedChoices {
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

async function browserEnvironments(
  harness: Harness,
  urls: Map<EvalCase, string>,
  profile?: AgentProfile,
): Promise<ScheduleOptions['openEnvironment']> {
  const [{ BrowserEnvironment }] = await Promise.all([import('./environments/browser.ts'), harness.browser()]);
  const [first] = urls.values();
  for (let worker = 0; first && worker < Math.max(1, harness.settings.storageStates.length); worker++) {
    await harness.checkLogin(first, { worker, writes: harness.writePolicy(first) });
  }
  return ({ evalCase }, worker) =>
    BrowserEnvironment.open(evalCase, harness, urls.get(evalCase) as string, worker, profile);
}

function localEnvironments(
  variants: CaseVariant[],
  tools: OfferedTool[],
  profile?: AgentProfile,
): ScheduleOptions['openEnvironment'] {
  const catalogs = new Map(
    variants.map(({ evalCase: { url } }) => [url, filterTools(toolsAt(tools, url), profile, url)]),
  );
  return async ({ evalCase }) => localEnvironment(evalCase, catalogs.get(evalCase.url) as Catalog);
}

type Connected = { models: Model[]; roles: ScheduleOptions['roles'] };

async function connect(plan: EvalPlan, choices: ResolvedChoices, variables: Variables): Promise<Connected> {
  const { retries, temperature, reasoningEffort, maxReplyTokens, replyTimeout: replyTimeoutMs } = choices;
  const options = { retries, maxReplyTokens, replyTimeoutMs };
  // The user and the judge keep their defaults, so that a setting changes only what is under test.
  const role = (model?: PlannedModel): Promise<Model> | undefined => model && Model.connect(model, variables, options);
  const tested = plan.models.map((model) =>
    Model.connect(model, variables, { ...options, temperature, reasoningEffort }),
  );
  const models = await Promise.all(tested);
  return { models, roles: { user: await role(plan.userModel), judge: await role(plan.judgeModel) } };
}

interface Prepared {
  choices: ResolvedChoices;
  plan: EvalPlan;
  variants: CaseVariant[];
  kept: TrialResult[];
  profile?: AgentProfile;
  /** Absent where nothing is to run. */
  start?(): Promise<[Connected, ScheduleOptions['openEnvironment']]>;
}

function prepareRegrade(choices: ResolvedChoices, evals: EvalFile, earlier: EvalRun, { settings }: Harness): Prepared {
  const { mode, cases: before } = earlier.plan;
  const cases = selectCases(evals, grepOf(choices), choices.shard);
  for (const each of cases) checkCase(each, evals.document, 'regrade');
  const variants = planCases(cases, mode, ({ name }) => before.find((each) => each.name === name)?.skipped);
  const plan: EvalPlan = {
    ...earlier.plan,
    ...planned(choices, variants),
    runs: earlier.plan.runs,
    baseline: undefined,
    resumedFrom: undefined,
    regradedFrom: earlier.id,
  };
  const kept = carryTrials(earlier, variants, plan, settings.redactor);
  if (kept.length) return { choices, plan, variants, kept };
  throw usageError(
    'nothing_to_run',
    `No trial of ${displayPath(earlier.file)} matches these cases: their names, prompts, mocks or steps differ.`,
  );
}

function planned(
  choices: ResolvedChoices,
  variants: CaseVariant[],
): Pick<EvalPlan, 'file' | 'cases' | 'runs' | 'gate' | 'grep'> {
  const { evals, runs, minPassRate, earlyStop = false, grep } = choices;
  const cases = variants.map((variant) => variant.planned);
  return { file: displayPath(evals), cases, runs, gate: { minPassRate, earlyStop }, grep };
}

async function prepare(
  choices: ResolvedChoices,
  evals: EvalFile,
  earlier: EvalRun | undefined,
  harness: Harness,
): Promise<Prepared> {
  const { settings } = harness;
  const cases = selectCases(evals, grepOf(choices), choices.shard);
  const profile = choices.agent === undefined ? undefined : agentProfile(settings.project.config.agents, choices.agent);
  const mode = modeOf(choices, settings, cases);
  const tools = choices.tools ? await readTools(choices.tools) : undefined;
  for (const each of cases.filter(({ skip }) => !skip)) {
    checkCase(each, evals.document, mode);
    if (!tools) continue;
    checkToolNames(each, evals.document, tools);
    checkArguments(each, evals.document, tools, mode);
  }
  const variables = readVariables(settings.redactor);
  const { models, userModel, judgeModel } = modelsOf(choices, cases, settings, variables, earlier);
  for (const model of [...models, userModel, judgeModel]) if (model) keyFor(model, variables);
  const asked = { temperature: choices.temperature, reasoningEffort: choices.reasoningEffort };
  const sent = await Promise.all(models.map((model) => sentSettings(model, asked)));

  const urls = mode === 'browser' ? await startPages(cases, evals, harness) : new Map<EvalCase, string>();
  const variants = planCases(cases, mode, (each) =>
    harness.writePolicy(urls.get(each) as string) === 'block' ? needsWrites(each) : undefined,
  );
  const plan: EvalPlan = {
    mode,
    toolsFile: choices.tools && displayPath(choices.tools),
    toolsFingerprint: tools && fingerprint(tools.map(({ kind, annotations, ...tool }) => tool)),
    url: settings.url,
    agent: profile?.name,
    models: models.map((model, at) => ({ ...model, settings: sent[at] })),
    userModel,
    judgeModel,
    ...planned(choices, variants),
    maxSteps: choices.maxSteps,
    ...Object.assign({}, ...sent),
    resumedFrom: earlier?.id,
  };
  if (earlier) checkResumable(earlier, plan, asked);
  const carried = earlier ? carryTrials(earlier, variants, plan, settings.redactor) : [];
  return {
    choices,
    plan,
    variants,
    profile,
    kept: carried.filter(({ verdict }) => verdict !== 'error'),
    start: () =>
      Promise.all([
        connect(plan, choices, variables),
        tools ? localEnvironments(variants, tools, profile) : browserEnvironments(harness, urls, profile),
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
  const resolved = withDefaults(earlier ? withPreviousRun(asked, earlier, url) : asked, harness);
  const { choices, plan, variants, kept, profile, start } =
    earlier && asked.regrade
      ? prepareRegrade(resolved, evals, earlier, harness)
      : await prepare(resolved, evals, earlier, harness);
  if (baseline) plan.baseline = baselineFor(baseline, plan, redactor);

  return {
    kind: 'eval',
    plan,
    shard: choices.shard,
    browser: start ? undefined : (earlier?.browser ?? undefined),
    async execute(recorder) {
      for (const trial of kept) recorder.result(trial);
      if (!start) return;
      const [{ models, roles }, openEnvironment] = await start();
      const jobs = jobsFor(variants, models, plan.runs, kept);
      recorder.expect(jobs.length, 'trial');
      await runJobs(jobs, plan, {
        ...choices,
        mode: plan.mode,
        document: evals.document,
        roles,
        profile,
        trialTimeoutMs: choices.trialTimeout,
        accounts: storageStates.length,
        redactor,
        signal,
        openEnvironment,
        onTrial: (trial) => recorder.result(trial, trial.verdict !== 'passed'),
      });
    },
  };
}
