// A change is only called safe when every shape of the old schema is shown to lie within a shape of the new one.

import { type Json, type JsonObject, nestsDeeperThan, sameJson, stableJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { listOf, show } from '../../util/text.ts';
import { schemaProblems } from '../validate.ts';
import { canonicalSchema } from './canonical.ts';
import { here, rankOf, type SchemaChange } from './changes.ts';
import { accepts, compareLimits, rangesAreApart, wholeNumbersOf } from './limits.ts';
import { compareElements, compareFields } from './members.ts';
import { compareNotes } from './notes.ts';
import { areDisjoint, keyword, type Shape, shapesOf, TooComplex, type Type } from './shape.ts';
import { Source } from './source.ts';

const MOST_COMPARISONS = 50_000;
const MOST_CHANGES = 200;
const TYPE_WORDS: Record<Type, string> = {
  null: 'null',
  boolean: 'true or false',
  number: 'a number',
  string: 'text',
  array: 'a list',
  object: 'an object',
};

const worstOf = (changes: SchemaChange[]): number => Math.max(0, ...changes.map(rankOf));
const optionWords = (values: Json[]): string =>
  `the option${values.length > 1 ? 's' : ''} ${listOf([...new Set(values.map((value) => show(value, 60)))])}`;
const typeWords = (shapes: Shape[]): string => [...new Set(shapes.map(({ type }) => TYPE_WORDS[type]))].join(' or ');
const valuesOf = (shape: Shape): Json[] =>
  [...(shape.values?.values() ?? [])].filter((value) => accepts(shape, value) !== false);
const tooComplex = (): SchemaChange => here('undecidable', 'changed, and is too complex to compare');

function tidy(changes: SchemaChange[]): SchemaChange[] {
  const distinct = new Map(changes.map((change) => [stableJson(change), change]));
  return [...distinct.values()].sort((a, b) => rankOf(b) - rankOf(a)).slice(0, MOST_CHANGES);
}

/** The mildest of several ways to explain a change. */
function mildest<T extends { changes: SchemaChange[] }>(ways: T[]): T | undefined {
  return ways.toSorted((a, b) => worstOf(a.changes) - worstOf(b.changes) || a.changes.length - b.changes.length)[0];
}

/** Names a branch of a union by the fields that have one fixed value. */
function branchWords(shape: Shape): string {
  const fixed = keyword(shape, 'properties').flatMap((fields) =>
    Object.entries(fields ?? {}).flatMap(([name, schema]) => {
      const [only, ...more] = shapesOf([schema], shape.source).flatMap((each) =>
        each.values ? valuesOf(each) : [0, 0],
      );
      return only === undefined || more.length ? [] : [`${name}: ${show(only, 60)}`];
    }),
  );
  return fixed.length ? `the variant with ${fixed.join(', ')}` : `a variant of ${TYPE_WORDS[shape.type]}`;
}

class Comparison {
  readonly #old: Source;
  readonly #now: Source;
  /** Pairs under way count as unchanged where they turn up again: what is wrong with them is reported once. */
  readonly #known = new Map<string, SchemaChange[]>();
  /** Above zero while one of several branches is tried. Such results may be thrown away, so nothing may rest on them. */
  #trying = 0;
  #comparisons = 0;

  constructor(old: Source, now: Source) {
    this.#old = old;
    this.#now = now;
  }

  /** With `only`, values of other types are left out: a tool's input is always an object. */
  compare(old: Json[], now: Json[], only?: Type): SchemaChange[] {
    const [before, after] = [this.#old.fingerprint(old), this.#now.fingerprint(now)];
    if (before === after) return [];
    const pair = `${only}${before}${after}`;
    const known = this.#known.get(pair);
    if (known) return known;
    if (++this.#comparisons > MOST_COMPARISONS) return [tooComplex()];
    this.#known.set(pair, []);
    let changes: SchemaChange[];
    try {
      const wanted = ({ type }: Shape): boolean => type === (only ?? type);
      changes = tidy(this.#unions(shapesOf(old, this.#old).filter(wanted), shapesOf(now, this.#now).filter(wanted)));
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      changes = [tooComplex()];
    }
    if (this.#trying) this.#known.delete(pair);
    else this.#known.set(pair, changes);
    return changes;
  }

  #unions(old: Shape[], now: Shape[]): SchemaChange[] {
    const hasType = (shapes: Shape[], { type }: Shape): boolean => shapes.some((shape) => shape.type === type);
    const lost = old.filter((shape) => !hasType(now, shape));
    const gained = now.filter((shape) => !hasType(old, shape));
    const kept = old.filter((shape) => !lost.includes(shape));
    const matched = new Set(gained);
    const changes = [
      ...this.#options(kept, now),
      ...kept.filter(({ values }) => !values).flatMap((shape) => this.#branch(shape, now, matched)),
    ];
    if (lost.length) {
      const instead = gained.length ? `, but ${typeWords(gained)}` : '';
      changes.push(here('type_narrowed', `can no longer be ${typeWords(lost)}${instead}`));
    } else if (gained.length) changes.push(here('type_widened', `can now also be ${typeWords(gained)}`));

    const fresh = now.filter((shape) => !matched.has(shape));
    const added = fresh.flatMap(valuesOf).filter((value) => old.every((shape) => accepts(shape, value) === false));
    if (added.length) changes.push(here('option_added', `gained ${optionWords(added)}`));
    for (const shape of fresh.filter(({ values }) => !values)) {
      const hadOptionsOnly = old.every(({ type, values }) => values || type !== shape.type);
      changes.push(
        hadOptionsOnly
          ? here('range_widened', 'is no longer limited to its options')
          : here('option_added', `gained ${branchWords(shape)}`),
      );
    }
    return changes;
  }

  /** Each old option is looked up in the new shapes. */
  #options(old: Shape[], now: Shape[]): SchemaChange[] {
    const removed: Json[] = [];
    const changes = old.flatMap((shape) =>
      valuesOf(shape).flatMap((value) => {
        const ways = now.flatMap((other) => {
          const taken = accepts(other, value);
          if (taken === false) return [];
          const doubt = taken ? [] : [here('undecidable', `may no longer take ${show(value, 60)}`)];
          return [{ changes: [...doubt, ...compareNotes(shape, other)] }];
        });
        if (!ways.length) removed.push(value);
        return mildest(ways)?.changes ?? [];
      }),
    );
    return removed.length ? [here('option_removed', `lost ${optionWords(removed)}`), ...changes] : changes;
  }

  /** An old shape without a list of options, against the new shape that suits it best. */
  #branch(old: Shape, now: Shape[], matched: Set<Shape>): SchemaChange[] {
    const sameType = now.filter(({ type }) => type === old.type);
    const open = sameType.filter(({ values }) => !values);
    const near =
      open.length > 1 ? open.filter((shape) => !areDisjoint(old, shape) && !rangesAreApart(old, shape)) : open;
    const ways = near.map((shape) => ({ shape, changes: this.#shapes(old, shape, near.length > 1) }));
    const best = mildest(ways);
    if (best) matched.add(best.shape);
    if (best && worstOf(best.changes) < 2) return best.changes;

    // Several new shapes together may still take what one old shape did.
    const few = wholeNumbersOf(old);
    const listed = few && this.#options([{ ...old, values: new Map(few.map((value) => [String(value), value])) }], now);
    if (listed && worstOf(listed) < 2) return listed;
    if (!best) {
      if (open.length) return [here('option_removed', `lost ${branchWords(old)}`)];
      return [here('range_narrowed', `is now limited to ${optionWords(sameType.flatMap(valuesOf))}`)];
    }
    if (few || near.length === 1 || old.type === 'object' || old.type === 'array') return best.changes;
    return [here('undecidable', 'changed among overlapping alternatives, so some values may no longer fit')];
  }

  #shapes(old: Shape, now: Shape, isTry: boolean): SchemaChange[] {
    const members = old.type === 'object' ? compareFields : old.type === 'array' ? compareElements : undefined;
    this.#trying += Number(isTry);
    try {
      const inner = members?.(old, now, (before, after) => this.compare(before, after)) ?? [];
      return [...compareLimits(old, now), ...compareNotes(old, now), ...inner];
    } finally {
      this.#trying -= Number(isTry);
    }
  }
}

/** How a schema changed for someone who sends values to it, worst first. */
export function diffSchemas(before: JsonObject, after: JsonObject, only?: Type): SchemaChange[] {
  if ([before, after].some((schema) => nestsDeeperThan(schema, LIMITS.nesting))) {
    return sameJson(before, after) ? [] : [tooComplex()];
  }
  const [oldRoot, newRoot] = [canonicalSchema(before), canonicalSchema(after)];
  if (sameJson(oldRoot, newRoot)) return [];
  const [old, now] = [new Source(oldRoot), new Source(newRoot)];
  const changes = new Comparison(old, now).compare([old.root], [now.root], only);
  if (worstOf(changes) > 0) return changes;
  if (old.hasUnresolvedRefs || now.hasUnresolvedRefs) {
    return [here('undecidable', 'changed, and uses references that cannot be followed'), ...changes];
  }
  const [problem] = schemaProblems(after);
  return problem ? [here('undecidable', `changed, and is not valid JSON Schema: ${problem}`), ...changes] : changes;
}
