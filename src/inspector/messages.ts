// The messages between the inspector's server and its UI.
import type { CallRecord, CallStatus, Diagnostic, Tool } from '../model/records.ts';
import type { ShownEffect } from '../model/section.ts';
import type { UserAction } from '../model/user-action.ts';
import type { GestureResult } from '../session/protocol.ts';
import type { InspectorRequest } from './requests.ts';

export const SOCKET_PATH = '/live';
/** The WebSocket close code of an inspector that has stopped. After any other, the UI reconnects. */
export const STOPPED = 4000;

/** `not_sent`: the input broke the schema, the tool had gone, or the call was canceled while `queued`. */
export type Status = CallStatus | 'queued' | 'not_sent';

export interface LoggedCall extends Pick<CallRecord, 'toolName' | 'frameId' | 'input' | 'durationMs' | 'outcome'> {
  kind: Tool['kind'];
  status: Status;
  value?: CallRecord['value'];
  error?: string;
  schemaErrors: string[];
  notes: string[];
  effects: ShownEffect[];
  writes: number;
}

export type RowContent =
  | { type: 'call'; call: LoggedCall }
  /** Something done to the page in the inspector. */
  | { type: 'action'; action: UserAction | { goto: string } | { reload: true } }
  | { type: 'frame' }
  | { type: 'navigation'; url: string }
  | { type: 'catalog'; text: string };

/** A row of the log. Ids grow with time. `at` is absent for what happened before the inspector started. */
export type Row = RowContent & { id: number; at?: number };

export interface PageState {
  url: string;
  browser: string;
  /** Where files are saved. */
  folder: string;
  session?: string;
  tools: Tool[];
  diagnostics: Diagnostic[];
  /** Why the page is gone. */
  closed?: string;
}

export interface Draft {
  text: string;
  notes: string[];
  /** From the project's folder. */
  file: string;
  /** Why the file cannot be written. */
  pathError?: string;
  /** The command that runs it. */
  command: string;
}

export interface SuiteResult {
  passed: boolean;
  text: string;
}

export type ResponseOf<Op extends InspectorRequest['op']> = Op extends 'draft' | 'save'
  ? Draft
  : Op extends 'gesture'
    ? Pick<GestureResult, 'options' | 'dismissed'>
    : Op extends 'try'
      ? SuiteResult
      : object;

export type ServerMessage =
  | { type: 'page'; page: PageState }
  /** New and changed rows. With `all`, there are no others. */
  | { type: 'rows'; rows: Row[]; all?: true }
  | { type: 'removed'; id: number }
  | { type: 'screencast'; jpeg: string }
  | { type: 'response'; id: number; result?: object; error?: string; code?: string };

const MAX_ROWS = 2_000;

/** The row to drop when the log is full. A noisy page's events go before any call. */
export function indexToEvict(rows: readonly Row[]): number | undefined {
  if (rows.length <= MAX_ROWS) return undefined;
  const at = rows.findIndex(({ type }) => type === 'catalog' || type === 'navigation');
  return at < 0 || at === rows.length - 1 ? 0 : at;
}

export const isOpen = (status: Status): boolean => ['queued', 'pending', 'awaiting_user'].includes(status);
export const wasSent = (status: Status): boolean => status !== 'queued' && status !== 'not_sent';

/** Whether a test or a routine can repeat a row. */
export function canSelect(row: Row): boolean {
  return row.type === 'action' || (row.type === 'call' && wasSent(row.call.status) && row.call.status !== 'pending');
}
