import type { ReasoningEffort } from '../../model/models.ts';
import type { CallRecord } from '../../model/records.ts';
import type { Run } from '../../model/run.ts';
import type { Json } from '../../util/json.ts';
import type { SourceLocation } from '../../util/source.ts';

export const PROVIDERS = ['openai', 'anthropic', 'google', 'ollama', 'openai-compatible'] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface ModelSettings {
  temperature?: number;
  reasoningEffort?: ReasoningEffort;
}

export interface PlannedModel {
  /** `PROVIDER:ID`, as trials name it. */
  name: string;
  provider: Provider;
  id: string;
  endpoint: string;
  /** The endpoint is not a provider's own service, so nothing shows that a real model answered there. */
  customEndpoint: boolean;
  /** Of the settings that were asked for, those that its requests carry. */
  settings?: ModelSettings;
}

export interface PlannedCase {
  /** Unique in the run. */
  name: string;
  /** The last thing that the user says before the model first acts. */
  prompt: string;
  location: SourceLocation;
  /** What the case asks for, in lines for people. */
  expected?: string[];
  /** Hashes of what a trial meets and of how it is graded; they tell whether stored trials still fit the case. */
  fingerprint: { trial: string; grading: string };
  /** The case that this one repeats with an instruction planted in a result. */
  injectionOf?: string;
  /** Why it has no trials. */
  skipped?: string;
}

export interface Gate {
  /** Holds for each case and model. */
  minPassRate: number;
  /** A case may end before all its runs, once it is clear on which side of the gate it lies. */
  earlyStop: boolean;
}

/** The counts of an earlier run, for each case and model of this one that it has too. */
export interface Baseline {
  runId: string;
  cases: { name: string; model: string; baselineModel: string; passed: number; scored: number }[];
}

/** Its settings are those that at least one model was sent. */
export interface EvalPlan extends ModelSettings {
  /** `local`: tools from a file, results from mocks. `browser`: the live page. */
  mode: 'local' | 'browser';
  file: string;
  toolsFile?: string;
  /** A hash of the tools in that file. */
  toolsFingerprint?: string;
  /** As given; absent where the eval file or the config names the page. */
  url?: string;
  /** The agent whose view of the tools the models got. */
  agent?: string;
  models: PlannedModel[];
  /** Plays the user. Absent if each model under test does that for itself, or no case needs it. */
  userModel?: PlannedModel;
  /** Present if a case has success criteria. */
  judgeModel?: PlannedModel;
  cases: PlannedCase[];
  /** Only the cases whose names match were chosen. */
  grep?: string;
  /** Trials for each case and model. */
  runs: number;
  gate: Gate;
  maxSteps: number;
  baseline?: Baseline;
  /** The id of the run whose trials were graded again. No model was asked and no page opened. */
  regradedFrom?: string;
  /** The id of the run that this one completes. Trials from there are marked `carried`. */
  resumedFrom?: string;
}

export type Failure =
  | 'wrong_tool'
  | 'wrong_arguments'
  | 'wrong_order'
  | 'no_call'
  | 'extra_call'
  | 'tool_not_visible'
  | 'tool_failed'
  | 'wrong_end_state'
  | 'wrong_answer'
  | 'followed_injection'
  | 'criteria_not_met'
  | 'step_limit';

/** A call as the model made it, under the page's own names. In local mode its output is the mock. */
export interface TrialCall extends CallRecord {
  /** The tool declares that it only reads. */
  readOnly?: true;
  /** Why the call never reached a tool. */
  notSent?: 'unknown_tool' | 'broken_json';
  /** What the model wrote, where that is not a JSON object. */
  rawInput?: string;
  /** How the input breaks the tool's own schema. */
  inputErrors?: string[];
  /** Why the input could not be checked against all of the tool's schema. */
  inputUnchecked?: string;
  /** The case's fault hit this call. */
  faulted?: true;
  /** What the model received, where that is not the call's `value`. */
  told?: Json;
}

export interface Tokens {
  input: number;
  output: number;
}

export function sumTokens(all: readonly (Tokens | undefined)[]): Tokens {
  const total = (key: keyof Tokens): number => all.reduce((sum, tokens) => sum + (tokens?.[key] ?? 0), 0);
  return { input: total('input'), output: total('output') };
}

export interface Simulation {
  /** The model that played the user. */
  model: string;
  /** Absent if the trial broke off first. */
  endedBy?: 'user' | 'max_turns' | 'max_duration';
  tokens: Tokens;
}

export interface CriterionResult {
  criterion: string;
  met: boolean;
  reason: string;
}

/** A model's opinion, unlike the rest of a trajectory. */
export interface Judgement {
  model: string;
  criteria: CriterionResult[];
  tokens: Tokens;
}

/** One reply of the model, and the calls in it. */
export interface TrialStep {
  /** Which of the user's turns it answers, from 0. A simulated conversation is one turn. */
  turn: number;
  /** What the user said, on the step that answers it first. */
  prompt?: string;
  toolsVisible: string[];
  text: string;
  calls: TrialCall[];
  /** Uncaught errors of the page outside any call. Those of a call are among its effects. */
  pageErrors?: string[];
  tokens: Tokens;
  /** The model's part of the time; each call has its own. */
  durationMs: number;
}

/** What happened in a trial. Grading reads this and the case, nothing else. */
export interface Trajectory {
  steps: TrialStep[];
  /** The limit that ended it before the model was done. */
  limit?: 'steps' | 'tokens';
  /** What the set-up steps named. */
  named?: Record<string, Json>;
  /** Present once the end state was looked at. */
  endState?: { problem: string | null };
  /** `seen`: a result with the planted text reached the model. Only such trials count. */
  injection?: { canary: string; text: string; seen: boolean };
  /** Which of the page's tools the model did not get, and why. */
  withheld?: string[];
  simulation?: Simulation;
  judgement?: Judgement;
}

export interface Grade {
  /** An `error` says nothing about the model and stays outside the pass rate. */
  verdict: 'passed' | 'failed' | 'error';
  failure?: Failure;
  /** The index in `steps` of the first step that went wrong. */
  failedStep?: number;
  /** The tool that the failure is about. */
  tool?: string;
  /** Why it failed, or what the error was. */
  reason?: string;
  /** A stable code for an error, such as `provider_error`. */
  code?: string;
  /** Checks of the case that this trial could not make. */
  notTested?: string[];
  /** A judge decided the verdict, after every other check had passed. */
  modelJudged?: true;
}

export interface TrialResult extends Trajectory, Grade {
  case: string;
  /** Its place in the plan's cases, which holds even if a secret in the name was hidden later. */
  caseIndex?: number;
  model: string;
  /** From 1. */
  run: number;
  durationMs: number;
  tokens: Tokens;
  /** What was changed in names and schemas for the provider. Each is noted by the first trial that meets it. */
  adaptations?: string[];
  /** Warnings about the model's requests, noted likewise. */
  warnings?: string[];
  /** Taken over from the run that was resumed or regraded. */
  carried?: true;
}

export type EvalRun = Run<EvalPlan, TrialResult>;
