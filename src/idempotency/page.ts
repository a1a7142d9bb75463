// webmcp-proof/idempotency/page: the browser side.
import { type Answer, invalidKey, unknown } from './answer.ts';
import { type Exchange, exchange } from './exchange.ts';
import { ACCOUNT_HEADER, isKey, quoteKey } from './key.ts';
import { digest, type Entry, type KeyStorage, type OpenRequest, OpenRequests } from './open-requests.ts';

export type { Answer, OpenRequest };

export interface ActionOptions<Input> {
  /** Takes the input as a JSON POST with an Idempotency-Key header. */
  url: string;
  /** Answers `GET statusUrl?requestId=KEY`. */
  statusUrl: string;
  /** Who is signed in, so that one account never resumes another's request. */
  account: string;
  /** The server refuses a request if another account has signed in since. `account` must be its id there. */
  bindAccount?: boolean;
  /** The part of the input that identifies a retry of the same action; all of it by default. */
  intent?(input: Input): unknown;
  /** How long to wait for one response; 15 seconds by default. */
  timeoutMs?: number;
  /** After this long an open request is no longer sent again; a day by default. Keep it below the retention. */
  maxAgeMs?: number;
  /** `localStorage` by default. */
  storage?: KeyStorage;
  /** Your own `fetch`, to add a CSRF token or credentials. */
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

export interface SubmitOptions {
  /** The caller's own key. Without one, the page generates a key and keeps it until the answer is definite. */
  requestId?: string;
  /** JSON to keep with the request while it is open, for telling the person about it after a reload. */
  note?: unknown;
  signal?: AbortSignal;
}

export interface Action<Input, Result> {
  /** Sends the input, or resumes the open request with the same intent, checking its status first. */
  submit(input: Input, options?: SubmitOptions): Promise<Answer<Result>>;
  /** Asks how a request ended. It changes nothing, here or on the server. */
  status(requestId: string, options?: { signal?: AbortSignal }): Promise<Answer<Result>>;
  /** The requests whose outcome `submit` has not seen yet, oldest first. */
  open(): OpenRequest[];
  /** Discards an open request, so that the same input gets a new key. Leave that decision to the user. */
  forget(requestId: string): void;
}

const DAY_MS = 24 * 3_600_000;

function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

const isDefinite = ({ status }: Answer): boolean => status === 'completed' || status === 'rejected';

/** For a response that says nothing about the key's outcome. */
function stillUnknown(key: string, answer: Answer): Answer {
  const otherAccount = answer.status === 'rejected' && answer.reason === 'account_changed';
  return unknown(key, otherAccount ? 'account_changed' : 'no_answer');
}

/** One write of the site, for its button and its tool to share. */
export function createAction<Input = unknown, Result = Record<string, unknown>>(
  options: ActionOptions<Input>,
): Action<Input, Result> {
  for (const name of ['url', 'statusUrl', 'account'] as const) {
    if (typeof options[name] !== 'string' || !options[name])
      throw new TypeError(`createAction needs "${name}" as a non-empty string.`);
  }
  const { url, statusUrl, account, timeoutMs = 15_000, maxAgeMs = DAY_MS } = options;
  const { intent = (input) => input, fetch: request = (to, init) => fetch(to, init) } = options;
  const requests = new OpenRequests([url, account], options.storage);
  const binding = options.bindAccount ? { [ACCOUNT_HEADER]: encodeURIComponent(account) } : undefined;

  function send(key: string, input: Input, signal?: AbortSignal): Promise<Exchange> {
    const body = JSON.stringify(input ?? null);
    const headers = { 'content-type': 'application/json', 'idempotency-key': quoteKey(key), ...binding };
    return exchange(key, (end) => request(url, { method: 'POST', headers, body, signal: end }), timeoutMs, signal);
  }

  async function status(key: string, signal?: AbortSignal): Promise<Answer> {
    if (!isKey(key)) return invalidKey();
    const to = `${statusUrl}${statusUrl.includes('?') ? '&' : '?'}requestId=${encodeURIComponent(key)}`;
    const asked = await exchange(
      key,
      (end) => request(to, { cache: 'no-store', signal: end, ...(binding && { headers: binding }) }),
      timeoutMs,
      signal,
    );
    return asked.matchesKey ? asked.answer : stillUnknown(key, asked.answer);
  }

  async function resume(entry: Entry, input: Input, signal?: AbortSignal): Promise<Answer> {
    const key = entry.requestId;
    const sameInput = entry.input === digest(input);
    const known = await status(key, signal);
    // A status does not say which input it is for. If a caller reused the key, only resending reveals that.
    const mustResend = entry.given && sameInput && isDefinite(known);
    if (known.next !== 'retry' && !mustResend) return known;
    // The server may have pruned the key, and would then take it for a new request.
    if (!mustResend && Date.now() - entry.startedAt > maxAgeMs) return unknown(key, 'too_old');
    const { answer, matchesKey } = await send(key, input, signal);
    // This attempt's rejection says nothing about the earlier one, which may still arrive.
    if (!matchesKey) return stillUnknown(key, answer);
    // The same intent was sent with different input, and the other request arrived first.
    const overtaken = answer.status === 'rejected' && answer.reason === 'key_reused';
    return overtaken && !(entry.given && sameInput) ? status(key, signal) : answer;
  }

  async function submit(input: Input, { requestId, note, signal }: SubmitOptions = {}): Promise<Answer> {
    const given = requestId !== undefined;
    if (given && !isKey(requestId)) return invalidKey();
    const digests = { intent: digest(intent(input)), input: digest(input) };
    const earlier = requests
      .all()
      .find((open) => (given ? open.requestId === requestId : open.intent === digests.intent));
    // An open key with other input: its status is not this input's answer, so the server must reject it.
    if (given && earlier && earlier.input !== digests.input) return (await send(requestId, input, signal)).answer;

    const entry = earlier ?? { requestId: requestId ?? newKey(), startedAt: Date.now(), given, note, ...digests };
    // The key is stored before anything is sent, so that a reload at any moment finds it.
    requests.add(entry);
    const answer = earlier ? await resume(entry, input, signal) : (await send(entry.requestId, input, signal)).answer;
    // A caller that gets "unknown" will retry, even if an attempt that overlapped this one has closed the request.
    if (isDefinite(answer)) requests.remove(entry.requestId);
    else requests.add(entry);
    return answer;
  }

  const action: Action<Input, Record<string, unknown>> = {
    submit,
    status: (requestId, { signal } = {}) => status(requestId, signal),
    open: () => requests.all().map(({ requestId, startedAt, note }) => ({ requestId, startedAt, note })),
    forget: (requestId) => requests.remove(requestId),
  };
  return action as Action<Input, Result>;
}
