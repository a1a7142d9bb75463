import { type Answer, accountChanged, invalidKey, rejected } from './answer.ts';
import type { Transaction } from './database.ts';
import { ACCOUNT_HEADER, parseKeyHeader } from './key.ts';
import type { IdempotencyStore, Operation, RunRequest } from './store.ts';

/** An HTTP response for any framework to send; `body` is to be written as JSON. */
export interface Reply<Result = Record<string, unknown>> {
  status: number;
  headers: Record<string, string>;
  body: Answer<Result>;
}

export interface HeaderRequest extends Omit<RunRequest, 'key'> {
  /** The Idempotency-Key header as it arrived. */
  header: string | string[] | null | undefined;
  /** The Idempotency-Account header, which a page with `bindAccount` sends. */
  accountHeader?: string | string[] | null;
}

export interface StatusHandlerOptions {
  /** Runs on every request, repeats included. Returns the account or an error response; nothing means 401. */
  authorize(request: Request): string | Response | null | undefined | Promise<string | Response | null | undefined>;
}

export interface HandlerOptions<Tx = Transaction> extends StatusHandlerOptions {
  operation: string;
  /** `input` is the JSON body, not validated. */
  run(tx: Tx, call: { account: string; input: unknown; request: Request }): unknown;
  /** 1 MiB by default. */
  maxBodyBytes?: number;
}

export type Handler = (request: Request) => Promise<Response>;

const STATUS_CODES = { completed: 200, processing: 409, rejected: 422, unknown: 503 };
const MAX_DEPTH = 100;

/** The HTTP interface of the IETF draft "The Idempotency-Key HTTP Header Field". */
export class HttpAdapter {
  readonly #store: IdempotencyStore;
  readonly #link: string | undefined;

  constructor(store: IdempotencyStore, documentationUrl?: string) {
    if (documentationUrl !== undefined && !/^[!#-;=?-~]+$/.test(documentationUrl)) {
      throw new TypeError('"documentationUrl" must be a URL or a path, with other characters percent-encoded.');
    }
    this.#store = store;
    this.#link = documentationUrl && `<${documentationUrl}>; rel="describedby"; type="text/html"`;
  }

  async reply<Result>(
    { header, accountHeader, ...request }: HeaderRequest,
    work: Operation<Result>,
  ): Promise<Reply<Result>> {
    if (isForAnother(request.account, accountHeader)) return this.#wrap<Result>(403, accountChanged());
    const text = [header ?? []].flat().join(', ');
    if (!text) {
      const advice = 'Send an Idempotency-Key header with a new UUID, and the same one on every retry.';
      return this.#wrap<Result>(400, rejected('', { reason: 'missing_key' }, advice));
    }
    const key = parseKeyHeader(text);
    if (key === undefined) return this.#wrap<Result>(400, invalidKey());
    const answer = await this.#store.run({ ...request, key }, work);
    return this.#wrap(STATUS_CODES[answer.status], answer);
  }

  handler({ operation, authorize, run, maxBodyBytes = 2 ** 20 }: HandlerOptions): Handler {
    return withAuthorization(authorize, async (request, account) => {
      const body = await readBody(request, maxBodyBytes);
      if (body === undefined) {
        const advice = `The body exceeds the limit of ${maxBodyBytes} bytes.`;
        return this.#wrap(413, rejected('', { reason: 'body_too_large' }, advice));
      }
      const parsed = parseBody(body);
      if (!parsed) {
        const advice = `The body must be JSON in UTF-8, nested at most ${MAX_DEPTH} deep.`;
        return this.#wrap(400, rejected('', { reason: 'invalid_json' }, advice));
      }
      // With the same body, /orders/1/pay and /orders/2/pay are still two inputs.
      const { pathname, search } = new URL(request.url);
      const input = [request.method, pathname + search, parsed.input];
      const header = request.headers.get('idempotency-key');
      const accountHeader = request.headers.get(ACCOUNT_HEADER);
      return this.reply({ account, operation, header, accountHeader, input }, (tx) =>
        run(tx, { account, request, ...parsed }),
      );
    });
  }

  statusHandler({ authorize }: StatusHandlerOptions): Handler {
    return withAuthorization(authorize, async (request, account) => {
      if (isForAnother(account, request.headers.get(ACCOUNT_HEADER))) return this.#wrap(403, accountChanged());
      const key = new URL(request.url).searchParams.get('requestId') ?? '';
      const answer = await this.#store.status({ account, key });
      return this.#wrap(answer.requestId ? 200 : 400, answer);
    });
  }

  #wrap<Result>(status: number, body: Answer<Result>): Reply<Result> {
    const headers: Record<string, string> = { 'cache-control': 'no-store' };
    if (body.status === 'processing') headers['retry-after'] = '1';
    if (status >= 400 && this.#link) headers.link = this.#link;
    return { status, headers, body };
  }
}

const isForAnother = (account: string, header: HeaderRequest['accountHeader']): boolean =>
  Boolean(header) && String(header) !== encodeURIComponent(account);

function withAuthorization(
  authorize: StatusHandlerOptions['authorize'],
  answer: (request: Request, account: string) => Promise<Reply<unknown>>,
): Handler {
  if (typeof authorize !== 'function') throw new TypeError('"authorize" must be a function that returns the account.');
  return async (request) => {
    const account = await authorize(request);
    if (!account) return Response.json({ reason: 'unauthorized' }, { status: 401 });
    if (account instanceof Response) return account;
    const { body, ...init } = await answer(request, account);
    return Response.json(body, init);
  };
}

/** Undefined once the body is over the limit. */
async function readBody(request: Request, limit: number): Promise<Uint8Array[] | undefined> {
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; size <= limit; ) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) return chunks;
    chunks.push(chunk);
    size += chunk.length;
  }
  return undefined;
}

function parseBody(chunks: Uint8Array[]): { input: unknown } | undefined {
  try {
    const decoder = new TextDecoder('utf-8', { fatal: true });
    const text = chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join('') + decoder.decode();
    const input: unknown = text ? JSON.parse(text) : null;
    return nestsWithin(input, MAX_DEPTH) ? { input } : undefined;
  } catch {
    return undefined;
  }
}

function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => nestsWithin(child, depth - 1));
}
