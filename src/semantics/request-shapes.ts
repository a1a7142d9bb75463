// Recognises requests that change nothing of the user's. These are guesses: they stop an alarm, and never pass a block.
import { originOf } from '../model/routes.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { phraseOf } from '../util/words.ts';
import { type Body, type Message, queryOf } from './request-body.ts';

const ANALYTICS_HOST =
  /(^|\.)(google-analytics\.com|analytics\.google\.com|doubleclick\.net|googletagmanager\.com|segment\.io|mixpanel\.com|amplitude\.com|posthog\.com|plausible\.io|sentry\.io|clarity\.ms|hotjar\.(com|io)|nr-data\.net|cloudflareinsights\.com|browser-intake-datadoghq\.(com|eu))$/;

/** Keys that together mark a vendor's format, which a site may send through its own origin. */
const VENDOR_KEYS = Object.values({
  sentry: ['sentry_key sentry_version'],
  googleAnalytics: ['v tid cid', 'v tid en', 'measurement_id client_id events'],
  segment: ['anonymousId messageId', 'anonymousId event properties', 'writeKey batch'],
  posthog: ['api_key batch', 'event distinct_id', 'event $lib', 'ip ver compression'],
  amplitude: ['api_key events client_upload_time'],
  plausible: ['n u d'],
  umami: ['website hostname screen'],
  matomo: ['idsite rec'],
  vercel: ['sdkn sdkv'],
  openTelemetry: ['resourceSpans', 'resourceMetrics', 'resourceLogs'],
})
  .flat()
  .map((keys) => keys.split(' '));

const WEB_VITALS = new Set<unknown>(['CLS', 'FCP', 'FID', 'INP', 'LCP', 'TTFB']);

/** Not under another word, as in `/settings/analytics`. */
const ANALYTICS_PATH =
  /^(analytics|telemetry|rum|web vitals|page ?views?|csp report|client logs?)( (v\d|events?|collect|track|batch|ingest))*$/;
/** These say nothing alone: `/collect` may take a payment, and `/events` fill a calendar. */
const COLLECTOR_PATH = /^(collect|track|tracking|beacon|metrics|stats|vitals)( events?)?$/;
const LOG_PATH = /^(events?|logs?|hit|[a-z])$/;

/** The words of a path, after its `/api/v1`. */
const pathWords = (url: string): string =>
  phraseOf(URL.parse(url)?.pathname ?? '').replace(/^(.*?\bapi )?(v\d+ )?/, '');

function isVendorFormat(fields: JsonObject): boolean {
  const nested = [fields.payload, fields.properties].filter(isObject);
  const keys = new Set([fields, ...nested].flatMap(Object.keys));
  const isWebVital = WEB_VITALS.has(fields.name) && typeof fields.value === 'number';
  return isWebVital || VENDOR_KEYS.some((wanted) => wanted.every((key) => keys.has(key)));
}

function eventName(entry: Json): string | undefined {
  const name = isObject(entry) ? (entry.event ?? entry.event_name ?? entry.eventName) : undefined;
  return typeof name === 'string' ? name : undefined;
}

export function isTelemetry({ url }: Message, { format, value }: Body, beacon: boolean, ownOrigins: string[]): boolean {
  const isElsewhere = !ownOrigins.includes(originOf(url));
  if (isElsewhere && ANALYTICS_HOST.test(URL.parse(url)?.hostname ?? '')) return true;
  const entries = [value].flat();
  // A Sentry envelope: a header, then items that each begin with their type.
  const [header, item] = format === 'ndjson' ? value.filter(isObject) : [];
  if (header && item?.type && ['dsn', 'sdk', 'sent_at', 'event_id'].some((key) => key in header)) return true;
  const query = queryOf(url);
  const every = (list: Json[], fits: (entry: Json) => boolean): boolean => list.length > 0 && list.every(fits);
  if (every(entries, (entry) => isVendorFormat({ ...query, ...(isObject(entry) && entry) }))) return true;
  const path = pathWords(url);
  const events = entries.flatMap((entry) => (isObject(entry) ? (entry.events ?? entry.batch ?? entry) : entry));
  const isEvents = every(events, (entry) => eventName(entry) !== undefined);
  if (ANALYTICS_PATH.test(path) || (isEvents && COLLECTOR_PATH.test(path))) return true;
  if (every(events, (entry) => /^\$?page[_ ]?view(ed)?$/i.test(eventName(entry) ?? ''))) return true;
  // A beacon to another origin, to a path that holds nothing but such a word.
  if (beacon && isElsewhere && (isEvents || !path || COLLECTOR_PATH.test(path) || LOG_PATH.test(path))) return true;
  const hasProperties = every(events, (entry) => isObject(entry) && isObject(entry.properties ?? entry.props));
  return isEvents && (/\b(analytics|telemetry)\b/.test(path) || (LOG_PATH.test(path) && (beacon || hasProperties)));
}

export function isTokenRefresh({ url }: Message, { value }: Body): boolean {
  if (!isObject(value)) return false;
  if ({ ...queryOf(url), ...value }.grant_type === 'refresh_token' || value.AuthFlow === 'REFRESH_TOKEN_AUTH')
    return true;
  const keys = Object.keys(value).map(phraseOf);
  const path = pathWords(url);
  if (!keys.every((key) => /\b(token|refresh)$|^client id$/.test(key))) return false;
  if (keys.includes('refresh token') && /\b(refresh|token)$/.test(path)) return true;
  return /\b(o?auth|token|session|jwt|csrf) (refresh|renew)$|\b(refresh|renew) (token|session)$/.test(path);
}

const PING = /^(ping|pong|heartbeat|keep[-_ ]?alive)$/i;

/** A message that only keeps a connection or a session open. */
export function isHeartbeat({ method, url, body = '' }: Message, { value }: Body): boolean {
  // Engine.IO's ping, pong and upgrade, and Socket.IO's connect.
  if (/[?&]EIO=|\/socket\.io\//.test(url) && /^([235](probe)?|40(\/[^,]*,?)?(\{.*\})?)$/.test(body)) return true;
  // Beside the word, only a counter or a time: any other value may be state that is being saved.
  const rest = Object.entries(isObject(value) ? value : { value }).filter(
    ([key]) => !/^(id|seq|t|ts|time|timestamp)$/.test(key),
  );
  if (method !== 'SEND') return !rest.length && PING.test(pathWords(url));
  const word = rest.length === 1 && rest[0]?.[1];
  return typeof word === 'string' && PING.test(word.replace(/^"(.*)"$/, '$1'));
}
