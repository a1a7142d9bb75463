// What the other folders know of a browser. Nothing here speaks CDP.
import type { Page as PlaywrightPage } from 'playwright-core';
import type { StorageState } from '../config/storage-state.ts';
import type { Write } from '../model/calls.ts';
import type {
  BrowserInfo,
  CallRecord,
  CatalogChange,
  Classification,
  Diagnostic,
  DialogEffect,
  Effect,
  Tool,
} from '../model/records.ts';
import type { Redactor } from '../semantics/redact.ts';
import type { RouteRules } from '../semantics/request-class.ts';
import type { Signal } from '../util/async.ts';
import type { Json, JsonObject } from '../util/json.ts';
import type { WriteSample } from './effects/own-writes.ts';

export type { WriteSample };

export interface BrowserOptions {
  executablePath?: string;
  args?: string[];
  headed?: boolean;
  /** Attach to a running browser instead of launching one. */
  cdp?: string;
  /** False launches without the WebMCP flag. */
  webmcp?: boolean;
  /** Forwards `navigator.modelContext` to the native API in every page. */
  legacyApi?: boolean;
}

export interface Browser {
  readonly info: BrowserInfo;
  /** False once it has crashed or been closed. */
  readonly alive: boolean;
  /** A blank page in a fresh context of its own. */
  newPage(options: PageOptions): Promise<Page>;
  close(): Promise<void>;
}

/**
 * How long a call goes on collecting effects after its answer, at most a second and only while something is pending.
 * `all` waits for any timer, request or worker that could still write; use it wherever writes are judged.
 * `own` waits only for what the call itself started.
 * `deferred` is for the last call before `Page.drain`, which then runs the page's own timers without waiting.
 */
export type Settle = 'all' | 'own' | 'deferred';

/** What the page at `url` writes when nothing is called. It may be remembered, except the first time for a `freshFor`. */
export type ControlWrites = (url: string, freshFor?: object) => Promise<WriteSample[]>;

export interface PageOptions {
  /** The site's own origin: the only one that gets `headers`. */
  origin: string;
  headers?: Record<string, string>;
  storageState?: StorageState;
  routes?: RouteRules;
  /** Patterns of answers that count as `refused`. */
  refusals?: Json[];
  /** `all` by default. */
  settle?: Settle;
  timeoutMs?: number;
  /** Without it, `drain` counts every late write that is not a known poll. */
  control?: ControlWrites;
  /** Learns the cookies, authorization headers and password fields that the page meets. */
  redactor?: Redactor;
  /** True forwards `navigator.modelContext`; false removes it where the browser still has it. The browser's by default. */
  legacyApi?: boolean;
}

export interface FindOptions {
  frameId?: string;
  waitMs?: number;
}

export interface CallOptions extends FindOptions {
  /** False sends input that breaks the tool's schema. */
  validate?: boolean;
  timeoutMs?: number;
  /** Makes it the first suspect for a late write that several calls may have caused. */
  expectsWrites?: boolean;
  /** The page's by default. */
  settle?: Settle;
}

/** A call that has started. */
export interface Call {
  readonly id: string;
  /** The record as it stands. */
  record(): CallRecord;
  /**
   * Waits for the answer and its late effects, or until a form waits for a person (`awaiting_user`; the call stays
   * open). With `throughUser` it goes on waiting for that person until the deadline. Past the deadline, any other
   * call is ended as `timed_out`. It never rejects because of what the tool did, and can be asked again.
   */
  result(options?: { timeoutMs?: number; throughUser?: boolean }): Promise<CallRecord>;
  /** Throws `webmcp_invocation_not_active` if the call has ended. */
  cancel(): Promise<CallRecord>;
}

/** A request about to leave the browser, from the page, a frame, a pop-up or any kind of worker. */
export interface OutgoingRequest extends Classification {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: Buffer | undefined;
  /** A page load or a form post. */
  navigation: boolean;
}

export interface IncomingResponse {
  status: number;
  headers: Record<string, string>;
  text(): Promise<string>;
}

/** `drop` resets the connection, after the server has answered. An object takes the response's place. */
export type ResponseAction = 'deliver' | 'drop' | { status: number; body?: string; headers?: Record<string, string> };

/**
 * `block` and `drop` both keep the request in the browser: a blocked one is marked `held` in its effect, while a dropped
 * one looks like a network failure. A function sends it and then decides on its response; until it has decided, the
 * page waits. It is not called if the server never answers.
 */
export type RequestAction =
  'send' | 'block' | 'drop' | ((response: IncomingResponse) => ResponseAction | Promise<ResponseAction>);

export type RequestFilter = (request: OutgoingRequest) => Promise<boolean>;
export type Interceptor = (request: OutgoingRequest) => RequestAction | Promise<RequestAction>;

/** Lets messages to a socket pass: at most `times`, and only those that hold `contains`. `*` is one path segment. */
export interface SocketPass {
  url: string;
  times?: number;
  contains?: string;
}
/** URLs are written without their query. `exceptHosts` is the source of a regular expression. Null blocks nothing. */
export type SocketRule = { except?: (string | SocketPass)[]; exceptHosts?: string } | null;

export interface HttpRequest {
  method?: string;
  /** Absolute, or relative to the page. */
  url: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** Awaited once the connection is open and before anything is written, so that several requests can leave at once. */
  beforeSend?(): Promise<void>;
  timeoutMs?: number;
}

export interface HttpResponse {
  url: string;
  status: number;
  headers: Record<string, string>;
  text: string;
  /** The text, parsed if it is JSON. */
  body: Json;
}

export type Dialog = Pick<DialogEffect, 'type' | 'message'>;
export interface DialogAnswer {
  accept: boolean;
  text?: string;
}

export type PageEvent =
  | { type: 'catalog'; change: CatalogChange; tools: Tool[] }
  /** When a call starts and when its record is final, also one that the page or another client made. */
  | { type: 'call'; call: CallRecord }
  /** Every effect as it begins, whether or not a call runs. */
  | { type: 'effect'; effect: Effect }
  | { type: 'closed'; reason: string };

export interface Clock {
  /** An IANA name. */
  timeZone: string;
  /** Added to the real time. */
  offsetMs: number;
}

export interface OriginTrialToken {
  /** Chromium's word: Success, Expired, WrongOrigin, InvalidSignature, Malformed, … */
  status: string;
  trial?: string;
  origin?: string;
  expiresAt?: string;
}

/**
 * One tab in a context of its own. Methods throw ProofErrors: `page_crashed` and `browser_crashed` (exit 3) once it
 * is gone, and those named below.
 */
export interface Page {
  /** The id of its target, and of its top frame. */
  readonly id: string;
  readonly events: Signal<PageEvent>;
  /** False once the page has crashed or been closed. */
  readonly alive: boolean;
  url(): string;
  /** The HTTP status of the top document, if it has one. */
  status(): number | null;
  title(): Promise<string>;
  /** Resolves when the document is ready, with its HTTP status. Throws `site_unreachable` (exit 3). */
  goto(url: string): Promise<{ status: number | null }>;
  /** The answer to a form post is fetched afresh, never posted again. */
  reload(): Promise<{ status: number | null }>;
  /** Waits until a document that the page has asked for is ready, if there is one. False if it did not come in time. */
  waitForNavigation(timeoutMs: number): Promise<boolean>;

  /** The catalog as it stands, sorted by name. */
  tools(): Tool[];
  /** The catalog once it has been quiet for a moment. Throws `webmcp_unsupported` (exit 3). */
  listTools(options?: { waitMs?: number }): Promise<Tool[]>;
  /** Waits until the catalog is such that `holds`; past `waitMs` if a new document is still starting up. */
  awaitTools(holds: () => boolean, waitMs: number): Promise<void>;
  /** Waits for a tool. Throws `webmcp_tool_not_found`, `webmcp_ambiguous_tool` (exit 1) or `webmcp_unsupported`. */
  findTool(name: string, options?: FindOptions): Promise<Tool>;
  /** Waits, for up to two seconds after a load, for the timers and requests that the page began with. */
  settled(): Promise<void>;
  diagnostics(): Promise<Diagnostic[]>;
  /** Whether the document has the browser's own `document.modelContext`. */
  support(): Promise<{ api: boolean; secureContext: boolean }>;
  /** Whether some frame has asked for `navigator.modelContext`, or put a polyfill there. */
  usesLegacyApi(): Promise<boolean>;
  originTrialTokens(): Promise<OriginTrialToken[]>;

  /** Finds the tool, checks the input (`webmcp_invalid_input`, exit 2) and starts the call. Calls may overlap. */
  start(name: string, input: JsonObject, options?: CallOptions): Promise<Call>;
  /** `start`, then `result`; these take turns, so that effects have one owner. */
  call(name: string, input: JsonObject, options?: CallOptions): Promise<CallRecord>;
  /** The effects of something other than a call, such as a click, collected as a call's are. */
  observe(action: () => Promise<unknown>): Promise<Effect[]>;
  /** Waits for late effects as `observe` does. It is no step, so no late write is attributed to it. */
  awaitLateEffects(): Promise<void>;
  /**
   * For a page that is about to be closed or reset: blocks all writes, runs its timers early and fires its leave
   * events. Each write that a call or an observed action caused is appended to the very `effects` that were returned
   * for it. Resolves to all late writes, and never rejects.
   */
  drain(): Promise<Write[]>;
  /** Call it between steps, so that `drain` can tell which of them filled a queue that the page sends later. */
  checkpoint(): Promise<void>;
  /** Drains a page on which nothing was called, and gives all its writes. `skipMs` is how far its clock jumps. */
  sampleWrites(skipMs: number): Promise<WriteSample[]>;

  /**
   * Decides what happens to each request from now on, until the returned function is called. The newest interceptor
   * is asked first, and the next only if it says `send`. Call it before `goto` to cover the page load.
   */
  intercept(interceptor: Interceptor): Promise<() => void>;
  /** Blocks messages to every socket, except those that the rule lets pass. */
  blockSockets(rule: SocketRule): Promise<void>;
  /** Blocks the requests that `filter` picks, before any interceptor sees them. It replaces the last filter. */
  blockRequests(filter: RequestFilter): Promise<void>;
  /**
   * Answers dialogs until the returned function is called. Where no handler gives an answer, `confirm` and `prompt`
   * are dismissed and the others accepted. The newest handler is asked first.
   */
  onDialog(handler: (dialog: Dialog) => DialogAnswer | undefined): () => void;

  /** An HTTP request as the page's user: its cookies and headers, but past its service worker, CSP and effects. */
  request(request: HttpRequest): Promise<HttpResponse>;
  /** Evaluates an expression in the top document, awaiting a promise. */
  evaluate(expression: string): Promise<Json | undefined>;
  /** This same tab as a Playwright page, for selectors, clicks and keys. The first use loads Playwright. */
  playwright(): Promise<PlaywrightPage>;
  /** Call it before `goto`. Workers and frames of other sites keep the real time. */
  emulateClock(clock: Clock): Promise<void>;
  /** A JPEG of the viewport. */
  screenshot(): Promise<Buffer>;
  /** Sends a JPEG whenever the picture changes, until the returned function is called. */
  screencast(onFrame: (jpeg: Buffer) => void): Promise<() => void>;
  /** All cookies of the context, and the top document's localStorage. */
  storageState(options?: { indexedDB?: boolean }): Promise<StorageState>;
  /** Clears cookies, storage and service workers and restores the given state, so that the tab can be used again. */
  reset(): Promise<void>;
  close(): Promise<void>;
}
