import type { AgentBudget, AgentReason } from '../model/agents.ts';
import type { AgentProfile, Limits, NumericLimit } from './profile.ts';

const LABELS: Record<NumericLimit, string> = {
  maxTools: 'tools',
  maxDescriptorBytes: 'bytes',
  maxCatalogChanges: 'catalog changes',
  keepFirstTools: 'tools',
  maxNameChars: 'name length',
  truncateOutputChars: 'result length',
  advisedTools: 'tools',
  advisedNameChars: 'name length',
  advisedDescriptionChars: 'description length',
  advisedParameterDescriptionChars: 'parameter description length',
  advisedOutputChars: 'result length',
};

type Problem = Pick<AgentReason, 'tool' | 'effect' | 'message' | 'fix'>;

/** Collects the reasons and budgets of one agent on one page or test. */
export class Assessment {
  readonly reasons: AgentReason[] = [];
  readonly budgets: AgentBudget[] = [];
  readonly profile: AgentProfile;
  readonly #where: string;

  constructor(profile: AgentProfile, where: string) {
    this.profile = profile;
    this.#where = where;
  }

  /** Without a limit, the problem follows from WebMCP itself. */
  report(limit: keyof Limits | undefined, problem: Problem): void {
    const { source = 'documented', reference = 'https://webmachinelearning.github.io/webmcp/' } =
      (limit && this.profile.limits[limit]) ?? {};
    this.reasons.push({ ...problem, source, reference, limit, where: this.#where });
  }

  /** Notes the use of a budget, if the profile has it, and reports what `over` says once it is exceeded. */
  measure(limit: NumericLimit, used: number, over: (max: number) => Problem | Problem[]): void {
    const known = this.profile.limits[limit];
    if (!known) return;
    const { value: max, ...sourced } = known;
    const budget = this.budgets.find((each) => each.limit === limit);
    if (budget) budget.used = Math.max(budget.used, used);
    else this.budgets.push({ limit, label: LABELS[limit], used, max, ...sourced });
    if (used > max) for (const problem of [over(max)].flat()) this.report(limit, problem);
  }
}
