// One run as the HTML report shows it. The views work out every verdict and figure; the page only draws them.
import type { Json } from '../util/json.ts';
import type { DrillResult } from './drill-result.ts';
import type { Failure, StepResult } from './step-result.ts';

export type Status = 'passed' | 'failed' | 'error' | 'skipped';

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
  /** What the model was given, where that is not `value`. */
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

export interface ShownReply {
  prompt?: string;
  toolsVisible: string[];
  text: string;
  pageErrors?: string[];
  calls: ShownCall[];
}

export interface ShownTrial {
  run: number;
  failedStep?: number;
  reason?: string;
  durationMs: number;
  endState?: { problem: string | null };
  carried?: true;
  status: Status;
  /** In words. */
  verdict: string;
  tokens: number;
  planted?: string;
  steps: ShownReply[];
}

export interface TestBody {
  kind: 'test';
  url?: string;
  failure?: Failure;
  mutations?: { noticed: number; unnoticed: { tool: string; line: number; change: string }[] };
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

/** `count` is the number of cases, where not every item is one. */
export type SectionContent = Pick<Section, 'items' | 'facts' | 'notes' | 'insights'> & { count?: number };
