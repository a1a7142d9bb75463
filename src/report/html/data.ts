// What the HTML report's page is handed. Every verdict and figure in it is worked out before, by the views.
import type { DrillResult } from '../../core/results/drill.ts';
import type { TrialResult } from '../../core/results/eval.ts';
import type { ReportedTest } from '../../core/results/test.ts';
import type { Evidence } from '../../formats/evidence.ts';
import type { ReportCase } from '../view.ts';

export const DATA_ID = 'report-data';

export type Status = ReportCase['status'];

export interface TestBody extends Pick<ReportedTest, 'steps' | 'failure' | 'url' | 'mutations'> {
  kind: 'test';
  scenarios?: DrillResult[];
  /** Base64. */
  jpeg?: string;
  repeat?: string;
}

export interface ScenarioBody {
  kind: 'scenario';
  scenario: DrillResult;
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
  trials: TrialResult[];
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
  body?: TestBody | ScenarioBody | EvalBody | TextBody;
}

export interface Section {
  kind: string;
  title: string;
  /** What an item is, in the singular. */
  noun: string;
  facts: string[];
  notes: string[];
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
