// Whether a site's tools reach a real agent, as run files store it.

/** How a limit is known: from the vendor's docs, from its source code, or from third parties. */
type SourceKind = 'documented' | 'source_code' | 'reported';

export interface Sourced {
  source: SourceKind;
  /** Where it can be read. */
  reference: string;
}

export interface AgentReason extends Sourced {
  /** Null if it is about the page as a whole. */
  tool: string | null;
  /** The profile's key. Absent for what holds for every agent. */
  limit?: string;
  /** `disabled`: all tools of the page go off. `lost`: this tool is not offered. `partial`: it arrives, but not whole. */
  effect: 'disabled' | 'lost' | 'partial' | 'advice';
  message: string;
  fix: string;
  /** The first page or test that showed it. */
  where: string;
}

/** How near the site comes to a numeric limit, at its worst. */
export interface AgentBudget extends Sourced {
  limit: string;
  label: string;
  used: number;
  max: number;
}

export interface AgentVerdict {
  name: string;
  title: string;
  /** The day on which the profile was last compared with its sources. */
  asOf?: string;
  verdict: 'works' | 'degraded' | 'blocked';
  /** It was named by `--agent` or the config, so anything but `works` fails the run. */
  required: boolean;
  /** It gets at least one tool. */
  getsTools: boolean;
  reasons: AgentReason[];
  budgets: AgentBudget[];
}
