// The shape of a write: what stays the same about it from one run to the next.

import type { SocketPass } from '../../browser/types.ts';
import type { Write } from '../../model/calls.ts';
import { isLoopback, matchesRoute } from '../../model/routes.ts';
import { mapOrigin, type OriginMap } from '../../runtime/origins.ts';
import { mutationFields } from '../../semantics/graphql.ts';
import { type Message, parseBody } from '../../semantics/request-body.ts';
import { looksLikeId } from '../../semantics/request-fingerprint.ts';
import { isOperationName, OPERATION_FIELDS } from '../../semantics/request-operations.ts';
import { usageError } from '../../util/errors.ts';
import { compareText, isObject, type Json, type JsonObject, own, stableJson } from '../../util/json.ts';
import { decodeComponent, show } from '../../util/text.ts';
import type { WriteShape } from './format.ts';

export const SOCKET = 'SOCKET';

/** The name under which a shape holds the root fields of a GraphQL mutation. */
const MUTATION = 'mutation';
const MAX_DEPTH = 4;

export interface Site {
  /** Of the start page. Routes without an origin lie there. */
  origin: string;
  origins: OriginMap;
}

export function messageOfWrite(write: Write): Message {
  return write.kind === 'socket' ? { method: SOCKET, url: write.url.replace(/\?.*/, ''), body: write.data } : write;
}

const asHttp = (url: string): string => url.replace(/^ws/, 'http');
const lastName = (path: string): string => path.slice(path.lastIndexOf('.') + 1);

/** Pages trim, change case and turn numbers into text on the way. */
function isSameValue(sent: string, given: Json | undefined): boolean {
  if (typeof given === 'number') return sent.trim() !== '' && Number(sent) === given;
  const plain = (text: string): string => text.trim().replace(/\s+/g, ' ').toLowerCase();
  return typeof given === 'string' && plain(sent) === plain(given);
}

/** In a path, "Web security" may be web-security. */
function isSameSegment(word: string, given: Json | undefined): boolean {
  const spaced = (text: string): string => text.replace(/(?<=\p{L})[-_+](?=\p{L})/gu, ' ');
  return isSameValue(spaced(word), typeof given === 'string' ? spaced(given) : given);
}

function* entriesOf(value: Json, path: string[] = []): Generator<[string, string]> {
  if (path.length) yield [path.join('.'), typeof value === 'string' ? value : JSON.stringify(value)];
  if (!isObject(value) || path.length >= MAX_DEPTH) return;
  for (const [name, child] of Object.entries(value)) yield* entriesOf(child, [...path, name]);
}

function bodyEntries(text: string | undefined): [string, string][] | undefined {
  const { format, value } = parseBody(text);
  if (format === 'text' || format === 'ndjson') return undefined;
  if (format === 'form' || format === 'multipart')
    return Object.entries(value).map(([name, item]) => [name, String(item)]);
  return (format === 'socket.io' ? value.flat() : [value].flat()).flatMap((part, at): [string, string][] => {
    if (!isObject(part)) return at === 0 && typeof part === 'string' ? [['event', part]] : [];
    return [...entriesOf(part), ...mutationFields(part.query).map((field): [string, string] => [MUTATION, field])];
  });
}

/** A message's values and field names, spelled as routine files store them. A batch has its values joined. */
function payloadOf({ url, body }: Message): { values: Map<string, string>; names: string[]; readable: boolean } {
  const inBody = bodyEntries(body);
  const values = new Map<string, string>();
  for (const [name, value] of [...new URL(url).searchParams, ...(inBody ?? [])]) {
    values.set(name, values.has(name) ? `${values.get(name)},${value}` : value);
  }
  const isNested = (name: string): boolean =>
    name.includes('.') && values.has(name.slice(0, name.lastIndexOf('.'))) && !/^variables\.[^.]+$/.test(name);
  const names = [...values.keys()].filter((name) => name !== MUTATION && !isNested(name));
  return { values, names, readable: inBody !== undefined };
}

/** A write's route with nothing in it that belongs to one run. */
function routeOf({ method, url }: Message, origin: string, input: JsonObject, ids: Set<string>): string {
  const place = new URL(asHttp(url));
  const segments = place.pathname.split('/').map((segment) => {
    const word = decodeComponent(segment);
    const name = word && Object.keys(input).find((key) => /^[\w-]+$/.test(key) && isSameSegment(word, input[key]));
    return name ? `{${name}}` : ids.has(word) || looksLikeId(word) ? '*' : segment;
  });
  // A second server on a free port has another one next time.
  const elsewhere =
    isLoopback(url) && Number(place.port) >= 32_768 ? `${place.protocol}//${place.hostname}:*` : place.origin;
  return `${method} ${place.origin === origin ? '' : elsewhere}${segments.join('/')}`;
}

const generalName = (name: string): string => (/^\d+$|\d{3}|@/.test(name) ? '*' : name);

export interface Known {
  /** Values that name one thing or one person. */
  ids: Set<string>;
  /** Every text in inputs and results so far, which therefore may be other text next time. */
  data: Set<string>;
}

function shapeOf(message: Message, origin: string, input: JsonObject, known: Known): WriteShape {
  const { values, names, readable } = payloadOf(message);
  const entries = [...values].sort(([a], [b]) => compareText(a, b));
  const fixed = entries.filter(
    ([name, value]) =>
      name === MUTATION || (OPERATION_FIELDS.includes(name) && isOperationName(value) && !known.data.has(value)),
  );
  const passes = entries.filter(([name, value]) => isSameValue(value, own(input, lastName(name))));
  return {
    route: routeOf(message, origin, input, known.ids),
    ...(readable ? { fields: [...new Set(names.map(generalName))].sort(compareText) } : {}),
    ...(fixed.length ? { fixed: Object.fromEntries(fixed) } : {}),
    ...(passes.length ? { passes: passes.map(([name]) => name) } : {}),
  };
}

/** The shapes of a call's writes, with equal ones counted. */
export function shapesOf(writes: readonly Write[], origin: string, input: JsonObject, known: Known): WriteShape[] {
  const shapes = new Map<string, WriteShape>();
  for (const write of writes) {
    if (!/^(http|ws)s?:/.test(write.url)) {
      throw usageError('unsupported_write', `A call sent a message to ${write.url}, and a routine cannot guard that.`);
    }
    const { route, ...rest } = shapeOf(messageOfWrite(write), origin, input, known);
    const key = stableJson([route, rest]);
    const earlier = shapes.get(key);
    shapes.set(key, { route, ...(earlier ? { times: (earlier.times ?? 1) + 1 } : {}), ...rest });
  }
  return [...shapes.values()];
}

/** A request that only reads may come any number of times. A socket's messages are told apart too roughly for that. */
export function asReads(shapes: WriteShape[]): WriteShape[] {
  return shapes.map((shape) => (shape.route.startsWith(SOCKET) ? shape : { ...shape, times: undefined }));
}

/** The method, today's origin and the path segments of a shape's route. */
function partsOf({ route }: WriteShape, site: Site): { method: string; origin: string; segments: string[] } {
  const [, method = '', origin = '', path = ''] = /^(\S+) ((?:\w+:\/\/[^/]*)?)(.*)$/.exec(route) ?? [];
  return {
    method,
    origin: origin ? mapOrigin(asHttp(origin), site.origins) : site.origin,
    segments: (path || '/').split('/'),
  };
}

/** Without `input`, a segment that stands for an input may be anything. */
export function fitsRoute(shape: WriteShape, message: Message, site: Site, input?: JsonObject): boolean {
  const { method, origin, segments } = partsOf(shape, site);
  const place = new URL(asHttp(message.url));
  const actual = place.pathname.split('/');
  const fits = (segment: string, at: number): boolean => {
    const [word = '', name] = [actual[at], /^\{(.+)\}$/.exec(segment)?.[1]];
    if (name && input) return isSameSegment(decodeComponent(word), own(input, name));
    return name || segment === '*' ? word !== '' : segment === word;
  };
  const isThere = method === message.method && matchesRoute(`${origin}/`, method, `${place.origin}/`);
  return isThere && segments.length === actual.length && segments.every(fits);
}

/** Set if a write names another operation than the shape does, as a phrase that follows "it". */
function otherOperation({ fixed = {} }: WriteShape, message: Message): string | undefined {
  const { values } = payloadOf(message);
  const [name, value] = Object.entries(fixed).find(([key, wanted]) => values.get(key) !== wanted) ?? [];
  return name && `has ${name} ${show(values.get(name), 60)} instead of ${show(value)}`;
}

/** How a write on a shape's route differs from it, as a phrase that follows "it". */
export function differenceFrom(shape: WriteShape, message: Message, input: JsonObject): string | undefined {
  const { fields, passes = [] } = shape;
  const { values, names, readable } = payloadOf(message);
  if (fields && !readable) return 'has a body of another kind';
  const operation = otherOperation(shape, message);
  if (operation) return operation;
  for (const name of passes) {
    const [sent, given] = [values.get(name), own(input, lastName(name))];
    if (given === undefined || given === '' || isSameValue(sent ?? '', given)) continue;
    return `has ${name} ${show(sent, 60)}, although the tool was given ${show(given, 60)}`;
  }
  // A form leaves out a box that is not ticked, so a field of the input may come and go.
  const isNew = (name: string): boolean =>
    !fields?.includes(generalName(name)) && !Object.hasOwn(input, lastName(name));
  const added = fields ? names.filter((name) => !fields.includes(name) && isNew(name)) : [];
  return added.length ? `has the new field ${added.join(', ')}` : undefined;
}

/** The shapes that allow a message, in a call with this input. */
export function matching(
  shapes: WriteShape[] = [],
  message: Message,
  site: Site,
  input: JsonObject = {},
): WriteShape[] {
  return shapes.filter((shape) => fitsRoute(shape, message, site, input) && !differenceFrom(shape, message, input));
}

/** Whether a message has the route and the operation of one of the shapes, whatever its values. */
export function isSameOperation(shapes: WriteShape[], message: Message, site: Site): boolean {
  return shapes.some((shape) => fitsRoute(shape, message, site) && !otherOperation(shape, message));
}

/** Lets a socket shape's messages pass in the page, where only their address and text can be compared. */
export function socketRule(shape: WriteShape, site: Site, input: JsonObject): SocketPass | undefined {
  const { method, origin, segments } = partsOf(shape, site);
  if (method !== SOCKET) return undefined;
  const filled = (_: string, name: string): string => encodeURIComponent(String(input[name]));
  const path = segments.map((segment) => segment.replace(/^\{(.+)\}$/, filled)).join('/');
  const { [MUTATION]: mutation, ...named } = shape.fixed ?? {};
  // In quotes, so that "book" does not let "book_team" pass. The longest name says the most.
  const [longest] = Object.values(named).sort((a, b) => b.length - a.length);
  const contains = mutation?.split(',')[0] ?? (longest && JSON.stringify(longest.split(',')[0]));
  const url = origin.replace(/^http/, 'ws') + path;
  return { url: url.replace(/\/\/[^/]*:\*/, '//*'), times: shape.times ?? 1, ...(contains ? { contains } : {}) };
}
