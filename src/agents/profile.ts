import type { LimitValues } from '../config/project/agents.ts';
import type { Sourced } from '../model/agents.ts';

/** Each key is explained in the config's schema and in docs/agents.md. */
export type Limits = { [Key in keyof LimitValues]?: Sourced & { value: LimitValues[Key] } };
export type NumericLimit = { [Key in keyof LimitValues]: LimitValues[Key] extends number ? Key : never }[keyof Limits];

/** What one agent does with a page's tools. */
export interface AgentProfile {
  name: string;
  title: string;
  /** The day on which the limits were last compared with their sources. */
  asOf?: string;
  /** It was named by `--agent` or the config. */
  required?: boolean;
  limits: Limits;
}
