// What a command may ask of a page, whether that page is in this process or in a session's.

import type { BrowserInfo, CallRecord, CatalogChange, Diagnostic, Effect, Tool } from '../model/records.ts';
import type { UserAction } from '../model/user-action.ts';
import type { Overrides } from '../runtime/settings.ts';
import { type ExitCode, ProofError } from '../util/errors.ts';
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

/** Whole, with secrets: it is for drafting a routine or a test, which must keep them out. */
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
  /** On request: each text in here that holds a secret of this browser, and the same text without it. */
  hidden?: [whole: string, safe: string][];
}

export interface Invoke {
  tool: string;
  input: JsonObject;
  frameId?: string;
  waitMs?: number;
  timeoutMs?: number;
  validate?: boolean;
  detach?: boolean;
  settle?: 'all' | 'own';
  /** Says yes to `confirm` and `prompt` until the reply. */
  acceptDialogs?: boolean;
}

/** What a person does on a picture of the page. `x` and `y` are shares of its width and height. */
export type Gesture =
  | { type: 'click' | 'move'; x: number; y: number }
  | { type: 'scroll'; x: number; y: number; right: number; down: number }
  /** `key` is Playwright's name, like `Shift+Tab`. */
  | { type: 'key'; key: string }
  | { type: 'text'; text: string }
  /** Picks an option of the select that has the focus. */
  | { type: 'choose'; value: string }
  /** Does nothing but get ready, since the first gesture takes a moment. */
  | { type: 'wake' };

export interface Done {
  /** The page's, before the gesture. */
  url: string;
  /** Absent if there is nothing to repeat, as after scrolling. */
  deed?: UserAction;
  /** It went into a frame, where a suite's selectors do not reach. */
  inFrame?: true;
  /** How many `confirm` and `prompt` dialogs it accepted. */
  accepted: number;
  /** The question of a dialog that it dismissed. */
  dismissed?: string;
  /** A click met a select, whose list no picture shows. */
  options?: { value: string; label: string; selected: boolean }[];
}

export interface Operations {
  /** `quick` does not wait for the page's tools. Without a URL it opens the config's base. */
  open: { takes: { url?: string; cwd: string; overrides: Overrides; waitMs?: number; quick?: boolean }; gives: Opened };
  reload: { takes: { waitMs?: number }; gives: Opened };
  /** Unlike `open`, it keeps the history. `url` is read like a link. */
  goto: { takes: { url: string }; gives: Opened };
  gesture: { takes: { gesture: Gesture; acceptDialogs?: boolean }; gives: Done };
  list: { takes: { tool?: string; frameId?: string; waitMs?: number }; gives: Listing };
  invoke: { takes: Invoke; gives: CallRecord };
  result: { takes: { id: string; timeoutMs?: number }; gives: CallRecord };
  cancel: { takes: { id: string }; gives: CallRecord };
  /** `hidden` also covers the values under `others`. */
  history: { takes: { hidden?: boolean; others?: Json[] }; gives: History };
  describe: { takes: Record<never, never>; gives: { url: string; tools: number; calls: number; alive: boolean } };
}
export type Operation = keyof Operations;
export type Request<Op extends Operation = Operation> = { [Each in Op]: { op: Each } & Operations[Each]['takes'] }[Op];
export type Asking<Op extends Operation> = { op: Op } & Operations[Op]['takes'];
export type Data<Op extends Operation> = Operations[Op]['gives'] & { browser?: BrowserInfo; webmcp?: CatalogUpdate };

export interface Problem {
  code: string;
  message: string;
  exitCode: ExitCode;
}

/** Either the work was done, which a call that failed was too, or it was not and `details` may say more. */
export type Reply<Op extends Operation = Operation> =
  { data: Data<Op>; problem?: Problem; details?: undefined } | { data?: undefined; problem: Problem; details: unknown };

export type News =
  | { type: 'catalog'; change: CatalogChange; tools: Tool[] }
  | { type: 'call'; call: CallRecord }
  | { type: 'navigation'; url: string }
  /** A JPEG in base64. */
  | { type: 'picture'; jpeg: string }
  | { type: 'closed'; reason: string };

/** A way to one page. */
export interface Line {
  ask<Op extends Operation>(request: Asking<Op>): Promise<Reply<Op>>;
  /** Tells the page's news until the line closes, starting with its catalog. */
  watch(listener: (news: News) => void, options?: { pictures?: boolean }): Promise<void>;
  /** Hangs up. A session stays open; a page of our own is closed. */
  close(): Promise<void>;
}

export function asError({ code, message, exitCode }: Problem, details?: unknown): ProofError {
  return new ProofError(code, message, exitCode, details);
}

/** The data and the problem of a reply, or a thrown error if it has no data. */
export function unpack<Op extends Operation>(reply: Reply<Op>): { data: Data<Op>; problem?: ProofError } {
  if (!reply.data) throw asError(reply.problem as Problem, reply.details);
  return { data: reply.data, problem: reply.problem && asError(reply.problem) };
}
