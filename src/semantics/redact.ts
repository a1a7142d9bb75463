import { CALL_OUTCOMES, CALL_STATUSES } from '../model/records.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { secretKindOf } from './sensitive.ts';

export const REDACTED = '[redacted]';

/** Names that are secrets only in a URL. */
const SECRET_PARAMETER = /^(key|auth|session)$/;
/** A shorter value would also match ordinary words. */
const SHORTEST_SECRET = 6;

/** Verdicts are read back from what we write, so a header or cookie that spells one must not blank it. */
const OWN_WORDS = new Set<unknown>([
  ...CALL_STATUSES,
  ...CALL_OUTCOMES,
  ...'passed error skipped blocked not_run expectation timeout environment invalid'.split(' '),
  ...'request socket storage navigation dialog page-error catalog'.split(' '),
]);

function isOwnWord(holder: JsonObject, key: string): boolean {
  if (key === 'code') return OWN_WORDS.has(holder.kind) || typeof holder.exitCode === 'number';
  return /^(status|outcome|kind|verdict)$/.test(key) && OWN_WORDS.has(holder[key]);
}

/** The four characters from `at`, as a small number. */
function startOf(text: string, at: number): number {
  let start = 0;
  for (let next = at; next < at + 4; next++) start = (start << 7) | (text.charCodeAt(next) & 127);
  return start;
}

const normalize = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/**
 * Keeps secrets out of what we write. Records stay whole in memory, so that checks see the truth; everything that
 * is stored or shown passes through here first.
 */
export class Redactor {
  readonly #values = new Set<string>();
  readonly #names = new Set<string>();
  /** The values by how they start, the longest first. */
  readonly #byStart = new Map<number, string[]>();

  /** `listed` is the config's `redact`: each entry counts both as a field name and as a literal value. */
  constructor(listed: readonly string[] = []) {
    this.addListed(listed);
    for (const [name, value] of Object.entries(process.env)) {
      if (value && value.length >= 8 && this.isSecretName(name) && name !== 'PWD') this.addSecret(value);
    }
  }

  addListed(listed: readonly string[]): void {
    for (const entry of listed) {
      this.addName(entry);
      this.addSecret(entry);
    }
  }

  /** Hides the value of every field with this name, as for a form's password field. */
  addName(name: string): void {
    if (normalize(name)) this.#names.add(normalize(name));
  }

  /** Hides this text wherever it turns up, plain or encoded. */
  addSecret(value: string): void {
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
    }
  }

  isSecretName(name: string): boolean {
    const plain = normalize(name);
    return this.#names.has(plain) || secretKindOf(name) !== undefined;
  }

  /** Learns the secrets that a value holds under telling names, so that messages which quote them are safe too. */
  learn(value: unknown): void {
    if (Array.isArray(value)) for (const item of value) this.learn(item);
    if (!isObject(value)) return;
    for (const [key, item] of Object.entries(value)) {
      for (const each of Array.isArray(item) ? item : [item]) {
        if (typeof each !== 'string') this.learn(each);
        else if (this.isSecretName(key) && !each.includes('${')) this.addSecret(each);
      }
    }
  }

  text(text: string): string {
    return this.#hideNamed(this.#hideKnown(text));
  }

  /** A copy without secrets. Only strings change, so the copy has the same type. */
  value<T>(value: T): T {
    this.learn(value);
    return this.#copy(value) as T;
  }

  #copy(value: unknown, secret = false): unknown {
    if (typeof value === 'string') return secret && value ? REDACTED : this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#copy(item, secret));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        const named = this.isSecretName(key);
        // A key that is a plain word may be one of ours.
        const name = named || /^[A-Za-z_]*$/.test(key) ? key : this.#hideKnown(key);
        return [name, isOwnWord(value, key) ? item : this.#copy(item, named)];
      }),
    );
  }

  /** Not one regular expression: a long run meets a new cookie with each page, and would compile it anew each time. */
  #hideKnown(text: string): string {
    let [hidden, from] = ['', 0];
    for (let at = 0; this.#byStart.size && at <= text.length - SHORTEST_SECRET; at++) {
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

  /** Secrets that their place gives away: in a URL, a form body, or JSON inside a string. */
  #hideNamed(text: string): string {
    if (!/[=:]/.test(text)) return text;
    return text
      .replace(/(:\/\/[^/\s:@]{1,256}:)[^/\s@]{1,256}@/g, `$1${REDACTED}@`)
      .replace(/(^|[?&#;])([\w.[\]%-]{1,64})=([^&#\s"';]+)/g, (whole, before: string, name: string) =>
        this.isSecretName(name) || (before && SECRET_PARAMETER.test(name)) ? `${before}${name}=${REDACTED}` : whole,
      )
      .replace(/("([\w -]{1,64})"\s*:\s*)"(?:[^"\\]|\\.){1,4096}"/g, (whole, before: string, name: string) =>
        this.isSecretName(name) ? `${before}"${REDACTED}"` : whole,
      )
      .replace(/(name="([^"]{1,64})"\r\n\r\n)[^\r]+/g, (whole, before: string, name: string) =>
        this.isSecretName(name) ? before + REDACTED : whole,
      );
  }
}
