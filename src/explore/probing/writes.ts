// Describes a tool's writes, and finds out what they carry.
import { describeEffect, type Write } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { parseBody } from '../../semantics/request-body.ts';
import { isObject, type Json, sameJson } from '../../util/json.ts';
import { escapeRegex } from '../../util/regex.ts';
import { truncate } from '../../util/text.ts';
import type { Probe } from '../inputs/probes.ts';

export const payloadOf = (write: Write): string => (write.kind === 'socket' ? write.data : (write.body ?? ''));

export function describeWrite(write: Write, { origin }: Pick<CallRecord, 'origin'>): string {
  const place = write.url.replace(/\?.*/, '').replace(`${origin}/`, '/');
  const method = write.kind === 'socket' ? 'a socket message to' : write.method;
  const mutation = write.certain && /\bmutation\b/.test(payloadOf(write)) ? 'a GraphQL mutation as ' : '';
  return `${mutation}${method} ${truncate(place, 100)}`;
}

export function evidenceOf(writes: Write[]): string[] {
  return writes.slice(0, 3).flatMap((write) => {
    const body = write.kind === 'request' && write.body ? [`Body: ${truncate(write.body, 160)}`] : [];
    return [`${describeEffect(write)} (${Math.round(write.atMs)} ms into the call)`, ...body];
  });
}

/** Finds a text wherever it is not part of a longer word or number. */
export function wholeText(text: string): RegExp {
  return new RegExp(`(?<![\\w.])${escapeRegex(text.slice(0, 1000))}${text.length > 1000 ? '' : '(?!\\w)'}`, 'g');
}

export function partsOf(value: Json): Json[] {
  return [value, ...(typeof value === 'object' && value ? Object.values(value).flatMap(partsOf) : [])];
}

const bodyParts = (write: Write): Json[] => partsOf(parseBody(payloadOf(write)).value);
const keysOf = (write: Write): string[] =>
  bodyParts(write).flatMap((part) => (isObject(part) ? Object.keys(part) : []));

function textOf(write: Write): string {
  const { pathname, search } = new URL(write.url);
  return `${pathname}${search} ${payloadOf(write)}`.replace(/%[2-7][\dA-F]/gi, decodeURIComponent);
}

/** Once such a number has become text, it is no longer wrong. */
export const isNumberForText = ({ change, errors }: Probe): boolean =>
  typeof change?.value === 'number' && errors.every((error) => error.includes('must be string'));

/** Whether a write holds what is forbidden in a probe's input, as the writes for ordinary input do not. */
export function carries(write: Write, probe: Probe, ordinary: Write[]): boolean {
  const { change } = probe;
  const onlyHere = (holds: (each: Write) => boolean): boolean => holds(write) && !ordinary.some(holds);
  if (!change) return false;
  const { value } = change;
  if (value === undefined) {
    const [usual] = ordinary.filter((each) => each.url === write.url);
    const lacksKey = usual !== undefined && keysOf(usual).some((key) => !keysOf(write).includes(key));
    return lacksKey || onlyHere((each) => /\b(undefined|null|NaN)\b/.test(textOf(each)));
  }
  if (onlyHere((each) => bodyParts(each).some((part) => sameJson(part, value)))) return true;
  const text = typeof value === 'object' || isNumberForText(probe) ? '' : String(value);
  if (text.length < 4) return false;
  return onlyHere((each) => wholeText(text).test(textOf(each)));
}
