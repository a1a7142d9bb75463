// Finds the request key in a write, wherever it travels.
import type { OutgoingRequest } from '../../browser/types.ts';

export interface FoundKey {
  value: string;
  /** Like `the header idempotency-key`. */
  place: string;
}

const SURE_NAME = /idempoten|dedup/i;
const LIKELY_NAME =
  /^(x-)?(key|client[-_]?(key|token)|(client[-_]?)?(request|req|operation|op|attempt|submission)[-_]?(id|key|token))$/i;
/** Most sites make this one anew for each request, to follow it through their logs. */
const TRACING_HEADER = /^x-(client-)?request-id$/i;
const RANDOM_SEGMENT = /^[0-9a-f]{8}-?([0-9a-f]{4}-?){3}[0-9a-f]{12}$/i;
/** A field in JSON, in a form body, and in a multipart body. */
const BODY_FIELDS = [/"([\w-]+)"\s*:\s*"([^"\\]+)"/g, /(?:^|&)([\w-]+)=([^&]+)/g, /name="([\w-]+)"\r\n\r\n([^\r]+)/g];

function fieldsOf({ url, headers, body }: OutgoingRequest): (FoundKey & { name: string })[] {
  const field = (where: string, name: string, value: string): FoundKey & { name: string } => ({
    name,
    value: value.replace(/^"(.*)"$/, '$1'),
    place: `the ${where} ${name}`,
  });
  const text = body?.toString('latin1') ?? '';
  return [
    ...Object.entries(headers).map(([name, value]) => field('header', name.toLowerCase(), value)),
    ...[...new URL(url).searchParams].map(([name, value]) => field('URL parameter', name, value)),
    ...BODY_FIELDS.flatMap((form) => [...text.matchAll(form)]).map(([, name = '', value = '']) =>
      field('body field', name, value),
    ),
  ];
}

/** The request as text, without the cookies that belong to its context. */
export function textOf({ url, headers, body }: OutgoingRequest): string {
  const sent = Object.entries(headers).filter(([name]) => !/^(cookie|referer)$/i.test(name));
  return [url, ...sent.map(([, value]) => value), body?.toString('latin1')].join('\n');
}

/** `given` is the key that the caller passed; any other is known by its name or its shape. */
export function findKey(request: OutgoingRequest, given?: string): FoundKey | undefined {
  const fields = fieldsOf(request);
  const named = fields.find(({ name }) => SURE_NAME.test(name));
  if (named) return named;
  if (given && textOf(request).includes(given)) {
    const place = fields.find(({ value }) => value.includes(given))?.place;
    return { value: given, place: place ?? (request.url.includes(given) ? 'the URL' : 'the body') };
  }
  const likely = fields.find(
    ({ name, value }) => LIKELY_NAME.test(name) && !TRACING_HEADER.test(name) && value.length >= 8,
  );
  const segment = new URL(request.url).pathname.split('/').findLast((part) => RANDOM_SEGMENT.test(part));
  return likely ?? (segment === undefined ? undefined : { value: segment, place: 'the URL' });
}

/** The same request with another key. */
export function withKey(request: OutgoingRequest, from: string, to: string): OutgoingRequest {
  const swap = (text: string): string => text.replaceAll(from, () => to);
  return {
    ...request,
    url: swap(request.url),
    headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, swap(value)])),
    body: request.body && Buffer.from(swap(request.body.toString('latin1')), 'latin1'),
  };
}
