import type { Scope } from '../../../model/references.ts';
import { classifyOutcome } from '../../../semantics/outcome.ts';
import type { Json, JsonObject } from '../../../util/json.ts';
import type { Turn } from '../format/cases.ts';
import type { OfferedTool } from '../format/tools.ts';
import type { TrialCall } from '../result.ts';
import type { Catalog } from '../tool-filter.ts';

/** Where one trial's calls go: to mocks, or to a page. */
export interface Environment {
  /** What the setup steps named. */
  readonly named: Record<string, Json>;
  /** The catalog for the next step. It waits a while for one of `due`, since a page may offer a tool late. */
  tools(due: readonly string[]): Promise<Catalog>;
  call(tool: OfferedTool, input: JsonObject, turn: Turn): Promise<TrialCall>;
  /** Runs what the user does before a turn. Gives what failed, if anything. */
  act(turn: Turn, scope: Scope): Promise<string | undefined>;
  /** Uncaught errors outside any call, since this was last asked. */
  pageErrors(): string[];
  /** Undefined where there is nothing to check. */
  endState(scope: Scope): Promise<{ problem: string | null } | undefined>;
  /** Adds the writes that calls left pending to their records. */
  close(): Promise<void>;
}

/** The record of a call that no page saw. */
export function syntheticCall(toolName: string, input: JsonObject, rest: Partial<TrialCall>): TrialCall {
  const nothing = { invocationId: '', frameId: '', origin: '', output: null, value: null, error: null };
  const call = { toolName, input, status: 'completed' as const, ...nothing, durationMs: 0, effects: [], ...rest };
  return { ...call, outcome: classifyOutcome(call), outcomeUnknown: false };
}
