// Picks the write that commits, and recognises it when its keys and ids have changed.
import type { OutgoingRequest } from '../../browser/types.ts';
import { fieldsOf } from '../../semantics/request-body.ts';
import { isSameRoute } from '../../semantics/request-fingerprint.ts';
import type { JsonObject } from '../../util/json.ts';
import { mentions } from './answer.ts';
import { findKey, textOf } from './keys.ts';
import type { SeenWrite } from './request-recorder.ts';
import { isSocketMessage } from './socket-route.ts';

interface Clues {
  key: string;
  identity?: string;
  params?: JsonObject;
}

/** `writes` ends with the last that left before the count rose. Where commits queue, that may be one too many. */
export function chooseWrite(seen: SeenWrite[], clues: Clues): SeenWrite | undefined {
  const accepted = seen.filter(({ reply }) => !reply || reply.status < 400);
  const writes = accepted.length ? accepted : seen;
  const { key, identity, params = {} } = clues;
  const values = Object.values(params).filter((value) => typeof value === 'string');
  const names = ({ request, reply }: SeenWrite): boolean => mentions(`${request.url}\n${reply?.text ?? ''}`, identity);
  const carries = ({ request }: SeenWrite): boolean =>
    [identity, ...values].some((one) => mentions(textOf(request), one));
  return (
    writes.findLast((write) => findKey(write.request, key) || names(write)) ?? writes.findLast(carries) ?? writes.at(-1)
  );
}

/** What tells the steps of one route apart, such as `"step": "confirm"`. Ids and keys have digits, and differ anyway. */
function traitsOf({ url, body, operation, fingerprint }: OutgoingRequest): Set<string | undefined> {
  const fields = fieldsOf({ url, body: body?.toString() }).flatMap(({ name, value }) => [
    name,
    ...value.split(/[^\w-]+/),
  ]);
  return new Set([
    operation,
    fingerprint,
    ...new URL(url).pathname
      .split('/')
      .concat(fields)
      .filter((word) => !/\d/.test(word)),
  ]);
}

function similarity<T>(a: Set<T>, b: Set<T>): number {
  const shared = [...a].filter((trait) => b.has(trait)).length;
  return shared / (a.size + b.size - shared);
}

/** GraphQL and RPC send every write to one URL, so a request must also be more like the chosen one than the others. */
export function recognizer(chosen: OutgoingRequest, seen: OutgoingRequest[]): (request: OutgoingRequest) => boolean {
  const wanted = traitsOf(chosen);
  const rivals = seen.filter((other) => other !== chosen && isSameRoute(other, chosen)).map(traitsOf);
  return (request) => {
    // One socket carries every kind of message, also kinds that the baseline never saw.
    const fits = isSocketMessage(chosen) ? request.fingerprint === chosen.fingerprint : request.write;
    if (!fits || !isSameRoute(request, chosen)) return false;
    const traits = traitsOf(request);
    return rivals.every((rival) => similarity(traits, rival) <= similarity(traits, wanted));
  };
}
