import type { Json, JsonObject } from '../util/json.ts';

/** As the browser reports them. A page that gave none has an empty object. */
export interface Annotations {
  readOnly?: boolean;
  untrustedContent?: boolean;
  consequential?: boolean;
  debugging?: boolean;
  autosubmit?: boolean;
}

/** A place in a page's script, counted from 1. */
export interface SourcePosition {
  url: string;
  line: number;
  column: number;
}

export interface Tool {
  name: string;
  description: string;
  origin: string;
  frameId: string;
  inputSchema: JsonObject;
  annotations: Annotations;
  kind: 'script' | 'form';
  /** It was registered in an iframe. */
  inFrame?: true;
  backendNodeId?: number;
  source?: SourcePosition;
  /** The browser drops these; we saw them as the page registered the tool. */
  title?: string;
  outputSchema?: JsonObject;
  declaredAnnotations?: JsonObject;
  /** The other origins that may see and call it, sorted. */
  exposedTo?: string[];
  /** It was registered on `navigator.modelContext`. */
  legacyApi?: true;
}

export type DiagnosticCode =
  | 'insecure_context'
  | 'blocked_by_policy'
  | 'frame_not_allowed'
  | 'origin_agent_cluster'
  | 'registration_rejected'
  | 'legacy_api'
  | 'polyfill_only'
  | 'form_incomplete'
  | 'http_error'
  | 'page_error'
  | 'too_many_tools';

/** Why a tool that the page tried to offer is invisible to agents. */
export interface Diagnostic {
  code: DiagnosticCode;
  message: string;
  tool?: string;
  source?: SourcePosition;
  /** How to remove the cause, where the message does not say. */
  fix?: string;
  /** The tools that it concerns, where there are several and their names are known. */
  tools?: string[];
}

export interface CatalogChange {
  added: string[];
  removed: string[];
  changed: string[];
}

interface EffectBase {
  /** Milliseconds since the call began. */
  atMs: number;
}

/** `telemetry`, `heartbeat` and `token-refresh` are told by shape; `ignored` is listed in the config. None is a write. */
export type RequestClass = 'read' | 'write' | 'telemetry' | 'heartbeat' | 'token-refresh' | 'ignored';

/** What a request or a socket message does. Records of version 0.1 have only `write` and `certain`. */
export interface Classification {
  write: boolean;
  /** False where `write` is a guess, as for a plain POST. */
  certain: boolean;
  class?: RequestClass;
  /** The GraphQL operation, RPC method, action or event. A batch has several, joined by commas. */
  operation?: string;
  /** Equal for requests that differ only in their values. */
  fingerprint?: string;
}

interface TrafficEffect extends EffectBase, Classification {
  /** We blocked it: it never left the browser. */
  held?: true;
  /** Its stack leads to the call. Without this, it counts because it happened while the call ran. */
  traced?: true;
  /** It began after the call's record was first closed, or when its page was drained. */
  late?: true;
  /** The page sends it periodically, and these of its values changed with the call. */
  changed?: string[];
}

export interface RequestEffect extends TrafficEffect {
  kind: 'request';
  method: string;
  url: string;
  /** Null while no answer has come. */
  status: number | null;
  via: 'fetch' | 'xhr' | 'beacon' | 'document' | 'resource';
  body?: string;
  /** The URLs that sent this write on with a 307 or 308, first to last. */
  redirectedFrom?: string[];
  /** The network error, if the request ended without a whole answer. */
  failure?: string;
}

export interface SocketEffect extends TrafficEffect {
  kind: 'socket';
  url: string;
  data: string;
}

export interface StorageEffect extends EffectBase {
  kind: 'storage';
  area: 'local' | 'session' | 'cookie' | 'indexeddb';
  action: 'set' | 'remove' | 'clear';
  /** Values are never part of a record's JSON; see `storageChangesOf`. */
  key: string;
}

export interface NavigationEffect extends EffectBase {
  kind: 'navigation';
  url: string;
  /** A hash or history change. */
  sameDocument: boolean;
  target: 'page' | 'frame' | 'popup';
}

export interface DialogEffect extends EffectBase {
  kind: 'dialog';
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  message: string;
  accepted: boolean;
}

export interface PageErrorEffect extends EffectBase {
  kind: 'page-error';
  message: string;
}

export interface CatalogEffect extends EffectBase, CatalogChange {
  kind: 'catalog';
}

export type Effect =
  RequestEffect | SocketEffect | StorageEffect | NavigationEffect | DialogEffect | PageErrorEffect | CatalogEffect;

export interface AttributeChange {
  /** Its tag name, and its id if it has one. */
  element: string;
  name: string;
  /** Null where the attribute is absent. */
  before: string | null;
  after: string | null;
}

/** The net change to the document. Content that was rendered again as it was is no change. */
export interface PageChanges {
  /** Texts first, then elements as `<li>`. */
  added: string[];
  removed: string[];
  attributes: AttributeChange[];
  /** There was more than a record holds. */
  truncated?: true;
}

export const CALL_STATUSES = [
  'completed',
  'pending',
  'refused',
  'failed',
  'canceled',
  'timed_out',
  'interrupted',
  'awaiting_user',
] as const;
export type CallStatus = (typeof CALL_STATUSES)[number];

export const CALL_OUTCOMES = ['ok', 'refused', 'needs_confirmation', 'failed', 'unknown'] as const;
export type CallOutcome = (typeof CALL_OUTCOMES)[number];

/** Work that a call has left for later, which may still write. */
export interface PendingWork {
  /** `deferred` is a `fetchLater` request, a scheduled task or a timeout signal. */
  kind: 'timeout' | 'interval' | 'deferred';
  /** Counted from when the record was closed. */
  dueInMs: number;
}

/** What a tool said, and what it did. */
export interface CallRecord {
  invocationId: string;
  toolName: string;
  frameId: string;
  origin: string;
  input: JsonObject;
  status: CallStatus;
  /** What the answer means. A `completed` call that answered `{ ok: false }` is `refused` here. */
  outcome: CallOutcome;
  /** What the browser gave; null when there was no answer. */
  output: Json;
  /** The output with an MCP-style wrapper taken off. */
  value: Json;
  error: string | null;
  /** Until the answer; the wait for late writes is not in it. */
  durationMs: number;
  effects: Effect[];
  /** What the page did by itself meanwhile, and what the config ignores. Records of version 0.1 lack it. */
  background?: Effect[];
  /** Absent where the document did not change. */
  pageChanges?: PageChanges;
  /** What the call left for later. Absent once its page has been drained. */
  pending?: PendingWork[];
  /** A write left the page, and either the call or that write ended without an answer. */
  outcomeUnknown: boolean;
  /** The class of what the tool threw, such as TypeError. */
  errorName?: string;
  /** Where it was thrown. */
  errorSource?: SourcePosition;
  /** How the value breaks the tool's `outputSchema`. Such a call is `completed`, but does not pass. */
  outputErrors?: string[];
  /** The tool returned something that the browser replaces, so `output` is not what it meant. */
  returned?: 'undefined' | 'error-object' | 'unserializable';
  /** The call ended in a new document, whose JSON-LD blocks are the output. */
  navigated?: true;
  /** Effects past the limit that were left out. Writes are left out last. */
  effectsOmitted?: number;
  /** What could not be checked, such as input against a schema that is itself invalid. */
  warnings?: string[];
}

/** Named in every result, since a pass means little without it. */
export interface BrowserInfo {
  name: string;
  version: string;
  /** `flag`: we turned WebMCP on. `default`: we did not. `attached`: someone else launched the browser. */
  webmcp: 'flag' | 'default' | 'attached';
  executablePath?: string;
  /** Where the set-up fell short: a browser that did not start, or log-in state that was not restored. */
  warnings?: string[];
  /** `navigator.modelContext` was forwarded to the native API, which no visitor's browser does. */
  legacyApi?: true;
}
