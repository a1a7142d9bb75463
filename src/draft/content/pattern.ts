// Turns what several runs of one step gave into a pattern that pins all of its content that will still hold next month.
import type { Redactor } from '../../semantics/redact.ts';
import { isObject, type Json, type JsonObject, jsonType, own, stableJson } from '../../util/json.ts';
import { literal } from '../syntax.ts';
import { fieldOf, isCommon, looksPersonal, type Part, textOf } from '../values.ts';
import { anyText, maskedText, textPattern } from './text.ts';
import { hasUpcomingDate, isIdName, isVolatileNumber, isVolatileText } from './volatile.ts';

const MOST = { depth: 8, fields: 60, listed: 40, merged: 200 };

export interface ContentContext {
  redactor: Redactor;
  /** The values that the site calls ids. */
  ids: ReadonlySet<string>;
  /** The references that the test has used, with the value of each in every run. */
  references: ReadonlyMap<string, Json[]>;
  /** What the test itself sends as literals. */
  sent: Part[];
  /** The runs asked for different dates, so whatever depends on the date has shown itself. */
  datesVaried: boolean;
  /** The site has real users, whose details must not reach a committed file. */
  isLive: boolean;
  /** About how many characters the pattern may take. Past it, a list's elements are checked by their name alone. */
  budget: number;
}

/** `merged` samples are the elements of a list; otherwise there is one sample for each run. */
interface Place {
  name: string;
  depth: number;
  merged: boolean;
}

const allEqual = (values: unknown[]): boolean => new Set(values).size <= 1;
const memberOf = (item: Json | undefined, key: string): Json | undefined =>
  isObject(item) ? own(item, key) : undefined;

/** The reference that had these values, one for each run. */
export function referenceTo(samples: Json[], { references }: Pick<ContentContext, 'references'>): string | undefined {
  return [...references].find(([, values]) => samples.every((sample, run) => sample === values[run]))?.[0];
}

/** Equal for values that differ only in ids, dates and the like. */
export function maskedContent(value: Json | undefined, ids: ReadonlySet<string>, name = ''): string {
  if (Array.isArray(value)) return `[${value.map((item) => maskedContent(item, ids, name)).join()}]`;
  if (isObject(value)) {
    const fields = Object.entries(value).map(
      ([key, item]) => `${maskedText(key, ids)}:${maskedContent(item, ids, key)}`,
    );
    return `{${fields.join()}}`;
  }
  if (isIdName(name) || (typeof value === 'number' && isVolatileNumber(value, name))) return typeof value;
  return typeof value === 'string' ? maskedText(value, ids) : String(value);
}

class PatternMaker {
  readonly #context: ContentContext;
  #left: number;

  constructor(context: ContentContext) {
    this.#context = context;
    this.#left = context.budget;
  }

  of(samples: Json[], place: Place): Json {
    const [first = null] = samples;
    if (!allEqual(samples.map(jsonType))) return { $any: true };
    if (this.#context.redactor.isSecretName(place.name) || place.depth > MOST.depth) return { $type: jsonType(first) };
    if (Array.isArray(first)) return this.#list(samples as Json[][], place);
    if (isObject(first)) return this.#object(samples as JsonObject[], place);
    const pattern = this.#scalar(samples, place);
    this.#left -= place.name.length + JSON.stringify(pattern).length;
    return pattern;
  }

  #scalar(samples: Json[], { name, merged }: Place): Json {
    const { redactor, ids, sent, isLive } = this.#context;
    const [first = null] = samples;
    const anyOfType = typeof first === 'string' ? anyText(samples as string[]) : { $type: jsonType(first) };
    const reference = !merged && (isIdName(name) || !isCommon(first)) && referenceTo(samples, this.#context);
    if (reference) return reference;
    if (samples.some((sample) => redactor.value(textOf(sample), [name]) !== textOf(sample))) return anyOfType;
    // An id such as 1 may be the input's by chance, unless it has the input's name too.
    const mayBeChance = isCommon(first) && isIdName(name);
    const isSent = sent.some(({ path, value }) => value === first && (!mayBeChance || fieldOf(path) === name));
    if (allEqual(samples) && isSent) return literal(first);
    if (isIdName(name) || (isLive && name !== 'name' && looksPersonal(name, first))) return anyOfType;
    if (typeof first === 'string') return textPattern(samples as string[], ids);
    return allEqual(samples) && !(typeof first === 'number' && isVolatileNumber(first, name)) ? first : anyOfType;
  }

  #object(samples: JsonObject[], place: Place): Json {
    const { redactor, ids } = this.#context;
    const keys = Object.keys(samples[0] ?? {});
    const isFixed = (key: string): boolean =>
      !key.includes('$') &&
      redactor.text(key) === key &&
      (/^\p{L}+$/u.test(key) || !isVolatileText(key, ids)) &&
      samples.every((sample) => own(sample, key) !== undefined);
    const fixed = keys.filter(isFixed);
    if (!keys.length) return samples.every((each) => !Object.keys(each).length) ? { $exact: {} } : { $type: 'object' };
    if (fixed.length * 2 < keys.length || keys.length > MOST.fields * 2) {
      const isCalendar = keys.some(hasUpcomingDate);
      return { $values: this.#list(samples.map(Object.values), { ...place, name: '' }, isCalendar) };
    }
    const inner = (key: string): Json =>
      this.of(
        samples.map((sample) => own(sample, key) as Json),
        { ...place, name: key, depth: place.depth + 1 },
      );
    return Object.fromEntries(fixed.slice(0, MOST.fields).map((key) => [key, inner(key)]));
  }

  #list(samples: Json[][], place: Place, isCalendar = false): Json {
    const [first = []] = samples;
    const inner = { ...place, depth: place.depth + 1 };
    const length = allEqual(samples.map((list) => list.length)) ? first.length : undefined;
    if (length === 0) return [];
    const label = this.#labelOf(samples, place.name);
    // The days of a calendar move on, and with them how many there are and what each holds.
    const rolls = (isCalendar || hasUpcomingDate(stableJson(first))) && !label && !this.#context.datesVaried;
    const isSteady = (read: (item: Json) => Json | undefined, name: string): boolean =>
      allEqual(
        samples.map((list) =>
          maskedContent(
            list.map((item) => read(item) ?? null),
            this.#context.ids,
            name,
          ),
        ),
      );
    const isAligned = length !== undefined && !place.merged && !rolls;
    const column = (at: number): Json[] => samples.map((list) => list[at] as Json);

    if (isAligned && length <= MOST.listed && (label || isSteady((item) => item, place.name))) {
      // A field that changes in one element may have stayed in another by chance.
      const keys = [...new Set(first.flatMap((item) => (isObject(item) ? Object.keys(item) : [])))];
      const moving = keys.filter((key) => !isSteady((item) => memberOf(item, key), key));
      return first.map((_, at) => this.#element(column(at), inner, label, moving, samples.flat()));
    }
    const every = this.of(samples.flat().slice(0, MOST.merged), { ...inner, merged: true });
    const size = isAligned ? length : samples.every((list) => list.length) && { $gt: 0 };
    const coversAll = samples.flat().length <= MOST.merged;
    return {
      ...(size ? { $length: size } : { $type: 'array' }),
      ...(coversAll ? { $every: every } : size && { $some: every }),
      ...(isAligned && label && { $some: this.of(column(0), inner) }),
    };
  }

  #element(samples: Json[], place: Place, label: string | undefined, moving: string[], all: Json[]): Json {
    if (label && this.#left <= 0) return { [label]: literal(memberOf(samples[0], label) ?? null) };
    const pattern = this.of(samples, place);
    for (const key of moving.filter((each) => memberOf(pattern, each) !== undefined)) {
      const values = all.map((item) => memberOf(item, key)).filter((value) => value !== undefined);
      (pattern as JsonObject)[key] = this.of(values, { name: key, depth: place.depth + 1, merged: true });
    }
    return pattern;
  }

  /** The field that tells a list's elements apart, the same in every run. */
  #labelOf([first = [], ...others]: Json[][], name: string): string | undefined {
    const probe = new PatternMaker(this.#context);
    const isLabel = (key: string): boolean => {
      const texts = first.slice(0, MOST.listed).map((item) => memberOf(item, key));
      const isPinned = (text: Json | undefined, at: number): boolean =>
        typeof text === 'string' &&
        /\p{L}/u.test(text) &&
        others.every((list) => memberOf(list[at], key) === text) &&
        probe.of([text], { name: key || name, depth: 0, merged: true }) === text;
      return !key.includes('$') && new Set(texts).size === texts.length && texts.every(isPinned);
    };
    const keys = isObject(first[0]) ? Object.keys(first[0]) : [];
    return [...keys.filter((key) => /name|title|label/i.test(key)), ...keys].find(isLabel);
  }
}

/** `samples` holds one value for each run. `name` is that of the field or key that holds them. */
export function contentPattern(samples: Json[], context: ContentContext, name = ''): Json {
  return new PatternMaker(context).of(samples, { name, depth: 0, merged: false });
}
