// HTTP as the page's user. It leaves from Node.js, so no service worker, policy or fault of the page can touch it.
import { lookup } from 'node:dns';
import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { LookupFunction, Socket } from 'node:net';
import { parse as parseCookies } from 'set-cookie-parser';
import { isSafeMethod } from '../../semantics/request-class.ts';
import { ignore } from '../../util/async.ts';
import { environmentError, messageOf, systemCode, usageError } from '../../util/errors.ts';
import { tryParseJson } from '../../util/json.ts';
import { DEFAULTS, LIMITS } from '../../util/limits.ts';
import { duration } from '../../util/text.ts';
import type { HttpRequest, HttpResponse } from '../types.ts';
import type { Parts } from './parts.ts';
import { learnHeaders } from './secrets.ts';
import { setCookies } from './state.ts';

const MOST_REDIRECTS = 20;

/** The host that the browser would connect to: it knows `--host-resolver-rules`, and all of `.localhost`. */
function mappedHost(host: string, args: readonly string[]): string {
  const flag = args.findLast((arg) => arg.startsWith('--host-resolver-rules=')) ?? '';
  const rules = flag.replace(/^[^=]*=/, '').split(',');
  const fitting = rules
    .map((rule) => rule.trim().split(/\s+/))
    .filter(([, pattern = '']) =>
      new RegExp(`^${pattern.replace(/[^\w*-]/g, '\\$&').replaceAll('*', '.*')}$`).test(host),
    );
  const mapped = fitting.some(([verb]) => verb === 'EXCLUDE') ? undefined : fitting[0]?.[2];
  return mapped ?? (host.endsWith('.localhost') ? 'localhost' : host);
}

async function send(parts: Parts, url: URL, request: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { method = 'GET', body } = request;
  const { options, host, session } = parts;
  const { cookies } = await session.send('Network.getCookies', { urls: [url.href] });
  const headers = {
    accept: 'application/json, */*',
    ...(cookies.length && { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join('; ') }),
    ...(!isSafeMethod(method) && { origin: options.origin }),
    ...(body !== undefined && { 'content-length': String(Buffer.byteLength(body)) }),
    ...(url.origin === options.origin && options.headers),
    ...request.headers,
  };
  const [, name = url.hostname, port] = /^(.*?)(?::(\d+))?$/.exec(mappedHost(url.hostname, host.args)) ?? [];
  const find: LookupFunction = (_, how, done) =>
    name.startsWith('~') ? done(new Error('the host name is unknown'), '') : lookup(name, how, done);
  const outgoing = (url.protocol === 'https:' ? secureRequest : plainRequest)(url, {
    method,
    headers: { host: url.host, ...headers },
    signal,
    lookup: find,
    ...(port && { port }),
    // A connection of its own, so that a closed one is never mistaken for a lost request.
    agent: false,
    rejectUnauthorized: !host.args.includes('--ignore-certificate-errors'),
  });
  outgoing.on('error', ignore);
  if (request.beforeSend) {
    const [socket] = (await once(outgoing, 'socket')) as [Socket];
    await once(socket, url.protocol === 'https:' ? 'secureConnect' : 'connect', { signal });
    await request.beforeSend();
    if (outgoing.destroyed) throw new Error('the connection was closed');
  }
  const [response] = (await once(outgoing.end(body), 'response')) as [IncomingMessage];
  const lines = response.headers['set-cookie'] ?? [];
  if (options.redactor) learnHeaders(options.redactor, { 'set-cookie': lines.join('\n') });
  const stored = parseCookies(lines, { decodeValues: false }).map(({ maxAge, expires, sameSite, ...cookie }) => ({
    ...cookie,
    url: url.href,
    ...(cookie.partitioned &&
      url.origin === options.origin && { partitionKey: { topLevelSite: url.origin, hasCrossSiteAncestor: false } }),
    expires: maxAge === undefined ? expires && Math.max(1, expires.getTime() / 1000) : Date.now() / 1000 + maxAge,
    sameSite: (['Strict', 'Lax', 'None'] as const).find((word) => word.toLowerCase() === sameSite?.toLowerCase()),
  }));
  // A browser drops a cookie that it finds wrong, and goes on.
  for (const cookie of stored) await setCookies(parts, [cookie]).catch(ignore);
  return response;
}

async function readBody(response: IncomingMessage): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of response as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > LIMITS.outputBytes) throw new Error(`its answer is over ${LIMITS.outputBytes / 2 ** 20} MiB`);
    pieces.push(piece);
  }
  return new TextDecoder().decode(Buffer.concat(pieces));
}

export async function requestAsUser(parts: Parts, given: HttpRequest): Promise<HttpResponse> {
  const { url: pageUrl } = parts.frames.top;
  const base = /^https?:/.test(pageUrl) ? pageUrl : parts.options.origin;
  let url = URL.canParse(given.url, base) ? new URL(given.url, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw usageError('invalid_url', `"${given.url}" is not an HTTP URL.`);
  const timeoutMs = given.timeoutMs ?? parts.options.timeoutMs ?? DEFAULTS.timeoutMs;
  const signal = AbortSignal.timeout(timeoutMs);
  let request = given;
  try {
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const response = await send(parts, url, request, signal);
      const { statusCode: status = 0, headers } = response;
      const text = await readBody(response);
      if (!headers.location || ![301, 302, 303, 307, 308].includes(status)) {
        const flat = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
        const json = tryParseJson(text);
        return { url: url.href, status, headers: flat, text, body: json === undefined ? text : json };
      }
      const next: URL = new URL(headers.location, url);
      if (status < 307) request = { ...request, method: 'GET', body: undefined };
      if (next.origin !== url.origin) request = { ...request, headers: {} };
      url = next;
    }
    throw new Error('it redirects without end');
  } catch (error) {
    parts.assertAlive();
    if (/^ERR_INVALID_(CHAR|HTTP_TOKEN)/.test(systemCode(error) ?? '')) {
      throw usageError('invalid_header', `The request to ${url.href} cannot be sent: ${messageOf(error)}.`);
    }
    const reason = signal.aborted ? `no answer within ${duration(timeoutMs)}` : messageOf(error) || systemCode(error);
    throw environmentError('site_unreachable', `${given.method ?? 'GET'} ${url.href} failed: ${reason}.`);
  }
}
