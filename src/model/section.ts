// One run as the HTML report shows it. The views work out every verdict and figure; the page only draws them.
import type { Json } from '../util/json.ts';
import type { DrillResult } from './drill-result.ts';
import type { Failure, StepResult } from './step-result.ts';

export type Status = 'passed' | 'failed' | 'error' | 'skipped';

/** What a result is counted as. A finding that fails nothing is no pass. */
export type Tally = Status | 'warning' | 'info';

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
  judgement?: { model: string; criteria: { criterion: string; met: boolean; reason: string }[] };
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

export interface FindingBody {
  kind: 'finding';
  severity: 'error' | 'warning' | 'info';
  /** The script, line and column, where they are known. */
  source?: string;
  page: string;
  evidence: string[];
  fix: string;
  repeat: string;
}

export interface SiteMapTable {
  pages: string[];
  /** `on` has the indexes of the pages that offer the tool. */
  tools: { name: string; coverage?: string; look: Status; reason?: string; on: number[] }[];
}

export interface ShownAgent {
  title: string;
  verdict: string;
  look: Status;
  budgets: string;
  reasons: { text: string; fix: string; source: string }[];
}

export interface Item {
  name: string;
  status: Status;
  /** `status` by default. */
  tally?: Tally;
  /** Its file and line, its model or its command. */
  place?: string;
  durationMs?: number;
  message?: string;
  /** What to call its status, where the usual word would mislead. */
  label?: string;
  look?: Status;
  body?: TestBody | ScenarioBody | EvalBody | FindingBody | TextBody;
}

export interface Section {
  title: string;
  /** Like `7 tests`. */
  size: string;
  facts: string[];
  notes: string[];
  insights?: [heading: string, lines: string[]][];
  siteMap?: SiteMapTable;
  agents?: ShownAgent[];
  /** Its items sum up those of other sections, so they are not counted. */
  summarizes?: true;
  /** What made its run. */
  command?: string;
  items: Item[];
}

/** `count` is the number of cases, where not every item is one. */
export type SectionContent = Pick<Section, 'items' | 'facts' | 'notes' | 'insights' | 'siteMap' | 'agents'> & {
  count?: number;
};
