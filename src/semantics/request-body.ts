// Parses request bodies and socket messages. Records keep no content type, so the format is told from the text.
import { nearestKey, type Path } from '../model/path.ts';
import { type Json, type JsonObject, leavesOf, nestsDeeperThan, tryParseJson } from '../util/json.ts';

/** A request or a socket message, on its way out or in a call record. */
export interface Message {
  method: string;
  url: string;
  body?: string;
  /** With names in lower case. */
  headers?: Record<string, string>;
}

export type Body =
  | { format: 'json'; value: JsonObject | Json[] }
  /** The lines that are JSON; the `[event, ...arguments]` of each Socket.IO event. */
  | { format: 'ndjson' | 'socket.io'; value: Json[] }
  /** A repeated name has a list. An empty body is a form without fields. */
  | { format: 'form' | 'multipart'; value: JsonObject }
  | { format: 'text'; value: string };

interface Field {
  name: string;
  path: Path;
  value: string;
  place: 'query' | 'body';
}

const MAX_DEPTH = 64;

function parseStructure(text: string): JsonObject | Json[] | undefined {
  const json = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
  return json && typeof json === 'object' && !nestsDeeperThan(json, MAX_DEPTH) ? json : undefined;
}

function groupByName(entries: Iterable<[string, string]>): JsonObject {
  const groups = new Map<string, string[]>();
  for (const [name, value] of entries) groups.get(name)?.push(value) ?? groups.set(name, [value]);
  return Object.fromEntries([...groups].map(([name, values]) => [name, values.length > 1 ? values : values.join()]));
}

function multipartEntries(text: string): [string, string][] {
  const [boundary = ''] = text.split('\r\n', 1);
  return text.split(`\r\n${boundary}`).flatMap((part): [string, string][] => {
    const end = part.indexOf('\r\n\r\n');
    const name = /^content-disposition: form-data; name="([^"]*)"/im.exec(part.slice(0, Math.max(0, end)))?.[1];
    return name === undefined ? [] : [[name, part.slice(end + 4)]];
  });
}

/** Never throws: what cannot be parsed, such as JSON that was cut off, is `text`. */
export function parseBody(text = ''): Body {
  const json = parseStructure(text);
  if (json) return { format: 'json', value: json };
  if (/^--.*\r\n/.test(text)) return { format: 'multipart', value: groupByName(multipartEntries(text)) };
  // A packet is a type, a namespace, an acknowledgement id and the event. Long polling joins several.
  const events = text.split('\x1e').map((packet) => /^\d+(?:-?\/[^,]*,\d*|-\d*)?(\[.*)$/s.exec(packet)?.[1] ?? '');
  const packets = events.map(parseStructure);
  if (packets.every((packet) => packet !== undefined)) return { format: 'socket.io', value: packets };
  const lines = text.startsWith('{') ? text.split('\n').map(parseStructure) : [];
  if (lines[0]) return { format: 'ndjson', value: lines.filter((line) => line !== undefined) };
  const pairs = text ? text.replace(/&$/, '').split('&') : [];
  if (!pairs.every((pair) => /^[^\s=]+=\S*$/.test(pair))) return { format: 'text', value: text };
  return { format: 'form', value: groupByName(new URLSearchParams(text)) };
}

export const queryOf = (url: string): JsonObject => groupByName(URL.parse(url)?.searchParams ?? []);

/** Every scalar in the query and the body, at any depth. A `text` body is one field without a name. */
export function fieldsOf({ url, body }: Pick<Message, 'url' | 'body'>): Field[] {
  const fieldsIn = (whole: Json, place: Field['place']): Field[] =>
    leavesOf(whole).map(([value, path]) => ({ name: nearestKey(path), path, value: String(value), place }));
  return [...fieldsIn(queryOf(url), 'query'), ...fieldsIn(parseBody(body).value, 'body')];
}
