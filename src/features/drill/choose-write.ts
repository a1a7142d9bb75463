// Picks the write that makes the booking, and knows it again when its keys and ids have changed.
import type { OutgoingRequest } from '../../browser/types.ts';
import type { JsonObject } from '../../util/json.ts';
import { mentions } from './answer.ts';
import { findKey, textOf } from './keys.ts';
import type { SeenWrite } from './request-recorder.ts';

interface Clues {
  key: string;
  identity?: string;
  params?: JsonObject;
}

/** `writes` ends with the last that left before the count rose. Where commits queue, that may be one too many. */
export function chooseWrite(writes: SeenWrite[], clues: Clues): SeenWrite | undefined {
  const { key, identity, params = {} } = clues;
  const values = Object.values(params).filter((value) => typeof value === 'string');
  const names = ({ request, reply }: SeenWrite): boolean => mentions(`${request.url}\n${reply?.text ?? ''}`, identity);
  const carries = ({ request }: SeenWrite): boolean =>
    [identity, ...values].some((one) => mentions(textOf(request), one));
  return (
    writes.findLast((write) => findKey(write.request, key) || names(write)) ?? writes.findLast(carries) ?? writes.at(-1)
  );
}

const varies = (segment: string): boolean => /\d/.test(segment.replace(/^v\d+$/, '')) || segment.length >= 16;

function sameRoute(a: OutgoingRequest, b: OutgoingRequest): boolean {
  const [one, other] = [new URL(a.url), new URL(b.url)];
  const [parts, others] = [one.pathname.split('/'), other.pathname.split('/')];
  if (a.method !== b.method || one.origin !== other.origin || parts.length !== others.length) return false;
  return parts.every((part, at) => part === others[at] || varies(part) || varies(others[at] ?? ''));
}

function wordsOf({ url, body }: OutgoingRequest): Set<string> {
  const words = `${url} ${body?.toString('latin1', 0, 65_536) ?? ''}`.match(/[\w-]+/g) ?? [];
  return new Set(words.filter((word) => !/\d/.test(word)));
}

function likeness(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared || 1);
}

/** GraphQL and RPC send every write to one URL, so a request must also be more like the chosen one than the others. */
export function recognizer(chosen: OutgoingRequest, seen: OutgoingRequest[]): (request: OutgoingRequest) => boolean {
  const wanted = wordsOf(chosen);
  const rivals = seen.filter((other) => other !== chosen && sameRoute(other, chosen)).map(wordsOf);
  return (request) => {
    if (!request.write || !sameRoute(request, chosen)) return false;
    const words = wordsOf(request);
    return rivals.every((rival) => likeness(words, rival) <= likeness(words, wanted));
  };
}
