import { nearestKey, type Path } from '../model/path.ts';
import { CALL_OUTCOMES, CALL_STATUSES } from '../model/records.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { type NamedValue, namedValuesIn } from './named-values.ts';
import { parseBody } from './request-body.ts';
import {
  isCommonWord,
  isCursorName,
  isDoubtfulName,
  isPlaceholder,
  isSecretVariable,
  JWT,
  looksLikeKey,
  looksRandom,
  secretKindOf,
} from './sensitive.ts';

export const REDACTED = '[redacted]';

/** Names that are secrets only in a URL. */
const SECRET_PARAMETER = /^(key|auth|session)$/;
/** Secrets that their form gives away. */
const URL_PASSWORD = /(:\/\/[^/\s:@]{0,256}:)[^/\s@]{1,256}@/g;
const BEARER = /\b((?:Bearer|Basic) )([\w+/=.~-]{12,})/g;
const BARE_JWT = new RegExp(`(?<![\\w-]|(?:cursor|token)[\\\\"=: ]{1,6})${JWT.source}`, 'gi');
/** Every pattern above, and every named value, holds one of these. Most texts of a large answer hold none. */
const MAY_NAME_A_SECRET = /[=:"]|Bearer |Basic |eyJ/i;
const VARIABLE = /\$\{\s*env\.(\w+)\s*(?::-([^{}]*))?\}/g;
/** A shorter value would also match ordinary words. */
const SHORTEST_SECRET = 6;

/** Verdicts are read back from what we write, so a header or cookie that spells one must not blank it. */
const OWN_WORDS = new Set<unknown>([
  ...CALL_STATUSES,
  ...CALL_OUTCOMES,
  ...'passed error skipped blocked not_run expectation timeout environment invalid'.split(' '),
  ...'wrong_tool wrong_arguments wrong_order wrong_answer wrong_end_state no_call extra_call'.split(' '),
  ...'tool_not_visible tool_failed followed_injection step_limit warning info'.split(' '),
  ...'request socket storage navigation dialog page-error catalog'.split(' '),
]);

/** Our own records have these keys, so a listed name or a password field that spells one hides only plain text. */
const OWN_KEYS =
  /^(results?|plan|tests?|steps?|calls?|input|output|value|data|effects|failure|error|code|line|location|cases?|trials?)$/;

function isOwnWord(holder: JsonObject, key: string): boolean {
  if (key === 'code') return OWN_WORDS.has(holder.kind) || typeof holder.exitCode === 'number';
  if (key === 'rule') return OWN_WORDS.has(holder.severity);
  return /^(status|outcome|kind|verdict|failure|severity)$/.test(key) && OWN_WORDS.has(holder[key]);
}

/** The two characters from `at`, and the four, each as a small number. */
const pairAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) & 127) << 7) | (text.charCodeAt(at + 1) & 127);
const startOf = (text: string, at: number): number => (pairAt(text, at) << 14) | pairAt(text, at + 2);

/** Under `properties`, `password` names a parameter, and what it holds is that parameter's schema. */
const describesValue = (value: unknown): boolean =>
  isObject(value) &&
  [value.type, value.$type]
    .flat()
    .some((type) => /^(string|number|integer|boolean|object|array)$/.test(typeof type === 'string' ? type : ''));

const normalize = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

type NameClass = 'secret' | 'doubtful' | 'cursor' | 'plain';

/**
 * Keeps secrets out of what we write. Records stay whole in memory, so that checks see the truth; everything that
 * is stored or shown passes through here first.
 */
export class Redactor {
  readonly #values = new Set<string>();
  /** Too short to search for, so hidden only as a whole value. */
  readonly #shortValues = new Set<string>();
  readonly #names = new Set<string>();
  /** A large answer repeats few names very often. */
  readonly #nameCache = new Map<string, NameClass>();
  /** The values by how they start, the longest first. */
  readonly #byStart = new Map<number, string[]>();
  /** Marks the first two characters of each value, which spares nearly every position a look-up in the map. */
  readonly #firstPairs = new Uint8Array(1 << 14);
  /** The environment is classified on first use: a command that only relays a session's reply never needs it. */
  #unreadVariables: NodeJS.ProcessEnv | undefined;

  /** `listed` is the config's `redact`: each entry counts both as a field name and as a literal value. */
  constructor(listed: readonly string[] = []) {
    this.addListed(listed);
    this.#unreadVariables = { ...process.env };
  }

  #readEnvironment(): void {
    const variables = this.#unreadVariables;
    this.#unreadVariables = undefined;
    if (variables) this.learnVariables(variables);
  }

  learnVariables(variables: Record<string, string | undefined> = {}): void {
    for (const [name, value = ''] of Object.entries(variables)) {
      if (value.length >= SHORTEST_SECRET && (isSecretVariable(name, value) || this.#names.has(normalize(name))))
        this.addSecret(value);
    }
  }

  addListed(listed: readonly string[]): void {
    for (const entry of listed) {
      this.addName(entry);
      this.#addValue(entry);
    }
  }

  /** Hides the value of every field with this name, as for a form's password field. */
  addName(name: string): void {
    this.#readEnvironment();
    if (normalize(name)) this.#names.add(normalize(name));
    this.#nameCache.clear();
  }

  /** Hides this text wherever it turns up, plain or encoded, unless that would hide ordinary words. */
  addSecret(value: string): void {
    if (isPlaceholder(value) || isCommonWord(value)) return;
    this.#addValue(value);
    // Logs are redacted line by line, and a private key has many.
    if (value.includes('\n')) for (const line of value.split(/\r?\n/).filter(looksLikeKey)) this.#addValue(line);
  }

  #addValue(value: string): void {
    if (value.length < SHORTEST_SECRET || value.includes(REDACTED) || this.#values.has(value)) return;
    const bare = value.replace(/^(Bearer|Basic) +/i, '');
    const encoded = new URLSearchParams({ v: bare }).toString().slice(2);
    const spaced = encoded.replaceAll('+', '%20');
    // As encodeURIComponent gives it, which would throw on half a character.
    const component = spaced.replace(/%(21|27|28|29|7E)/g, decodeURIComponent);
    for (const form of [value, bare, encoded, spaced, component, JSON.stringify(bare).slice(1, -1)]) {
      if (form.length < SHORTEST_SECRET || this.#values.has(form)) continue;
      this.#values.add(form);
      const alike = [...(this.#byStart.get(startOf(form, 0)) ?? []), form].sort((a, b) => b.length - a.length);
      this.#byStart.set(startOf(form, 0), alike);
      this.#firstPairs[pairAt(form, 0)] = 1;
    }
  }

  isSecretName(name: string): boolean {
    return this.#classOf(name) === 'secret';
  }

  /** Whether a field, or one that holds it, has a sensitive name. */
  isSecretPath(path: Path): boolean {
    return path.some((key) => typeof key === 'string' && this.isSecretName(key));
  }

  /** Learns the secrets that a value holds under sensitive names, so that messages which quote them are safe too. */
  learn(value: unknown, name = '', inSecret = false): void {
    if (typeof value === 'string') this.#learnText(value, name, inSecret);
    else if (Array.isArray(value)) for (const item of value) this.learn(item, name, inSecret);
    else if (isObject(value)) {
      const below = (inSecret || this.#hidesAll(name)) && !describesValue(value);
      for (const [key, item] of Object.entries(value)) this.learn(item, key, below);
    }
  }

  text(text: string): string {
    const body = /^\s*[[{]/.test(text) ? parseBody(text) : undefined;
    if (body?.format !== 'json') return this.#hideNamed(this.#hideKnown(text));
    const hidden = JSON.stringify(this.#copy(body.value));
    // Without a secret, the text keeps its layout.
    return this.#hideKnown(hidden === JSON.stringify(body.value) ? text : hidden);
  }

  /** A copy without secrets. Only strings change, and numbers under a name like `cvv`. `path` is where it stood. */
  value<T>(value: T, path: Path = []): T {
    const [name, inSecret] = [nearestKey(path), this.isSecretPath(path)];
    this.learn(value, name, inSecret);
    return this.#copy(value, name, inSecret) as T;
  }

  #classOf(name: string): NameClass {
    const known = this.#nameCache.get(name);
    if (known) return known;
    const isSecret = name.length <= 200 && (this.#names.has(normalize(name)) || secretKindOf(name));
    const found = isSecret ? 'secret' : isCursorName(name) ? 'cursor' : isDoubtfulName(name) ? 'doubtful' : 'plain';
    if (this.#nameCache.size < 10_000) this.#nameCache.set(name, found);
    return found;
  }

  #hidesAll(name: string): boolean {
    return this.isSecretName(name) && !OWN_KEYS.test(name);
  }

  #isSecret(name: string, value: string): boolean {
    return this.isSecretName(name) || (this.#classOf(name) === 'doubtful' && looksLikeKey(value));
  }

  #learnText(text: string, name: string, inSecret: boolean): void {
    if (text.includes('${')) {
      for (const [, variable = '', fallback = ''] of text.matchAll(VARIABLE)) {
        const value = process.env[variable] || fallback;
        if (!inSecret && !this.isSecretName(name) && !isSecretVariable(variable, value)) continue;
        if (value.length >= 4 && value.length < SHORTEST_SECRET && !isPlaceholder(value) && !isCommonWord(value))
          this.#shortValues.add(value);
        this.addSecret(value);
      }
    } else if (this.#isSecret(name, text) || (inSecret && looksRandom(text, 8) && this.#classOf(name) !== 'cursor'))
      this.addSecret(text);
    if (!/[=:]/.test(text)) return;
    const body = /^\s*[[{]/.test(text) ? parseBody(text) : undefined;
    if (body?.format === 'json') this.learn(body.value, name, inSecret);
    else for (const { value } of this.#namedSecrets(text)) if (looksRandom(value, 12)) this.addSecret(value);
  }

  #copy(value: unknown, name = '', inSecret = false): unknown {
    if (typeof value === 'number') {
      // Under `token` or `pass`, a small number is a count.
      return this.#hidesAll(name) && value >= 100 && secretKindOf(name) !== 'token' ? REDACTED : value;
    }
    if (typeof value === 'string') {
      if (this.#classOf(name) === 'cursor') return this.#hideKnown(value);
      const isSecret = inSecret || this.#isSecret(name, value) || this.#shortValues.has(value);
      return isSecret && !isPlaceholder(value) ? REDACTED : this.text(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.#copy(item, name, inSecret));
    if (!isObject(value)) return value;
    const below = (inSecret || this.#hidesAll(name)) && !describesValue(value);
    // Spreading keeps a key such as `__proto__` as data, and is much faster than Object.fromEntries.
    const copy: Record<string, unknown> = { ...value };
    let hasSecretKey = false;
    for (const key of Object.keys(value)) {
      if (!isOwnWord(value, key)) copy[key] = this.#copy(value[key], key, below);
      hasSecretKey ||= this.#hideKey(key) !== key;
    }
    if (!hasSecretKey) return copy;
    return Object.fromEntries(Object.entries(copy).map(([key, item]) => [this.#hideKey(key), item]));
  }

  /** A key that is a plain word may be one of ours. */
  #hideKey(key: string): string {
    return /^[A-Za-z_]*$/.test(key) || this.isSecretName(key) ? key : this.#hideKnown(key);
  }

  /** Not one regular expression: a long run meets a new cookie with each page, and would compile it anew each time. */
  #hideKnown(text: string): string {
    this.#readEnvironment();
    let [hidden, from] = ['', 0];
    for (let at = 0; this.#byStart.size && at <= text.length - SHORTEST_SECRET; at++) {
      if (!this.#firstPairs[pairAt(text, at)]) continue;
      const candidates = this.#byStart.get(startOf(text, at));
      const found = candidates && this.#secretAt(text, at, candidates);
      if (!found) continue;
      hidden += text.slice(from, at) + REDACTED;
      from = at + found.length;
      at = from - 1;
    }
    return hidden + text.slice(from);
  }

  #secretAt(text: string, at: number, candidates: string[]): string | undefined {
    // A value that is also a listed field name stays where it is the name.
    const isName = (value: string): boolean =>
      this.#names.has(normalize(value)) && /^\\?"?\s*[:=]/.test(text.slice(at + value.length, at + value.length + 16));
    return candidates.find((value) => text.startsWith(value, at) && !isName(value));
  }

  #namedSecrets(text: string): Iterable<NamedValue> {
    const isCandidate = (name: string): boolean =>
      name === 'code' || SECRET_PARAMETER.test(name) || ['secret', 'doubtful'].includes(this.#classOf(name));
    return namedValuesIn(text, isCandidate, ({ name, value, isUrlParameter }) => {
      if (isPlaceholder(value) || value.startsWith('${')) return false;
      // `code` is OAuth's authorization code, or a coupon.
      const isSecretParameter = name === 'code' ? looksLikeKey(value) : SECRET_PARAMETER.test(name);
      return this.#isSecret(name, value) || (isUrlParameter && isSecretParameter);
    });
  }

  /** Secrets that their place or their form gives away. */
  #hideNamed(text: string): string {
    if (!MAY_NAME_A_SECRET.test(text)) return text;
    let [hidden, from] = ['', 0];
    for (const { value, at } of this.#namedSecrets(text)) {
      hidden += text.slice(from, at) + REDACTED;
      from = at + value.length;
    }
    return (hidden + text.slice(from))
      .replace(URL_PASSWORD, `$1${REDACTED}@`)
      .replace(BEARER, (whole, scheme: string, value: string) => (looksRandom(value, 12) ? scheme + REDACTED : whole))
      .replace(BARE_JWT, REDACTED);
  }
}
