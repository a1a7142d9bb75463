// The requests, replies and events of a page, whether it lives in this process or in a session's.

import type { BrowserInfo, CallRecord, CatalogChange, Diagnostic, Effect, Tool } from '../model/records.ts';
import type { UserAction } from '../model/user-action.ts';
import type { Overrides } from '../runtime/settings.ts';
import { asProofError, type ExitCode, ProofError } from '../util/errors.ts';
import type { Json, JsonObject } from '../util/json.ts';

/** agent-browser's catalog update. It replaces the one before, and is kept short for an agent's context. */
export interface CatalogUpdate {
  status: 'ready';
  available: boolean;
  experimental: true;
  untrusted: true;
  toolCount: number;
  truncated: boolean;
  tools: Pick<Tool, 'name' | 'description' | 'frameId' | 'origin'>[];
}

export interface Opened {
  url: string;
  title: string;
  targetId: string;
  status: number | null;
}

export interface Listing {
  url: string;
  tools: Tool[];
  diagnostics: Diagnostic[];
  experimental: true;
  untrusted: true;
}

/** Not redacted: it is for drafting a routine or a test, which must keep secrets out. */
export interface History {
  startUrl: string;
  /** The origin of the start URL, if that came from the config or from a served path and so may change. */
  base?: string;
  /** The file or folder that is served at `base`. */
  served?: string;
  startTools: Tool[];
  /** What the page did by itself as it loaded. */
  startEffects: Effect[];
  /** `url` is the page's as the call started. */
  calls: { call: CallRecord; tool: Tool; url: string }[];
  /** On request: each string in here that contains a secret, with its redacted form. */
  hidden?: [original: string, redacted: string][];
}

export interface Invoke {
  tool: string;
  input: JsonObject;
  frameId?: string;
  waitMs?: number;
  timeoutMs?: number;
  validate?: boolean;
  detach?: boolean;
  /** The page is closed after this call, so the writes that it left for later are added to its record. */
  drain?: boolean;
  settle?: 'all' | 'own';
  /** Accepts `confirm` and `prompt` until the reply. */
  acceptDialogs?: boolean;
  /** Names the request while it waits for its turn, for `withdraw`. The events of its call repeat it. */
  ticket?: string;
}

/** Mouse or keyboard input from the live view. `x` and `y` are fractions of the page's width and height. */
export type Gesture =
  | { type: 'click' | 'move'; x: number; y: number }
  | { type: 'scroll'; x: number; y: number; right: number; down: number }
  /** `key` is Playwright's name, like `Shift+Tab`. */
  | { type: 'key'; key: string }
  | { type: 'text'; text: string }
  /** Picks an option of the select that has the focus. */
  | { type: 'choose'; value: string }
  /** Only connects Playwright, so that the first real gesture is not slow. */
  | { type: 'wake' };

export interface GestureResult {
  /** The page's URL before the gesture. */
  url: string;
  /** Absent if there is nothing to repeat, as after scrolling. */
  action?: UserAction;
  /** It went into a frame, where a suite's selectors do not reach. */
  inFrame?: true;
  /** How many `confirm` and `prompt` dialogs it accepted. */
  accepted: number;
  /** The message of a dialog that it dismissed. */
  dismissed?: string;
  /** The options of a clicked select, since a screencast does not show its dropdown. */
  options?: { value: string; label: string; selected: boolean }[];
}

export interface Operations {
  /** `quick` does not wait for the page's tools. Without a URL it opens the config's base. */
  open: {
    params: { url?: string; cwd: string; overrides: Overrides; waitMs?: number; quick?: boolean };
    result: Opened;
  };
  reload: { params: { waitMs?: number }; result: Opened };
  /** Unlike `open`, it keeps the history. `url` resolves like a link. */
  goto: { params: { url: string }; result: Opened };
  gesture: { params: { gesture: Gesture; acceptDialogs?: boolean }; result: GestureResult };
  list: { params: { tool?: string; frameId?: string; waitMs?: number }; result: Listing };
  invoke: { params: Invoke; result: CallRecord };
  result: { params: { id: string; timeoutMs?: number }; result: CallRecord };
  cancel: { params: { id: string }; result: CallRecord };
  /** Takes a call out of the queue, unless it has started. */
  withdraw: { params: { ticket: string }; result: { withdrawn: boolean } };
  /** `hidden` also covers the values under `others`. */
  history: { params: { hidden?: boolean; others?: Json[] }; result: History };
  describe: { params: Record<never, never>; result: { url: string; tools: number; calls: number; alive: boolean } };
}
export type Operation = keyof Operations;
export type Request<Op extends Operation = Operation> = { [Each in Op]: { op: Each } & Operations[Each]['params'] }[Op];
export type RequestOf<Op extends Operation> = { op: Op } & Operations[Op]['params'];
export type Data<Op extends Operation> = Operations[Op]['result'] & { browser?: BrowserInfo; webmcp?: CatalogUpdate };

export interface SerializedError {
  code: string;
  message: string;
  exitCode: ExitCode;
}

/** A tool call that failed still has `data`. A request that could not be carried out has none. */
export type Reply<Op extends Operation = Operation> =
  | { data: Data<Op>; problem?: SerializedError; details?: undefined }
  | { data?: undefined; problem: SerializedError; details: unknown };

export type ChannelEvent =
  | { type: 'catalog'; change: CatalogChange; tools: Tool[] }
  | { type: 'call'; call: CallRecord; ticket?: string }
  | { type: 'navigation'; url: string }
  /** A JPEG in base64. */
  | { type: 'screencast'; jpeg: string }
  | { type: 'closed'; reason: string };

/** A connection to one page. */
export interface Channel {
  send<Op extends Operation>(request: RequestOf<Op>): Promise<Reply<Op>>;
  /** Emits the page's events until the channel closes, starting with its catalog. */
  watch(listener: (event: ChannelEvent) => void, options?: { screencast?: boolean }): Promise<unknown>;
  /** Disconnects. A session stays open; a one-shot page is closed. */
  close(): Promise<void>;
}

export function errorReply(error: unknown): Reply {
  const { code, message, exitCode } = asProofError(error);
  return { problem: { code, message, exitCode }, details: null };
}

export function asError({ code, message, exitCode }: SerializedError, details?: unknown): ProofError {
  return new ProofError(code, message, exitCode, details);
}

/** The data and the problem of a reply, or a thrown error if it has no data. */
export function unpack<Op extends Operation>(reply: Reply<Op>): { data: Data<Op>; problem?: ProofError } {
  if (!reply.data) throw asError(reply.problem as SerializedError, reply.details);
  return { data: reply.data, problem: reply.problem && asError(reply.problem) };
}
