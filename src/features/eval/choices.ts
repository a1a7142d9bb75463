// What a run is asked for, from flags, the config and an earlier run, and the plan that follows from it.

import { isLoopback } from '../../model/routes.ts';
import type { Shard } from '../../model/run.ts';
import type { Settings } from '../../runtime/settings.ts';
import { usageError } from '../../util/errors.ts';
import { compilePattern } from '../../util/regex.ts';
import type { EvalCase } from './format/cases.ts';
import { chooseModels, type ModelChoice, type Variables } from './models/choose.ts';
import type { EvalPlan, EvalRun, PlannedModel, Provider } from './result.ts';

/** Each overrules the config. */
export interface EvalChoices {
  evals: string;
  tools?: string;
  /** Set where the command line names it; otherwise it follows from `tools`. */
  mode?: EvalPlan['mode'];
  model?: string[];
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
export function withEarlier(choices: EvalChoices, { plan, shard }: EvalRun, url: string | undefined): EvalChoices {
  return {
    ...choices,
    tools: choices.tools ?? (url ? undefined : plan.toolsFile),
    runs: choices.runs ?? plan.runs,
    minPassRate: choices.minPassRate ?? plan.gate.minPassRate,
    earlyStop: choices.earlyStop ?? plan.gate.earlyStop,
    maxSteps: choices.maxSteps ?? plan.maxSteps,
    temperature: choices.temperature ?? plan.temperature,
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

export function modelsOf(
  { model, baseUrl, provider, defaultModel }: EvalChoices,
  { project }: Settings,
  variables: Variables,
  earlier: EvalRun | undefined,
): PlannedModel[] {
  const named = model?.map((name): ModelChoice => ({ model: name }));
  // A run file may come from anywhere, so it never decides which remote host gets a key.
  const before = earlier?.plan.models.map(({ name, endpoint }) => ({
    model: name,
    baseUrl: URL.canParse(endpoint) && isLoopback(endpoint) ? endpoint : undefined,
  }));
  const configured = project.config.eval?.models;
  const chosen = (named ?? before ?? configured ?? (defaultModel ? [{ model: defaultModel }] : [])).map(
    (choice: ModelChoice) => ({
      ...choice,
      baseUrl: choice.baseUrl ?? configured?.find((each) => each.model === choice.model)?.baseUrl,
    }),
  );
  if (chosen.length) return chooseModels(chosen, { baseUrl, fallback: provider, variables });
  throw usageError('missing_model', 'Name a model: --model PROVIDER:ID, like openai:gpt-5-mini or ollama:qwen3.');
}
