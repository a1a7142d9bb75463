// A recipe is as short as can be, so a tool that clears or removes finds little in it to get wrong. These calls fill
// the page first.
import { onlyReads } from '../../explore/probing/grade.ts';
import { mergeSteps, type Recipe, type RecipeStep } from '../../explore/recipe.ts';
import { writesOf } from '../../model/calls.ts';
import { succeeded } from '../../semantics/outcome.ts';

const MOST_STEPS = 8;

/** It answers by itself and stays on its page, so one test can call it many times. */
export const isRepeatable = ({ call, submitted, confirmed }: RecipeStep): boolean =>
  !submitted &&
  !confirmed &&
  ['completed', 'refused', 'failed'].includes(call.status) &&
  !call.effects.some(({ kind }) => kind === 'dialog' || kind === 'navigation');

export const isLocal = ({ call }: RecipeStep): boolean => !writesOf(call.effects).length;

export const isLocalAction = (step: RecipeStep): boolean =>
  isLocal(step) && isRepeatable(step) && !onlyReads(step.tool);

/** It takes input, and needs no record of an earlier action, or two that it joins. With just one it may remove that. */
function adds({ setup, step }: Recipe): boolean {
  const makers = setup.filter(isLocalAction).map(({ tool }) => tool.name);
  return Object.keys(step.input).length > 0 && (!makers.length || new Set(makers).size < makers.length);
}

/** The recipe's setup, followed by those of the `offered` calls that add something. A tool that adds gets its own setup only. */
export function filledSetup(recipe: Recipe, offered: Recipe[]): RecipeStep[] {
  let filled = recipe.setup;
  if (!isLocal(recipe.step) || adds(recipe)) return filled;
  for (const other of offered) {
    if (!adds(other) || !isLocalAction(other.step) || !succeeded(other.step.call)) continue;
    const { steps } = mergeSteps(filled, [...other.setup, other.step]);
    if (steps.length <= MOST_STEPS && other.setup.every((step) => isLocal(step) && isRepeatable(step))) filled = steps;
  }
  return filled;
}
