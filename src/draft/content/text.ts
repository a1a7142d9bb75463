// A pattern for a text of which some parts change from run to run.
import type { Json } from '../../util/json.ts';
import { escapeRegex } from '../../util/regex.ts';
import { literal } from '../syntax.ts';
import { ANY_TEXT, volatileSpans } from './volatile.ts';

/** Of a longer text, the start and the end are compared. */
const MOST_CHARS = 3_000;
const ANY_LINES = '[\\s\\S]*';
const NUMBER = '-?\\d[\\d.,]*';
const TOKEN = /-?\d+(?:[.,]\d+)*(?![\p{L}\d])|[\p{L}\p{M}\d_]+|[\s\S]/gu;

/** Literal `text`, or a wildcard's `source`. */
interface Token {
  text?: string;
  source: string;
}

const literalTokens = (text: string): Token[] =>
  (text.match(TOKEN) ?? []).map((each) => ({ text: each, source: escapeRegex(each).replace('\n', '\\n') }));

function tokensOf(text: string, ids: ReadonlySet<string>): Token[] {
  if (text.length > MOST_CHARS) {
    // The cuts are made after masking, so that they cannot split a date or an id.
    const [head, tail] = [tokensOf(text.slice(0, 2_000), ids), tokensOf(text.slice(-500), ids)];
    return [...head.slice(0, -20), { source: ANY_LINES }, ...tail.slice(20)];
  }
  const tokens: Token[] = [];
  let at = 0;
  for (const { start, end, source } of volatileSpans(text, ids)) {
    tokens.push(...literalTokens(text.slice(at, start)), { source });
    at = end;
  }
  return [...tokens, ...literalTokens(text.slice(at))];
}

/** Equal for texts that differ only in their volatile parts. */
export const maskedText = (text: string, ids: ReadonlySet<string>): string =>
  tokensOf(text, ids)
    .map(({ source }) => source)
    .join('');

function commonStart([first = [], ...others]: Token[][]): Token[] {
  const end = first.findIndex(({ source }, at) => others.some((tokens) => tokens[at]?.source !== source));
  return end < 0 ? first : first.slice(0, end);
}

function generalize(samples: Token[][]): Token[] {
  const [first = []] = samples;
  const lineBreaks = (tokens: Token[]): string => tokens.flatMap(({ text }, at) => (text === '\n' ? at : [])).join();
  if (samples.every((tokens) => tokens.length === first.length && lineBreaks(tokens) === lineBreaks(first))) {
    return first.map((token, at) => {
      const column = samples.map((tokens) => tokens[at] as Token);
      if (column.every(({ source }) => source === token.source)) return token;
      return { source: column.every(({ text = '' }) => /^-?\d[\d.,]*$/.test(text)) ? NUMBER : ANY_TEXT };
    });
  }
  const head = commonStart(samples);
  const tail = commonStart(samples.map((tokens) => tokens.slice(head.length).reverse())).reverse();
  return [...head, { source: ANY_LINES }, ...tail];
}

/** Wildcards with only punctuation between them become one, since a date has other punctuation in another month. */
function joinWildcards(tokens: Token[]): Token[] {
  const joined: Token[] = [];
  for (const token of tokens) {
    const last = joined.findLastIndex(({ text }) => text === undefined);
    const between = joined.slice(last + 1).map(({ text }) => text);
    const isNext = last >= 0 && token.text === undefined && /^[^\p{L}\d\n]{0,3}$/u.test(between.join(''));
    if (!isNext) joined.push(token);
    else {
      const spansLines = [token, ...joined.splice(last)].some(({ source }) => source === ANY_LINES);
      joined.push({ source: spansLines ? ANY_LINES : ANY_TEXT });
    }
  }
  return joined;
}

export const anyText = (samples: string[]): Json =>
  samples.includes('') ? { $type: 'string' } : { $type: 'string', $length: { $gt: 0 } };

/** The text itself if nothing in it changes, or else a regular expression with wildcards where something does. */
export function textPattern(samples: string[], ids: ReadonlySet<string>): Json {
  const distinct = [...new Set(samples)];
  if (distinct.length > 1 && distinct.every((text) => /^\d\d?:\d\d$/.test(text))) return { $pattern: '^\\d+:\\d\\d$' };
  const all = distinct.map((text) => tokensOf(text, ids));
  const tokens = joinWildcards(generalize(all));
  if (tokens.every(({ text }) => text !== undefined)) return literal(distinct[0] ?? '');
  const kept = tokens.map(({ text = '' }) => text).join('');
  const agree = new Set(all.map((each) => each.map(({ source }) => source).join(''))).size === 1;
  // Unrelated texts share a short word or a full stop by chance.
  const saysEnough = agree ? tokens.some(({ source }) => source !== ANY_TEXT) : /\p{L}.{6,}/su.test(kept);
  return saysEnough ? { $pattern: `^${tokens.map(({ source }) => source).join('')}$` } : anyText(samples);
}
