import { duration, oneLine } from '../util/text.ts';
import type { CallRecord } from './records.ts';

export interface DrillPlan {
  url: string;
  /** What is drilled: a tool's name, or `button #confirm`. */
  subject: string;
  scenarios: string[];
}

/** One line of a timeline. */
export interface DrillEvent {
  /** Milliseconds since the scenario's first event. */
  atMs: number;
  /**
   * `action`: we called, pressed or reloaded. `request`: the write left the page. `response`: the server answered it.
   * `fault`: we broke it. `answer`: what the tool or the page said. `count`: what the server holds.
   */
  kind: 'action' | 'request' | 'response' | 'fault' | 'answer' | 'count';
  /** Holds text from the page. */
  text: string;
}

/** One scenario. */
export interface DrillResult {
  name: string;
  verdict: 'passed' | 'failed' | 'skipped';
  /** One sentence: what held, what did not, or why it could not be run. */
  reason: string;
  /** Of a failure: what is likely wrong with the site, and the fix. */
  cause?: string;
  /** By how much the count rose. Absent if it was not counted. */
  made?: number;
  durationMs: number;
  timeline: DrillEvent[];
  calls: CallRecord[];
}

const ARROWS: Record<DrillEvent['kind'], string> = {
  action: '▸',
  request: '→',
  response: '←',
  fault: '✕',
  answer: '◂',
  count: '=',
};

/** The timeline and the likely cause, as plain text. */
export function timelineText({ timeline, cause }: DrillResult): string {
  const lines = timeline.map(
    ({ atMs, kind, text }) => `${duration(atMs).padStart(7)}  ${ARROWS[kind]} ${oneLine(text)}`,
  );
  return [lines.join('\n'), cause && `Likely cause: ${oneLine(cause)}`].filter(Boolean).join('\n\n');
}

export function scenarioCalls(scenarios: DrillResult[], wanted: DrillResult['verdict']): CallRecord[] {
  return scenarios.flatMap(({ verdict, calls }) => (verdict === wanted ? calls : []));
}

/** Why a drill without failures still proves nothing about retries: every scenario after the baseline was skipped. */
export function onlyBaselineRan([, ...others]: DrillResult[]): DrillResult | undefined {
  return others.every(({ verdict }) => verdict === 'skipped') ? others[0] : undefined;
}
