// Text that a tool is likely to accept: from the schema's own examples, its format, or the parameter's name.
import RandExp from 'randexp';
import type { JsonObject } from '../../util/json.ts';
import { phraseOf } from '../../util/words.ts';
import { numberAt, textAt } from '../walk.ts';
import type { Random } from './random.ts';

/** The longest text that we make. */
export const MAX_TEXT_LENGTH = 2_000;
const DAY_MS = 86_400_000;
/** A real word gets past a dictionary, which a padded one does not. */
const WORD_OF_LENGTH: Record<number, string> = { 5: 'house', 6: 'garden', 7: 'kitchen', 8: 'mountain' };

/** Sites refuse dates in the past, and an end that comes before its start. */
function day(name: string, today: Date): string {
  if (/\b(birth|born|dob)/.test(name)) return '1990-01-15';
  const ahead = /\b(end|to|until|out|checkout|return|inbound)\b/.test(name) ? 10 : 7;
  return new Date(today.getTime() + ahead * DAY_MS).toISOString().slice(0, 10);
}

function byFormat(format: string, name: string, today: Date, random: Random): string | undefined {
  const hex = (length: number): string => Array.from({ length }, () => random(0, 15).toString(16)).join('');
  if (format === 'uuid') return `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`;
  if (/^(iso-)?date-time$/.test(format)) return `${day(name, today)}T14:00:00Z`;
  if (format === 'date') return day(name, today);
  return FIXED.find(([formats]) => formats.test(format))?.[1];
}

// A tool may fetch an address that it is given, so ours are reserved ones that lead nowhere.
const FIXED: [RegExp, string][] = [
  [/^(idn-)?email$/, 'ada@example.com'],
  [/^(ur[il]|iri)(-reference|-template)?$/, 'https://example.invalid/page'],
  [/^(idn-)?hostname$/, 'example.invalid'],
  [/^(iso-)?time$/, '14:00:00Z'],
  [/^clock$/, '14:00'],
  [/^duration$/, 'PT1H'],
  [/^ipv4$/, '192.0.2.1'],
  [/^ipv6$/, '2001:db8::1'],
  [/^phone$/, '+12025550123'],
  [/^postcode$/, '10001'],
  [/^colou?r$/, '#336699'],
  [/^currency$/, 'USD'],
  [/^country$/, 'US'],
  [/^locale$/, 'en'],
  [/^time-zone$/, 'Europe/Paris'],
  [/^json$/, '{}'],
  [/^json-pointer$/, '/a'],
  [/^byte$/, 'dGVzdA=='],
  [/^selector$/, 'body'],
  [/^regex$/, 'test'],
];

/** A format, the names that imply it, and the descriptions that do. */
const IMPLIED: [string, RegExp, RegExp?][] = [
  ['date-time', /\b(timestamp|date ?time)$/, /\bdate-?time\b|\btimestamp\b/i],
  ['date', /\b(date|dob|birthday|check ?(in|out)|deadline|due)$|^date\b/, /YYYY-MM-DD|\bISO[ -]?(8601|date)/i],
  ['clock', /\btime$/, /\bHH:MM\b/i],
  ['email', /\be ?mail( address)?$/],
  ['uri', /\b(url|uri|link|href|website)$/, /^(an?|the) (\w+ )?URL\b/i],
  ['hostname', /\b(host|hostname|domain)$/],
  ['uuid', /\b[gu]uid$/, /\b[GU]UID\b/i],
  ['phone', /\b(phone|tel|telephone|mobile)( number)?$/],
  ['postcode', /\b(zip|postal|post) ?code$|^zip$/],
  ['color', /\bhex$/, /\bhex(adecimal)? colou?r/i],
  ['currency', /\bcurrency( code)?$/, /\bISO[ -]?4217|currency code/i],
  ['country', /\bcountry( code)?$/],
  ['locale', /\b(locale|lang|language)$/, /\bBCP[ -]?47/i],
  ['time-zone', /\b(time ?zone|tz)$/],
  ['json', /\bjson$/, /\bJSON\b/],
  ['byte', /\bbase ?64$/, /\bbase-?64\b/i],
  ['selector', /\bselector$/, /\bCSS selector/i],
  ['regex', /\b(regexp?|pattern)$/, /\bregular expression|\bregexp?\b/i],
];

/** The format that a name or a description asks for, although the schema does not. */
export function impliedFormat(name: string, schema: JsonObject): string | undefined {
  const [phrase, description] = [phraseOf(name), textAt(schema.description)];
  const found =
    IMPLIED.find(([, , described]) => described?.test(description)) ?? IMPLIED.find(([, named]) => named.test(phrase));
  return found?.[0];
}

/** The examples in a description such as "The city (e.g. Paris, New York)". */
export function describedExamples(schema: JsonObject): string[] {
  const description = textAt(schema.description).slice(0, MAX_TEXT_LENGTH);
  const tail = /(?:\be\.g\.?|\bfor example|\bexamples?|\bsuch as|\blike|\bone of)[,:]? +(.+)/i.exec(description)?.[1];
  const quoted = [...(tail ?? description).matchAll(/(?<!\w)["'`“‘]([^"'`”’]{1,60})["'`”’](?!\w)/g)];
  if (quoted.length) return quoted.map(([, example]) => example as string).filter((text) => !/YYYY|HH:/.test(text));
  const listed = tail?.split(/\)|\.(?:\s|$)|;/)[0]?.split(/,\s*(?:or )?| or /) ?? [];
  return listed.map((example) => example.trim()).filter((example) => example && example.split(' ').length <= 3);
}

export function matchingText(pattern: string, random: Random, repeats: number): string | undefined {
  // Large or nested counts would make more text than fits in memory.
  const counts = [...pattern.matchAll(/\{(?:\d*,)?(\d+),?\}/g)].map(([, count]) => Number(count));
  if (counts.some((count) => count > MAX_TEXT_LENGTH)) return undefined;
  let draws = 0;
  try {
    const generator = new RandExp(
      pattern.replace(/\\p\{(\w+)\}/g, (_, kind: string) => (kind[0] === 'N' ? '\\d' : 'a')),
    );
    generator.max = repeats;
    generator.randInt = (least, most) => {
      if (draws++ > 5 * MAX_TEXT_LENGTH) throw new RangeError('The pattern makes too much text');
      return random(least, most);
    };
    return generator.gen();
  } catch {
    return undefined;
  }
}

/** Pads or cuts a text to the lengths that the schema allows. */
export function fitLength(text: string, schema: JsonObject): string {
  const least = Math.min(numberAt(schema.minLength) ?? 0, 10 * MAX_TEXT_LENGTH);
  return [...text.padEnd(least, 'x')].slice(0, numberAt(schema.maxLength)).join('');
}

/** Texts to try, the most lifelike first. */
export function* textsFor(name: string, schema: JsonObject, today: Date, random: Random): Generator<string> {
  const format = textAt(schema.format) || impliedFormat(name, schema);
  const formatted = format && byFormat(format, phraseOf(name), today, random);
  const examples = describedExamples(schema);
  // A date in a description has usually passed.
  if (formatted && format.startsWith('date')) yield formatted;
  yield* examples;
  if (formatted) yield formatted;
  const plain = /\bid$/.test(phraseOf(name)) ? '1' : /\bname$/.test(phraseOf(name)) ? 'Ada Lovelace' : 'test';
  yield fitLength(plain === 'test' ? (WORD_OF_LENGTH[numberAt(schema.minLength) ?? 0] ?? plain) : plain, schema);
  if (typeof schema.pattern !== 'string') return;
  yield* [day(phraseOf(name), today), '14:00', 'test', 'Test-1234!'].map((text) => fitLength(text, schema));
  for (let attempt = 0; attempt < 30; attempt++) {
    const text = matchingText(schema.pattern, random, 3 + (attempt % 3) * (numberAt(schema.minLength) ?? 3));
    if (text === undefined) return;
    if (text) yield* [text, fitLength(text, schema)];
  }
}
