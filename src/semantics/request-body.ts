// What a write says, as far as its query and body can be read.
import { isObject, type Json, tryParseJson } from '../util/json.ts';

/** A write on its way out, or in a call record. */
export interface Message {
  /** An HTTP method, or SOCKET. */
  method: string;
  url: string;
  body?: string;
}

export interface Payload {
  /** By path, a few levels deep. A name that comes several times, as in a batch, has its values joined. */
  values: Map<string, string>;
  /** The names at the top, and those of GraphQL variables. */
  names: string[];
  /** False if there is a body whose form we do not know. */
  readable: boolean;
}

/** Stands among the values for the root fields of a GraphQL mutation. */
export const MUTATION = 'mutation';
const DEEPEST = 4;

function rootFields(query: string): string[] {
  const bare = query.replace(/"""[\s\S]*?"""|"(?:[^"\\]|\\.)*"|#.*/g, '');
  const fields: string[] = [];
  let [braces, brackets, inMutation] = [0, 0, false];
  for (const [token] of bare.matchAll(/[{}()]|@?\w+(\s*:)?/g)) {
    if (token === '(' || token === ')') brackets += token === '(' ? 1 : -1;
    else if (brackets) continue;
    else if (token === '{') braces++;
    else if (token === '}') inMutation = --braces > 0 && inMutation;
    else if (!braces && token === 'mutation') inMutation = true;
    else if (inMutation && braces === 1 && /^\w+$/.test(token)) fields.push(token);
  }
  return fields;
}

function* jsonEntries(value: Json, path: string[] = []): Generator<[string, string]> {
  if (path.length) yield [path.join('.'), typeof value === 'string' ? value : JSON.stringify(value)];
  if (!isObject(value) || path.length >= DEEPEST) return;
  for (const [name, child] of Object.entries(value)) yield* jsonEntries(child, [...path, name]);
}

function bodyEntries(body: string): [string, string][] | undefined {
  // Socket.IO puts a packet number before its JSON.
  const json = tryParseJson(body.replace(/^\d+(?=\[)/, ''));
  if (typeof json === 'object' && json !== null) {
    return [json].flat().flatMap((part, at): [string, string][] => {
      if (!isObject(part)) return at === 0 && typeof part === 'string' ? [['event', part]] : [];
      const fields = typeof part.query === 'string' ? rootFields(part.query) : [];
      return [...jsonEntries(part), ...fields.map((field): [string, string] => [MUTATION, field])];
    });
  }
  if (body.startsWith('--')) {
    const parts = body.matchAll(
      /^content-disposition: form-data; name="([^"]*)".*\r\n(?:.+\r\n)*\r\n([\s\S]*?)\r\n--/gim,
    );
    return [...parts].map(([, name = '', value = '']) => [name, value]);
  }
  return /^([^\s=&]+=[^\s&]*(&|$))*$/.test(body) ? [...new URLSearchParams(body)] : undefined;
}

export function payloadOf({ url, body = '' }: Message): Payload {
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
