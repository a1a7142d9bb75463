// Recognises the key that a caller makes up, so that a server can tell a retry from a new write.

import { flatten } from '../schema/flatten.ts';
import { requiredOf } from '../schema/walk.ts';
import { type JsonObject, propertiesOf } from '../util/json.ts';
import { phraseOf } from '../util/words.ts';
import { fieldsOf, type Message } from './request-body.ts';

const CERTAIN_NAME = /idempoten|dedup/;
const USUAL_NAME = /^(x )?(client ?)?(request|req|operation|op|mutation) ?(id|key|token)$/;
/** As a tool's parameter, these more often name something that exists. */
const REQUEST_ONLY_NAME = /^(x )?(key|client ?(key|token)|(client ?)?(attempt|submission) ?(id|key|token))$/;
/** Most sites make this one anew for each request, to follow it through their logs. */
const TRACING_HEADER = /^x-(client-)?request-id$/;
const UUID = /^[0-9a-f]{8}-?([0-9a-f]{4}-?){3}[0-9a-f]{12}$/i;

/** Whether a tool's parameter is an idempotency key. */
export function isIdempotencyKey(name: string): boolean {
  const phrase = phraseOf(name);
  return USUAL_NAME.test(phrase) || phrase === 'nonce' || (CERTAIN_NAME.test(phrase) && /(id|key|token)$/.test(phrase));
}

/** The parameter by which a status tool takes a key: one that is named like a key, or the only one that it needs. */
export function keyParameterOf(inputSchema: JsonObject): string | undefined {
  const schema = flatten(inputSchema, inputSchema);
  const [names, required] = [Object.keys(propertiesOf(schema)), requiredOf(schema)];
  const [only, second] = required.length ? required : names;
  return names.find(isIdempotencyKey) ?? (second === undefined ? only : undefined);
}

export interface FoundKey {
  value: string;
  /** Like `the header idempotency-key`. */
  place: string;
}

/** The request as text, without the cookies that belong to its context. */
export function requestText({ url, headers = {}, body }: Message): string {
  const sent = Object.entries(headers).filter(([name]) => !/^(cookie|referer)$/i.test(name));
  return [url, ...sent.map(([, value]) => value), body].join('\n');
}

/** The key of a write, wherever it travels. `given` is the one that the caller passed; others go by name or shape. */
export function findIdempotencyKey(request: Message, given?: string): FoundKey | undefined {
  const fields = [
    ...Object.entries(request.headers ?? {}).map(([name, value]) => ({
      name: name.toLowerCase(),
      value,
      place: 'header' as const,
    })),
    ...fieldsOf(request),
  ].filter(({ name, value }) => name && !/^(true|false|null|)$/.test(value));
  const find = (fits: (phrase: string, value: string, name: string) => boolean): FoundKey | undefined => {
    const found = fields.find(({ name, value }) => fits(phraseOf(name), value, name));
    if (!found) return undefined;
    const place = { header: 'header', query: 'URL parameter', body: 'body field' }[found.place];
    // The IETF draft has the header's value in quotes.
    return { value: found.value.replace(/^"(.*)"$/, '$1'), place: `the ${place} ${found.name}` };
  };
  // Idempotency-Key goes before a companion such as Idempotency-Account.
  const named =
    find((phrase, _, name) => CERTAIN_NAME.test(phrase) && isIdempotencyKey(name)) ??
    find((phrase) => CERTAIN_NAME.test(phrase));
  if (named) return named;
  if (given && requestText(request).includes(given)) {
    const place = find((_, value) => value.includes(given))?.place;
    return { value: given, place: place ?? (request.url.includes(given) ? 'the URL' : 'the body') };
  }
  const likely = find(
    (phrase, value, name) =>
      (USUAL_NAME.test(phrase) || REQUEST_ONLY_NAME.test(phrase)) && !TRACING_HEADER.test(name) && value.length >= 8,
  );
  const segment = new URL(request.url).pathname.split('/').findLast((part) => UUID.test(part));
  return likely ?? (segment === undefined ? undefined : { value: segment, place: 'the URL' });
}
