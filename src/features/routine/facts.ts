// What a person sees before a write, and how it differs from what they saw before.

import { formatPath, type Path, parsePath, valueAt } from '../../model/path.ts';
import type { Scope } from '../../model/references.ts';
import type { FactChange, Shown } from '../../model/routine-run.ts';
import { isObject, type Json, type JsonObject, own, sameJson } from '../../util/json.ts';
import { type CallStep, type Routine, readsBefore, shownAt } from './format.ts';
import { blocked } from './stop.ts';

function replaced(value: Json | undefined, [key, ...rest]: Path, by: Json): Json {
  if (key === undefined) return by;
  return isObject(value) ? { ...value, [key]: replaced(own(value, String(key)), rest, by) } : (value ?? null);
}

/** The facts of the checkpoint at `index`. Of a list that was picked from, only the chosen element counts. */
export function factsAt(routine: Routine, index: number, scope: Scope): JsonObject {
  let results = scope as Json;
  for (const step of readsBefore(routine, index).reverse()) {
    if ('pick' in step) results = replaced(results, parsePath(step.pick), [valueAt(results, [step.as]) ?? null]);
  }
  return Object.fromEntries(
    shownAt(routine, index).map((path) => {
      const value = valueAt(results, parsePath(path));
      if (value !== undefined) return [path, value];
      throw blocked('reference_unclear', `${path} is to be shown before the write, but the site no longer gives it.`);
    }),
  );
}

/** What an agreement is bound to: all that is shown, but for the inputs that the file says are new on each read. */
export function boundPart({ confirm }: CallStep, shows: Shown): Shown {
  const varies = (confirm !== true && confirm?.varies) || [];
  return {
    ...shows,
    input: Object.fromEntries(Object.entries(shows.input).filter(([name]) => !varies.includes(name))),
  };
}

function differences(before: Json | undefined, now: Json | undefined, path: Path): FactChange[] {
  if (sameJson(before, now)) return [];
  const keys =
    isObject(before) && isObject(now)
      ? Object.keys({ ...before, ...now })
      : Array.isArray(before) && Array.isArray(now) && before.length === now.length
        ? [...now.keys()]
        : undefined;
  if (!keys) return [{ path: String(path[0]) + formatPath(['_', ...path.slice(1)]).slice(1), before, now }];
  return keys.flatMap((key) => differences(valueAt(before, [key]), valueAt(now, [key]), [...path, key]));
}

export function changesBetween(before: Shown, now: Shown): FactChange[] {
  return [
    ...Object.keys(now.facts).flatMap((path) => differences(own(before.facts, path), now.facts[path], [path])),
    ...differences(before.input, now.input, ['input']),
  ];
}
