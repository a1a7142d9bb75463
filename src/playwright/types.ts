// These types are part of the package's interface, so they import nothing but records.

import type {
  AnyTools,
  CallArguments,
  CallTool,
  EndStatus,
  StartOptions,
  ToolTypes,
  TypedRecord,
} from '../library/types.ts';
import type { DrillResult } from '../model/drill-result.ts';
import type { CallOutcome, CallRecord, Tool } from '../model/records.ts';
import type { Json, JsonObject } from '../util/json.ts';

export interface StartedCall<Output = Json> {
  /** Waits for the end, also through a form's wait for its person. Rejects unless the call ends as the options say. */
  result<Status extends EndStatus = 'completed'>(options?: {
    status?: Status;
    outcome?: CallOutcome;
    timeoutMs?: number;
  }): Promise<TypedRecord<Output, Status>>;
  /** Rejects if the call has ended already. */
  cancel(): Promise<CallRecord>;
}

/** The settings of a suite's `drill:`, and where to run them. */
export interface DrillOptions {
  /** The page; by default the one that the test shows. */
  url?: string;
  /** Lets the drill write to a host other than loopback. */
  allowWrites?: boolean;
  tool?: string;
  params?: JsonObject;
  button?: string;
  countUrl?: string;
  countTool?: string;
  countParams?: JsonObject;
  countPath?: string;
  identity?: string;
  outcome?: string;
  changed?: JsonObject;
  otherAccount?: string;
  refuseOtherAccount?: boolean;
  statusTool?: string;
  statusParams?: JsonObject;
  unknown?: Json;
  failed?: Json;
  write?: string;
  settle?: number;
  copies?: number;
  scenarios?: string[];
  setup?: JsonObject[];
  prepare?: JsonObject[];
  teardown?: JsonObject[];
}

/** The WebMCP tools of the test's `page`. */
export interface WebMcp<Tools extends ToolTypes<Tools> = AnyTools> {
  /** The catalog once it has come to rest, sorted by name. */
  tools(options?: { waitMs?: number }): Promise<Tool[]>;
  call: CallTool<Tools>;
  /** Starts a call and goes on. If the test never looks at how it ends, it must complete. */
  start<Name extends keyof Tools & string>(
    name: Name,
    ...rest: CallArguments<Tools[Name]['input'], StartOptions>
  ): Promise<StartedCall<Tools[Name]['output']>>;
  /** Runs a drill on pages of its own, as the page's user. Rejects if a scenario fails. It really writes. */
  drill(options: DrillOptions): Promise<DrillResult[]>;
  /** This same object, with the types that `contract types` wrote. */
  typed<Known extends ToolTypes<Known>>(): WebMcp<Known>;
}

export interface MatcherOptions {
  /** Playwright's `expect.timeout` by default. */
  timeout?: number;
}
