// Values that can differ on another day, on another machine or after a restart although repeated calls agree.
// A test can move the browser's clock, but not a server's, so these are told by their looks.
import { escapeRegex } from '../../util/regex.ts';
import { phraseOf, termsOf } from '../../util/words.ts';

const DAY_MS = 86_400_000;
/** A date further from today than this is taken for a fact, such as a release date. */
const NEAR_DAYS = 400;
const LOCALES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'pl', 'sv', 'ru', 'ja', 'zh'];

function calendarNames(part: 'weekday' | 'month'): string {
  const days = Array.from({ length: 12 }, (_, at) => Date.UTC(2001, part === 'month' ? at : 0, at + 2));
  const formats = [...LOCALES.map((locale) => [locale, 'long']), ['en', 'short']].map(
    ([locale, width]) => new Intl.DateTimeFormat(locale, { [part]: width, timeZone: 'UTC' }),
  );
  return [...new Set(formats.flatMap(({ format }) => days.map((day) => escapeRegex(format(day)))))].join('|');
}

interface Span {
  start: number;
  end: number;
  /** A regular expression for whatever may take its place. */
  source: string;
}

export const ANY_TEXT = '.+';
export const ISO_DATE = /(?<!\d)\d{4}-\d\d-\d\d(?!\d)/g;
export const isNearDate = (date: string): boolean => !(Math.abs(Date.parse(date) - Date.now()) > NEAR_DAYS * DAY_MS);
const word = (source: string): RegExp => new RegExp(`(?<![\\p{L}\\d])(?:${source})(?![\\p{L}\\d])`, 'gu');

interface Kind {
  find: RegExp;
  source?: string;
  /** False keeps the match as content. */
  moves?(text: string): boolean;
}

function kindsOfSpan(): Kind[] {
  const [month, year] = [`(?:${calendarNames('month')})`, new Date().getFullYear()];
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return [
    { find: /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?/g, source: '\\d{4}-\\d\\d-\\d\\d.+' },
    { find: ISO_DATE, source: '\\d{4}-\\d\\d-\\d\\d', moves: isNearDate },
    { find: /(https?|wss?):\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?|(localhost|127\.0\.0\.1):\d+/g },
    { find: /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi },
    { find: word('\\d{1,4}[./]\\d\\d?[./]\\d{1,4}|\\d\\d?-\\d\\d?-\\d{4}|\\d\\d?/\\d\\d|\\d+月\\d+日') },
    { find: word(`${month}\\.? \\d{1,4}(?:st|nd|rd|th)?|\\d\\d?(?:st|nd|rd|th|\\.| de)? ${month}|^${month}$`) },
    { find: word(`${calendarNames('weekday')}|${year - 1}|${year}|${year + 1}`) },
    // Opening hours and time slots lie on quarter hours; a clock seldom does.
    {
      find: word('\\d\\d?:\\d\\d(?::\\d\\d)?(?:\\s?[AaPp][Mm])?'),
      moves: (time) => !/^\d+:(00|15|30|45)(?!:)/.test(time),
    },
    { find: /\b(\d+|an?) ?\w+ ago\b|\b\d+ (days?|hours?|minutes?) (left|remaining)|\bjust now\b|\b\d[\d.]* ?ms\b/g },
    { find: word(`(?:GMT|UTC)(?:[+-][\\d:]+)?|${escapeRegex(timeZone)}`) },
    // Generated ids: letters and digits in turn, a long number, or a number after a prefix.
    { find: word('(?=[A-Za-z\\d]{5})[A-Za-z\\d]*(?:\\d[A-Za-z]+\\d|[A-Za-z]\\d+[A-Za-z])[A-Za-z\\d]*') },
    { find: word('(?=[a-f]*\\d)[a-f\\d]{8,}|[A-Za-z]*\\d{7,}|(?<=#)\\d{3,}|[A-Za-z]+[-_]?\\d{4,}') },
  ];
}

let kinds: Kind[] | undefined;

/** The parts of a text that a test must not pin, in order. `ids` are values that the site itself calls ids. */
export function volatileSpans(text: string, ids: ReadonlySet<string> = new Set()): Span[] {
  kinds ??= kindsOfSpan();
  const known: Kind = { find: /[\w-]{4,}/g, moves: (found) => ids.has(found) };
  const taken: (Span & { moves: boolean })[] = [];
  for (const kind of [known, ...kinds]) {
    for (const { 0: found, index: start } of text.matchAll(kind.find)) {
      const [end, moves] = [start + found.length, kind.moves?.(found) ?? true];
      if ((kind === known && !moves) || taken.some((span) => span.start < end && start < span.end)) continue;
      taken.push({ start, end, source: kind.source ?? ANY_TEXT, moves });
    }
  }
  return taken.filter(({ moves }) => moves).sort((a, b) => a.start - b.start);
}

export const isVolatileText = (text: string, ids?: ReadonlySet<string>): boolean => volatileSpans(text, ids).length > 0;

export const isIdName = (name: string): boolean =>
  /^(id|[gu]uid|uid|nonce|etag|hash|cursor)$/.test(termsOf(name).at(-1) ?? '');

const CLOCK_NAME =
  /\b(now|today|timestamp|ts|date|at|ms|uptime|elapsed|took|latency|ago|age|ttl|offset|weekday|day of \w+|expires in|(days|hours|minutes|seconds) (left|remaining|until|since|to)( \w+)?)$|^(day|week|month|time ?zone|tz)$/;

/** Whether a number is a point in time, or is named like one that is counted from now. */
export function isVolatileNumber(value: number, name: string): boolean {
  return value > 1e9 || value === new Date().getFullYear() || CLOCK_NAME.test(phraseOf(name));
}

/** Whether a text names today or a day in the coming year, as the entries of a calendar do. */
export function hasUpcomingDate(text: string): boolean {
  const dates = [...text.matchAll(/\d{4}-\d\d-\d\d(T[\d:.]+Z?)?/g)];
  return dates.some(([date, time]) => isNearDate(date) && Date.parse(date) > Date.now() - (time ? 0 : DAY_MS));
}
