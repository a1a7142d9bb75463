// What the inspector's server and its page say to each other.
import type { CallRecord, CallStatus, Diagnostic, Tool } from '../model/records.ts';
import type { ShownEffect } from '../model/section.ts';
import type { UserAction } from '../model/user-action.ts';
import type { Done } from '../session/protocol.ts';
import type { Order } from './orders.ts';

export const SOCKET_PATH = '/live';

/** `not_sent`: the input broke the schema, or the tool had gone. */
export type Status = CallStatus | 'not_sent';

export interface ShownCall extends Pick<CallRecord, 'toolName' | 'frameId' | 'input' | 'durationMs'> {
  kind: Tool['kind'];
  status: Status;
  value?: CallRecord['value'];
  error?: string;
  schemaErrors: string[];
  notes: string[];
  effects: ShownEffect[];
  writes: number;
}

export type Happening =
  | { type: 'call'; call: ShownCall }
  /** Something done to the page in the inspector. */
  | { type: 'deed'; deed: UserAction | { goto: string } | { reload: true } }
  | { type: 'frame' }
  | { type: 'navigation'; url: string }
  | { type: 'catalog'; text: string };

/** A row of the log. Ids grow with time. `at` is absent for what happened before the inspector started. */
export type Row = Happening & { id: number; at?: number };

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
  obstacle?: string;
  /** What runs it. */
  command: string;
}

export interface Verdict {
  passed: boolean;
  text: string;
}

export type Answer<Op extends Order['op']> = Op extends 'draft' | 'save'
  ? Draft
  : Op extends 'gesture'
    ? Pick<Done, 'options' | 'dismissed'>
    : Op extends 'try'
      ? Verdict
      : object;

export type Up = { id: number; order: Order };
export type Down =
  | { type: 'page'; page: PageState }
  /** New and changed rows. With `all`, there are no others. */
  | { type: 'rows'; rows: Row[]; all?: true }
  | { type: 'picture'; jpeg: string }
  | { type: 'answer'; id: number; answer?: object; error?: string };

const MOST_ROWS = 2_000;

/** Of too many rows, which one goes: what a restless page reports must not push out the calls. */
export function surplusOf(rows: readonly Row[]): number | undefined {
  if (rows.length <= MOST_ROWS) return undefined;
  const at = rows.findIndex(({ type }) => type === 'catalog' || type === 'navigation');
  return at < 0 || at === rows.length - 1 ? 0 : at;
}

export const isOpen = (status: Status): boolean => status === 'pending' || status === 'awaiting_user';

/** Whether a test or a routine can repeat a row. */
export function canPick(row: Row): boolean {
  return (
    row.type === 'deed' || (row.type === 'call' && row.call.status !== 'not_sent' && row.call.status !== 'pending')
  );
}
