// These types are part of the package's interface, so they import nothing but records.

import type { CallOutcome, CallRecord, CallStatus } from '../model/records.ts';
import type { Json } from '../util/json.ts';

/** Any tool, with any input. `contract types` writes a stricter one. */
export type AnyTools = Record<string, { input: object; output: Json }>;

/** What a `Tools` interface must look like. */
export type ToolTypes<Tools> = { [Name in keyof Tools]: { input: object; output: unknown } };

export type EndStatus = Exclude<CallStatus, 'pending'>;

export interface StartOptions {
  /** False sends input that violates the tool's schema. */
  validate?: boolean;
  /** Timeout for the tool's result. */
  timeoutMs?: number;
  /** How long to wait for the tool to be registered. */
  waitMs?: number;
  /** Chooses among frames that register the same name. */
  frameId?: string;
}

export interface CallOptions<Status extends EndStatus = EndStatus> extends StartOptions {
  /** How the call must end; `completed` by default. */
  status?: Status;
  /** What the answer must mean. With it, `status` has no default. */
  outcome?: CallOutcome;
}

/** The input may be left out where the tool requires nothing. */
export type CallArguments<Input, Options> =
  Record<string, never> extends Input
    ? Partial<Input> extends Input
      ? [input?: Input, options?: Options]
      : [input: Input, options?: Options]
    : [input: Input, options?: Options];

/** A call record whose `value` has the tool's output type, if the call completed. */
export type TypedRecord<Output, Status extends EndStatus> = Omit<CallRecord, 'status' | 'value'> & {
  status: Status;
  value: Status extends 'completed' ? Output : Json;
};

/** Resolves only if the call ends as `options.status` says and matches the tool's `outputSchema`. */
export type CallTool<Tools extends ToolTypes<Tools>> = <
  Name extends keyof Tools & string,
  Status extends EndStatus = 'completed',
>(
  name: Name,
  ...rest: CallArguments<Tools[Name]['input'], CallOptions<Status>>
) => Promise<TypedRecord<Tools[Name]['output'], Status>>;

export interface SiteOptions {
  /** The config file; that of the working folder by default. */
  config?: string;
  /** A file with the login state, in Playwright's format. */
  storageState?: string;
  /** Sent to the site's own origin only. */
  headers?: Record<string, string>;
  /** Timeout of one call. */
  timeoutMs?: number;
  executablePath?: string;
  browserArgs?: string[];
  cdp?: string;
  headed?: boolean;
  /** Forwards the removed `navigator.modelContext` to the native API. */
  legacyApi?: boolean;
}
