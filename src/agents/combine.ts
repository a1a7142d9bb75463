import type { AgentReason, AgentVerdict } from '../model/agents.ts';
import { groupBy } from '../util/group.ts';

const EFFECTS: AgentReason['effect'][] = ['disabled', 'lost', 'partial', 'advice'];

export function verdictOf(getsTools: boolean, reasons: AgentReason[]): AgentVerdict['verdict'] {
  if (!getsTools || reasons.some(({ effect }) => effect === 'disabled')) return 'blocked';
  return reasons.length ? 'degraded' : 'works';
}

export const isEmptyPage = ({ tool, limit }: AgentReason): boolean => tool === null && limit === undefined;

/** One verdict for each agent over several pages or tests. A page without tools counts only if all are so. */
export function combineVerdicts(verdicts: readonly AgentVerdict[]): AgentVerdict[] {
  return groupBy(verdicts, ({ name }) => name).map(([, own]) => {
    const all = own.flatMap(({ reasons }) => reasons);
    const getsTools = own.some((each) => each.getsTools);
    const counted = getsTools || !all.every(isEmptyPage) ? all.filter((reason) => !isEmptyPage(reason)) : all;
    const reasons = groupBy(counted, ({ tool, message }) => `${tool} ${message}`)
      .map(([, [first]]) => first)
      .sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
    const budgets = groupBy(
      own.flatMap((each) => each.budgets),
      ({ limit }) => limit,
    ).map(([, uses]) => uses.reduce((most, budget) => (budget.used > most.used ? budget : most)));
    return { ...own[0], verdict: verdictOf(getsTools, reasons), getsTools, reasons, budgets };
  });
}

/** The verdicts of a whole run. Results of version 0.1 have none. */
export const agentsOf = ({ results }: { results: readonly { agents?: AgentVerdict[] }[] }): AgentVerdict[] =>
  combineVerdicts(results.flatMap(({ agents = [] }) => agents));
