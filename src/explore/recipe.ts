// How to get a real answer from a tool: the calls to make, and how values flow between them.
import type { Path } from '../model/path.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { withValue } from '../schema/sample/slots.ts';
import { type JsonObject, stableJson } from '../util/json.ts';

/** Where a value is read on each run, since it may differ from one page load to the next. */
export type ValueSource =
  /** From the `value` of an earlier step. With `word`, it is that word of the text there, counted from 0. */
  | { kind: 'answer'; step: number; path: Path; word?: number }
  /** From the URL or the document; `key` names the place among those of `readPageValues`. */
  | { kind: 'page'; key: string }
  /** The tool creates something under this value, and refuses one that it has seen before. Never in a setup step. */
  | { kind: 'fresh' };

export interface Binding {
  /** The place in the step's input. */
  at: Path;
  source: ValueSource;
}

export interface RecipeStep {
  tool: Tool;
  /** As it was sent when the step was recorded. `bindings` name the values that are not literals. */
  input: JsonObject;
  bindings: Binding[];
  call: CallRecord;
  /** Its form waited for the user, and was submitted by a click on the form's submit button. */
  submitted?: true;
  /** It waited for the user, and answered after a click on this one of the buttons that came up. */
  confirmed?: { position: number; label: string };
}

/** A call, and what was done in the user's place to complete it. */
export type CompletedCall = Pick<RecipeStep, 'call' | 'submitted' | 'confirmed'>;

/** The shortest known steps, on a freshly loaded page, after which a tool gives a real answer. */
export interface Recipe {
  /** Calls that make the tool appear, produce a value for it, or create the state that it needs. */
  setup: RecipeStep[];
  /** The call of the tool itself. Its bindings refer to `setup`. */
  step: RecipeStep;
}

/** Equal for two runs of one step, whatever values its bindings took. */
export function stepKey({ tool, input, bindings }: Pick<RecipeStep, 'tool' | 'input' | 'bindings'>): string {
  const unbound = bindings.reduce(
    (rest, { at, source }) => withValue(rest, at, stableJson({ ...source, step: undefined })),
    input,
  );
  return stableJson([tool.name, tool.origin, unbound]);
}

export const stepsKey = (steps: RecipeStep[]): string => steps.map(stepKey).join('\n');

/** `positions[n]` is where step `n` has moved to. */
export function renumber(source: ValueSource, positions: number[]): ValueSource {
  return source.kind === 'answer' ? { ...source, step: positions[source.step] as number } : source;
}

/** Appends those of `added` that `steps` lacks. `positions` says where each of `added` is in the result. */
export function mergeSteps(steps: RecipeStep[], added: RecipeStep[]): { steps: RecipeStep[]; positions: number[] } {
  const [merged, keys] = [[...steps], steps.map(stepKey)];
  const positions: number[] = [];
  for (const step of added) {
    const key = stepKey(step);
    const found = keys.findIndex((each, at) => each === key && !positions.includes(at));
    const bindings = step.bindings.map(({ at, source }) => ({ at, source: renumber(source, positions) }));
    positions.push(found >= 0 ? found : merged.push({ ...step, bindings }) - 1);
  }
  return { steps: merged, positions };
}
