const MIB = 1024 * 1024;

/** Far above real use; they exist so that broken or hostile input is refused quickly. docs/limits.md lists them. */
export const LIMITS = {
  fileBytes: 16 * MIB,
  nesting: 100,
  yamlAliases: 10_000,
  /** Values in one file once its aliases are expanded. */
  fileValues: 2_000_000,
  outputBytes: 16 * MIB,
  toolsPerPage: 5_000,
  effectsPerCall: 1_000,
  /** Entries in each list of a record's `pageChanges`. */
  pageChangesPerCall: 50,
  /** A longer stored value is known to have changed, but is not read. */
  storageValueChars: 512 * 1024,
  dialogsPerCall: 100,
  popupsPerPage: 20,
  activeCalls: 128,
  /** Ended calls that a session remembers. */
  sessionCalls: 1_000,
  /** How much of a request body or socket message a call record keeps. */
  bodyChars: 16 * 1024,
  regexMs: 1_000,
  /** A larger value is judged whole, but a test's run file keeps a preview. */
  storedValueChars: 64 * 1024,
  screenshotsPerRun: 50,
  mutationsPerCall: 200,
} as const;

export const DEFAULTS = {
  /** Deadline of one call or one navigation. */
  timeoutMs: 25_000,
  /** How long a named tool, an element or a retried expectation is awaited. */
  waitMs: 5_000,
  sessionIdleMs: 30 * 60_000,
  firstToolMs: 2_000,
  /** A write that starts this long after a tool has answered is still its call's. */
  lateWriteMs: 1_000,
} as const;
