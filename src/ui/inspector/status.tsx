import type { VNode } from 'preact';
import type { ShownCall, Status } from '../../inspector/messages.ts';
import { Mark } from '../report/parts.tsx';

type Tone = 'passed' | 'failed' | 'error' | 'skipped' | 'running';

export const STATUSES: Record<Status, { word: string; tone: Tone }> = {
  completed: { word: 'completed', tone: 'passed' },
  pending: { word: 'running', tone: 'running' },
  awaiting_user: { word: 'waits for you', tone: 'error' },
  refused: { word: 'refused', tone: 'failed' },
  failed: { word: 'failed', tone: 'failed' },
  timed_out: { word: 'timed out', tone: 'failed' },
  interrupted: { word: 'interrupted', tone: 'failed' },
  canceled: { word: 'canceled', tone: 'skipped' },
  not_sent: { word: 'not sent', tone: 'error' },
};

/** An answer that breaks the tool's own `outputSchema` does not pass. */
const breaksSchema = ({ status, schemaErrors }: ShownCall): boolean =>
  status === 'completed' && schemaErrors.length > 0;

export const toneOf = (call: ShownCall): Tone => (breaksSchema(call) ? 'failed' : STATUSES[call.status].tone);
export const wordOf = (call: ShownCall): string => (breaksSchema(call) ? 'invalid output' : STATUSES[call.status].word);

export function CallMark({ call }: { call: ShownCall }): VNode {
  const tone = toneOf(call);
  return tone === 'running' ? (
    <span class="spinner" role="img" aria-label="running" />
  ) : (
    <Mark status={tone} label={wordOf(call)} />
  );
}
