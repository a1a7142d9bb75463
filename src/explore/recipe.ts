// How to get a real answer from a tool: the calls to make, and how values flow between them.
import type { Path } from '../model/path.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import type { JsonObject } from '../util/json.ts';

/** Where a value is read on each run, since it may differ from one page load to the next. */
export type ValueSource =
  /** From the `value` of an earlier step. With `word`, it is that word of the text there, counted from 0. */
  | { kind: 'answer'; step: number; path: Path; word?: number }
  /** From the URL or the document; `key` names the place among those of `readPageValues`. */
  | { kind: 'page'; key: string }
  /** The tool creates something under this value, and refuses one that it has seen before. */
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
}

/** The shortest known steps, on a freshly loaded page, after which a tool gives a real answer. */
export interface Recipe {
  /** Calls that make the tool appear, produce a value for it, or create the state that it needs. */
  setup: RecipeStep[];
  /** The call of the tool itself. Its bindings refer to `setup`. */
  step: RecipeStep;
}
