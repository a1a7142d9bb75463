// What a run of a routine tells its caller. These types are part of the package's interface.

import type { Json, JsonObject } from '../util/json.ts';
import type { Change } from './changes.ts';

/** What a person agrees to. */
export interface Shown {
  tool: string;
  /** With every reference resolved. */
  input: JsonObject;
  /** Results that were fetched just now, by their path, like `check_seat.price`. */
  facts: JsonObject;
}

export interface FactChange {
  path: string;
  /** Absent where there was no value. */
  before?: Json;
  now?: Json;
}

export interface Confirmation {
  /** The name of the step that will write. */
  step: string;
  /** Where the tool lives. */
  origin: string;
  shows: Shown;
  /** The routes that may be written to. */
  writes: string[];
  /** Why the person is asked again. */
  reason?: 'facts_changed' | 'token_expired' | 'token_used' | 'token_unknown';
  /** With `facts_changed`: old beside new. */
  changes?: FactChange[];
  /** When this routine last ran to its end with the same inputs, if that was within a day. */
  lastCompletedAt?: string;
}

export interface Choice {
  /** The name of the `pick` step. */
  name: string;
  options: { id: string; value: Json }[];
}

export type BlockReason =
  'origin_changed' | 'tool_missing' | 'tool_ambiguous' | 'schema_changed' | 'effects_changed' | 'reference_unclear';

/** How a run ended. Only `completed` is a success. */
export type Ending =
  | { status: 'completed' }
  | { status: 'needs_confirmation'; confirmation: Confirmation & { token: string; expiresAt: string } }
  | { status: 'needs_choice'; choice: Choice }
  | { status: 'blocked'; reason: BlockReason; changes?: Change[] }
  /** `answer` is the status tool's. */
  | { status: 'outcome_unknown'; keys: Record<string, string | number>; answer?: Json }
  /** `busy`: another process is running it with the same inputs. `failed`: a tool refused or threw. */
  | { status: 'wrong_account' | 'declined' | 'awaiting_user' | 'failed' | 'busy' };

export interface StepReport {
  name: string;
  /** Absent for a `pick`. */
  tool?: string;
  /** `earlier`: an earlier attempt of this run made the write. `recovered`: its outcome was learned afterwards. */
  status: 'read' | 'written' | 'earlier' | 'recovered';
  input?: JsonObject;
  value?: Json;
}

export type RoutineResult = Ending & {
  /** What happened and what to do next, for a person. */
  message: string;
  /** The steps that are done. */
  steps: StepReport[];
  /** The writes of steps that left the browser in this attempt, like `POST /api/bookings`. */
  sent: string[];
  /** The writes that were blocked. */
  held: string[];
};

export interface RunRequest {
  /** Text is converted to the input's type. */
  inputs?: Record<string, Json>;
  /**
   * Asked before each write; only `true` agrees. The facts are then fetched again, and it is asked again if they have
   * changed. Without it the run ends as `needs_confirmation`, with a token.
   */
  confirm?(confirmation: Confirmation): boolean | Promise<boolean>;
  /** From an earlier `needs_confirmation`. It agrees to that one write. */
  token?: string;
  /** Asked when several elements of a list qualify, for the id of one. Without an id the run ends as `needs_choice`. */
  choose?(choice: Choice): string | undefined | Promise<string | undefined>;
  /** Ids of options, by the name of the choice. */
  choices?: Record<string, string>;
  /** What a person found out about a write whose outcome was unknown. */
  outcome?: 'written' | 'not-written';
  /** Gives up an unfinished run with these inputs, so that its writes are confirmed and sent again. */
  restart?: boolean;
  /** Told of each step as it ends. */
  onStep?(step: StepReport): void;
}
