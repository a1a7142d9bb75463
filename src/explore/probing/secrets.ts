import type { Page } from '../../browser/types.ts';
import type { CallRecord } from '../../model/records.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { credentialsIn, looksRandom } from '../../semantics/sensitive.ts';
import type { Json } from '../../util/json.ts';
import type { Leak } from '../audit.ts';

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
        if (looksRandom(form) && httpOnly) this.#add(form, { what, certain: true });
      }
      // With its name before it, it comes from document.cookie.
      if (looksRandom(value)) this.#add(`${name}=${value}`, { what, certain: false });
    }
    for (const entry of Array.isArray(stored) ? stored : []) {
      const [place, name, value] = Array.isArray(entry) ? entry : [];
      this.#consider(`the ${place} "${name}"`, String(name), value ?? null);
    }
  }

  sawHeaders(headers: Record<string, string>): void {
    for (const [name, value] of Object.entries(headers)) {
      this.#consider(`the request header "${name}"`, name, value);
    }
  }

  leaksIn({ input, output, error }: CallRecord): Leak[] {
    const [given, answer] = [JSON.stringify(input), JSON.stringify([output, error])];
    const leaks = [...this.#found].filter(([value]) => answer.includes(value) && !given.includes(value));
    for (const [value] of leaks) this.#redactor.addSecret(value);
    return [...new Map(leaks.map(([, leak]) => [`${leak.what} ${leak.certain}`, leak])).values()];
  }

  #consider(what: string, name: string, value: Json): void {
    // A link to share is the tool's very purpose.
    if (/share/i.test(name)) return;
    for (const credential of credentialsIn(name, value)) this.#add(credential, { what, certain: true });
  }

  #add(value: string, leak: Leak): void {
    if (!this.#found.get(value)?.certain) this.#found.set(value, leak);
  }
}
