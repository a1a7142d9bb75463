// Decides what a request or a socket message does. The result is stamped on its effect, and features read that.
import type { Classification, RequestClass } from '../model/records.ts';
import { matchesRoute } from '../model/routes.ts';
import type { Operation } from './graphql.ts';
import { type Body, type Message, parseBody } from './request-body.ts';
import { fingerprintOf } from './request-fingerprint.ts';
import { operationsOf } from './request-operations.ts';
import { isHeartbeat, isTelemetry, isTokenRefresh } from './request-shapes.ts';

/** The config's routes, which overrule what we would conclude. */
export interface RouteRules {
  reads?: string[];
  writes?: string[];
  ignore?: string[];
}

/** A socket message has the method SEND. */
export interface Outgoing extends Message {
  beacon?: boolean;
}

export type Classifier = (request: Outgoing) => Classification;

export const isSafeMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS)$/.test(method);

/** The only requests that may pass a block. */
export const isCertainRead = ({ write, certain }: Pick<Classification, 'write' | 'certain'>): boolean =>
  certain && !write;

function guessClass(request: Outgoing, body: Body, ownOrigins: string[]): RequestClass {
  if (isHeartbeat(request, body)) return 'heartbeat';
  if (request.method === 'SEND') return 'write';
  if (isTokenRefresh(request, body)) return 'token-refresh';
  return isTelemetry(request, body, request.beacon === true, ownOrigins) ? 'telemetry' : 'write';
}

/** `ownOrigins` are the site's and its page's. */
export function classifyRequest(request: Outgoing, rules: RouteRules = {}, ownOrigins: string[] = []): Classification {
  const { method, url } = request;
  const body = parseBody(request.body);
  const operations = operationsOf(request, body);
  const operation = [...new Set(operations.map(({ name }) => name))].filter(Boolean).join().slice(0, 200);
  const stamp = (kind: RequestClass, certain: boolean): Classification => ({
    write: kind === 'write',
    certain,
    class: kind,
    ...(operation && { operation }),
    fingerprint: fingerprintOf(request, body, operation),
  });

  // Each operation of a batch is judged alone, so that a listed read cannot take a write along.
  const parts: Operation[] = operations.length ? operations : [{ name: '' }];
  const isListed = ({ name }: Operation, routes: string[] = []): boolean =>
    routes.some((route) => name.split(',').every((each) => matchesRoute(route, method, url, each)));
  const isPost = method === 'POST' || method === 'SEND';
  const reads = (part: Operation): boolean =>
    isListed(part, rules.reads) || (isSafeMethod(method) ? part.kind !== 'write' : isPost && part.kind === 'read');

  if (parts.some((part) => isListed(part, rules.writes))) return stamp('write', true);
  if (parts.every((part) => isListed(part, rules.ignore))) return stamp('ignored', parts.every(reads));
  const open = parts.filter((part) => !reads(part));
  if (!open.length) return stamp('read', true);
  if (open.every((part) => isListed(part, rules.ignore))) return stamp('read', false);
  if (!isPost || open.some(({ kind }) => kind === 'write')) return stamp('write', true);
  return stamp(guessClass(request, body, ownOrigins), false);
}
