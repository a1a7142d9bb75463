import type { CallRecord } from './records.ts';
import { duration, oneLine } from '../util/text.ts';

/** In the order in which they run. */
export const SCENARIO_NAMES = [
  'baseline',
  'lost-response',
  'lost-request',
  'gateway-error',
  'slow-response',
  'concurrent',
  'reload',
  'changed-input',
  'other-account',
] as const;
export type ScenarioName = (typeof SCENARIO_NAMES)[number];

export interface DrillPlan {
  url: string;
  /** What is drilled: a tool's name, or `button #confirm`. */
  subject: string;
  scenarios: ScenarioName[];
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
  name: ScenarioName;
  verdict: 'passed' | 'failed' | 'skipped';
  /** One sentence: what held, what did not, or why it could not be run. */
  reason: string;
  /** Of a failure: what is likely wrong with the site, and the cure. */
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
export function storyOf({ timeline, cause }: DrillResult): string {
  const lines = timeline.map(
    ({ atMs, kind, text }) => `${duration(atMs).padStart(7)}  ${ARROWS[kind]} ${oneLine(text)}`,
  );
  return [lines.join('\n'), cause && `Likely cause: ${oneLine(cause)}`].filter(Boolean).join('\n\n');
}

export function scenarioCalls(scenarios: DrillResult[], wanted: DrillResult['verdict']): CallRecord[] {
  return scenarios.flatMap(({ verdict, calls }) => (verdict === wanted ? calls : []));
}
