import type { Observation, Subject } from './audit.ts';
import type { Plan } from './inputs/plans.ts';
import { Caller, type Probing } from './probing/caller.ts';
import { interpret } from './probing/interpret.ts';
import { Stage } from './probing/stage.ts';
import type { Lab } from './site-map.ts';

function usualPlan({ recipe, observations, after }: Subject): Plan {
  const [first] = observations;
  const { input, bindings } = recipe?.step ?? { input: first?.probe.input ?? {}, bindings: first?.bindings ?? [] };
  const probe = { kind: 'given' as const, input, validity: 'valid' as const, errors: [] };
  return { probe, setup: recipe?.setup ?? first?.setup ?? after, bindings };
}

/** `schedule` gives each experiment its turn among the pages that are open at once. */
export function createLab(probing: Probing, schedule: <T>(work: () => Promise<T>) => Promise<T>): Lab {
  const { site, background } = probing;
  return {
    withPage: (use, beforeLoad) =>
      schedule(async () => {
        const { page } = await Stage.open(site, beforeLoad);
        return use(page).finally(() => page.close());
      }),
    withTool: (subject, use) =>
      schedule(async () => {
        const [caller, plan] = [new Caller(subject.tool, probing), usualPlan(subject)];
        caller.choice = subject.recipe?.step.confirmed?.position;
        try {
          const { stage, tool, input: usual } = await caller.prepare(plan);
          const call = async (input = usual): Promise<Observation> => {
            const attempt = await caller.attempt({ ...plan, probe: { ...plan.probe, input }, bindings: [] });
            return interpret(attempt, background, site.secrets);
          };
          return await use({ page: stage.page, tool, input: usual, call });
        } finally {
          await caller.leave();
        }
      }),
  };
}
