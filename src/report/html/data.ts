// What the HTML report's page is handed. Every verdict and figure in it is worked out before, by the views.

import type { DrillResult } from '../../features/drill/result.ts';
import type { TrialResult, TrialStep } from '../../features/eval/result.ts';
import type { Evidence } from '../../features/evidence/format.ts';
import type { ReportedTest } from '../../features/suite/result.ts';
import type { StepResult } from '../../model/step-result.ts';
import type { ReportCase } from '../../model/view.ts';
import type { Json } from '../../util/json.ts';

export const DATA_ID = 'report-data';

export type Status = ReportCase['status'];

export interface ShownEffect {
  label: string;
  look?: Status;
  text: string;
  body?: string;
}

export interface ShownCall {
  toolName: string;
  /** Absent if it completed. */
  ending?: string;
  durationMs: number;
  input: Json;
  value?: Json;
  error?: string;
  told?: Json;
  /** Absent if it was never sent. */
  effects?: ShownEffect[];
  writes: number;
  note?: string;
}

export interface ShownStep extends Omit<StepResult, 'call' | 'effects'> {
  call?: ShownCall;
  effects?: ShownEffect[];
}

export interface ShownScenario extends Omit<DrillResult, 'calls'> {
  calls: ShownCall[];
}

export interface ShownReply extends Pick<TrialStep, 'prompt' | 'toolsVisible' | 'text' | 'pageErrors'> {
  calls: ShownCall[];
}

export interface ShownTrial
  extends Pick<TrialResult, 'run' | 'failedStep' | 'reason' | 'durationMs' | 'endState' | 'carried'> {
  status: Status;
  /** In words. */
  verdict: string;
  tokens: number;
  planted?: string;
  steps: ShownReply[];
}

export interface TestBody extends Pick<ReportedTest, 'failure' | 'url' | 'mutations'> {
  kind: 'test';
  steps: ShownStep[];
  scenarios?: ShownScenario[];
  /** Base64. */
  jpeg?: string;
  repeat?: string;
}

export interface ScenarioBody {
  kind: 'scenario';
  scenario: ShownScenario;
}

export interface EvalBody {
  kind: 'eval';
  prompt: string;
  expected: string[];
  /** Like `80%`; null if no trial counts. */
  rate: { value: number; text: string; passed: number; scored: number } | null;
  interval: { low: number; high: number; text: string };
  gate: number;
  notes: string[];
  trials: ShownTrial[];
}

export interface TextBody {
  kind: 'text';
  text: string;
}

export interface Item {
  name: string;
  status: Status;
  /** Its file and line, its model or its command. */
  place?: string;
  durationMs?: number;
  message?: string;
  /** What to call its status, where the usual word would mislead. */
  label?: string;
  look?: Status;
  body?: TestBody | ScenarioBody | EvalBody | TextBody;
}

export interface Section {
  kind: string;
  title: string;
  /** Like `7 tests`. */
  size: string;
  facts: string[];
  notes: string[];
  insights?: [heading: string, lines: string[]][];
  /** What made its run. */
  command?: string;
  items: Item[];
}

export interface ReportData {
  formatVersion: number;
  version: string;
  status: Exclude<Status, 'skipped'>;
  headline: string;
  facts: string[];
  warnings: string[];
  evidence?: Evidence;
  sections: Section[];
}
