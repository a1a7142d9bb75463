// What a run is asked for, from flags, the config and an earlier run, and the plan that follows from it.

import { EXAMPLE_MODELS, type ReasoningEffort } from '../../model/models.ts';
import { isLoopback } from '../../model/routes.ts';
import type { Shard } from '../../model/run.ts';
import type { Settings } from '../../runtime/settings.ts';
import { usageError } from '../../util/errors.ts';
import { compilePattern } from '../../util/regex.ts';
import type { EvalCase } from './format/cases.ts';
import { chooseModels, type ModelChoice, type Variables } from './models/choose.ts';
import type { EvalPlan, EvalRun, PlannedModel, Provider } from './result.ts';

/** Each overrides the config. */
export interface EvalChoices {
  evals: string;
  tools?: string;
  /** Set where the command line names it; otherwise it follows from `tools`. */
  mode?: EvalPlan['mode'];
  model?: string[];
  /** Offers only what this agent would pass on to its model. */
  agent?: string;
  baseUrl?: string;
  /** For a model's name without a provider. */
  provider?: Provider;
  /** For when nothing names a model. */
  defaultModel?: string;
  runs?: number;
  minPassRate?: number;
  earlyStop?: boolean;
  maxSteps?: number;
  maxTokens?: number;
  maxReplyTokens?: number;
  tokenBudget?: number;
  temperature?: number;
  reasoningEffort?: ReasoningEffort;
  /** Plays the user of a `userScenario`; by default each model under test does. */
  userModel?: string;
  /** Grades `successCriteria`; by default the first model under test does. */
  judgeModel?: string;
  /** Of a simulated conversation, in milliseconds. */
  maxDuration?: number;
  concurrency?: number;
  retries?: number;
  replyTimeout?: number;
  trialTimeout?: number;
  grep?: string;
  shard?: Shard;
  baseline?: string;
  resume?: string;
  regrade?: string;
}

export const EVAL_DEFAULTS = {
  runs: 1,
  minPassRate: 1,
  maxSteps: 20,
  concurrency: 10,
  retries: 2,
  replyTimeout: 120_000,
  trialTimeout: 600_000,
} as const;

export const grepOf = ({ grep }: EvalChoices): RegExp | undefined =>
  grep === undefined ? undefined : compilePattern(grep);

/** What the command line leaves open is as it was in the run that is resumed or regraded. */
export function withPreviousRun(choices: EvalChoices, { plan, shard }: EvalRun, url: string | undefined): EvalChoices {
  return {
    ...choices,
    tools: choices.tools ?? (url ? undefined : plan.toolsFile),
    runs: choices.runs ?? plan.runs,
    minPassRate: choices.minPassRate ?? plan.gate.minPassRate,
    earlyStop: choices.earlyStop ?? plan.gate.earlyStop,
    maxSteps: choices.maxSteps ?? plan.maxSteps,
    temperature: choices.temperature ?? plan.temperature,
    reasoningEffort: choices.reasoningEffort ?? plan.reasoningEffort,
    userModel: choices.userModel ?? plan.userModel?.name,
    judgeModel: choices.judgeModel ?? plan.judgeModel?.name,
    agent: choices.agent ?? plan.agent,
    grep: choices.grep ?? plan.grep,
    shard: choices.shard ?? shard,
  };
}

export function modeOf({ tools, mode }: EvalChoices, settings: Settings, cases: readonly EvalCase[]): EvalPlan['mode'] {
  const { url, project } = settings;
  if (tools && (url || mode === 'browser')) {
    throw usageError('usage', 'Give either --tools for mocked results or --url for a live page, not both.');
  }
  if (tools) return 'local';
  if (mode === 'local') throw usageError('usage', 'Local mode needs the tools to offer. Pass --tools schema.json.');
  if (url || project.config.baseUrl || project.config.servers?.length || cases.every((each) => each.url))
    return 'browser';
  throw usageError('missing_url', 'Say where the tools are: --url for a live page, or --tools for a schema file.');
}

export type ChosenModels = Pick<EvalPlan, 'models' | 'userModel' | 'judgeModel'>;

export function modelsOf(
  { model, baseUrl, provider, defaultModel, userModel, judgeModel }: EvalChoices,
  cases: readonly EvalCase[],
  { project }: Settings,
  variables: Variables,
  earlier: EvalRun | undefined,
): ChosenModels {
  const named = model?.map((name): ModelChoice => ({ model: name }));
  // A run file may come from anywhere, so it never decides which remote host gets a key.
  const restored = ({ name, endpoint }: PlannedModel): ModelChoice => ({
    model: name,
    baseUrl: URL.canParse(endpoint) && isLoopback(endpoint) ? endpoint : undefined,
  });
  const configured = project.config.eval?.models ?? [];
  const fallback = configured.length || !defaultModel ? configured : [{ model: defaultModel }];
  const tested = named ?? earlier?.plan.models.map(restored) ?? fallback;
  if (!tested.length) {
    const { hosted, local } = EXAMPLE_MODELS;
    throw usageError('missing_model', `Name a model: --model PROVIDER:ID, like ${hosted} or ollama:${local}.`);
  }
  const active = cases.filter(({ skip }) => !skip);
  const needsJudge = active.some(({ criteria }) => criteria.length);
  const user = active.some(({ scenario }) => scenario) ? userModel : undefined;
  const judge = needsJudge ? judgeModel : undefined;
  const earlierRoles = [earlier?.plan.userModel, earlier?.plan.judgeModel].flatMap((each) =>
    each ? restored(each) : [],
  );
  const auxiliary = [user, judge].flatMap((name): ModelChoice[] => {
    const known = [...tested, ...earlierRoles].find((each) => each.model === name);
    return name ? [{ ...known, model: name, auxiliary: true }] : [];
  });
  const choices = [...tested, ...auxiliary].map((choice: ModelChoice) => ({
    ...choice,
    baseUrl: choice.baseUrl ?? configured.find((each) => each.model === choice.model)?.baseUrl,
  }));
  const all = chooseModels(choices, { baseUrl, fallback: provider, variables });
  return {
    models: all.slice(0, tested.length),
    userModel: user ? all[tested.length] : undefined,
    judgeModel: judge ? all.at(-1) : needsJudge ? all[0] : undefined,
  };
}
