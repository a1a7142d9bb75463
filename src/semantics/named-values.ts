// Finds `name=value` and `name: "value"` in text that cannot be parsed: URLs, logs, GraphQL, JSON that was cut off.
import { looksRandom } from './sensitive.ts';

const NAME = /(?<![\w.%[\]-])([\w.%[\]-]{1,64})("\r\n\r\n|(?:\\*["'])?[ \t]{0,4}[:=][ \t]{0,4})/g;
/** Each captures the opening quote, if there is one, and the value. */
const QUOTED = /^(")((?:[^"\\\r\n]|\\.){1,100000})|^(')([^'\r\n]+)|^(\\")((?:(?!\\").){1,100000})/;
const MULTIPART = /^()([^\r]+)/;
const URL_ENCODED = /^()([^&#\s"';<\\]+)/;
const BARE_WORD = /^()([^\s"',;<\\)}]+)/;

export interface NamedValue {
  name: string;
  value: string;
  /** Where the value starts in the text. */
  at: number;
  isUrlParameter: boolean;
}

/** `isCandidate` spares reading most values; `accepts` decides. The values do not overlap. */
export function* namedValuesIn(
  text: string,
  isCandidate: (name: string) => boolean,
  accepts: (found: NamedValue) => boolean,
): Generator<NamedValue> {
  let end = 0;
  // Not matchAll, which copies the pattern for each of a large answer's many texts.
  for (let from = 0; ; ) {
    NAME.lastIndex = from;
    const match = NAME.exec(text);
    if (!match) return;
    const { 0: whole, 1: name = '', 2: separator = '', index } = match;
    from = index + whole.length;
    if (index < end || !isCandidate(name)) continue;
    const rest = text.slice(from);
    const unquoted = separator === '=' ? URL_ENCODED : BARE_WORD;
    const parts = separator.endsWith('\n') ? MULTIPART.exec(rest) : (QUOTED.exec(rest) ?? unquoted.exec(rest));
    const [, quote = '', value = ''] = parts?.filter((part) => part !== undefined) ?? [];
    // After a colon, a bare word is usually the rest of a sentence: "Invalid token: expired".
    const isValue = value && (quote || /^=$|\n$/.test(separator) || looksRandom(value, 12));
    const isUrlParameter = separator === '=' && /[?&#;]/.test(text[index - 1] ?? '');
    const found = { name, value, at: from + quote.length, isUrlParameter };
    const isAccepted = isValue && accepts(found);
    if (isAccepted) yield found;
    // Looking for names inside every long word would take quadratic time.
    if (isAccepted || (!quote && value.length > 1000)) end = found.at + value.length;
  }
}
