// Finds `name=value` and `name: "value"` in text that cannot be parsed: URLs, logs, GraphQL, JSON that was cut off.
import { looksRandom } from './sensitive.ts';

const NAME = /(?<![\w.%[\]-])([\w.%[\]-]{1,64})("\r\n\r\n|(?:\\*["'])?[ \t]{0,4}[:=][ \t]{0,4})/g;
const LONGEST_VALUE = 4096;
/** Each captures the opening quote, if there is one, and the value. */
const QUOTED = /^(")((?:[^"\\\r\n]|\\.)+)|^(')([^'\r\n]+)|^(\\")((?:(?!\\").)+)/;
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

/** Only values whose name is `wanted`. */
export function* namedValuesIn(text: string, wanted: (name: string) => boolean): Generator<NamedValue> {
  for (const { 0: whole, 1: name = '', 2: separator = '', index } of text.matchAll(NAME)) {
    if (!wanted(name)) continue;
    const from = index + whole.length;
    const rest = text.slice(from, from + LONGEST_VALUE);
    const unquoted = separator === '=' ? URL_ENCODED : BARE_WORD;
    const found = separator.endsWith('\n') ? MULTIPART.exec(rest) : (QUOTED.exec(rest) ?? unquoted.exec(rest));
    const [, quote = '', value] = found?.filter((part) => part !== undefined) ?? [];
    // After a colon, a bare word is usually the rest of a sentence: "Invalid token: expired".
    if (!value || (!quote && !/^=$|\n$/.test(separator) && !looksRandom(value, 12))) continue;
    const isUrlParameter = separator === '=' && /[?&#;]/.test(text[index - 1] ?? '');
    yield { name, value, at: from + quote.length, isUrlParameter };
  }
}
