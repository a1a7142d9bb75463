// Further calls of a tool, each of which differs from its recipe in one thing.
import type { Subject } from '../../explore/audit.ts';
import { interleave } from '../../explore/inputs/probes.ts';
import type { Recipe, RecipeStep } from '../../explore/recipe.ts';
import { writesOf } from '../../model/calls.ts';
import { flatten, schemaAt, typeOf } from '../../schema/flatten.ts';
import { withValue } from '../../schema/sample/slots.ts';
import { requiredOf } from '../../schema/walk.ts';
import { type Json, type JsonObject, sameJson } from '../../util/json.ts';
import { nextInList, partsOf } from '../values.ts';
import { isLocalAction } from './fill.ts';
import { type Changes, changed, distinctValues, type FilterSearch, fullInput, isValid, variedNames } from './inputs.ts';
import type { Start } from './scenario.ts';
import { aroundThresholds } from './thresholds.ts';

const MOST = { options: 5, variants: 12 };

/**
 * The call for the next record of the list that gave its id. The recipe's own is often the first or the open one,
 * which a tool that ignores the id would take too.
 */
export function forNextRecord({ setup, step }: Recipe, { nextIds }: Start): RecipeStep[] {
  for (const { path, value } of partsOf(step.input)) {
    const binding = step.bindings.find(({ at }) => sameJson(at, path));
    const others = step.bindings.filter((each) => each !== binding);
    const source = binding?.source.kind === 'answer' && binding.source.word === undefined ? binding.source : undefined;
    const next = source && nextInList(setup[source.step]?.call.value ?? null, source.path);
    const id = next?.value ?? nextIds?.get(value);
    if (id === undefined || typeof id !== typeof value) continue;
    const bindings = next ? [...others, { at: path, source: { ...source, path: next.path } }] : others;
    return [{ ...step, input: withValue(step.input, path, id), bindings }];
  }
  return [];
}

/** The call that made the recipe's record, for a second one. With only one, removing it looks like removing all. */
export function makeSecondRecord({ setup, step }: Recipe, subjects: Subject[], start: Start): RecipeStep[] {
  const maker = setup.at(-1);
  const isUsed = step.bindings.some(({ source }) => source.kind === 'answer' && source.step === setup.length - 1);
  const subject = subjects.find(({ tool }) => tool.name === maker?.tool.name);
  if (!maker || !subject || !isUsed || !isLocalAction(maker)) return [];
  const next = forNextRecord({ setup: setup.slice(0, -1), step: maker }, start);
  return next.length
    ? next
    : [{ ...maker, input: { ...maker.input, ...Object.fromEntries(distinctValues(subject, maker)) } }];
}

/** For each parameter of an action, inputs that set it to its options, to both booleans, or to its limits. */
export async function findVariants(subject: Subject, step: RecipeStep, search: FilterSearch): Promise<JsonObject[][]> {
  const root = step.tool.inputSchema;
  const full = fullInput(subject, step);
  const names = variedNames(root, search).filter((name) => !step.bindings.some(({ at }) => at[0] === name));
  const optional = names.filter((name) => !requiredOf(flatten(root, root)).includes(name));
  const lists: JsonObject[][] = [];
  const lowest: JsonObject[] = [];
  for (const name of names) {
    const schema = schemaAt(root, [name]) ?? {};
    // One optional parameter may overrule another, so it goes alone if the tool takes that.
    const alone: Changes = Object.fromEntries(optional.map((other) => [other, undefined]));
    const needsTrying = optional.some((other) => other !== name && other in step.input);
    const base = !needsTrying || (await search.ask({ ...alone, [name]: full[name] })) !== undefined ? alone : {};
    const inputsWith = (values: (Json | undefined)[]): JsonObject[] =>
      values.map((value) => changed(step.input, { ...base, [name]: value })).filter((input) => isValid(input, step));

    const isLocal = !writesOf(step.call.effects).length && !search.isLive;
    const ask = (value: number): Promise<Json | undefined> => search.ask({ ...base, [name]: value });
    let values: Json[] = isLocal ? await aroundThresholds(name, schema, ask, search.ids) : [];
    if (Array.isArray(schema.enum)) values = schema.enum.slice(0, MOST.options);
    else if (typeOf(schema) === 'boolean') values = [false, true];
    else if (!values.length && optional.includes(name) && full[name] !== undefined) values = [full[name]];
    lists.push(inputsWith(values));
    if (typeof schema.minimum === 'number' && !values.includes(schema.minimum))
      lowest.push(...inputsWith([schema.minimum]));
  }
  const kept = new Set(interleave(lists).slice(0, MOST.variants));
  // A repeat tells adding from replacing, and setting from toggling.
  const repeats = !writesOf(step.call.effects).length;
  const groups = lists.map((list) => [...list.slice(0, Number(repeats)), ...list].filter((each) => kept.has(each)));
  // The lowest number often removes what the other calls need.
  return [...groups, lowest].filter(({ length }) => length);
}
