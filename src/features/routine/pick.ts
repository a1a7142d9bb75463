// Chooses one element of a list, and never by its place.

import { describePattern, matches, resolvePattern } from '../../model/match.ts';
import { type Path, parsePath, valueAt } from '../../model/path.ts';
import { referencesIn, type Scope } from '../../model/references.ts';
import type { Choice, RunRequest } from '../../model/routine-run.ts';
import { isObject, type Json } from '../../util/json.ts';
import { plural, show } from '../../util/text.ts';
import { digestOf } from './crypto.ts';
import type { PickStep, Routine } from './format.ts';
import { blocked, Stop } from './stop.ts';

const ID_NAME = /(^|_)id$|[a-z]I[dD]$|^(sku|slug|code|name)$/;

/** Short ids that stay with an element when the list is fetched again: a field that tells them apart, or a hash. */
function idsOf(elements: Json[], used: Path[]): string[][] {
  const named = Object.keys(isObject(elements[0]) ? elements[0] : {}).filter((key) => ID_NAME.test(key));
  const paths = [...named.map((key) => [key]), ...used, []];
  const columns = paths
    .map((path) => elements.map((element) => valueAt(element, path)))
    .filter((values) => values.every((value) => /^(string|number)$/.test(typeof value) && /^.{1,64}$/.test(`${value}`)))
    .map((values) => values.map(String));
  const column = columns.find((values) => new Set(values).size === values.length);
  return elements.map((element, at) => [...(column ? [column[at] as string] : []), digestOf(element).slice(0, 8)]);
}

function qualifying(step: PickStep, scope: Scope): Json[] {
  const [name = '', ...path] = parsePath(step.pick);
  const list = valueAt(scope[name], path);
  if (!Array.isArray(list)) {
    throw blocked('reference_unclear', `${step.pick} should be a list to pick from, but is ${show(list, 100)}.`);
  }
  const where = step.where === undefined ? undefined : resolvePattern(step.where, scope);
  const found = list.filter((element) => where === undefined || matches(element, where));
  if (found.length) return [...new Map(found.map((element) => [digestOf(element), element])).values()];
  const fact = list.length
    ? `None of the ${plural(list.length, 'element')} of ${step.pick} matches ${describePattern(where ?? null)}`
    : `${step.pick} is empty`;
  throw blocked('reference_unclear', `${fact}, so there is no ${step.as} to continue with. Try other inputs.`);
}

/** The one element that qualifies, or the one that a person chose. A choice made here is added to `choices`. */
export async function pick(
  step: PickStep,
  { routine, scope, choices }: { routine: Routine; scope: Scope; choices: Map<string, string> },
  choose: RunRequest['choose'],
): Promise<Json> {
  const elements = qualifying(step, scope);
  const used = referencesIn(routine.steps).flatMap(({ name, path }) => (name === step.as ? [path] : []));
  const ids = idsOf(elements, used);
  const chosen = (id: string | undefined): Json | undefined => elements[ids.findIndex((own) => own.includes(id ?? ''))];
  const earlier = choices.get(step.as);
  // If what was chosen has gone, the one that is left does not take its place.
  const settled = earlier === undefined && elements.length === 1 ? elements[0] : chosen(earlier);
  if (settled !== undefined) return settled;

  const choice: Choice = { name: step.as, options: elements.map((value, at) => ({ id: ids[at]?.[0] ?? '', value })) };
  const answer = await choose?.(structuredClone(choice));
  const element = chosen(answer);
  if (answer !== undefined && element !== undefined) {
    choices.set(step.as, answer);
    return element;
  }
  const wrong = answer ?? earlier;
  const fact =
    wrong === undefined ? `${elements.length} elements qualify in` : `${show(wrong)} is not among the options in`;
  throw new Stop({ status: 'needs_choice', choice }, `${fact} ${step.pick}. Choose one with --choose ${step.as}=ID.`);
}
