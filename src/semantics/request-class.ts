// Decides whether a request or a socket message is a write.

import type { RouteRules } from '../browser/types.ts';
import { matchesRoute, originOf } from '../model/routes.ts';
import { isObject, type Json, tryParseJson } from '../util/json.ts';

export interface Verdict {
  write: boolean;
  certain: boolean;
}

export interface Outgoing {
  method: string;
  url: string;
  body: string | undefined;
  beacon: boolean;
}

const READ: Verdict = { write: false, certain: true };
const WRITE: Verdict = { write: true, certain: true };
const LIKELY_WRITE: Verdict = { write: true, certain: false };
const LIKELY_READ: Verdict = { write: false, certain: false };

const TELEMETRY_HOST =
  /(^|\.)(google-analytics\.com|analytics\.google\.com|doubleclick\.net|googletagmanager\.com|segment\.io|mixpanel\.com|amplitude\.com|posthog\.com|plausible\.io|sentry\.io|clarity\.ms|hotjar\.(com|io)|nr-data\.net|cloudflareinsights\.com|browser-intake-datadoghq\.(com|eu))$/;
const TELEMETRY_PATH = /\/(collect|analytics|telemetry|beacon|rum)\/?$/;

/** The kind of the operation that would run, or undefined if the text is not GraphQL. */
function operationOf(source: string, wanted: Json | undefined): string | undefined {
  const tokens = source.match(/"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|#.*|[{}()]|[^\s{}(),"#]+/g) ?? [];
  const operations: string[][] = [];
  let head: string[] = [];
  let depth = 0;
  for (const token of tokens) {
    if (token === '{' && depth === 0) {
      operations.push(head.length ? head : ['query']);
      head = [];
    }
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') depth--;
    else if (depth === 0 && !token.startsWith('#')) head.push(token);
  }
  const known = operations.every(([kind = '']) => /^(query|mutation|subscription|fragment)$/.test(kind));
  if (!known || depth !== 0 || head.length || /^\s*\{\s*["}]/.test(source)) return undefined;
  const named = operations.filter(([kind, name]) => kind !== 'fragment' && name === wanted);
  const kinds = (named.length ? named : operations).map(([kind]) => kind);
  return kinds.includes('mutation') ? 'mutation' : kinds.find((kind) => kind !== 'fragment');
}

function graphqlVerdict(payload: Json | undefined): Verdict | undefined {
  const kinds = (Array.isArray(payload) ? payload : [payload]).map((request) =>
    isObject(request) && typeof request.query === 'string'
      ? operationOf(request.query, request.operationName)
      : undefined,
  );
  if (kinds.includes('mutation')) return WRITE;
  return kinds.length && kinds.every(Boolean) ? READ : undefined;
}

function listed(rules: RouteRules, method: string, url: string): Verdict | 'ignored' | undefined {
  const among = (routes: string[] = []): boolean => routes.some((route) => matchesRoute(route, method, url));
  if (among(rules.writes)) return WRITE;
  if (among(rules.ignore)) return 'ignored';
  return among(rules.reads) ? READ : undefined;
}

export function isSafeMethod(method: string): boolean {
  return /^(GET|HEAD|OPTIONS)$/.test(method);
}

/** `ownOrigins` are the site's and those of its frames: a beacon to one of them is a write like any other. */
export function classifyRequest(
  { method, url, body, beacon }: Outgoing,
  rules: RouteRules,
  ownOrigins: () => string[],
): Verdict | 'ignored' {
  const said = listed(rules, method, url);
  if (said) return said;
  const { hostname, pathname, searchParams } = new URL(url);
  if (isSafeMethod(method)) return graphqlVerdict(Object.fromEntries(searchParams)) ?? READ;
  if (method !== 'POST') return WRITE;
  const graphql = body ? graphqlVerdict(tryParseJson(body) ?? { query: body }) : undefined;
  if (graphql) return graphql;
  const telemetry = beacon || TELEMETRY_HOST.test(hostname) || TELEMETRY_PATH.test(pathname);
  return telemetry && !ownOrigins().includes(originOf(url)) ? LIKELY_READ : LIKELY_WRITE;
}

export function classifyMessage(url: string, data: string, rules: RouteRules): Verdict | 'ignored' {
  const said = listed(rules, 'SEND', url);
  if (said) return said;
  const message = tryParseJson(data);
  if (/^(ping|pong)$/i.test(data) || /^\{"type":"(ping|pong)"\}$/.test(data)) return LIKELY_READ;
  return graphqlVerdict(isObject(message) ? (message.payload ?? message) : undefined) ?? LIKELY_WRITE;
}

function shapeOf(value: Json, depth: number): string {
  if (depth === 0 || typeof value !== 'object' || value === null) return '';
  if (Array.isArray(value)) return `[${[...new Set(value.map((item) => `.${shapeOf(item, depth - 1)}`))].sort()}]`;
  const fields = Object.entries(value).map(([key, item]) => `${key}${shapeOf(item, depth - 1)}`);
  return `{${fields.sort()}}`;
}

/** Equal for two turns of one poll, and different once a queue has something in it. */
export function signatureOf(method: string, url: string, body = ''): string {
  const json = tryParseJson(body);
  const shape = json === undefined ? body.replace(/=[^&]*|\d+/g, '').slice(0, 200) : shapeOf(json, 6);
  return `${method} ${url.replace(/[?#].*/, '')} ${shape}`;
}
