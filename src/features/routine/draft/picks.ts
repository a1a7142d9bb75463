// Turns list indexes into `pick` steps, since a position may hold something else on the next run.

import { fieldOf, takeName } from '../../../draft/values.ts';
import { matches } from '../../../model/match.ts';
import { formatPath, type Path, valueAt } from '../../../model/path.ts';
import { isObject, type Json, type JsonObject, own, stableJson } from '../../../util/json.ts';
import { termsOf } from '../../../util/words.ts';
import type { PickStep, RoutineStep } from '../format.ts';
import type { Advice } from './advice.ts';
import type { Inputs } from './inputs.ts';

const indexesIn = (path: Path): number => path.filter((key) => typeof key === 'number').length;
const GENERIC_LIST = /^(item|result|data|list|row|entry|value|record|matche|hit|)$/;

/** The routine so far. */
export interface DraftState {
  advice: Advice;
  steps: RoutineStep[];
  notes: string[];
  /** The step names that are taken. */
  names: Set<string>;
  inputs: Inputs;
  /** The recorded results, by step name. */
  results: JsonObject;
}

export class Picks {
  readonly #draft: DraftState;
  /** The names of picked elements, by their path. */
  readonly #picked = new Map<string, string>();

  constructor(draft: DraftState) {
    this.#draft = draft;
  }

  /** Lower for a path with fewer lists on it, and for one whose elements are picked already. */
  costOf(path: Path): number {
    return 2 * indexesIn(path) - path.filter((_, at) => this.#picked.has(stableJson(path.slice(0, at + 1)))).length;
  }

  /** The same place without indexes. Adds the `pick` steps that it needs. */
  pathTo(place: Path, field: string): Path {
    let path: Path = [];
    for (const [at, key] of place.entries()) {
      if (typeof key === 'string') {
        path.push(key);
        continue;
      }
      const element = stableJson(place.slice(0, at + 1));
      const isLast = indexesIn(place.slice(at + 1)) === 0;
      const name = this.#picked.get(element) ?? this.#pick(path, place.slice(0, at), key, isLast ? field : '');
      this.#picked.set(element, name);
      path = [name];
    }
    return path;
  }

  #pick(written: Path, place: Path, index: number, field: string): string {
    const { steps, notes, names, inputs } = this.#draft;
    const list = valueAt(this.#draft.results, place) as Json[];
    const element = list[index] as Json;
    const [where, recorded]: [JsonObject, JsonObject] = [{}, {}];
    for (const [key, value] of Object.entries(isObject(element) ? element : {})) {
      if (key.startsWith('$') || key === '__proto__') continue;
      for (const each of Array.isArray(value) ? value : [value]) {
        const wrap = (inner: Json): Json => (Array.isArray(value) ? { $some: inner } : inner);
        const tellsApart = list.some((other) => !isObject(other) || !matches(own(other, key), wrap({ $exact: each })));
        const reference = typeof each === 'object' ? undefined : inputs.inElement(each, key, tellsApart);
        if (reference) [where[key], recorded[key]] = [wrap(reference), wrap(each)];
      }
    }
    const listName = place.length > 1 ? termsOf(fieldOf(place)).join('_') : '';
    const noun = (GENERIC_LIST.test(listName) && /^(.+?)[_-]?(id|Id|ID)s?$/.exec(field)?.[1]) || listName;
    const hasWhere = Object.keys(where).length > 0;
    const step: PickStep = {
      pick: formatPath(written),
      ...(hasWhere ? { where } : {}),
      as: takeName(noun || 'item', names),
    };
    steps.push(step);
    if (list.filter((other) => !hasWhere || matches(other, recorded)).length > 1) {
      const advice = this.#draft.advice.pick;
      notes.push(`Several elements of ${step.pick} qualified, so a run will ask which ${step.as} is meant. ${advice}`);
    }
    return step.as;
  }
}
