// Static checks of steps, before a browser starts.

import { type Document, errorAt, type Locate } from '../../config/document.ts';
import type { Project } from '../../config/project/load.ts';
import { type Step, type StepList, stepsAt } from '../../config/steps.ts';
import type { Expect } from '../../config/steps-expect.ts';
import type { Path } from '../../model/path.ts';
import { type Reference, referencesIn, resolveText } from '../../model/references.ts';
import { isRelativeDate } from '../../model/relative-dates.ts';
import { ProofError } from '../../util/errors.ts';
import { isObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { truncate } from '../../util/text.ts';
import { kindOf } from './kinds.ts';

/** The steps at `path` in the config. */
export function configSteps({ source }: Project, path: Path, steps?: readonly Step[]): StepList {
  // Without a config file there are no steps, so nothing is ever located.
  return stepsAt(source?.document as Document, path, steps);
}

export function expectOf(step: Step): Expect {
  return (step.expect as Expect | undefined) ?? {};
}

/** The names under which a step leaves its result. */
export function namesOf(step: Step): string[] {
  return [step.await ?? step.cancel, step.as].filter((name) => typeof name === 'string');
}

/** Like `call search_trainings`. */
export function titleOf(step: Step): string {
  const kind = kindOf(step);
  const target = step[kind];
  if (isObject(target)) return `${kind} ${Object.keys(target).join(', ')}`;
  return typeof target === 'string' ? `${kind} ${truncate(target, 120)}` : kind;
}

export function judgesEffects(step: Step): boolean {
  const { writes, requests, storage, effects, outcomeUnknown } = expectOf(step);
  return [writes, requests, storage, effects, outcomeUnknown].some((wanted) => wanted !== undefined);
}

/** The `settle` that a page needs for these steps: waiting for every late write pays only where one could matter. */
export function settleFor(steps: readonly Step[]): 'all' | 'own' {
  return steps.some((step) => judgesEffects(step) || 'fault' in step) ? 'all' : 'own';
}

/** Runs a check, and points its error at a line. */
function located<T>(locate: Locate, at: Path, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof ProofError ? errorAt(locate(at), error.message, error.code) : error;
  }
}

/** Like `referencesIn`, and in keys too where those are selectors, routes or storage keys. A broken one is an error at its line. */
function referencesAt(value: unknown, locate: Locate, at: Path = []): Reference[] {
  if (typeof value === 'object' && value !== null) {
    const keysCount = at[0] === 'expect' && /^(requests|storage,\w+|page,(text|value))$/.test(at.slice(1).join());
    return Object.entries(value).flatMap(([key, item]) => {
      const inner = [...at, Array.isArray(value) ? Number(key) : key];
      return [...(keysCount ? referencesAt(key, locate, inner) : []), ...referencesAt(item, locate, inner)];
    });
  }
  return located(locate, at, () => referencesIn(value, at));
}

export interface CheckOptions {
  /** False lets environment variables be unset, for steps that will not run. */
  needsVariables?: boolean;
}

/** Throws an exit-2 error at the first `${…}` in a value that can have no value. */
export function checkReferences(
  value: unknown,
  known: Iterable<string>,
  locate: Locate,
  options: CheckOptions = {},
): Reference[] {
  const names = [...known];
  const references = referencesAt(value, locate);
  for (const { text, name, path, at } of references) {
    if (name !== 'env' && !names.includes(name) && (path.length > 0 || !isRelativeDate(name))) {
      const hint =
        didYouMean(name, names) || ` Name an earlier step's result with "as: ${name}", or write \${env.${name}}.`;
      throw errorAt(locate(at), `Nothing is named "${name}" in ${text}.${hint}`, 'unknown_reference');
    }
    if (name === 'env' && options.needsVariables !== false) located(locate, at, () => resolveText(text, {}));
  }
  return references;
}

function checkUnawaited(step: Step, locate: Locate): void {
  if (!('call' in step) || step.wait !== false) return;
  const early = Object.entries(expectOf(step)).find(
    ([key, wanted]) => key !== 'tools' && key !== 'page' && !(key === 'status' && wanted === 'pending'),
  );
  if (!early) return;
  const message = `With wait: false the call has not ended here, so ${early[0]} cannot be judged. Expect it on an await step.`;
  throw errorAt(locate(['expect', early[0]]), message);
}

/**
 * Checks every reference, `await` and `cancel` of lists that run one after another, and throws an exit-2 error at the
 * first that is wrong. `known` are the names in scope at the start; the names in scope at the end are returned.
 */
export function checkSteps(
  lists: StepList | StepList[],
  known: Iterable<string> = [],
  options: CheckOptions = {},
): string[] {
  const names = new Set(known);
  const calls = new Set<string>();
  const running = new Set<string>();
  for (const list of [lists].flat()) {
    for (const [index, step] of list.steps.entries()) {
      const locate: Locate = (path) => list.locate([index, ...path]);
      const check = (part: object): void => {
        const early = checkReferences(part, names, locate, options).find(({ name }) => running.has(name));
        if (!early) return;
        const message = `${early.text} has no value yet. Put "await: ${early.name}" before this step.`;
        throw errorAt(locate(early.at), message);
      };
      const { expect, ...action } = step;
      check(action);
      checkUnawaited(step, locate);
      const [first = ''] = namesOf(step);
      if (('await' in step || 'cancel' in step) && !calls.has(first)) {
        const hint = didYouMean(first, calls) || ` Name one with "as: ${first}".`;
        throw errorAt(locate([kindOf(step)]), `No earlier call is named "${first}".${hint}`, 'unknown_reference');
      }
      for (const name of namesOf(step)) {
        names.add(name);
        if ('call' in step) calls.add(name);
        if ('call' in step && step.wait === false) running.add(name);
        else running.delete(name);
      }
      check({ expect });
    }
  }
  return [...names];
}
