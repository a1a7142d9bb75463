// A change is only called safe when every shape of the old schema is shown to lie within a shape of the new one.

import { type Json, type JsonObject, type JsonType, nestsDeeperThan, sameJson, stableJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { listOf, show } from '../../util/text.ts';
import { schemaProblems } from '../validate.ts';
import { compareAnnotations } from './annotations.ts';
import { canonicalSchema } from './canonical.ts';
import { rankOf, type SchemaChange, schemaChange } from './changes.ts';
import { accepts, compareConstraints, integersOf, rangesAreApart } from './constraints.ts';
import { SchemaDocument } from './document.ts';
import { compareElements, compareFields } from './members.ts';
import { areDisjoint, keyword, type Shape, shapesOf, TooComplex } from './shape.ts';

const MAX_COMPARISONS = 50_000;
const MAX_CHANGES = 200;
const TYPE_WORDS: Record<JsonType, string> = {
  null: 'null',
  boolean: 'a boolean',
  number: 'a number',
  string: 'a string',
  array: 'an array',
  object: 'an object',
};

const highestRank = (changes: SchemaChange[]): number => Math.max(0, ...changes.map(rankOf));
const describeOptions = (values: Json[]): string =>
  `the option${values.length > 1 ? 's' : ''} ${listOf([...new Set(values.map((value) => show(value, 60)))])}`;
const describeTypes = (shapes: Shape[]): string =>
  [...new Set(shapes.map(({ type }) => TYPE_WORDS[type]))].join(' or ');
const valuesOf = (shape: Shape): Json[] =>
  [...(shape.values?.values() ?? [])].filter((value) => accepts(shape, value) !== false);
const tooComplex = (): SchemaChange => schemaChange('undecidable', 'changed, and is too complex to compare');

function sortAndDedupe(changes: SchemaChange[]): SchemaChange[] {
  const distinct = new Map(changes.map((change) => [stableJson(change), change]));
  return [...distinct.values()].sort((a, b) => rankOf(b) - rankOf(a)).slice(0, MAX_CHANGES);
}

/** The least severe of several ways to explain a change. */
function leastSevere<T extends { changes: SchemaChange[] }>(ways: T[]): T | undefined {
  return ways.toSorted(
    (a, b) => highestRank(a.changes) - highestRank(b.changes) || a.changes.length - b.changes.length,
  )[0];
}

/** Names a branch of a union by the fields that have one fixed value. */
function describeBranch(shape: Shape): string {
  const fixed = keyword(shape, 'properties').flatMap((fields) =>
    Object.entries(fields ?? {}).flatMap(([name, schema]) => {
      const [only, ...more] = shapesOf([schema], shape.document).flatMap((each) =>
        each.values ? valuesOf(each) : [0, 0],
      );
      return only === undefined || more.length ? [] : [`${name}: ${show(only, 60)}`];
    }),
  );
  return fixed.length ? `the variant with ${fixed.join(', ')}` : `a variant of ${TYPE_WORDS[shape.type]}`;
}

class Comparison {
  readonly #old: SchemaDocument;
  readonly #now: SchemaDocument;
  /** Pairs under way count as unchanged where they turn up again: what is wrong with them is reported once. */
  readonly #known = new Map<string, SchemaChange[]>();
  /** Above zero while one of several branches is tried. Such results may be thrown away, so nothing may rest on them. */
  #trying = 0;
  #comparisons = 0;

  constructor(old: SchemaDocument, now: SchemaDocument) {
    this.#old = old;
    this.#now = now;
  }

  /** With `only`, values of other types are left out: a tool's input is always an object. */
  compare(old: Json[], now: Json[], only?: JsonType): SchemaChange[] {
    const [before, after] = [this.#old.fingerprint(old), this.#now.fingerprint(now)];
    if (before === after) return [];
    const pair = `${only}${before}${after}`;
    const known = this.#known.get(pair);
    if (known) return known;
    if (++this.#comparisons > MAX_COMPARISONS) return [tooComplex()];
    this.#known.set(pair, []);
    let changes: SchemaChange[];
    try {
      const wanted = ({ type }: Shape): boolean => type === (only ?? type);
      changes = sortAndDedupe(
        this.#unions(shapesOf(old, this.#old).filter(wanted), shapesOf(now, this.#now).filter(wanted)),
      );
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
      const instead = gained.length ? `, but ${describeTypes(gained)}` : '';
      changes.push(schemaChange('type_narrowed', `can no longer be ${describeTypes(lost)}${instead}`));
    } else if (gained.length) changes.push(schemaChange('type_widened', `can now also be ${describeTypes(gained)}`));

    const fresh = now.filter((shape) => !matched.has(shape));
    const added = fresh.flatMap(valuesOf).filter((value) => old.every((shape) => accepts(shape, value) === false));
    if (added.length) changes.push(schemaChange('option_added', `gained ${describeOptions(added)}`));
    for (const shape of fresh.filter(({ values }) => !values)) {
      const hadOptionsOnly = old.every(({ type, values }) => values || type !== shape.type);
      changes.push(
        hadOptionsOnly
          ? schemaChange('range_widened', 'is no longer limited to its options')
          : schemaChange('option_added', `gained ${describeBranch(shape)}`),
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
          const doubt = taken ? [] : [schemaChange('undecidable', `may no longer take ${show(value, 60)}`)];
          return [{ changes: [...doubt, ...compareAnnotations(shape, other)] }];
        });
        if (!ways.length) removed.push(value);
        return leastSevere(ways)?.changes ?? [];
      }),
    );
    return removed.length ? [schemaChange('option_removed', `lost ${describeOptions(removed)}`), ...changes] : changes;
  }

  /** An old shape without a list of options, against the new shape that suits it best. */
  #branch(old: Shape, now: Shape[], matched: Set<Shape>): SchemaChange[] {
    const sameType = now.filter(({ type }) => type === old.type);
    const open = sameType.filter(({ values }) => !values);
    const near =
      open.length > 1 ? open.filter((shape) => !areDisjoint(old, shape) && !rangesAreApart(old, shape)) : open;
    const ways = near.map((shape) => ({ shape, changes: this.#shapes(old, shape, near.length > 1) }));
    const best = leastSevere(ways);
    if (best) matched.add(best.shape);
    if (best && highestRank(best.changes) < 2) return best.changes;

    // Several new shapes together may still take what one old shape did.
    const few = integersOf(old);
    const listed = few && this.#options([{ ...old, values: new Map(few.map((value) => [String(value), value])) }], now);
    if (listed && highestRank(listed) < 2) return listed;
    if (!best) {
      if (open.length) return [schemaChange('option_removed', `lost ${describeBranch(old)}`)];
      return [schemaChange('range_narrowed', `is now limited to ${describeOptions(sameType.flatMap(valuesOf))}`)];
    }
    if (few || near.length === 1 || old.type === 'object' || old.type === 'array') return best.changes;
    return [schemaChange('undecidable', 'changed among overlapping alternatives, so some values may no longer fit')];
  }

  #shapes(old: Shape, now: Shape, isTry: boolean): SchemaChange[] {
    const members = old.type === 'object' ? compareFields : old.type === 'array' ? compareElements : undefined;
    this.#trying += Number(isTry);
    try {
      const inner = members?.(old, now, (before, after) => this.compare(before, after)) ?? [];
      return [...compareConstraints(old, now), ...compareAnnotations(old, now), ...inner];
    } finally {
      this.#trying -= Number(isTry);
    }
  }
}

/** How a schema changed for someone who sends values to it, worst first. */
export function diffSchemas(before: JsonObject, after: JsonObject, only?: JsonType): SchemaChange[] {
  if ([before, after].some((schema) => nestsDeeperThan(schema, LIMITS.nesting))) {
    return sameJson(before, after) ? [] : [tooComplex()];
  }
  const [oldRoot, newRoot] = [canonicalSchema(before), canonicalSchema(after)];
  if (sameJson(oldRoot, newRoot)) return [];
  const [old, now] = [new SchemaDocument(oldRoot), new SchemaDocument(newRoot)];
  const changes = new Comparison(old, now).compare([old.root], [now.root], only);
  if (highestRank(changes) > 0) return changes;
  if (old.hasUnresolvedRefs || now.hasUnresolvedRefs) {
    return [schemaChange('undecidable', 'changed, and uses references that cannot be followed'), ...changes];
  }
  const [problem] = schemaProblems(after);
  return problem
    ? [schemaChange('undecidable', `changed, and is not valid JSON Schema: ${problem}`), ...changes]
    : changes;
}
