import type { VNode } from 'preact';
import type { LoggedCall, Status } from '../../inspector/messages.ts';
import { Mark } from '../report/parts.tsx';

type Label = { word: string; tone: 'passed' | 'failed' | 'error' | 'skipped' | 'running' };

export const STATUSES: Record<Status, Label> = {
  completed: { word: 'completed', tone: 'passed' },
  queued: { word: 'queued', tone: 'skipped' },
  pending: { word: 'running', tone: 'running' },
  awaiting_user: { word: 'waits for you', tone: 'error' },
  refused: { word: 'refused', tone: 'failed' },
  failed: { word: 'failed', tone: 'failed' },
  timed_out: { word: 'timed out', tone: 'failed' },
  interrupted: { word: 'interrupted', tone: 'failed' },
  canceled: { word: 'canceled', tone: 'skipped' },
  not_sent: { word: 'not sent', tone: 'error' },
};

/** A completed call is green only if its outcome and its `outputSchema` agree. */
export function labelOf({ status, outcome, schemaErrors }: LoggedCall): Label {
  if (status !== 'completed') return STATUSES[status];
  if (schemaErrors.length) return { word: 'invalid output', tone: 'failed' };
  if (outcome === 'needs_confirmation') return { word: 'needs confirmation', tone: 'error' };
  return STATUSES[outcome === 'refused' || outcome === 'failed' ? outcome : status];
}

export function CallMark({ call }: { call: LoggedCall }): VNode {
  const { word, tone } = labelOf(call);
  return tone === 'running' ? (
    <span class="spinner" role="img" aria-label="running" />
  ) : (
    <Mark status={tone} label={word} />
  );
}
