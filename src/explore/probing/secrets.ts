import type { Page } from '../../browser/types.ts';
import type { CallRecord } from '../../model/records.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { phraseOf } from '../../semantics/words.ts';
import { isObject, type Json, tryParseJson } from '../../util/json.ts';
import type { Leak } from '../audit.ts';

const SECRET_NAME =
  /(token|secret|password|jwt|bearer|sess(ion)? ?id|\bsid|credentials?|(api|access|private|session|auth) ?key)$|[cx]srf|^authorization$/;
/** These also name flags, such as `auth=loggedin`, so the value has to look the part. */
const LIKELY_NAME = /(sess(ion)?|auth|login|remember( me)?)$/;
/** Paging and retry tokens are made to be passed around. */
const HARMLESS_NAME = /\b(page|next|prev|cursor|continuation|sync|idempotency|request|design|share)\b/;
const JWT = /^eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*$/;

const isOpaque = (value: string): boolean =>
  /^[\w+/=.:%~-]{16,}$/.test(value) && /\d.*\d/.test(value) && /[a-z]/i.test(value) && !/^\d{4}-\d\d-\d\d/.test(value);

const PAGE_SECRETS = `[
  ...['localStorage', 'sessionStorage'].flatMap((area) => {
    try { return Object.entries(window[area]).map(([name, value]) => [area + ' entry', name, value.slice(0, 100000)]); }
    catch { return []; }
  }),
  ...[...document.querySelectorAll('meta[name][content], input[type=hidden][name], input[type=password][name]')]
    .map((element) => ["page's field", element.name, element.content ?? element.value]),
]`;

/** The cookies and tokens that a browser holds. Preferences, cached data and cart ids are none. */
export class Secrets {
  readonly #found = new Map<string, Leak>();
  readonly #redactor: Redactor;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  async collect(page: Page): Promise<void> {
    const [{ cookies }, stored] = await Promise.all([page.storageState(), page.evaluate(PAGE_SECRETS)]);
    for (const { name, value, httpOnly } of cookies) {
      const what = `the cookie "${name}"`;
      for (const form of new Set([value, new URLSearchParams(`v=${value.replaceAll('+', '%2B')}`).get('v') ?? value])) {
        this.#consider(what, name, form);
        if (isOpaque(form) && httpOnly) this.#add(form, { what, certain: true });
      }
      // With its name before it, it comes from document.cookie.
      if (isOpaque(value)) this.#add(`${name}=${value}`, { what, certain: false });
    }
    for (const entry of Array.isArray(stored) ? stored : []) {
      const [place, name, value] = Array.isArray(entry) ? entry : [];
      this.#consider(`the ${place} "${name}"`, String(name), value ?? null);
    }
  }

  sawHeaders(headers: Record<string, string>): void {
    for (const [name, value] of Object.entries(headers)) {
      this.#consider(`the request header "${name}"`, name, value.replace(/^(Bearer|Basic|Token) +/i, ''));
    }
  }

  leaksIn({ input, output, error }: CallRecord): Leak[] {
    const [given, answer] = [JSON.stringify(input), JSON.stringify([output, error])];
    const leaks = [...this.#found].filter(([value]) => answer.includes(value) && !given.includes(value));
    for (const [value] of leaks) this.#redactor.addSecret(value);
    return [...new Map(leaks.map(([, leak]) => [`${leak.what} ${leak.certain}`, leak])).values()];
  }

  #consider(what: string, name: string, value: Json, depth = 0): void {
    const inner = typeof value === 'string' && /^[[{"]/.test(value) ? tryParseJson(value) : undefined;
    if (depth > 6) return;
    if (inner !== undefined) return this.#consider(what, name, inner, depth + 1);
    for (const [key, item] of isObject(value) ? Object.entries(value) : []) {
      this.#consider(what, key === 'value' ? name : key, item, depth + 1);
    }
    if (typeof value !== 'string' || value.length < 6 || /\s/.test(value)) return;
    const phrase = phraseOf(name);
    if (HARMLESS_NAME.test(phrase) || /^(undefined|enabled|disabled|expired|present|required)$/i.test(value)) return;
    const random = value.length >= 8 && (/\d/.test(value) || value.length >= 16) && !/@|^\d{4}-\d\d-\d\d/.test(value);
    // Cached data has fields named `session` and `token` too: a talk at a conference, a coin.
    const named =
      (SECRET_NAME.test(phrase) && (depth === 0 || random)) || (LIKELY_NAME.test(phrase) && random && depth <= 1);
    if (named || JWT.test(value)) this.#add(value, { what, certain: true });
  }

  #add(value: string, leak: Leak): void {
    if (!this.#found.get(value)?.certain) this.#found.set(value, leak);
  }
}
