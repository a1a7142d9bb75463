// Names what a request asks for, where one route serves many operations.
import { isObject, type Json } from '../util/json.ts';
import { graphqlOperations, type Operation } from './graphql.ts';
import { type Body, type Message, queryOf } from './request-body.ts';

/** Fields that name the operation in an API of the site's own design, the most telling first. */
export const OPERATION_FIELDS: string[] =
  'operationName operation op _action action command cmd intent _method method event type'.split(' ');

const MCP_READ =
  /^((tools|prompts|resources|resources\/templates)\/list|resources\/read|prompts\/get|completion\/complete|notifications\/initialized)$/;

export const isOperationName = (value: Json | undefined): value is string =>
  typeof value === 'string' && /^[A-Za-z][\w./:,-]{0,60}$/.test(value) && !/\d{3}/.test(value);

function jsonRpcOperations(call: Json): Operation[] | undefined {
  if (!isObject(call) || call.jsonrpc !== '2.0' || typeof call.method !== 'string') return undefined;
  const { method: name } = call;
  const params = isObject(call.params) ? call.params : {};
  if (name === 'tools/call' && typeof params.name === 'string') return [{ name: `${name}:${params.name}` }];
  const reads = MCP_READ.test(name) || (name === 'initialize' && 'protocolVersion' in params);
  return [reads ? { name, kind: 'read' } : { name }];
}

function namedByField(part: Json): Operation[] | undefined {
  const name = isObject(part) ? OPERATION_FIELDS.map((key) => part[key]).find(isOperationName) : undefined;
  return name ? [{ name }] : undefined;
}

/** tRPC and server actions name the operation outside the data. */
function frameworkNames({ url, headers }: Message, { value }: Body): string[] | undefined {
  const { pathname = '', search = '' } = URL.parse(url) ?? {};
  const procedures =
    /\/trpc\/(?:.*\/)?([^/]+)$/.exec(pathname) ?? (/[?&]batch=1\b/.test(search) ? /([^/]+)$/.exec(pathname) : null);
  if (procedures) return procedures[1]?.split(/,|%2C/i);
  const formAction = isObject(value) ? Object.keys(value).find((key) => key.startsWith('$ACTION_ID_')) : undefined;
  const action = headers?.['next-action'] ?? formAction?.slice('$ACTION_ID_'.length) ?? /[?&]\/(\w+)/.exec(search)?.[1];
  return action ? [action] : undefined;
}

function bodyOperations({ method, url }: Message, { format, value }: Body): Operation[] {
  if (format === 'text') return graphqlOperations({ query: value }, url) ?? [];
  if (format === 'socket.io')
    return value.map((event) => ({ name: [event].flat().find((part) => typeof part === 'string') ?? '' }));
  // Lines that are not JSON were left out, so what remains cannot vouch for the whole.
  if (format === 'ndjson') return [];
  const batch = [value].flat().map((part) => {
    // graphql-ws wraps the request in a message.
    const isWrapped = method === 'SEND' && isObject(part) && (part.type === 'subscribe' || part.type === 'start');
    return graphqlOperations(isWrapped ? part.payload : part, url) ?? jsonRpcOperations(part) ?? namedByField(part);
  });
  // An entry that we cannot name may do anything, so it stays in its batch.
  return batch.some(Boolean) ? batch.flatMap((operations) => operations ?? [{ name: '' }]) : [];
}

/** Several for a batch, and none where the route says it all. */
export function operationsOf(message: Message, body: Body): Operation[] {
  const names = frameworkNames(message, body);
  if (names) return names.map((name) => ({ name }));
  const query = queryOf(message.url);
  const inUrl = graphqlOperations(query, message.url) ?? namedByField(query) ?? [];
  const inBody = bodyOperations(message, body);
  if (!message.body) return inUrl;
  // The URL can add a write to a body, but cannot vouch for one.
  if (!inBody.length) return inUrl.map((each) => (each.kind === 'read' ? { name: each.name } : each));
  return [...inBody, ...inUrl.filter(({ kind }) => kind === 'write')];
}
