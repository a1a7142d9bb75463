// Which names and values are secrets. The redactor and the rules of `check` all ask here.
import { isObject, type Json, tryParseJson } from '../util/json.ts';
import { phraseOf } from '../util/words.ts';
import { isIdempotencyKey } from './idempotency-keys.ts';

/** Each matches the end of a name, so that `passwordHint` and `cardNumberLast4` are left alone. */
const KINDS = {
  password:
    /(pass ?(word|phrase|code)|passwd|passwort|contraseña|mot de passe|\bpwd|\bpw)$|^((new|old|user|current|admin|db|smtp|mail) )?pass$/,
  cardNumber:
    /(?<!(loyalty|library|gift|member|membership|id|rewards?) )\b(((credit|debit|payment) ?)?card ?(number|num|no)|cc ?(number|num|no)|(credit|debit) ?card)$/,
  securityCode: /\b(cvv|cvc|csc) ?2?( code)?$|\bsecurity code$|\bcard verification( code)?$/,
  pin: /\b(card|account|atm|bank|security|login) pin( code| number)?$/,
  ssn: /\b(ssn|social security( number)?)$/,
  key: /((api|access|secret|private|subscription|session|auth|signing|encryption|master|role) ?key|(client|api) ?secret|(access|auth|bearer|refresh|session) ?token|(seed|recovery) phrase)$/,
  /** What a site issues to a browser. A tool may have good reason to take one, such as a confirmation token. */
  token:
    /(secret|token|authorization|cookies?|credentials?|signature|jwt|sess(ion)? ?id|\b(sid|sig|bearer|otp|[cx]srf|code verifier))$/,
} as const;
export type SecretKind = keyof typeof KINDS;

/** What may follow the telling word: `password2`, `password_confirmation`, `SECRET_KEY_BASE`. */
const SUFFIX = /( ?\d| (confirm(ation)?|again|repeat|value|hash|raw|base|base64|b64))$/;
/** These are made to be passed around. */
const CURSOR = /(page|paging|pagination|next|prev|previous|continuation|resume|sync|design) ?token$|cursor( token)?$/;
/** These also name flags and ordinary data, as in `auth=loggedin`, so the value has to look the part. */
const DOUBTFUL_NAME = /(\bsess(ion)?|\bauth|\blogin|\bremember( me)?|^refresh|^access)$/;

export const JWT = /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/;

export const isCursorName = (name: string): boolean => CURSOR.test(phraseOf(name));

export function secretKindOf(name: string): SecretKind | undefined {
  const phrase = phraseOf(name);
  // OAuth and several CSRF schemes have a "request token" too.
  if (CURSOR.test(phrase) || (isIdempotencyKey(name) && !phrase.endsWith('request token'))) return undefined;
  const bare = phrase.replace(SUFFIX, '');
  return (Object.keys(KINDS) as SecretKind[]).find((kind) => KINDS[kind].test(bare));
}

/** Whether a value looks generated: no word, date, address or sentence. */
export function looksRandom(value: string, shortest = 16): boolean {
  const mixed = /\d/.test(value)
    ? /[a-z]/i.test(value)
    : value.length >= 16 && /[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]/.test(value);
  return (
    value.length >= shortest && mixed && /^[\w+/=.:%~|-]+$/.test(value) && !/^(\d{4}-\d\d-\d\d|https?:)/.test(value)
  );
}

/** Whether a value is long and generated, and no slug made of words. */
export const looksLikeKey = (value: string): boolean => looksRandom(value) && /[a-z\d]{12}/i.test(value);

export const isDoubtfulName = (name: string): boolean => DOUBTFUL_NAME.test(phraseOf(name));

/** Environment variables have the telling word anywhere: `TOKEN_STAGING`, `OPENAI_KEY`. */
export function isSecretVariable(name: string, value: string): boolean {
  const phrase = phraseOf(name);
  if (/^(old)?pwd$|\b(file|path|dir|url|uri|endpoint|name|type|sock|header|ttl)$/.test(phrase)) return false;
  const hinted = /\b(secret|token|password|pass|key|auth|pat|pin)\b/.test(phrase);
  return secretKindOf(name) !== undefined || /\b(pass|pin)$/.test(phrase) || (hinted && looksRandom(value, 12));
}

/** What a page sends in place of a secret that it does not have. Hiding it would hide the bug. */
export const isPlaceholder = (value: string): boolean =>
  /^((Bearer|Basic|Token) *)?(undefined|null|NaN|true|false|\[object Object\]|\$\{[^{}]*\}|)$/.test(value);

/** Words that messages are made of. As a secret's value they are hidden only under its name. */
export const isCommonWord = (value: string): boolean =>
  /^(password|secret|token|bearer|default|example|unknown|missing|invalid|required|present|expired|deleted|enabled|disabled|active|anonymous|include|same-origin|string|number|object|function|error|warning|failure|failed|passed|skipped|success|test(ing)?|staging|preview|production|development|localhost|admin|public|private)$/i.test(
    value,
  );

/** The texts in a cookie or a storage entry, which is often JSON, each with the keys that lead to it. */
export function* storedTexts(value: Json, path: string[]): Generator<[path: string[], text: string]> {
  const inner = typeof value === 'string' && /^[[{"]/.test(value) ? (tryParseJson(value) ?? value) : value;
  if (path.length > 8) return;
  if (inner !== value) yield* storedTexts(inner, path);
  else if (typeof value === 'string') yield [path, value];
  else if (Array.isArray(value)) for (const item of value) yield* storedTexts(item, [...path, 'item']);
  else if (isObject(value)) {
    for (const [key, item] of Object.entries(value))
      yield* storedTexts(item, key === 'value' && typeof item === 'string' ? path : [...path, key]);
  }
}

/** The credentials in a header, a cookie or a storage entry. */
export function credentialsIn(name: string, value: Json): string[] {
  return [...storedTexts(value, [name])].flatMap(([path, whole]) => {
    const [key, text] = [path.at(-1) ?? '', whole.replace(/^(Bearer|Basic|Token) +/i, '')];
    if (
      text.length < 6 ||
      /\s/.test(text) ||
      isPlaceholder(text) ||
      isCommonWord(text) ||
      isCursorName(key) ||
      isIdempotencyKey(key)
    )
      return [];
    // Cached data has fields named `session` and `token` too: a talk at a conference, a coin.
    const named = secretKindOf(key) && (path.length === 1 || looksRandom(text, 8) || text.length >= 16);
    return named || (path.length <= 2 && isDoubtfulName(key) && looksRandom(text, 8)) || JWT.exec(text)?.[0] === text
      ? [text]
      : [];
  });
}
