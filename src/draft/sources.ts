// Finds the earlier result that a recorded value came from, and writes the way to it.

import type { PickStep, RoutineStep } from '../features/routine/format.ts';
import { matches } from '../model/match.ts';
import { formatPath, type Path, valueAt } from '../model/path.ts';
import { isObject, type Json, type JsonObject, own, stableJson } from '../util/json.ts';
import type { Given } from './given.ts';
import { areRelated, fieldOf, isCommon, partsOf, spelling, takeName, wordsOf } from './values.ts';

const keyOf = (value: Json): string => (typeof value === 'object' ? stableJson(value) : spelling(value));
const depthOf = (path: Path): number => path.filter((key) => typeof key === 'number').length;
const ANY_LIST = /^(item|result|data|list|row|entrie|value|record|matche|hit|)$/;
const ABOUT_ACCOUNT = 'user account customer member owner';

export interface Drafting {
  steps: RoutineStep[];
  notes: string[];
  names: Set<string>;
  given: Given;
}

export class Sources {
  readonly #draft: Drafting;
  readonly #results: JsonObject = {};
  /** Where each value stands, earliest first. A path starts with the name of a result. */
  readonly #places = new Map<string, Path[]>();
  /** The names of picked elements, by their place. */
  readonly #picked = new Map<string, string>();

  constructor(draft: Drafting) {
    this.#draft = draft;
  }

  /** Adds a result. What it only echoes of the `typed` values did not come from it. */
  add(name: string, result: Json, typed: ReadonlySet<string> = new Set()): void {
    this.#results[name] = result;
    for (const { path, value } of partsOf(result, [name])) {
      // A reference cannot spell a brace or a default.
      if (value === null || typeof value === 'boolean' || /[{}]|:-/.test(path.join())) continue;
      const key = keyOf(value);
      if (typed.has(key) && !isCommon(value)) continue;
      const places = this.#places.get(key) ?? [];
      this.#places.set(key, places);
      places.push(path);
    }
  }

  /** The name of a result whose text holds the value, although no field does. */
  mentioning(value: Json): string | undefined {
    if (typeof value !== 'string' || !/\d/.test(value) || isCommon(value)) return undefined;
    return Object.keys(this.#results).find((name) => JSON.stringify(this.#results[name]).includes(value));
  }

  /**
   * A reference to the earliest result that holds the value, with `pick` steps for the lists on the way. With
   * `byName`, only a field whose name is like `field` counts. `subject` names the value in notes.
   */
  reference(value: Json, field: string, subject: string, byName: boolean): string | undefined {
    const isNamed = (path: Path): boolean => areRelated(field, fieldOf(path));
    const all = (this.#places.get(keyOf(value)) ?? []).filter((path) => isNamed(path) || !(byName || isCommon(value)));
    // An account's id may be the same small number as anything else's.
    const others = areRelated(field, ABOUT_ACCOUNT) ? [] : all.filter(([name]) => name !== 'account');
    const places = others.length || (isCommon(value) && !areRelated(field, ABOUT_ACCOUNT)) ? others : all;
    const [earliest, ...later] = new Set(places.map(([name]) => String(name)));
    const cost = (path: Path): number => (isNamed(path) ? 0 : 100) + 10 * depthOf(path) - this.#pickedOn(path) * 5;
    const [best] = places.filter(([name]) => name === earliest).sort((a, b) => cost(a) - cost(b));
    if (!best) return undefined;
    const path = formatPath(this.#withPicks(best, field));
    if (later.length) {
      this.#draft.notes.push(
        `${subject} was in the results of ${[earliest, ...later].join(' and ')}. The earliest is used.`,
      );
    } else if (!isNamed(best))
      this.#draft.notes.push(`${subject} had the same value as ${path}, and is taken from there.`);
    return `\${${path}}`;
  }

  #pickedOn(path: Path): number {
    return path.filter((_, at) => this.#picked.has(stableJson(path.slice(0, at + 1)))).length;
  }

  #withPicks(place: Path, field: string): Path {
    let path: Path = [];
    for (const [at, key] of place.entries()) {
      if (typeof key === 'string') {
        path.push(key);
        continue;
      }
      const element = stableJson(place.slice(0, at + 1));
      const isLast = depthOf(place.slice(at + 1)) === 0;
      const name = this.#picked.get(element) ?? this.#pick(path, place.slice(0, at), key, isLast ? field : '');
      this.#picked.set(element, name);
      path = [name];
    }
    return path;
  }

  #pick(written: Path, place: Path, index: number, field: string): string {
    const { steps, notes, names, given } = this.#draft;
    const list = valueAt(this.#results, place) as Json[];
    const element = list[index] as Json;
    const [where, recorded]: [JsonObject, JsonObject] = [{}, {}];
    for (const [key, value] of Object.entries(isObject(element) ? element : {})) {
      if (key.startsWith('$') || key === '__proto__') continue;
      for (const each of Array.isArray(value) ? value : [value]) {
        const wrap = (inner: Json): Json => (Array.isArray(value) ? { $some: inner } : inner);
        const tellsApart = list.some((other) => !isObject(other) || !matches(own(other, key), wrap({ $exact: each })));
        const reference = typeof each === 'object' ? undefined : given.inElement(each, key, tellsApart);
        if (reference) [where[key], recorded[key]] = [wrap(reference), wrap(each)];
      }
    }
    const listName = place.length > 1 ? wordsOf(fieldOf(place)).join('_') : '';
    const noun = (ANY_LIST.test(listName) && /^(.+?)[_-]?(id|Id|ID)s?$/.exec(field)?.[1]) || listName;
    const hasWhere = Object.keys(where).length > 0;
    const step: PickStep = {
      pick: formatPath(written),
      ...(hasWhere ? { where } : {}),
      as: takeName(noun || 'item', names),
    };
    steps.push(step);
    if (list.filter((other) => !hasWhere || matches(other, recorded)).length > 1) {
      const advice = `To pick by a field, give its value with --input when saving, or add it under "where".`;
      notes.push(`Several elements of ${step.pick} qualified, so a run will ask which ${step.as} is meant. ${advice}`);
    }
    return step.as;
  }
}
