// The values that a site has shown, and which of them a parameter most likely wants.
import type { Tool } from '../../model/records.ts';
import { typeOf } from '../../schema/flatten.ts';
import { type Slot, slotsOf } from '../../schema/sample/slots.ts';
import { textAt } from '../../schema/walk.ts';
import { looksLikeId } from '../../semantics/request-fingerprint.ts';
import { type Json, sameJson } from '../../util/json.ts';
import { termsOf } from '../../util/words.ts';
import type { RecipeStep, ValueSource } from '../recipe.ts';
import { type FoundValue, valuesIn } from './answers.ts';
import { isIdentifier, isIdentifierTerm, isOpen, namesTool } from './identifiers.ts';
import type { PageValue } from './page-values.ts';

/** Calls that were seen to work, and the catalog that they leave. */
export interface Producer {
  steps: RecipeStep[];
  catalog: Tool[];
}

export interface KnownValue extends Omit<FoundValue, 'place'> {
  /** The calls after which the value exists. */
  producer?: Producer;
  /** Its steps are the producer's. Without it, the value is the same on every load. */
  source?: ValueSource;
}

export interface Candidate extends KnownValue {
  score: number;
}

/** From this score on, a value's name or shape says that it belongs to the parameter. */
export const LIKELY = 3;
/** Any value that is named like an id does better than a made-up one. */
export const LIKELY_ID = 1.45;
const MOST_VALUES = 5_000;

/** `BK-12` and `XY-987` have one shape. */
export const shapeOf = (value: unknown): string =>
  String(value)
    .replace(/[\p{L}]+/gu, 'a')
    .replace(/\d+/g, '9');

function nameScore(wanted: string[], { key, value }: KnownValue, wantsId: boolean): number {
  if (key.length && sameJson(key, wanted)) return key.length > 1 ? 5 : 3.5;
  const [shorter, longer] = key.length < wanted.length ? [key, wanted] : [wanted, key];
  if (shorter.length && shorter.every((term) => longer.includes(term))) return 3;
  if (!wantsId) return /^(name|title|label)$/.test(key.at(-1) ?? '') ? 1 : 0;
  if (isIdentifierTerm(key.at(-1))) return 2;
  return typeof value === 'string' && !/\s/.test(value) && looksLikeId(value) ? 1 : 0;
}

export class KnownValues {
  readonly #values = new Map<string, KnownValue>();
  readonly #site: KnownValues | undefined;

  /** `site` holds what other pages showed. Those values are used as literals. */
  constructor(site?: KnownValues) {
    this.#site = site;
  }

  /** Learns from the last step of `producer`: its answer and, if it `creates`, its input. */
  learnCall(producer: Producer, creates: boolean): void {
    const step = producer.steps.length - 1;
    const { tool, call, input, bindings } = producer.steps[step] as RecipeStep;
    const context = termsOf(tool.name);
    for (const { place, ...found } of valuesIn(call.value, context)) {
      this.#add({ ...found, producer, source: place && { kind: 'answer', step, ...place } });
    }
    for (const slot of creates ? slotsOf(input, tool.inputSchema).filter(isOpen) : []) {
      const source = bindings.find(({ at }) => sameJson(at, slot.path))?.source;
      this.#add({ value: slot.value as string | number, key: termsOf(slot.name), context, producer, source });
    }
  }

  learnPage(values: PageValue[], producer?: Producer): void {
    for (const { key, name, value } of values) {
      const isKnown = producer && this.#values.has(this.#idOf({ value, key: termsOf(name), context: [] }));
      if (!isKnown) this.#add({ value, key: termsOf(name), context: [], producer, source: { kind: 'page', key } });
    }
  }

  /** Learns from a response that the page fetched by itself. */
  learnData(url: string, data: Json): void {
    for (const { place, ...found } of valuesIn(data, termsOf(new URL(url).pathname))) if (place) this.#add(found);
  }

  /** Takes over the named values of a page, without the calls that showed them. */
  learnLiterals(page: KnownValues): void {
    for (const { value, key, context } of page.#values.values()) {
      if (key.length) this.#add({ value, key, context });
    }
  }

  /** Different values for one place in a tool's input, the likeliest first. */
  candidates(tool: Tool, slot: Slot, beside: Tool[]): Candidate[] {
    const wanted = termsOf(slot.name);
    const wantsId = isIdentifier(slot, beside);
    const description = textAt(slot.schema.description);
    const own = wanted.filter((term) => !isIdentifierTerm(term));
    const nouns = [...own, ...(own.length && wanted.length > 1 ? [] : termsOf(tool.name).slice(1))];
    const shape = /9/.test(shapeOf(slot.value)) && shapeOf(slot.value).length > 2 ? shapeOf(slot.value) : undefined;
    const isText = typeOf(slot.schema) === 'string';

    const score = (known: KnownValue): number => {
      const { key, context, value, producer, source } = known;
      const from = producer?.steps.at(-1)?.tool.name;
      const byName = nameScore(wanted, known, wantsId) + (shapeOf(value) === shape ? LIKELY : 0);
      // Any text may be a search term; a number is only tried where its name fits.
      if (!byName && (!isText || typeof value === 'number')) return 0;
      const related = nouns.some((noun) => key.includes(noun) || context.includes(noun));
      const foreign = wantsId && key.some((term) => !isIdentifierTerm(term) && ![...wanted, ...nouns].includes(term));
      const hints = Number(related) * 2 + Number(from !== undefined && namesTool(description, from)) * 2;
      // Among equals: an answer before the page, and a short recipe before a long one.
      const tie = (source?.kind === 'answer' ? 0.4 : producer ? 0.3 : 0.1) - 0.01 * (producer?.steps.length ?? 0);
      return byName + hints * (byName ? 1 : 0.2) - Number(foreign) * 0.9 + tie;
    };
    const ranked = [...this.#values.values(), ...(this.#site ? this.#site.#values.values() : [])]
      .filter(({ producer }) => !producer?.steps.some((step) => step.tool.name === tool.name))
      .map((known) => ({ ...known, score: score(known), value: isText ? String(known.value) : Number(known.value) }))
      .filter(({ score, value }) => score > 0 && !Number.isNaN(value))
      .sort((a, b) => b.score - a.score);
    const seen = new Set<string | number>();
    return ranked.filter(({ value }) => !seen.has(value) && seen.add(value));
  }

  #idOf({ value, key, producer }: KnownValue): string {
    return JSON.stringify([value, key, producer?.steps.at(-1)?.tool.name]);
  }

  #add(known: KnownValue): void {
    const id = this.#idOf(known);
    if (this.#values.size < MOST_VALUES && !this.#values.has(id)) this.#values.set(id, known);
  }
}
