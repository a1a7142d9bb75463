// Which writes are a tool's own, and what they carry.
import { describeEffect, type Write } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { isObject, type Json, sameJson, stableJson, tryParseJson } from '../../util/json.ts';
import { truncate } from '../../util/text.ts';
import { phraseOf } from '../../util/words.ts';
import type { Probe } from '../inputs/probes.ts';

const TELEMETRY_PLACE =
  /\b(analytics?|telemetry|metrics|rum|sentry|vitals|pageviews?|insights|matomo|plausible|heartbeat)\b|\b(collect|track|beacon|ping|stats|client logs?|csp report)$/;
/** Only a beacon to one of these is telemetry: `POST /events` may as well put one in a calendar. */
const BEACON_PLACE = /\b(events?|logs?|tracking|hit|[a-z])$/;
const KEEP_ALIVE = /^(\d|"?(ping|pong|heartbeat|keep-?alive)"?|\{"\w+": ?"(ping|pong|heartbeat|keep-?alive)".*)$/is;

export const payloadOf = (write: Write): string => (write.kind === 'socket' ? write.data : (write.body ?? ''));
const pathOf = (url: string): string => (URL.canParse(url) ? new URL(url).pathname : url);
const methodOf = (write: Write): string => (write.kind === 'socket' ? 'a socket message to' : write.method);

/** Whether a write that is only a guess goes where analytics go. */
export function isTelemetry(write: Write): boolean {
  if (write.certain) return false;
  if (write.kind === 'socket') return KEEP_ALIVE.test(write.data);
  const place = phraseOf(pathOf(write.url));
  return TELEMETRY_PLACE.test(place) || (write.via === 'beacon' && BEACON_PLACE.test(place));
}

function outline(value: Json, key = ''): Json {
  // A queue with something in it is no longer the idle page's.
  if (Array.isArray(value)) return value.slice(0, 1).map((item) => outline(item));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, outline(item, name)]));
  return /^(query|operationName|type|action|method|op)$/.test(key) ? value : null;
}

/** What stays the same when a page repeats a write: the route and the outline of the body, without ids or times. */
export function signatureOf(write: Write): string {
  const body = tryParseJson(payloadOf(write));
  const route = pathOf(write.url).replace(/[^/]*\d[^/]*/g, '*');
  return `${methodOf(write)} ${route} ${body === undefined ? '' : stableJson(outline(body))}`;
}

export function describeWrite(write: Write, { origin }: Pick<CallRecord, 'origin'>): string {
  const place = write.url.startsWith(`${origin}/`) ? pathOf(write.url) : write.url.replace(/\?.*/, '');
  const mutation = write.certain && /\bmutation\b/.test(payloadOf(write)) ? 'a GraphQL mutation as ' : '';
  return `${mutation}${methodOf(write)} ${truncate(place, 100)}`;
}

export function evidenceOf(writes: Write[]): string[] {
  return writes.slice(0, 3).flatMap((write) => {
    const body = write.kind === 'request' && write.body ? [`Body: ${truncate(write.body, 160)}`] : [];
    return [`${describeEffect(write)} (${Math.round(write.atMs)} ms into the call)`, ...body];
  });
}

function partsOf(value: Json | undefined, depth = 0): Json[] {
  if (value === undefined || depth > 10) return [];
  const children = typeof value === 'object' && value ? Object.values(value) : [];
  return [value, ...children.flatMap((child) => partsOf(child, depth + 1))];
}

const bodyParts = (write: Write): Json[] => partsOf(tryParseJson(payloadOf(write)));
const keysOf = (write: Write): string[] =>
  bodyParts(write).flatMap((part) => (isObject(part) ? Object.keys(part) : []));

function textOf(write: Write): string {
  const { pathname, search } = new URL(write.url);
  return `${pathname}${search} ${payloadOf(write)}`.replace(/%[2-7][\dA-F]/gi, decodeURIComponent);
}

/** Whether a write holds what is forbidden in a probe's input, as the writes for ordinary input do not. */
export function carries(write: Write, { change, errors }: Probe, ordinary: Write[]): boolean {
  const onlyHere = (holds: (each: Write) => boolean): boolean => holds(write) && !ordinary.some(holds);
  if (!change) return false;
  const { value } = change;
  if (value === undefined) {
    const [usual] = ordinary.filter((each) => each.url === write.url);
    const lacksKey = usual !== undefined && keysOf(usual).some((key) => !keysOf(write).includes(key));
    return lacksKey || onlyHere((each) => /\b(undefined|null|NaN)\b/.test(textOf(each)));
  }
  if (onlyHere((each) => bodyParts(each).some((part) => sameJson(part, value)))) return true;
  // A number that became text is no longer wrong where text was wanted.
  const mended = typeof value === 'number' && errors.every((error) => error.includes('must be string'));
  const text = typeof value === 'object' || mended ? '' : String(value).slice(0, 1000);
  if (text.length < 4) return false;
  const whole = new RegExp(`(?<![\\w.])${text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}(?!\\w)`);
  return onlyHere((each) => whole.test(textOf(each)));
}
