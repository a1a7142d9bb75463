// The fetch that model requests go through: proxies, and responses as gateways and local servers bend them.
import { valueAt } from '../../../model/path.ts';
import { isLoopback } from '../../../model/routes.ts';
import { listAt } from '../../../schema/walk.ts';
import { messageOf, usageError } from '../../../util/errors.ts';
import { isObject, type Json, tryParseJson } from '../../../util/json.ts';
import type { RequestFailure } from './client.ts';

/** Node's fetch waits no longer than this for response headers. */
const NODE_HEADERS_TIMEOUT_MS = 300_000;
/** Where each API puts a reply. */
const REPLY_KEYS = ['choices', 'content', 'candidates', 'output'];
const PERMANENT_STATUSES = [400, 401, 402, 403, 404, 413, 422];

/** The message in an error body of any common shape. */
export function errorMessageIn(body: Json | undefined): string | undefined {
  if (typeof body === 'string') return body;
  if (Array.isArray(body)) return errorMessageIn(body[0]);
  return isObject(body) ? errorMessageIn(body.error ?? body.message ?? body.detail ?? body.msg) : undefined;
}

/** A gateway that sends its headers early can report an upstream failure only in the body. */
function errorInBody(body: Json | undefined): Json | undefined {
  if (!isObject(body)) return undefined;
  const hasReply = REPLY_KEYS.some((key) => listAt(body[key]).length);
  return (hasReply ? valueAt(body, ['choices', 0, 'error']) : body.error) || undefined;
}

/** The SDK takes a call's arguments only as JSON text. */
function stringifyArguments(body: Json | undefined): void {
  for (const call of listAt(valueAt(body ?? null, ['choices', 0, 'message', 'tool_calls']))) {
    const target = valueAt(call, ['function']);
    if (isObject(target) && typeof target.arguments !== 'string') {
      target.arguments = JSON.stringify(target.arguments ?? {});
    }
  }
}

async function normalizeResponse(response: Response): Promise<Response> {
  if (response.status !== 200) return response;
  const { headers } = response;
  const text = await response.text();
  const body = tryParseJson(text);
  const error = errorInBody(body);
  if (error) {
    const failure: RequestFailure = {
      statusCode: 200,
      isRetryable: !PERMANENT_STATUSES.includes(Number(valueAt(error, ['code']))),
      responseHeaders: Object.fromEntries(headers),
      responseBody: text,
    };
    throw Object.assign(new Error(errorMessageIn(error) ?? JSON.stringify(error)), failure);
  }
  stringifyArguments(body);
  return new Response(body === undefined ? text : JSON.stringify(body), { headers });
}

/** Node's own fetch ignores the proxy variables and has a fixed headers timeout, so those cases use undici's. */
async function transportFor(endpoint: string, timeoutMs: number): Promise<typeof fetch> {
  const { env } = process;
  const proxied = !isLoopback(endpoint) && (env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY);
  if (!proxied && timeoutMs <= NODE_HEADERS_TIMEOUT_MS) return fetch;
  const { default: undici } = await import('undici');
  const options = { headersTimeout: 0, bodyTimeout: 0 };
  try {
    const dispatcher = proxied ? new undici.EnvHttpProxyAgent(options) : new undici.Agent(options);
    return ((url: string, init: object) => undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
  } catch (error) {
    const advice = 'Set it to a URL like http://proxy.example.com:3128.';
    throw usageError('invalid_proxy', `HTTPS_PROXY or HTTP_PROXY is not usable: ${messageOf(error)}. ${advice}`);
  }
}

export async function providerFetch(endpoint: string, timeoutMs: number): Promise<typeof fetch> {
  const send = await transportFor(endpoint, timeoutMs);
  return async (url, init) => normalizeResponse(await send(url, init));
}

/** The wait that a provider asks for: in `Retry-After` as seconds or a date, or in Google's `RetryInfo`. */
export function retryAfterMs(
  { responseHeaders = {}, responseBody = '' }: RequestFailure,
  now: number = Date.now(),
): number | undefined {
  const isNumber = (text = ''): boolean => /^\d+(\.\d+)?$/.test(text);
  // Gateways nest Google's body in a string of their own, with escaped quotes.
  const inBody = /retryDelay\\*"\s*:\s*\\*"([\d.]+)s/.exec(responseBody)?.[1];
  const { 'retry-after-ms': exact, 'retry-after': after = inBody ?? '' } = responseHeaders;
  if (isNumber(exact)) return Number(exact);
  const ms = isNumber(after) ? Number(after) * 1000 : Date.parse(after) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
