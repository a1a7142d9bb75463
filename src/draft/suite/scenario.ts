// A test before it has expectations: where it starts, and its steps.
import type { Tool } from '../../model/records.ts';
import type { Json, JsonObject } from '../../util/json.ts';

/** Why a step is there, which decides what is expected of it and when it is left out. */
export type Role =
  /** Runs first and is not judged. */
  | 'setup'
  /** A click or an answer to a dialog among the judged steps. */
  | 'user'
  /** Must give a real answer, or try to write. */
  | 'answer'
  /** The same, with one filter changed. Left out if it gives no answer. */
  | 'filter'
  /** An action again, with one parameter changed. Whatever it does is pinned, unless it crashes. */
  | 'variant'
  /** Must be refused. Left out if it is not. */
  | 'refusal'
  /** Was refused in words that have no known shape, so the answer itself is pinned. */
  | 'worded-refusal'
  /** Must write nothing before the user agrees. */
  | 'waits'
  /** A read before the action, to compare with. It is never written to the test. */
  | 'baseline'
  /** A read after the action. Left out if it equals its baseline. */
  | 'readback';

export interface PlannedStep {
  step: JsonObject;
  role: Role;
  tool?: Tool;
}

/** How a test gets to a page. */
export interface Start {
  /** Where it opens now, and how a suite names that. */
  url: string;
  stored: string;
  /** The page's path, with `*` for each generated id. */
  title: string;
  state?: string;
  /** What leads on from there, where the page's own URL will not last or another page has to give an id. */
  steps: JsonObject[];
  /** The references that those steps provide, by the recorded value. */
  references?: ReadonlyMap<Json, string | undefined>;
  /** For such an id, that of the next record in its list. It has a reference too. */
  nextIds?: ReadonlyMap<Json, Json>;
  /** The link that those steps follow last, as it was recorded. */
  link?: string;
}

export interface Scenario {
  name: string;
  start: Start;
  steps: PlannedStep[];
}

/** The keys that say where a test, a drill or an eval case starts. */
export const placeOf = ({ stored, state }: Start): JsonObject => ({ url: stored, ...(state && { state }) });
